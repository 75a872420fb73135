// Makes the calls that the import's driver names. It is the one that `neutron import` has, as Wasm.
import { messageOf } from "neutron-ui";

import { type Input, type Output, read, write } from "../backend.ts";
import importerUrl from "../generated/importer.wasm?url";

type Arguments = Input<"people_import">;
type Report = Output<"people_import">;

export type Choices = Omit<Arguments, "csv" | "dry_run" | "all_skipped">;

export interface Preview extends Report {
  /** Writes exactly what was previewed, and gives the number of people. */
  commit(): Promise<number>;
}

interface Importer {
  readonly memory: WebAssembly.Memory;
  buffer(length: number): number;
  step(): number;
}

export async function preview(csv: string, choices: Choices): Promise<Preview> {
  const module = await (await fetch(importerUrl)).arrayBuffer();
  const importer = (await WebAssembly.instantiate(module)).instance.exports as unknown as Importer;
  function view(length: number): Uint8Array {
    const address = importer.buffer(length) >>> 0;
    return new Uint8Array(importer.memory.buffer, address, length);
  }
  function step(request: unknown): { call?: Arguments; report: Report } {
    const json = new TextEncoder().encode(JSON.stringify(request));
    view(json.length).set(json);
    const answer = JSON.parse(new TextDecoder().decode(view(importer.step())));
    if (answer.error) throw new Error(answer.error);
    return answer;
  }
  async function drive(request: unknown, send: typeof write): Promise<Report> {
    let { call } = step(request);
    while (call) ({ call } = step({ answer: await send("people_import", call) }));
    return step("report").report;
  }
  const commit = (): Promise<number> =>
    drive("confirm", write).then(
      ({ accepted }) => accepted,
      (cause: unknown) => {
        const rest = "Import the file again for the rest: nobody is added twice.";
        const done = step("report").report.accepted;
        throw new Error(`${messageOf(cause)} Imported so far: ${done}. ${rest}`, { cause });
      },
    );
  const report = await drive({ start: [csv, choices] }, read);
  return { ...report, questions: report.questions ?? [], commit };
}
