// What a frozen request will do, for the inbox and for a frame's prompt alike.
import { messageOf, Notice } from "neutron-ui";
import type { ReactNode } from "react";

import type { ApprovalDetail } from "../kernel/client.ts";
import { Act, Irrevocable, Part, Parties, type Party, Values } from "../prompts/parts.tsx";
import { parseExactly } from "../prompts/readable.ts";
import { Visible } from "../prompts/Visible.tsx";
import { useApps } from "../state.ts";

export function ApprovalFacts({
  detail,
  from,
}: {
  detail: ApprovalDetail;
  from?: Party;
}): ReactNode {
  const { requester, app, tool, title, description, note, wire, writes, state } = detail.approval;
  const name = useApps().find(({ id }) => id === app)?.name ?? app;
  const [preview = []] = detail.preview;
  return (
    <>
      <Parties from={from ?? requester} to={{ name, kind: "app", id: app }} />
      {state === "pending" && <Recall wire={wire[0]} writes={writes} />}
      <Act label="Tool" name={tool} title={title[0]} description={description[0]} />
      {preview.length > 0 && (
        <Part label="What the target says will happen">
          <div className="well">
            <dl className="values">
              {preview.map(({ label, text }, index) => (
                <div key={index}>
                  <dt>
                    <Visible text={label} />
                  </dt>
                  <dd>
                    <Visible text={text} />
                  </dd>
                </div>
              ))}
            </dl>
          </div>
        </Part>
      )}
      <Values label="Arguments" value={parseExactly(detail.arguments)} />
      {note[0] && (
        <Part label="The requester's own words, unchecked">
          <blockquote>
            <Visible text={note[0]} />
          </blockquote>
        </Part>
      )}
    </>
  );
}

function Recall({ wire, writes }: { wire?: string; writes: boolean }): ReactNode {
  if (wire !== undefined) {
    return (
      <Irrevocable>
        <Visible text={messageOf(wire)} />
      </Irrevocable>
    );
  }
  return (
    <Notice tone="neutral" title={writes ? "This changes data" : "This only reads"}>
      {writes
        ? "It needs an owner's say, and is done as soon as you approve."
        : "The requester gets the result."}
    </Notice>
  );
}
