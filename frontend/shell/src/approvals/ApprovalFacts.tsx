// What a frozen request will do, for the inbox and for a frame's prompt alike.
import { messageOf, Notice } from "neutron-ui";
import type { ReactNode } from "react";

import type { ApprovalDetail } from "../kernel/client.ts";
import { Irrevocable, Part, Parties, type Party } from "../prompts/parts.tsx";
import { Visible } from "../prompts/Visible.tsx";
import { useAppName } from "../state.ts";
import { CallFacts, type Choosing } from "./CallFacts.tsx";
import { usePartyName } from "./words.ts";

interface ApprovalFactsProps {
  detail: ApprovalDetail;
  /** A frame that is asking just now. */
  from?: Party;
  /** By the call's number. Without it, a batch is approved whole. */
  choosing?(call: number): Choosing;
}

export function ApprovalFacts({ detail, from, choosing }: ApprovalFactsProps): ReactNode {
  const { approval, calls } = detail;
  const { requester, app, note, state, continues } = approval;
  const [appName, partyName] = [useAppName(), usePartyName()];
  const apps = [...new Set(calls.map((call) => appName(call.app)))];
  return (
    <>
      {from ? (
        <Parties from={from} to={{ name: appName(app), kind: "app", id: app }} />
      ) : (
        <p>
          Asked of <Visible text={apps.join(" and ")} /> by{" "}
          <strong>
            <Visible text={partyName(requester)} />
          </strong>
          .{" "}
          {continues[0] !== undefined && (
            <>
              It is what remains of <a href={`#approval=${continues[0]}`}>an earlier request</a>.
            </>
          )}
        </p>
      )}
      {state === "pending" && <Recall {...detail} />}
      {note[0] && (
        <Part label="The requester's own words, unchecked">
          <blockquote>
            <Visible text={note[0]} />
          </blockquote>
        </Part>
      )}
      {state === "pending" && calls.length > 1 && (
        <p>These {calls.length} steps run in order. If one fails, the rest do not run.</p>
      )}
      {state !== "pending" && (
        <p className="muted small">This is how it stood when it was asked for.</p>
      )}
      {calls.map((call, at) => (
        <CallFacts
          key={at}
          call={call}
          step={calls.length > 1 ? { number: at + 1, app: appName(call.app) } : undefined}
          choosing={choosing?.(at)}
        />
      ))}
    </>
  );
}

function Recall({ approval: { writes }, calls }: ApprovalDetail): ReactNode {
  const reasons = [...new Set(calls.flatMap(({ wire }) => wire))];
  if (reasons.length > 0) {
    return (
      <Irrevocable>
        <Visible text={reasons.map(messageOf).join(" ")} isWhole />
      </Irrevocable>
    );
  }
  return (
    <Notice tone="neutral" title={writes ? "This changes data" : "This only reads"}>
      {writes ? "It is done as soon as it is approved." : "The requester gets the result."}
    </Notice>
  );
}
