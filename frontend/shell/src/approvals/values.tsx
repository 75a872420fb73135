// What a person decides on. None of it is folded away: the kernel has bounded it.
import type { ReactNode } from "react";

import { fieldName } from "../activity/words.ts";
import type { PreviewLine } from "../kernel/client.ts";
import { Visible } from "../prompts/Visible.tsx";

export function Lines({ lines }: { lines: PreviewLine[] }): ReactNode {
  if (lines.length === 0) return null;
  return (
    <dl className="values lines">
      {lines.map(({ label, text }, index) => (
        <div key={index}>
          <dt>
            <Visible text={label} isWhole />
          </dt>
          <dd>
            <Visible text={text} isWhole />
          </dd>
        </div>
      ))}
    </dl>
  );
}

/** Arguments or a result that its app has no words for. */
export function Fields({ value }: { value: unknown }): ReactNode {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value === "number" || typeof value === "bigint") return String(value);
  if (typeof value === "string" && value !== "") return <Visible text={value} isWhole />;
  const members = Object.entries(value ?? {});
  if (members.length === 0) return <em className="muted">nothing</em>;
  const isList = Array.isArray(value);
  return (
    <dl className="values" data-list={isList}>
      {members.map(([key, member], index) => (
        <div key={key}>
          <dt>{isList ? `${index + 1}.` : <Visible text={fieldName(key)} isWhole />}</dt>
          <dd>
            <Fields value={member} />
          </dd>
        </div>
      ))}
    </dl>
  );
}
