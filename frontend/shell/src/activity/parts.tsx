// What the list of activity and the dialog of an undo both show.
import { Button, messageOf, Notice, Time, useAction } from "neutron-ui";
import { type ReactNode, useState } from "react";

import type { Activity, ActivityEntry } from "../kernel/client.ts";
import { readActivity } from "../kernel/history.ts";
import { Visible } from "../prompts/Visible.tsx";
import { useApps, useKernel, usePerson } from "../state.ts";
import { actorTitle, appName, changeCount, fieldInWords, type Names, toolName } from "./words.ts";

type Change = ActivityEntry["changes"][number];

export function useNames(): Names {
  return { self: usePerson().name, apps: useApps() };
}

/** One call, which opens to its values. */
export function Call({ entry }: { entry: ActivityEntry }): ReactNode {
  const [whole, setWhole] = useState<ActivityEntry>();
  const { summary, actor, apps, tools, at_ms, row } = entry;
  const { changes, more_changes: more } = whole ?? entry;
  const [kernel, names] = [useKernel(), useNames()];
  const { run, isPending, failure } = useAction();
  const isPartial = changes.some(({ fields }) => fields.some((field) => field.is_partial));
  const readWhole = async () => setWhole((await readActivity(kernel, { row })).entries[0]);
  const done = tools.length === 1 ? tools.filter((it) => it !== "undo").map(toolName) : [];
  const places = apps.map((app) => appName(app, names));
  return (
    <details className="call grow">
      <summary>
        <Visible text={summary} />
        <span className="muted small byline">
          <Visible text={[actorTitle(actor, names), ...places, ...done].join(" · ")} /> ·{" "}
          <Time at={at_ms} />
        </span>
      </summary>
      <div className="stack">
        {changes.map((change, index) => (
          <Values key={index} change={change} isAlone={change.summary === summary} />
        ))}
        {isPartial && (
          <Notice
            tone={failure ? "danger" : "warning"}
            action={
              !whole && (
                <Button size="small" isPending={isPending} onPress={() => run(readWhole)}>
                  Show it whole
                </Button>
              )
            }
          >
            {failure ?? "More may have changed in the middle of a long text."}
          </Notice>
        )}
        <p className="muted small">
          {more > 0n && `${changeCount(more)} not shown. `}Row {String(row)} of the audit log.
        </p>
      </div>
    </details>
  );
}

function Values({ change, isAlone }: { change: Change; isAlone: boolean }): ReactNode {
  return (
    <div className="change small">
      {!isAlone && (
        <strong>
          <Visible text={change.summary} />
        </strong>
      )}
      {change.fields.length > 0 && (
        <dl>
          {change.fields.map((field) => {
            const [name, before, after] = fieldInWords(field.name, [
              field.before[0],
              field.after[0],
            ]);
            return (
              <div key={field.name}>
                <dt className="muted">
                  <Visible text={name} />
                </dt>
                {before !== undefined && <Value side="Before" text={before} />}
                {after !== undefined && <Value side="After" text={after} />}
              </div>
            );
          })}
        </dl>
      )}
    </div>
  );
}

function Value({ side, text }: { side: "Before" | "After"; text: string }): ReactNode {
  return (
    <dd data-tone={side === "Before" ? "danger" : "success"}>
      <span className="side">{side}</span>{" "}
      <span>
        <Visible text={text} />
      </span>
    </dd>
  );
}

/** `so` ends the sentence. */
export function Unavailable({ of, so }: { of?: Activity; so: string }): ReactNode {
  const names = useNames();
  return of?.unavailable.map(({ app, reason }) => (
    <Notice key={app} tone="warning" title={`${appName(app, names)} did not answer, so ${so}`}>
      <Visible text={messageOf(reason)} />
    </Notice>
  ));
}
