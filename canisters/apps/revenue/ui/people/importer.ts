// The reader of files that `neutron import` has, as Wasm.
import importerUrl from "../generated/importer.wasm?url";
import { contentOf } from "./file.ts";

export interface Sheet {
  readonly name: string;
  readonly csv: string;
}

interface Exports {
  readonly memory: WebAssembly.Memory;
  buffer(length: number): number;
  step(): number;
  sheets(): number;
}

type Importer = <Answer>(name: "step" | "sheets", request: Uint8Array) => Answer;

/** Each has a job of its own. */
export async function startImporter(): Promise<Importer> {
  const module = await (await fetch(importerUrl)).arrayBuffer();
  const exports = (await WebAssembly.instantiate(module)).instance.exports as unknown as Exports;
  function view(length: number): Uint8Array {
    const address = exports.buffer(length) >>> 0;
    return new Uint8Array(exports.memory.buffer, address, length);
  }
  return (name, request) => {
    view(request.length).set(request);
    const answer = JSON.parse(new TextDecoder().decode(view(exports[name]())));
    if (answer.error) throw new Error(answer.error);
    return answer;
  };
}

/** At least one. A text file is a single sheet. */
export async function sheetsOf(file: File): Promise<Sheet[]> {
  const content = await contentOf(file);
  if (typeof content === "string") return [{ name: file.name, csv: content }];
  return (await startImporter())<{ sheets: Sheet[] }>("sheets", content).sheets;
}
