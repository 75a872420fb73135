// A request that waits for this person.
import { CancelButton, Notice, TextField, Time, useAction } from "neutron-ui";
import { type KeyboardEvent, type ReactNode, useState } from "react";

import { answer, type ApprovalDetail, optional } from "../kernel/client.ts";
import { Ask, Choice } from "../prompts/Ask.tsx";
import { useKernel } from "../state.ts";
import { ApprovalFacts } from "./ApprovalFacts.tsx";
import { choicesOf, type Choosing, partsOf } from "./CallFacts.tsx";
import { putOff, useOthersWaiting } from "./queue.ts";

const MAX_REASON = 500;

export interface DecidingProps {
  detail: ApprovalDetail;
  onDecided(detail: ApprovalDetail): unknown;
}

export function Deciding({ detail, onDecided }: DecidingProps): ReactNode {
  const { approval, calls } = detail;
  const { id, expires_at_ms } = approval;
  const { actor } = useKernel();
  const others = useOthersWaiting(id);
  const [reason, setReason] = useState("");
  const [unticked, setUnticked] = useState<Record<number, number[]>>({});
  const [chosen, setChosen] = useState<"approve" | "reject">();
  const { run, isPending, failure } = useAction();
  const sending = isPending ? chosen : undefined;
  const isTooLong = [...reason.trim()].length > MAX_REASON;

  const choosing = (call: number): Choosing => ({
    leftOut: unticked[call] ?? [],
    onChange: (leftOut) => setUnticked({ ...unticked, [call]: leftOut }),
  });
  const leftOut = calls.flatMap((_, call) =>
    choosing(call).leftOut.map((part) => ({ call, part })),
  );
  const isInPart = leftOut.length > 0;
  const parts = calls.flatMap(partsOf).length;
  const ticked = calls.flatMap(choicesOf).length - leftOut.length;
  const leavesNothing = calls.some(
    (call, at) =>
      partsOf(call).length > 0 && choicesOf(call).length === choosing(at).leftOut.length,
  );

  async function decide(choice: "approve" | "reject"): Promise<void> {
    setChosen(choice);
    const approve = choice === "approve";
    const decision = actor.approval_decide({
      credential: [],
      id,
      approve,
      reason: optional(((isInPart || !approve) && reason.trim()) || undefined),
      left_out: optional(approve ? leftOut : undefined),
    });
    await onDecided(await answer(decision));
  }

  /** A reason for leaving parts out is none for rejecting the rest. */
  function rejectOnEnter({ key, nativeEvent }: KeyboardEvent): void {
    if (key !== "Enter" || nativeEvent.isComposing || (isInPart && !leavesNothing)) return;
    if (reason.trim() && !isTooLong) void run(() => decide("reject"));
  }

  const asked = isInPart && !leavesNothing ? "Why you left some out" : "Reason, if you reject";
  const actions = (
    <>
      {failure && <Notice tone="danger">{failure}</Notice>}
      <CancelButton as={Choice} data-autofocus variant="quiet">
        Later
      </CancelButton>
      <TextField
        className="reason"
        label={asked}
        hideLabel
        placeholder={asked}
        value={reason}
        onChange={setReason}
        onKeyDown={rejectOnEnter}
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
        isDisabled={leavesNothing || (isInPart && isTooLong) || sending === "reject"}
        onPress={() => run(() => decide("approve"))}
      >
        {ticked < parts ? `Approve ${ticked} of ${parts}` : "Approve"}
      </Choice>
    </>
  );
  const aside = others.length > 0 && (
    <span className="ask-waiting">{others.length} more waiting</span>
  );
  return (
    <Ask title="Approve this request?" aside={aside} actions={actions} onEscape={() => putOff(id)}>
      <ApprovalFacts detail={detail} choosing={choosing} />
      <p className="muted small">
        Expires <Time at={expires_at_ms} />
      </p>
    </Ask>
  );
}
