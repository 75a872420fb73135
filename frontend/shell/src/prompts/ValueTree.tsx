// A JSON value as labels and values. However large it is, little is drawn until more is asked for.
import { type ReactNode, useState } from "react";

import { Visible } from "./Visible.tsx";

/** Rows drawn at a time. Nested values share them, and start folded when their share is spent. */
const ROOM = 200;
const PAGE = 25;
const OPEN_LEVELS = 5;

interface ValueTreeProps {
  value: unknown;
  room?: number;
  level?: number;
}

export function ValueTree({ value, room = ROOM, level = 0 }: ValueTreeProps): ReactNode {
  if (value === "") return <em className="muted">empty text</em>;
  if (typeof value === "string") return <Visible text={value} />;
  if (typeof value !== "object" || value === null)
    return <span className="literal">{String(value)}</span>;
  return <Members value={value} room={room} level={level} />;
}

function Members({ value, room, level }: Required<ValueTreeProps> & { value: object }): ReactNode {
  const first = level % OPEN_LEVELS === OPEN_LEVELS - 1 ? 0 : Math.min(Math.floor(room), PAGE);
  const [count, setCount] = useState(first);
  const isList = Array.isArray(value);
  const members = Object.entries(value);
  if (members.length === 0) return <em className="muted">{isList ? "empty list" : "no fields"}</em>;

  const shown = members.slice(0, count);
  const remaining = members.length - shown.length;
  const share = (first === 0 ? ROOM : room) / shown.length;
  return (
    <>
      {shown.length > 0 && (
        <dl className="values" data-list={isList}>
          {shown.map(([key, member], index) => (
            <div key={key}>
              <dt>{isList ? `${index + 1}.` : <ValueTree value={key} />}</dt>
              <dd>
                <ValueTree value={member} room={share} level={level + 1} />
              </dd>
            </div>
          ))}
        </dl>
      )}
      {remaining > 0 && (
        <button className="more" onClick={() => setCount(count + Math.max(count, PAGE))}>
          Show more ({remaining.toLocaleString("en")} {isList ? "item" : "field"}
          {remaining > 1 && "s"} left)
        </button>
      )}
    </>
  );
}
