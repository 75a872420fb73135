// What the previews of a lead file and of a do-not-contact list share.
import { Button, Notice, Select } from "neutron-ui";
import { DataTable, type Read, useSettled } from "neutron-ui/app";
import { type ReactNode, useEffect, useMemo, useState } from "react";

import type { Sheet } from "./importer.ts";

const SKIPPED_AT_ONCE = 200;

interface Previewed<T> {
  /** The last preview, which stays on the screen while the next is made. */
  readonly outcome: Read<T>;
  /** The preview of exactly what is chosen now. */
  readonly ready?: T;
  readonly isStale: boolean;
}

/** Calls `load` once it has stopped changing. */
export function usePreview<T>(load: () => Promise<T>): Previewed<T> {
  // React would call a function that is kept as state.
  const request = useMemo(() => ({ load }), [load]);
  const settled = useSettled(request);
  const [outcome, setOutcome] = useState<Read<T> & { of?: typeof request }>({});
  useEffect(() => {
    let isCurrent = true;
    settled.load().then(
      (data) => isCurrent && setOutcome({ of: settled, data }),
      (error: unknown) => isCurrent && setOutcome(({ data }) => ({ of: settled, data, error })),
    );
    return () => void (isCurrent = false);
  }, [settled]);
  const isStale = outcome.of !== request;
  return { outcome, isStale, ready: isStale || outcome.error ? undefined : outcome.data };
}

interface QuestionProps<Value> {
  children: ReactNode;
  answers: readonly { label: string; value: Value }[];
  onAnswer(value: Value): void;
}

export function Question<Value>({ children, answers, onAnswer }: QuestionProps<Value>): ReactNode {
  return (
    <>
      <Notice tone="warning">{children}</Notice>
      <div className="row">
        {answers.map(({ label, value }) => (
          <Button key={label} onPress={() => onAnswer(value)}>
            {label}
          </Button>
        ))}
      </div>
    </>
  );
}

interface SheetChoiceProps {
  sheets: readonly Sheet[];
  chosen: string;
  onChoose(sheet: Sheet): void;
}

export function SheetChoice({ sheets, chosen, onChoose }: SheetChoiceProps): ReactNode {
  if (sheets.length < 2) return null;
  return (
    <>
      <Notice tone="warning">
        The workbook has {sheets.length} sheets to choose from. Only the chosen one is imported.
      </Notice>
      <Select
        label="Sheet"
        value={chosen}
        onChange={(name) => sheets.filter((it) => it.name === name).forEach(onChoose)}
        options={sheets.map(({ name }) => ({ value: name, label: name }))}
      />
    </>
  );
}

interface SkippedProps {
  rows: readonly { line: number; reason: string }[];
}

export function SkippedRows({ rows }: SkippedProps): ReactNode {
  const [shown, setShown] = useState(SKIPPED_AT_ONCE);
  const counts = new Map<string, number>();
  for (const { reason } of rows) counts.set(reason, (counts.get(reason) ?? 0) + 1);
  const summary = Array.from(counts, ([reason, count]) => `${reason}: ${count.toLocaleString()}`);
  return (
    <>
      {rows.length > counts.size && <p className="muted">Skipped for {summary.join("; ")}.</p>}
      <DataTable
        label="Skipped rows"
        rows={rows.slice(0, shown).map((row, id) => ({ ...row, id }))}
        columns={[
          { title: "Skipped", cell: (it) => `Line ${it.line}` },
          { title: "Because", cell: (it) => it.reason },
        ]}
        empty={null}
      />
      {rows.length > shown && (
        <div className="row">
          <p className="muted">And {(rows.length - shown).toLocaleString()} more.</p>
          <Button size="small" onPress={() => setShown(shown * 5)}>
            Show more
          </Button>
        </div>
      )}
    </>
  );
}
