// The conversation: taking a turn in it, and what the person is shown of it.
import {
  acquireConnectionCredential,
  jsonPayloadBytes,
  type MsgBusToolContext,
} from "neutron-tools/app";

import { apply, type Change, type Entry, type Result } from "../transcript.ts";
import { historyOf } from "./history.ts";
import { newTurnKey, putTurn, turns } from "./storage.ts";

/** A call may report progress 2,000 times, and a turn lasts up to 300 s. */
const REPORT_MS = 160;
/** Within the 1 MiB of a result. */
const MAX_SHOWN_BYTES = 700_000;
const MAX_SHOWN_OF_CALL = 8_000;

const STOPPED: Entry = {
  kind: "note",
  text: "Stopped. A call that had already left may have run.",
};
const UNFINISHED: Entry = {
  kind: "note",
  text: "Interrupted. A call that had already left may have run, and requests are under Approvals.",
};

export type TurnContext = MsgBusToolContext & { signal: AbortSignal };

/** This page's turns that have not ended, by key. */
const running = new Map<string, Entry[]>();

async function allEntries(): Promise<Entry[]> {
  return [...new Map([...(await turns()), ...running]).values()].flat();
}

function shorten(text: string): string {
  return text.length > MAX_SHOWN_OF_CALL ? `${text.slice(0, MAX_SHOWN_OF_CALL)}…` : text;
}

function shortResult(result: Result): Result {
  return { ...result, text: shorten(result.text) };
}

function shortEntry(entry: Entry): Entry {
  if (entry.kind !== "tool") return entry;
  const { input, result } = entry;
  return { ...entry, input: shorten(input), ...(result && { result: shortResult(result) }) };
}

function shortChange(change: Change): Change {
  if ("add" in change) return { add: shortEntry(change.add) };
  return "result" in change ? { ...change, result: shortResult(change.result) } : change;
}

/** The latest entries, as many as fit in a result. */
export async function shownEntries(): Promise<Entry[]> {
  const entries = (await allEntries()).map(shortEntry);
  let room = MAX_SHOWN_BYTES;
  return entries.slice(entries.findLastIndex((it) => (room -= jsonPayloadBytes(it)) < 0) + 1);
}

/** Throws only before the turn has begun. A later failure becomes an entry. */
export async function takeTurn(text: string, model: string, context: TurnContext): Promise<void> {
  const { credential: apiKey } = await acquireConnectionCredential("openrouter");
  const { answer } = await import("./model.ts");
  let entries: Entry[] = [{ kind: "person", text }];
  const messages = historyOf([...(await allEntries()), ...entries]);
  const key = newTurnKey();
  let unreported: Change[] = [];
  function show(change: Change): void {
    running.set(key, (entries = apply(entries, change)));
    unreported.push(shortChange(change));
  }
  // A reload gives no time to write, so what is stored always says how it would then end.
  const store = (): Promise<void> => putTurn(key, [...entries, UNFINISHED]);
  const timer = setInterval(() => {
    if (unreported.length === 0) return;
    const changes = unreported;
    void store().then(() => context.reportProgress(changes));
    unreported = [];
  }, REPORT_MS);

  running.set(key, entries);
  void store();
  try {
    await answer({ apiKey, model, messages, context, show });
  } catch (error) {
    const failure = error instanceof Error ? error.message : String(error);
    if (!context.signal.aborted) show({ add: { kind: "failure", text: failure } });
  } finally {
    clearInterval(timer);
  }
  if (context.signal.aborted) show({ add: STOPPED });
  await putTurn(key, entries);
  running.delete(key);
}
