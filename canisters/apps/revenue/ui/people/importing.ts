// Previews a file part by part, and writes exactly what was previewed.
import { messageOf } from "neutron-ui";

import { type Input, type Output, read, write } from "../backend.ts";
import type { Part } from "./file.ts";

type Arguments = Input<"people_import">;
type Report = Output<"people_import">;

export type Choices = Omit<Arguments, "csv" | "dry_run" | "all_skipped">;

export interface Preview extends Report {
  readonly calls: readonly Arguments[];
}

export async function preview(parts: readonly Part[], choices: Choices): Promise<Preview> {
  let whole: Preview | undefined;
  for (const { csv, lineOffset } of parts) {
    // Later parts use the same columns, whatever their own rows suggest.
    const call = { ...choices, csv, mapping: { ...choices.mapping, ...whole?.mapping } };
    const report = await read("people_import", { ...call, all_skipped: true });
    if (report.questions.length > 0) return { ...report, calls: [] };
    const skipped = report.skipped.map((row) => ({ ...row, line: row.line + lineOffset }));
    const counts = { rows: 0, accepted: 0, with_consent: 0, suppressed: 0 };
    const before: Preview = whole ?? { ...report, ...counts, skipped: [], calls: [] };
    whole = {
      ...before,
      rows: before.rows + report.rows,
      accepted: before.accepted + report.accepted,
      with_consent: before.with_consent + report.with_consent,
      suppressed: before.suppressed + report.suppressed,
      marks: [...new Set([...before.marks, ...report.marks])],
      skipped: before.skipped.concat(skipped),
      calls: report.accepted + report.suppressed > 0 ? [...before.calls, call] : before.calls,
    };
  }
  if (!whole) throw new Error("The file has no rows.");
  return whole;
}

/** Gives the number of people written. */
export async function commit({ calls }: Preview): Promise<number> {
  let imported = 0;
  for (const call of calls) {
    try {
      imported += (await write("people_import", { ...call, dry_run: false })).accepted;
    } catch (cause) {
      const rest = "Import the file again for the rest: nobody is added twice.";
      throw new Error(`${messageOf(cause)} Imported so far: ${imported}. ${rest}`, { cause });
    }
  }
  return imported;
}
