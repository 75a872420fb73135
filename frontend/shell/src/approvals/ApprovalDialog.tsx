// One stored request: deciding it, and what came of it.
import {
  Button,
  CancelButton,
  Dialog,
  Failed,
  Notice,
  Spinner,
  TextField,
  Time,
  useAction,
} from "neutron-ui";
import { type ReactNode, useState } from "react";
import useSWR from "swr";

import { answer, type ApprovalDetail, optional } from "../kernel/client.ts";
import { Ask, Choice } from "../prompts/Ask.tsx";
import { Values } from "../prompts/parts.tsx";
import { parseExactly } from "../prompts/readable.ts";
import { Visible } from "../prompts/Visible.tsx";
import { go } from "../route.ts";
import { useKernel, usePrincipal, usePulse } from "../state.ts";
import { ApprovalFacts } from "./ApprovalFacts.tsx";
import { LIVE, stateWording } from "./states.ts";

const MAX_REASON = 500;

const close = (): void => go("");

export function ApprovalDialog({ id }: { id: string }): ReactNode {
  const { actor } = useKernel();
  async function read(): Promise<ApprovalDetail> {
    if (!/^\d{1,19}$/.test(id))
      throw new Error("This link names no request. Check that all of it was copied.");
    return answer(actor.approval_get([], BigInt(id)));
  }
  const { data, error, mutate } = useSWR<ApprovalDetail, unknown>(["approval", id], read, LIVE);

  if (data?.approval.state === "pending") {
    return (
      <Pending detail={data} onDecided={(decided) => mutate(decided, { revalidate: false })} />
    );
  }
  if (data) return <Decided detail={data} />;
  return (
    <Dialog title="Request" onClose={close}>
      {error ? <Failed error={error} onRetry={mutate} /> : <Spinner label="Reading the request…" />}
    </Dialog>
  );
}

function useOthersWaiting(id: bigint): bigint[] {
  return Array.from(usePulse()?.pending_approvals ?? []).filter((other) => other !== id);
}

function Pending({
  detail,
  onDecided,
}: {
  detail: ApprovalDetail;
  onDecided(detail: ApprovalDetail): unknown;
}): ReactNode {
  const { id, expires_at_ms } = detail.approval;
  const { actor } = useKernel();
  const others = useOthersWaiting(id);
  const [reason, setReason] = useState("");
  const [chosen, setChosen] = useState<"approve" | "reject">();
  const { run, isPending, failure } = useAction();
  const sending = isPending ? chosen : undefined;
  const isTooLong = [...reason.trim()].length > MAX_REASON;

  async function decide(choice: "approve" | "reject"): Promise<void> {
    setChosen(choice);
    const approve = choice === "approve";
    const given = optional((!approve && reason.trim()) || undefined);
    const decision = actor.approval_decide({ credential: [], id, approve, reason: given });
    await onDecided(await answer(decision));
  }

  const aside = (
    <>
      {others.length > 0 && <span className="ask-waiting">{others.length} more waiting</span>}
      <span>
        Expires <Time at={expires_at_ms} />
      </span>
    </>
  );
  const actions = (
    <>
      {failure && <Notice tone="danger">{failure}</Notice>}
      <CancelButton as={Choice} data-autofocus variant="quiet">
        Later
      </CancelButton>
      <TextField
        className="reason"
        label="Reason, if you reject"
        hideLabel
        placeholder="Reason, if you reject"
        value={reason}
        onChange={setReason}
        error={isTooLong ? `Shorten it to ${MAX_REASON} characters.` : undefined}
      />
      <Choice
        isPending={sending === "reject"}
        isDisabled={isTooLong || sending === "approve"}
        onPress={() => run(() => decide("reject"))}
      >
        Reject
      </Choice>
      <Choice
        variant="primary"
        isPending={sending === "approve"}
        isDisabled={sending === "reject"}
        onPress={() => run(() => decide("approve"))}
      >
        Approve
      </Choice>
    </>
  );
  return (
    <Ask title="Approve this request?" aside={aside} actions={actions} onEscape={close}>
      <ApprovalFacts detail={detail} />
    </Ask>
  );
}

function Decided({ detail }: { detail: ApprovalDetail }): ReactNode {
  const { id, state, reason, decider, decided_at_ms } = detail.approval;
  const { label, tone, meaning } = stateWording(state);
  const principal = usePrincipal();
  const [next] = useOthersWaiting(id);
  const actions = (
    <>
      <Button variant="quiet" onPress={() => go("approvals")}>
        All requests
      </Button>
      <span className="grow" />
      {next !== undefined && <Choice onPress={() => go(`approval=${next}`)}>Next request</Choice>}
      <Choice data-autofocus onPress={close}>
        Close
      </Choice>
    </>
  );
  return (
    <Ask title={`Request ${id}`} actions={actions} onEscape={close}>
      <Notice tone={tone} title={label}>
        <p>{meaning}</p>
        {reason[0] && (
          <p>
            Reason: <Visible text={reason[0]} />
          </p>
        )}
        {decider[0] && decided_at_ms[0] !== undefined && (
          <p className="muted small">
            Decided <Time at={decided_at_ms[0]} /> by{" "}
            {decider[0].id === principal ? (
              "you"
            ) : (
              <Visible text={`${decider[0].kind} ${decider[0].name}`} />
            )}
          </p>
        )}
      </Notice>
      {detail.result[0] !== undefined && (
        <Values label="Result" value={parseExactly(detail.result[0])} />
      )}
      <ApprovalFacts detail={detail} />
    </Ask>
  );
}
