// Small parts of a screen.
import { type ReactNode, use, useEffect } from "react";
import * as Aria from "react-aria-components";

import { isUnanswered } from "../errors.ts";
import { Failed } from "../Failed.tsx";
import { Spinner } from "../feedback.tsx";
import { TypedFields } from "../typed.ts";
import { type Read, reread } from "./backend.ts";
import { noteUnanswered } from "./root.tsx";

/** `NOT_NOW` and `not_now` both read "Not now". */
export function words(state: string): string {
  return state.charAt(0).toUpperCase() + state.slice(1).toLowerCase().replaceAll("_", " ");
}

/** What was read stays on the screen when a later read fails. */
export function Loaded<T>(props: { read: Read<T>; children(data: T): ReactNode }): ReactNode {
  const { data, error } = props.read;
  // A screen's reads all fail together, so its frame says so once. A dialog would cover that.
  const isEmptyDialog = use(TypedFields) !== undefined && data === undefined;
  const isForFrame = isUnanswered(error) && !isEmptyDialog;
  useEffect(() => (isForFrame ? noteUnanswered(error) : undefined), [isForFrame, error]);
  return (
    <>
      {!isForFrame && <Failed error={error} onRetry={reread} />}
      {data !== undefined && props.children(data)}
      {data === undefined && error === undefined && <Spinner label="Reading…" />}
    </>
  );
}

interface TabsProps {
  label: string;
  tabs: Record<string, { title: string; count?: number; content: ReactNode }>;
  selected?: string;
  onSelect?(id: string): void;
}

export function Tabs({ label, tabs, selected, onSelect }: TabsProps): ReactNode {
  const entries = Object.entries(tabs);
  return (
    <Aria.Tabs
      className="stack"
      selectedKey={selected}
      onSelectionChange={(id) => onSelect?.(String(id))}
    >
      <Aria.TabList className="tabs" aria-label={label}>
        {entries.map(([id, { title, count }]) => (
          <Aria.Tab key={id} id={id} className="tab">
            {title} {count ? <span className="tally">{count.toLocaleString()}</span> : null}
          </Aria.Tab>
        ))}
      </Aria.TabList>
      {entries.map(([id, { content }]) => (
        <Aria.TabPanel key={id} id={id} className="stack">
          {content}
        </Aria.TabPanel>
      ))}
    </Aria.Tabs>
  );
}
