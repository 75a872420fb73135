// A small .xlsx with shared strings, as Excel writes them.
import { crc32, deflateRawSync } from "node:zlib";

const MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main";
const PACKAGE = "http://schemas.openxmlformats.org/package/2006";
const LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
const TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml";

/** Little-endian numbers, each with its width in bytes. */
function packed(...numbers: [value: number, width: number][]): Buffer {
  return Buffer.concat(
    numbers.map(([value, width]) => {
      const bytes = Buffer.alloc(width);
      bytes.writeUIntLE(value, 0, width);
      return bytes;
    }),
  );
}

function zip(files: Record<string, string>): Buffer {
  let [entries, directory] = [Buffer.alloc(0), Buffer.alloc(0)];
  for (const [path, text] of Object.entries(files)) {
    const [name, plain] = [Buffer.from(path), Buffer.from(text)];
    const data = deflateRawSync(plain);
    const facts = Buffer.concat([
      packed([20, 2], [0, 2], [8, 2], [0, 2], [33, 2], [crc32(plain), 4]),
      packed([data.length, 4], [plain.length, 4], [name.length, 2], [0, 2]),
    ]);
    const place = packed([0, 6], [0, 4], [entries.length, 4]);
    directory = Buffer.concat([directory, packed([0x02014b50, 4], [20, 2]), facts, place, name]);
    entries = Buffer.concat([entries, packed([0x04034b50, 4]), facts, name, data]);
  }
  const count = Object.keys(files).length;
  const counts = packed([0x06054b50, 4], [0, 4], [count, 2], [count, 2]);
  const end = packed([directory.length, 4], [entries.length, 4], [0, 2]);
  return Buffer.concat([entries, directory, counts, end]);
}

function links(targets: string[][]): string {
  const all = targets.map(
    ([kind, to], n) => `<Relationship Id="r${n}" Type="${LINKS}/${kind}" Target="${to}"/>`,
  );
  return `<Relationships xmlns="${PACKAGE}/relationships">${all.join("")}</Relationships>`;
}

/** The texts must need no escaping in XML. */
export function workbook(sheets: Record<string, (string | number)[][]>): Buffer {
  const strings: string[] = [];
  const cell = (value: string | number, at: string): string =>
    typeof value === "number"
      ? `<c r="${at}"><v>${value}</v></c>`
      : `<c r="${at}" t="s"><v>${strings.push(`<si><t>${value}</t></si>`) - 1}</v></c>`;
  const row = (cells: (string | number)[], n: number): string =>
    `<row r="${n + 1}">${cells.map((it, at) => cell(it, "ABCDEFGH"[at] + (n + 1))).join("")}</row>`;
  const parts = Object.values(sheets).map((rows, n) => [
    "worksheet",
    `worksheets/sheet${n + 1}.xml`,
    `<worksheet xmlns="${MAIN}"><sheetData>${rows.map(row).join("")}</sheetData></worksheet>`,
  ]);
  parts.push([
    "sharedStrings",
    "sharedStrings.xml",
    `<sst xmlns="${MAIN}">${strings.join("")}</sst>`,
  ]);
  const names = Object.keys(sheets).map(
    (name, n) => `<sheet name="${name}" sheetId="${n + 1}" r:id="r${n}"/>`,
  );
  const types = [["sheet.main", "workbook.xml"], ...parts].map(
    ([kind, path]) => `<Override PartName="/xl/${path}" ContentType="${TYPE}.${kind}+xml"/>`,
  );
  const rels = `<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>`;
  return zip({
    "[Content_Types].xml": `<Types xmlns="${PACKAGE}/content-types">${rels}${types.join("")}</Types>`,
    "_rels/.rels": links([["officeDocument", "xl/workbook.xml"]]),
    "xl/workbook.xml": `<workbook xmlns="${MAIN}" xmlns:r="${LINKS}"><sheets>${names.join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": links(parts),
    ...Object.fromEntries(parts.map(([, path, xml]) => [`xl/${path}`, xml])),
  });
}
