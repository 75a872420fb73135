// Shows what a do-not-contact list would add, before anything is written.
import { Upload } from "lucide-react";
import { Button, CancelButton, Dialog, Notice, TextArea, TextField } from "neutron-ui";
import { Facts, given, Loaded, openDialog, tell, useAction } from "neutron-ui/app";
import { type ReactNode, useCallback, useState } from "react";
import { FileTrigger } from "react-aria-components";

import { type Input, type Output, read, write } from "../backend.ts";
import { type Sheet, sheetsOf } from "./importer.ts";
import { Question, SheetChoice, SkippedRows, usePreview } from "./previews.tsx";

const TOOL = "crm.suppressions.import";

type Mapping = NonNullable<Input<typeof TOOL>["mapping"]>;
type Preview = Output<typeof TOOL>;

export function startList(): void {
  openDialog((close) => <ImportList onClose={close} />);
}

function ImportList({ onClose }: { onClose(): void }): ReactNode {
  const [list, setList] = useState<{ csv: string; mapping: Mapping }>({ csv: "", mapping: {} });
  const [book, setBook] = useState<{ sheets: Sheet[]; chosen: string }>();
  const [note, setNote] = useState("");
  const { outcome, ready } = usePreview(
    useCallback(
      async () =>
        given(list.csv) ? read(TOOL, { ...list, dry_run: true, all_skipped: true }) : null,
      [list],
    ),
  );
  const { run, isPending, failure } = useAction();
  // The answers were about another text's columns.
  const setText = (csv: string): void => setList({ csv, mapping: {} });
  function open(sheets: Sheet[], sheet = sheets[0]): void {
    setBook(sheet && { sheets, chosen: sheet.name });
    setText(sheet?.csv ?? "");
  }
  const take = (file?: File): void => file && void run(async () => open(await sheetsOf(file)));
  async function commit(): Promise<void> {
    const done = await write(TOOL, { ...list, note: given(note) });
    tell(`Suppressed: ${done.added}. Already listed: ${done.already_listed}.`);
    onClose();
  }

  const actions = (
    <>
      <CancelButton>Cancel</CancelButton>
      <Button
        variant="danger"
        isDisabled={!ready?.added}
        isPending={isPending}
        onPress={() => run(commit)}
      >
        Suppress
      </Button>
    </>
  );
  return (
    <Dialog title="Do not contact" wide onClose={onClose} actions={actions}>
      <p className="muted">No campaign writes to them again. Only an owner can undo this.</p>
      {failure && <Notice tone="danger">{failure}</Notice>}
      <TextArea
        label="Addresses or domains"
        description="One on each line, or the rows of a spreadsheet."
        rows={5}
        isFirst
        value={list.csv}
        onChange={setText}
      />
      <div className="row">
        <FileTrigger onSelect={(files) => take(files?.[0])}>
          <Button icon={Upload}>Choose a file</Button>
        </FileTrigger>
        {Object.keys(list.mapping).length > 0 && (
          <Button onPress={() => setText(list.csv)}>Change my answers</Button>
        )}
      </div>
      {book && <SheetChoice {...book} onChoose={(sheet) => open(book.sheets, sheet)} />}
      <TextField label="Why" placeholder="Optional" value={note} onChange={setNote} />
      <Loaded read={outcome}>
        {(report) =>
          report && (
            <Report
              report={report}
              onMap={(answer) => setList({ ...list, mapping: { ...list.mapping, ...answer } })}
            />
          )
        }
      </Loaded>
    </Dialog>
  );
}

function Report({ report, onMap }: { report: Preview; onMap(answer: Mapping): void }): ReactNode {
  const { questions, added, domains, already_listed, sample, ignored, skipped } = report;
  const [open] = questions;
  if (open) {
    const all = [...open.candidates];
    const answers =
      open.field === "opt_out"
        ? [
            { label: "Only the marked ones", value: all },
            { label: "Everyone", value: [] },
          ]
        : [
            ...all.map((header) => ({ label: header, value: [header] })),
            ...(all.length > 1 ? [{ label: "All of them", value: all }] : []),
            { label: "None", value: [] },
          ];
    return (
      <Question<string[]> answers={answers} onAnswer={(it) => onMap({ [open.field]: it })}>
        {open.question}
      </Question>
    );
  }
  return (
    <>
      <Notice tone={added > 0 ? "info" : "warning"}>
        Addresses to add: {(added - domains).toLocaleString()}. Whole domains to add:{" "}
        {domains.toLocaleString()}. Already listed: {already_listed.toLocaleString()}. Nothing is
        written yet.
      </Notice>
      <Facts
        facts={{
          [added > sample.length ? "Among them" : "They are"]: sample.join(", "),
          "Columns not read": ignored.join(", "),
        }}
      />
      <SkippedRows rows={skipped} />
    </>
  );
}
