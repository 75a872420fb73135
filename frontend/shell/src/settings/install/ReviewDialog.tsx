// The kernel's account of what packages may do, and the owner's confirmation of exactly that.
import { Minus, Plus } from "lucide-react";
import { Badge, Button, Dialog, Facts, useAction } from "neutron-ui";
import type { ReactNode } from "react";

import { answer, type Review } from "../../kernel/client.ts";
import { refreshApps, toast, useKernel } from "../../state.ts";
import { describeOrigin, versionOf } from "../apps/words.ts";
import { Failure } from "../parts.tsx";
import { Sections, Sentences } from "./plan.tsx";

export function ReviewDialog(props: { reviews: readonly Review[]; onClose(): void }): ReactNode {
  const { reviews, onClose } = props;
  const { actor } = useKernel();
  const installing = useAction();
  const verb = reviews.every(({ replaces }) => replaces.length > 0) ? "Update" : "Install";

  async function install(): Promise<void> {
    const confirmed = reviews.map(({ app, sha256, fingerprint }) => ({ app, sha256, fingerprint }));
    const apps = await answer(actor.app_install(confirmed));
    await refreshApps();
    toast(`Installed ${apps.map((app) => `${app.name} ${versionOf(app)}`).join(", ")}.`);
    onClose();
  }

  const actions = (
    <>
      <Button data-autofocus isDisabled={installing.isPending} onPress={onClose}>
        Cancel
      </Button>
      <Button
        variant="primary"
        isPending={installing.isPending}
        onPress={() => installing.run(install)}
      >
        {verb}
      </Button>
    </>
  );
  return (
    <Dialog
      wide
      title={`${verb} ${reviews.length === 1 ? reviews[0]?.name : `${reviews.length} apps`}?`}
      onClose={() => installing.isPending || onClose()}
      actions={actions}
    >
      <Failure of={installing} />
      {reviews.length > 1 && <p className="muted">They are installed together, or not at all.</p>}
      {reviews.map((review) => (
        <Plan key={review.app} review={review} />
      ))}
    </Dialog>
  );
}

function Plan({ review }: { review: Review }): ReactNode {
  const [old] = review.replaces;
  const sections = <Sections sections={review.sections} />;
  return (
    <section className="plan stack">
      <div className="claims">
        <h3 className="row">
          {review.name} <code className="muted">{review.app}</code>
          <Badge tone="info">
            {old && `${versionOf(old)} → `}
            {versionOf(review)}
          </Badge>
        </h3>
        <p className="muted small">{describeOrigin(review.provenance)}</p>
      </div>
      {review.description.map((description) => (
        <p key={description} className="claims">
          <span className="muted">Its author says:</span> {description}
        </p>
      ))}
      {!old && sections}
      {old && (
        <>
          <p>
            It keeps its data. Afterwards you can roll back to {versionOf(old)}, and no further.
          </p>
          {old.added.length + old.removed.length === 0 && (
            <h4>It may do just what it could before.</h4>
          )}
          {old.added.length > 0 && <h4>Added</h4>}
          <Sentences icon={Plus} tone="warning" sentences={old.added} />
          {old.removed.length > 0 && <h4>Removed</h4>}
          <Sentences icon={Minus} tone="neutral" sentences={old.removed} />
        </>
      )}
      <details>
        <summary>{old ? "All that it may do, and digests" : "Digests"}</summary>
        <div className="stack">
          {old && sections}
          <Facts
            facts={{
              Package: <code>{review.sha256}</code>,
              Plan: <code>{review.fingerprint}</code>,
            }}
          />
        </div>
      </details>
    </section>
  );
}
