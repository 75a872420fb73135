// Shows what a file would add, and lets a person change the columns, before anything is written.
import { Button, CancelButton, Checkbox, Dialog, Notice, Select, TextField } from "neutron-ui";
import { DataTable, given, Loaded, openDialog, tell, useAction, words } from "neutron-ui/app";
import { type ReactNode, useCallback, useEffect, useState } from "react";

import { campaignOptions, type Campaigns } from "../backend.ts";
import { type Sheet, sheetsOf } from "./importer.ts";
import { Differences, KeptFields } from "./ImportFields.tsx";
import { type Choices, type Preview, preview } from "./importing.ts";
import { nameOf } from "./Person.tsx";
import { Question, SheetChoice, SkippedRows, usePreview } from "./previews.tsx";

const FIELDS =
  "email first_name last_name full_name company title website linkedin_url country".split(" ");
/** A file may have several columns of each, which are found without being named. */
const MARKS = { opt_out: "Opted out", subscribed: "Subscribed" };
/** No header has a line break. */
const FOUND = "\n";

export function startImport(file: File, campaigns: Campaigns, chosen?: string): void {
  const open = campaigns.filter(({ status }) => status !== "archived");
  const campaign = (open.find(({ id }) => id === chosen) ?? open[0])?.id;
  if (!campaign) return tell("People belong to a campaign, so create one first.", "warning");
  const props = { file: sheetsOf(file), campaigns: open, first: { campaign, filename: file.name } };
  // The dialog reports the failure, once it has opened.
  props.file.catch(() => undefined);
  openDialog((close) => <Import {...props} onClose={close} />);
}

interface ImportProps {
  file: Promise<Sheet[]>;
  campaigns: Campaigns;
  first: Choices;
  onClose(): void;
}

function Import({ file, campaigns, first, onClose }: ImportProps): ReactNode {
  const [choices, setChoices] = useState(first);
  const [sheets, setSheets] = useState<Sheet[]>([]);
  const [sheet, setSheet] = useState<Sheet>();
  useEffect(() => void file.then(setSheets, () => undefined), [file]);
  const { outcome, ready, isStale } = usePreview(
    useCallback(
      async () => preview((sheet ?? (await file)[0])?.csv ?? "", choices),
      [file, sheet, choices],
    ),
  );
  const { run, isPending, failure } = useAction();
  const change = (changes: Partial<Choices>): void => setChoices({ ...choices, ...changes });
  function turnTo(other: Sheet): void {
    setSheet(other);
    // Those choices were about another sheet's columns.
    change({ mapping: undefined, leave_out: undefined });
  }
  async function write(previewed: Preview): Promise<void> {
    const { accepted, updated } = await previewed.commit();
    const updates = updated > 0 ? ` Updated: ${updated.toLocaleString()}.` : "";
    tell(
      `Imported ${accepted.toLocaleString()} of ${previewed.rows.toLocaleString()} rows.${updates}`,
    );
    onClose();
  }

  const actions = (
    <>
      <CancelButton>Cancel</CancelButton>
      <Button
        variant="primary"
        isDisabled={!ready?.accepted && !ready?.updated && !ready?.suppressed}
        isPending={isPending || isStale}
        onPress={() => ready && run(() => write(ready))}
      >
        Import them
      </Button>
    </>
  );
  return (
    <Dialog title={`Import ${first.filename}`} wide onClose={onClose} actions={actions}>
      {failure && <Notice tone="danger">{failure}</Notice>}
      <SheetChoice sheets={sheets} chosen={(sheet ?? sheets[0])?.name ?? ""} onChoose={turnTo} />
      <div className="columns narrow-columns">
        <Select
          label="Into"
          value={choices.campaign}
          onChange={(campaign) => change({ campaign })}
          options={campaignOptions(campaigns)}
        />
        <TextField
          label="Country, for rows that give none"
          placeholder="Optional"
          onChange={(country) => change({ country: given(country) })}
        />
      </div>
      <Checkbox
        isSelected={choices.update ?? false}
        onChange={(update) => change({ update })}
        description={
          choices.update &&
          "A blank cell empties nothing, and no opt-out is undone. Removing the import later does not take these changes back."
        }
      >
        Update people who are already in the campaign
      </Checkbox>
      <Loaded read={outcome}>
        {(report) => <Report report={report} choices={choices} onChange={change} />}
      </Loaded>
    </Dialog>
  );
}

