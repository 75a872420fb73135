// Requests that wait for a person, and those already decided.
import { CheckCheck } from "lucide-react";
import { Badge, Dialog, EmptyState, Failed, Spinner, Time } from "neutron-ui";
import type { ReactNode } from "react";
import useSWR from "swr";

import { answer, type Approval } from "../kernel/client.ts";
import { Part } from "../prompts/parts.tsx";
import { Visible } from "../prompts/Visible.tsx";
import { go } from "../route.ts";
import { useKernel } from "../state.ts";
import { LIVE, stateWording } from "./states.ts";

export function Inbox(): ReactNode {
  const { actor } = useKernel();
  const { data, error, mutate } = useSWR("approvals", () => answer(actor.approval_list([])), LIVE);
  const pending = data?.filter(({ state }) => state === "pending") ?? [];
  const decided = data?.filter(({ state }) => state !== "pending") ?? [];

  return (
    <Dialog title="Approvals" wide onClose={() => go("")}>
      <Failed error={error} onRetry={mutate} />
      {!data && !error && <Spinner label="Reading requests…" />}
      {data && pending.length === 0 && (
        <EmptyState icon={CheckCheck} title="Nothing is waiting for you">
          When an agent or an app wants to do something that it may not do alone, its request waits
          here.
        </EmptyState>
      )}
      <Requests label="Waiting for you" approvals={pending} />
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
          <Request key={approval.id} {...approval} />
        ))}
      </div>
    </Part>
  );
}

function Request({
  id,
  title,
  tool,
  requester,
  app,
  state,
  wire,
  created_at_ms,
}: Approval): ReactNode {
  const { label, tone } = stateWording(state);
  const isIrrevocable = state === "pending" && wire.length > 0;
  return (
    <a className="entry" href={`#approval=${id}`}>
      <span className="entry-text">
        <strong>
          <Visible text={title[0] ?? tool} />
        </strong>
        <span className="muted small">
          Request {String(id)} to <code>{app}</code> from {requester.kind}{" "}
          <Visible text={requester.name} />, <Time at={created_at_ms} />
        </span>
      </span>
      {isIrrevocable ? (
        <Badge tone="warning">Cannot be recalled</Badge>
      ) : (
        <Badge tone={tone}>{label}</Badge>
      )}
    </a>
  );
}
