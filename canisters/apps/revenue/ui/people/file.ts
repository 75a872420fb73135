// From a dropped file to its text, or to a workbook's bytes.
const MAX_BYTES = 64 * 2 ** 20;
const ADVICE = 'In Excel, choose File → Save As, and the type "CSV UTF-8".';
/** By a file's first two bytes. */
const WORKBOOKS = [0x504b, 0xd0cf];
const MARKED: Record<number, string> = { 0xfffe: "utf-16le", 0xfeff: "utf-16be" };

export async function contentOf(file: File): Promise<string | Uint8Array> {
  if (file.size > MAX_BYTES) throw new Error(`${file.name} is over 64 MiB. Cut it in two.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const start = ((bytes[0] ?? 0) << 8) | (bytes[1] ?? 0);
  if (WORKBOOKS.includes(start) && bytes.includes(0)) return bytes;
  try {
    return new TextDecoder(MARKED[start], { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not UTF-8 text. ${ADVICE}`);
  }
}
