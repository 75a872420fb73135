// The transcript. A model's answer is Markdown without HTML, pictures or live links.
import { Check, CircleSlash, X } from "lucide-react";
import { Notice, Spinner } from "neutron-ui";
import { memo, type ReactNode } from "react";
import Markdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";

import type { Entry, Status } from "./transcript.ts";

/** An address that a model was talked into writing could carry data away, so each is only shown. */
const INERT: Components = {
  a: ({ href, children }) =>
    children === href ? (
      href
    ) : (
      <>
        {children} ({href})
      </>
    ),
  img: ({ alt, src }) => `${alt ?? ""} (${String(src)})`,
};

export function Entries({ entries, running }: Pick<Status, "entries" | "running">): ReactNode {
  const turnStart = entries.findLastIndex(({ kind }) => kind === "person");
  return (
    <div className="scroller" tabIndex={0}>
      <div className="entries" role="log" aria-label="Conversation" aria-busy={running}>
        {entries.map((entry, index) => (
          <EntryView key={index} entry={entry} isLive={running && index > turnStart} />
        ))}
        {running && entries.at(-1)?.kind === "person" && <Spinner />}
      </div>
    </div>
  );
}

const EntryView = memo(function EntryView({
  entry,
  isLive,
}: {
  entry: Entry;
  isLive: boolean;
}): ReactNode {
  switch (entry.kind) {
    case "person":
      return <p className="said prose">{entry.text}</p>;
    case "agent":
      return (
        <div className="answer">
          <Markdown remarkPlugins={[remarkGfm]} components={INERT}>
            {entry.text}
          </Markdown>
        </div>
      );
    case "failure":
      return <Notice tone="danger">{entry.text}</Notice>;
    case "note":
      return <p className="muted small">{entry.text}</p>;
    case "tool":
      return <ToolCall {...entry} isLive={isLive} />;
  }
});

function ToolCall({
  name,
  input,
  result,
  isLive,
}: Extract<Entry, { kind: "tool" }> & { isLive: boolean }): ReactNode {
  const [Icon, outcome, tone] = !result
    ? ([CircleSlash, "No result", "neutral"] as const)
    : result.isError
      ? ([X, "Refused", "danger"] as const)
      : ([Check, "Done", "success"] as const);
  return (
    <details className="tool" data-tone={tone}>
      <summary>
        {!result && isLive ? <Spinner /> : <Icon role="img" aria-label={outcome} />}
        <code>{name}</code>
        <span className="muted small truncate">{input.replace(/\s+/g, " ")}</span>
      </summary>
      <pre className="prose">{input}</pre>
      {result && <pre className="prose">{result.text}</pre>}
    </details>
  );
}
