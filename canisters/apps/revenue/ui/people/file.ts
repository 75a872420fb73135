// From a dropped file to parts that each fit one call.
import splitterUrl from "../generated/splitter.wasm?url";

export interface Part {
  readonly csv: string;
  /** Added to a line of this part, it gives the line in the whole file. */
  readonly lineOffset: number;
}

interface Splitter {
  readonly memory: WebAssembly.Memory;
  buffer(length: number): number;
  split(): number;
}

const MAX_BYTES = 64 * 2 ** 20;
const MAX_PARTS = 500;
const ADVICE = 'In Excel, choose File → Save As, and the type "CSV UTF-8".';
/** By a file's first two bytes. */
const WORKBOOKS = [0x504b, 0xd0cf];
const MARKED: Record<number, string> = { 0xfffe: "utf-16le", 0xfeff: "utf-16be" };

export async function textOf(file: File): Promise<string> {
  if (file.size > MAX_BYTES) throw new Error(`${file.name} is over 64 MiB. Cut it in two.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const start = ((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0);
  if (WORKBOOKS.includes(start) && bytes.includes(0)) {
    throw new Error(`${file.name} is a workbook or an archive. ${ADVICE}`);
  }
  try {
    return new TextDecoder(MARKED[start], { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not UTF-8 text. ${ADVICE}`);
  }
}

export async function partsOf(file: File): Promise<Part[]> {
  const text = new TextEncoder().encode(await textOf(file));
  const { instance } = await WebAssembly.instantiate(
    await (await fetch(splitterUrl)).arrayBuffer(),
  );
  const splitter = instance.exports as unknown as Splitter;
  function view(length: number): Uint8Array {
    const address = splitter.buffer(length) >>> 0;
    return new Uint8Array(splitter.memory.buffer, address, length);
  }
  view(text.length).set(text);
  const answer = new TextDecoder().decode(view(splitter.split()));
  const { parts, error } = JSON.parse(answer) as { parts?: Part[]; error?: string };
  if (!parts) throw new Error(error);
  if (parts.length > MAX_PARTS) throw new Error(`${file.name} has too many rows. Cut it in two.`);
  return parts;
}
