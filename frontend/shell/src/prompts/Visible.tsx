// Another party's text: always as text, with nothing in it hidden, and bounded until more is asked for.
import { type ReactNode, useState } from "react";

import { opening, reveal } from "./readable.ts";

const FIRST = { units: 600, lines: 12 };
const STEP = 20_000;

export function Visible({ text, isWhole }: { text: string; isWhole?: boolean }): ReactNode {
  const [steps, setSteps] = useState(0);
  const more = steps * STEP;
  const shown = isWhole ? text : opening(text, FIRST.units + more, FIRST.lines + more);
  const remaining = text.length - shown.length;
  return (
    <>
      <bdi className="foreign">
        {reveal(shown).map((run, index) =>
          run.isMark ? (
            <mark key={index} title="A character that would not be seen">
              {run.text}
            </mark>
          ) : (
            run.text
          ),
        )}
      </bdi>
      {remaining > 0 && (
        <button className="more" onClick={() => setSteps(steps + 1)}>
          Show more ({remaining.toLocaleString("en")} characters left)
        </button>
      )}
    </>
  );
}
