// What an import keeps of a file's other columns, and changes of people who are already there.
import { Checkbox, Notice } from "neutron-ui";
import { DataTable, words } from "neutron-ui/app";
import { type ReactNode, useState } from "react";

import type { Preview } from "./importing.ts";

const CHANGES_SHOWN = 50;

interface KeptFieldsProps {
  report: Preview;
  leftOut: readonly string[];
  onChange(leftOut: string[]): void;
}

export function KeptFields({ report, leftOut, onChange }: KeptFieldsProps): ReactNode {
  const { fields, ignored, overlong = [] } = report;
  // A column that was left out keeps its place, also while its return is being previewed.
  const [returned, setReturned] = useState<readonly string[]>([]);
  const absent = [...leftOut, ...returned.filter((it) => ignored.includes(it))];
  const headers = [...new Set([...Object.keys(fields), ...absent])].sort();
  if (headers.length === 0) return null;
  function keep(header: string, isKept: boolean): void {
    setReturned([...returned, header]);
    onChange(isKept ? leftOut.filter((it) => it !== header) : [...leftOut, header]);
  }
  return (
    <>
      <fieldset className="choices">
        <legend>Other columns to keep, as fields that a letter can use</legend>
        {headers.map((header) => (
          <Checkbox
            key={header}
            isSelected={!leftOut.includes(header)}
            onChange={(isOn) => keep(header, isOn)}
          >
            {header} {Object.hasOwn(fields, header) && <code>{`{{${fields[header]}}}`}</code>}
          </Checkbox>
        ))}
      </fieldset>
      {overlong.length > 0 && (
        <Notice tone="warning">
          A cell of over 1,000 characters is left out. There are some in: {overlong.join(", ")}.
        </Notice>
      )}
    </>
  );
}

export function Differences({ report: { changes = [] } }: { report: Preview }): ReactNode {
  return (
    <>
      <DataTable
        label="Differences"
        rows={changes.slice(0, CHANGES_SHOWN).map((change, id) => ({ ...change, id }))}
        columns={[
          { title: "To be updated", cell: (it) => it.email },
          { title: "Field", cell: (it) => words(it.field) },
          { title: "From", cell: (it) => it.from ?? <span className="muted">Nothing</span> },
          { title: "To", cell: (it) => it.to },
        ]}
        empty={null}
      />
      {changes.length >= CHANGES_SHOWN && (
        <p className="muted">These are the first {CHANGES_SHOWN} differences.</p>
      )}
    </>
  );
}
