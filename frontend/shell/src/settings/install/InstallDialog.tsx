// Walks the owner from a source of packages to the kernel's review of them.
import { Button, Dialog, Facts, messageOf, Notice } from "neutron-ui";
import { type ReactNode, useEffect, useState } from "react";

import { Refused, type Review } from "../../kernel/client.ts";
import { useKernel } from "../../state.ts";
import { Progress } from "../parts.tsx";
import { PickDialog } from "./PickDialog.tsx";
import { ReviewDialog } from "./ReviewDialog.tsx";
import type { Link, Setup } from "./setup.ts";
import type { Job } from "./upload.ts";

/** Does one long step, and gives what the owner is asked next. */
export type Work = (job: Job) => Promise<{ link: Link } | { setup: Setup } | { reviews: Review[] }>;

type Step = Awaited<ReturnType<Work>> | { label: string; fraction?: number } | { error: unknown };

/** Refusals that another try may not get. */
const PASSING = new Set(["unreachable", "invalid_response", "busy"]);

export function InstallDialog({ start, onClose }: { start: Work; onClose(): void }): ReactNode {
  const kernel = useKernel();
  const [task, setTask] = useState({ work: start });
  const [step, setStep] = useState<Step>({ label: "Starting" });

  useEffect(() => {
    const abandon = new AbortController();
    const { signal } = abandon;
    let isOver = false;
    function finish(last: Step): void {
      isOver = true;
      if (!signal.aborted) setStep(last);
    }
    function report(label: string, fraction?: number): void {
      if (!isOver && !signal.aborted) setStep({ label, fraction });
    }
    task.work({ kernel, signal, report }).then(finish, (error: unknown) => finish({ error }));
    return () => abandon.abort();
  }, [kernel, task]);

  function next(work: Work): void {
    setStep({ label: "Starting" });
    setTask({ work });
  }

  if ("reviews" in step) return <ReviewDialog reviews={step.reviews} onClose={onClose} />;
  if ("setup" in step) {
    return (
      <PickDialog
        setup={step.setup}
        onClose={onClose}
        onPick={(picked) =>
          next(async (job) => {
            const { reviewPicked } = await import("./setup.ts");
            return { reviews: await reviewPicked(job, step.setup.link, picked) };
          })
        }
      />
    );
  }
  if ("link" in step) {
    const read: Work = async (job) => {
      const { readSetup } = await import("./setup.ts");
      return { setup: await readSetup(job, step.link) };
    };
    return <ContactDialog link={step.link} onAgree={() => next(read)} onClose={onClose} />;
  }
  if ("error" in step) {
    const isFinal = step.error instanceof Refused && !PASSING.has(step.error.code);
    const retry = !isFinal && <Button onPress={() => next(task.work)}>Try again</Button>;
    return (
      <Dialog key="failed" title="Nothing was installed" onClose={onClose} actions={retry}>
        <Notice tone="danger">{messageOf(step.error)}</Notice>
      </Dialog>
    );
  }
  const cancel = <Button onPress={onClose}>Cancel</Button>;
  return (
    <Dialog title="Preparing the review" onClose={onClose} actions={cancel}>
      <Progress {...step} />
    </Dialog>
  );
}

function ContactDialog(props: { link: Link; onAgree(): void; onClose(): void }): ReactNode {
  const { repo, manifest, digest } = props.link;
  const actions = (
    <>
      <Button onPress={props.onClose}>Cancel</Button>
      <Button data-autofocus variant="primary" onPress={props.onAgree}>
        Continue
      </Button>
    </>
  );
  return (
    <Dialog title="Contact this repository?" onClose={props.onClose} actions={actions}>
      <p>This browser will read what it offers, without signing in. Nothing is installed yet.</p>
      <Facts
        facts={{
          Repository: <code>{repo}</code>,
          Manifest: <code>{manifest}</code>,
          Digest: <code>{digest}</code>,
        }}
      />
    </Dialog>
  );
}