interface ReportProps {
  report: Preview;
  choices: Choices;
  onChange(changes: Partial<Choices>): void;
}

function Report({ report, choices, onChange }: ReportProps): ReactNode {
  const { mapping, marks, ignored, questions, rows, accepted, updated, skipped, sample } = report;
  const { mapping: chosen, leave_out: leftOut = [] } = choices;
  function onMap(to: NonNullable<Choices["mapping"]>): void {
    // A column that is read as a detail is no field that could be left out.
    const read: unknown[] = Object.values(to);
    onChange({ mapping: to, leave_out: leftOut.filter((it) => !read.includes(it)) });
  }
  const others = [...marks, ...Object.keys(report.fields), ...ignored];
  const used: Record<string, string | undefined> = { ...mapping, ...chosen };
  const asked = questions.flatMap(({ candidates }) => candidates);
  const headers = new Set(
    [...Object.values(used), ...asked, ...others].filter(Boolean) as string[],
  );
  const columns = Array.from(headers, (it) => ({ value: it, label: it }));
  const options = [{ value: "", label: "Not imported" }, ...columns];
  const markOptions = [
    { value: FOUND, label: "Found by the headers" },
    { value: "(none)", label: "Not read" },
    ...columns,
  ];
  return (
    <>
      {questions.map(({ field, candidates }) => (
        <Question
          key={field}
          answers={[
            ...candidates.map((header) => ({ label: header, value: header })),
            ...(field === "email" ? [] : [{ label: "None", value: "" }]),
          ]}
          onAnswer={(header) => onMap({ ...chosen, [field]: header })}
        >
          Which column holds the {words(field).toLowerCase()}?
        </Question>
      ))}
      {questions.length === 0 && (
        <Notice tone={accepted + updated > 0 ? "info" : "warning"}>
          {accepted.toLocaleString()} of {rows.toLocaleString()} rows would be imported.
          {updated > 0 && ` People who would be updated: ${updated.toLocaleString()}.`} Nothing is
          written yet.
        </Notice>
      )}
      {report.suppressed > 0 && (
        <Notice tone="warning">
          To be added to the do-not-contact list, for every campaign:{" "}
          {report.suppressed.toLocaleString()}. The file says that they opted out or bounced. Only
          an owner can take them off.
        </Notice>
      )}
      {report.with_consent > 0 && (
        <Notice tone="info">
          Consent is recorded in your name for {report.with_consent.toLocaleString()} of them.
        </Notice>
      )}
      <Differences report={report} />
      <h3>Columns</h3>
      <div className="columns narrow-columns">
        {[...FIELDS, ...("consent" in used ? ["consent"] : [])].map((field) => (
          <Select
            key={field}
            label={field === "linkedin_url" ? "LinkedIn" : words(field)}
            options={options}
            value={used[field] ?? ""}
            onChange={(header) => onMap({ ...chosen, [field]: header })}
          />
        ))}
        {Object.entries(MARKS).map(([field, label]) => (
          <Select
            key={field}
            label={label}
            options={markOptions}
            value={used[field] ?? FOUND}
            onChange={(it) => onMap({ ...chosen, [field]: it === FOUND ? undefined : it })}
          />
        ))}
      </div>
      <KeptFields
        report={report}
        leftOut={leftOut}
        onChange={(leave_out) => onChange({ leave_out })}
      />
      {marks.length > 0 && <p className="muted">Read for opt-outs: {marks.join(", ")}.</p>}
      {ignored.length > 0 && <p className="muted">Not imported: {ignored.join(", ")}.</p>}
      <SkippedRows rows={skipped} />
      <DataTable
        label="The first people"
        rows={sample}
        idOf={({ email }) => email}
        columns={[
          { title: "The first people", cell: (it) => it.email },
          { title: "Name", cell: nameOf },
          { title: "Company", cell: (it) => it.company },
          { title: "Country", cell: (it) => it.country },
        ]}
        empty={null}
      />
    </>
  );
}
