// One call of a request: what it will do, and what came of it.
import { Badge, Button, Checkbox, messageOf, Notice } from "neutron-ui";
import type { ReactNode } from "react";

import type { ApprovalCall, PreviewPart } from "../kernel/client.ts";
import { Act, Values } from "../prompts/parts.tsx";
import { parseExactly } from "../prompts/readable.ts";
import { Visible } from "../prompts/Visible.tsx";
import { callWording } from "./states.ts";
import { Fields, Lines } from "./values.tsx";
import { failureText, titleOf } from "./words.ts";

/** The parts of a batch that the person has unticked. */
export interface Choosing {
  readonly leftOut: readonly number[];
  onChange(leftOut: number[]): void;
}

export function partsOf({ preview }: ApprovalCall): PreviewPart[] {
  return preview[0]?.batch[0]?.parts ?? [];
}

/** The numbers of the parts that can be approved. */
export function choicesOf(call: ApprovalCall): number[] {
  return [...partsOf(call).keys()].filter((at) => call.omitted.every(({ part }) => part !== at));
}

interface CallFactsProps {
  call: ApprovalCall;
  /** Among several calls. */
  step?: { number: number; app: string };
  choosing?: Choosing;
}

export function CallFacts({ call, step, choosing }: CallFactsProps): ReactNode {
  const { subject = [], lines = [] } = call.preview[0] ?? {};
  const [parts, values] = [partsOf(call), parseExactly(call.arguments)];
  const saysAll = subject.length > 0 && lines.length + parts.length > 0;
  const { label, tone } = callWording(call);
  return (
    <section className="call stack">
      <h3 className="row">
        <span className="grow">
          {step && `${step.number}. `}
          <Visible text={titleOf(call)} />
          {step && (
            <span className="muted small">
              {" "}
              in <Visible text={step.app} />
            </span>
          )}
        </span>
        {step && call.state !== "pending" && <Badge tone={tone}>{label}</Badge>}
      </h3>
      {step && <CallEnding call={call} />}
      {call.state === "pending" && call.unshown.length > 0 && (
        <Notice tone="neutral" title="This step cannot be shown yet">
          You will be asked about it again once the earlier steps have run.{" "}
          <Visible text={messageOf(call.unshown[0])} />
        </Notice>
      )}
      {lines.length > 0 && (
        <div className="well">
          <Lines lines={lines} />
        </div>
      )}
      {parts.length > 0 && <Parts call={call} choosing={choosing} />}
      {!saysAll && call.unshown.length === 0 && call.arguments !== "{}" && (
        <div className="well">
          <Fields value={values} />
        </div>
      )}
      <details>
        <summary className="muted small">Technical details</summary>
        <div className="stack">
          <Act label="Tool" name={call.tool} description={call.description[0]} />
          <Values label="Arguments" value={values} />
          {call.result[0] && <Values label="Result" value={parseExactly(call.result[0])} />}
          {call.refusal[0] && <Values label="Refusal" value={call.refusal[0]} />}
        </div>
      </details>
    </section>
  );
}

function Parts({ call, choosing }: { call: ApprovalCall; choosing?: Choosing }): ReactNode {
  const choices = choicesOf(call);
  const leftOut = choosing?.leftOut ?? [];
  return (
    <>
      {choosing && choices.length > 1 && (
        <div className="row">
          <span className="grow muted small">Untick any that you do not approve.</span>
          <Button variant="quiet" onPress={() => choosing.onChange(leftOut.length ? [] : choices)}>
            {leftOut.length ? "Tick all" : "Untick all"}
          </Button>
        </div>
      )}
      {partsOf(call).map(({ subject, lines }, at) => {
        const omission = call.omitted.find(({ part }) => part === at);
        const name = <Visible text={subject[0] ?? `Part ${at + 1}`} />;
        const choose = (isChosen: boolean) =>
          choosing?.onChange(isChosen ? leftOut.filter((it) => it !== at) : [...leftOut, at]);
        return (
          <div key={at} className="well batch-part">
            {choosing && !omission ? (
              <Checkbox isSelected={!leftOut.includes(at)} onChange={choose}>
                {name}
              </Checkbox>
            ) : (
              <strong>{name}</strong>
            )}
            {omission && (
              <p>
                <Badge tone={omission.obstacle[0] ? "warning" : "neutral"}>Left out</Badge>{" "}
                {omission.obstacle[0] && <Visible text={messageOf(omission.obstacle[0])} />}
              </p>
            )}
            <Lines lines={lines} />
          </div>
        );
      })}
    </>
  );
}

/** Nothing, until the call has ended. */
export function CallEnding({ call }: { call: ApprovalCall }): ReactNode {
  const [[outcome], [refusal], [result]] = [call.outcome, call.refusal, call.result];
  if (call.state === "failed" && refusal) {
    return (
      <p>
        <Visible text={failureText(refusal)} />
      </p>
    );
  }
  if (call.state !== "done") return null;
  const obstacles = call.omitted.flatMap(({ part, obstacle }) =>
    obstacle.map((why) => ({
      label: partsOf(call)[part]?.subject[0] ?? `Part ${part + 1}`,
      text: `Left out. ${messageOf(why)}`,
    })),
  );
  const unticked = call.omitted.length - obstacles.length;
  return (
    <div className="ending">
      {outcome && (
        <p>
          <Visible text={outcome.text} isWhole />
        </p>
      )}
      {!outcome && result && !call.writes && <Fields value={parseExactly(result)} />}
      {unticked > 0 && <p>Left out by choice: {unticked}.</p>}
      <Lines lines={[...(outcome?.lines ?? []), ...obstacles]} />
    </div>
  );
}
