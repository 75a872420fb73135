// Makes the calls that the import's driver names.
import { messageOf } from "neutron-ui";

import { type Input, type Output, read, write } from "../backend.ts";
import { startImporter } from "./importer.ts";

type Arguments = Input<"people_import">;
type Report = Output<"people_import">;

export type Choices = Omit<Arguments, "csv" | "dry_run" | "all_skipped" | "skip_lines">;

export interface Preview extends Report {
  /** Writes exactly what was previewed. */
  commit(): Promise<Report>;
}

export async function preview(csv: string, choices: Choices): Promise<Preview> {
  const importer = await startImporter();
  const step = (request: unknown): { call?: Arguments; report: Report } =>
    importer("step", new TextEncoder().encode(JSON.stringify(request)));
  async function drive(request: unknown, send: typeof write): Promise<Report> {
    let { call } = step(request);
    while (call) ({ call } = step({ answer: await send("people_import", call) }));
    return step("report").report;
  }
  const commit = (): Promise<Report> =>
    drive("confirm", write).catch((cause: unknown) => {
      const rest = "Import the file again for the rest: nobody is added twice.";
      const done = step("report").report.accepted;
      throw new Error(`${messageOf(cause)} Imported so far: ${done}. ${rest}`, { cause });
    });
  const report = await drive({ start: [csv, choices] }, read);
  return { ...report, questions: report.questions ?? [], commit };
}
