// One stored request: deciding it, and what came of it.
import { Button, Dialog, Failed, Notice, Spinner, Time, useAction } from "neutron-ui";
import type { ReactNode } from "react";
import useSWR from "swr";

import { answer, type ApprovalDetail, type Party, Refused } from "../kernel/client.ts";
import { Ask, Choice } from "../prompts/Ask.tsx";
import { Visible } from "../prompts/Visible.tsx";
import { go } from "../route.ts";
import { useKernel, usePerson } from "../state.ts";
import { ApprovalFacts } from "./ApprovalFacts.tsx";
import { CallEnding } from "./CallFacts.tsx";
import { Deciding, type DecidingProps } from "./Deciding.tsx";
import { leave, useOthersWaiting } from "./queue.ts";
import { LIVE, requestWording, waitsForYou } from "./states.ts";
import { usePartyName } from "./words.ts";

export function ApprovalDialog({ id }: { id: string }): ReactNode {
  const { actor } = useKernel();
  async function read(): Promise<ApprovalDetail> {
    if (!/^\d{1,19}$/.test(id))
      throw new Error("This link names no request. Check that all of it was copied.");
    const reply = await actor.approval_get([], BigInt(id));
    if ("Ok" in reply) return reply.Ok;
    if (reply.Err.code !== "not_found") throw new Refused(reply.Err);
    throw new Error("This request is not for you to see, or is no longer kept.");
  }
  const { data, error, mutate } = useSWR<ApprovalDetail, unknown>(["approval", id], read, LIVE);

  const onDecided = (decided: ApprovalDetail) => mutate(decided, { revalidate: false });
  if (data && waitsForYou(data.approval)) return <Deciding detail={data} onDecided={onDecided} />;
  if (data) return <Standing detail={data} onDecided={onDecided} />;
  return (
    <Dialog title="Request" onClose={leave}>
      {error ? <Failed error={error} onRetry={mutate} /> : <Spinner label="Reading the request…" />}
    </Dialog>
  );
}

/** A request that has been decided, or waits for someone else. */
function Standing({ detail, onDecided }: DecidingProps): ReactNode {
  const { approval, calls } = detail;
  const [{ actor }, you] = [useKernel(), usePerson()];
  const { run, isPending, failure } = useAction();
  const isYours = approval.requester.person[0]?.id === you.id;
  async function withdraw(): Promise<void> {
    const decision = actor.approval_decide({
      credential: [],
      id: approval.id,
      approve: false,
      reason: ["Withdrawn"],
      left_out: [],
    });
    onDecided(await answer(decision));
  }
  const { id, reason, decider, decided_at_ms, continued_as } = approval;
  const { label, tone, meaning } = requestWording(approval);
  const [[rest], [other]] = [continued_as, useOthersWaiting(id)];
  const next = rest ?? other;
  const only = calls.length === 1 ? calls[0] : undefined;
  // Otherwise the reason is a refusal, which is put in a person's words beside its call.
  const hasOwnReason = rest === undefined && calls.every(({ refusal }) => refusal.length === 0);
  const actions = (
    <>
      <Button variant="quiet" onPress={() => go("approvals")}>
        All requests
      </Button>
      <span className="grow" />
      {next !== undefined && (
        <Choice data-autofocus onPress={() => go(`approval=${next}`)}>
          {rest === undefined ? "Next request" : "See what remains"}
        </Choice>
      )}
      <Choice data-autofocus onPress={leave}>
        Close
      </Choice>
    </>
  );
  return (
    <Ask title={`Request ${id}`} actions={actions} onEscape={leave}>
      <Notice tone={tone} title={label}>
        {!only?.outcome[0] && <p>{meaning}</p>}
        {only && <CallEnding call={only} />}
        {hasOwnReason && reason[0] && (
          <p>
            Reason: <Visible text={reason[0]} />
          </p>
        )}
        {decider[0] && decided_at_ms[0] !== undefined && (
          <p className="muted small">
            Decided <Time at={decided_at_ms[0]} /> by <Decider {...decider[0]} />
          </p>
        )}
      </Notice>
      {approval.state === "pending" && isYours && (
        <div className="row">
          <Button isPending={isPending} onPress={() => run(withdraw)}>
            Withdraw it
          </Button>
        </div>
      )}
      {failure && <Notice tone="danger">{failure}</Notice>}
      <ApprovalFacts detail={detail} />
    </Ask>
  );
}

function Decider(party: Party): ReactNode {
  const [partyName, you] = [usePartyName(), usePerson()];
  const isYou = party.kind !== "token" && party.person[0]?.id === you.id;
  return isYou ? "you" : <Visible text={partyName(party)} />;
}
