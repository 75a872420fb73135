// The conversation as a person sees it. The background keeps it, and streams its changes to the tile.
export type Entry =
  | { kind: "person" | "agent" | "failure" | "note"; text: string }
  | { kind: "tool"; id: string; name: string; input: string; result?: Result };

export type Result = { text: string; isError: boolean };

export type Change = { add: Entry } | { text: string } | { id: string; result: Result };

export type Status = {
  connected: boolean;
  model: string;
  running: boolean;
  entries: Entry[];
  /** The message that is being written. */
  draft: string;
  /** False while some of the conversation could not be stored. */
  isStored: boolean;
};

/** The topic by which the background tells its tiles to read the status again. */
export const TOPIC = "conversation";

export function apply(entries: readonly Entry[], change: Change): Entry[] {
  if ("add" in change) return [...entries, change.add];
  if ("result" in change) {
    const { id, result } = change;
    const index = entries.findLastIndex((entry) => entry.kind === "tool" && entry.id === id);
    return entries.map((entry, at) => (at === index ? { ...entry, result } : entry));
  }
  const last = entries.at(-1);
  return last?.kind === "agent"
    ? entries.with(-1, { ...last, text: last.text + change.text })
    : [...entries, { kind: "agent", text: change.text }];
}
