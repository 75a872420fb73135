// The app's canister and its background, reached through the shell.
import { callTool, type JsonObject, type JsonValue } from "neutron-tools/app";
import { hasCode } from "neutron-ui/errors";
import pLimit from "p-limit";

const LIMITS = { title: 200, body: 50_000, query: 200 };

export type Text = { title: string; body: string };
export type Stamp = { id: number; revision: number; created_at_ms: number; updated_at_ms: number };
/** For an encrypted note, the canister gives only a stand-in for the text. */
export type Note = Text & Stamp & { encrypted?: boolean };
export type Match = { id: number; title: string; excerpt: string; encrypted?: boolean };
export type Matches = { matches: Match[]; next?: number };

/** The shell allows a frame eight calls at a time, and a slow network must not hold up typing. */
const [canisterTurn, backgroundTurn] = [pLimit(3), pLimit(4)];

export function call<Result extends JsonValue>(
  name: string,
  args: JsonObject,
  idempotencyKey?: string,
): Promise<Result> {
  const request = { target: "app:notes:backend", name, arguments: args, idempotencyKey };
  return canisterTurn(() => callTool<Result>(request));
}

export function askBackground<Result>(name: string, args: JsonObject): Promise<Result> {
  const request = { target: "app:notes:background", name, arguments: args };
  return backgroundTurn(() => callTool<Result>(request));
}

/** The bus takes no `undefined`, which stands for a field that is left out. */
export function plain(value: object): JsonObject {
  return JSON.parse(JSON.stringify(value)) as JsonObject;
}

export function searchNotes(query: string, cursor?: number): Promise<Matches> {
  return call("notes_search", cursor === undefined ? { query } : { query, cursor });
}

/** Gives `null` for a note that does not exist. */
export function readNote(id: number): Promise<Note | null> {
  return call<Note>("notes_get", { id }).catch(nullIfMissing);
}

export function deleteNote(id: number): Promise<Note> {
  return call("notes_delete", { id });
}

/** Says why the canister would refuse the text. It counts code points, as the canister does. */
export function overLimit(text: string, field: keyof typeof LIMITS): string | undefined {
  const excess = text.length > LIMITS[field] ? [...text].length - LIMITS[field] : 0;
  if (excess <= 0) return undefined;
  return `This is ${excess.toLocaleString()} over the limit of ${LIMITS[field].toLocaleString()} characters.`;
}

export function nullIfMissing(error: unknown): null {
  if (hasCode(error, "not_found")) return null;
  throw error;
}
