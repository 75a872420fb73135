// Requests that wait for a person, and those already decided.
import { CheckCheck } from "lucide-react";
import { Badge, Dialog, EmptyState, Failed, Spinner, Time } from "neutron-ui";
import type { ReactNode } from "react";
import useSWR from "swr";

import { answer, type Approval } from "../kernel/client.ts";
import { Part } from "../prompts/parts.tsx";
import { Visible } from "../prompts/Visible.tsx";
import { useAppName, useKernel } from "../state.ts";
import { keepPlace, leave, placeInList } from "./queue.ts";
import { LIVE, requestWording, waitsForYou } from "./states.ts";
import { titleOf, usePartyName } from "./words.ts";

export function Inbox(): ReactNode {
  const { actor } = useKernel();
  const { data, error, mutate } = useSWR("approvals", () => answer(actor.approval_list([])), LIVE);
  const pending = data?.filter(({ state }) => state === "pending").reverse() ?? [];
  const decided = data?.filter(({ state }) => state !== "pending") ?? [];

  return (
    <Dialog title="Approvals" wide onClose={leave}>
      <Failed error={error} onRetry={mutate} />
      {!data && !error && <Spinner label="Reading requests…" />}
      {data && pending.length === 0 && (
        <EmptyState icon={CheckCheck} title="Nothing is waiting for you">
          When a colleague, an agent or an app wants to do something that they may not do alone,
          their request waits here.
        </EmptyState>
      )}
      <Requests label="Waiting for you" approvals={pending.filter(waitsForYou)} />
      <Requests
        label="Waiting for someone else"
        approvals={pending.filter((it) => !waitsForYou(it))}
      />
      <Requests label="Earlier" approvals={decided} />
    </Dialog>
  );
}

function Requests({ label, approvals }: { label: string; approvals: Approval[] }): ReactNode {
  if (approvals.length === 0) return null;
  return (
    <Part label={label}>
      <div className="requests">
        {approvals.map((approval) => (
          <Request key={approval.id} approval={approval} />
        ))}
      </div>
    </Part>
  );
}

function Request({ approval }: { approval: Approval }): ReactNode {
  const { id, subject, note, requester, app, state, wire, created_at_ms } = approval;
  const [appName, partyName] = [useAppName(), usePartyName()];
  const { label, tone } = requestWording(approval);
  const later = approval.then[0]?.length ?? 0;
  const about = subject[0] ?? note[0];
  return (
    <a
      className="entry"
      href={`#approval=${id}`}
      data-autofocus={id === placeInList() || undefined}
      onClick={() => keepPlace(id)}
    >
      <span className="entry-text">
        <strong>
          <Visible text={titleOf(approval)} />
          {later > 0 && `, and ${later} more ${later === 1 ? "step" : "steps"}`}
        </strong>
        {about && (
          <span>
            <Visible text={about} />
          </span>
        )}
        <span className="muted small">
          Request {String(id)} to <Visible text={appName(app)} /> from{" "}
          <Visible text={partyName(requester)} />, <Time at={created_at_ms} />
        </span>
      </span>
      {state !== "pending" && <Badge tone={tone}>{label}</Badge>}
      {state === "pending" && wire.length > 0 && <Badge tone="warning">Cannot be recalled</Badge>}
    </a>
  );
}
