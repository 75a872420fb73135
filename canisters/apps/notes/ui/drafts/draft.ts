// What the tile and the background both know of a draft: text that is on its way to the canister.
import type { Note, Text } from "../backend.ts";

/** The background publishes these when a draft changes, and when it has saved one. */
export const DRAFTS_TOPIC = "drafts";
export const SAVED_TOPIC = "saved";

export const BLANK: Text = { title: "", body: "" };

export type Typed = {
  id: string;
  text: Text;
  encrypted: boolean;
  /** The saved note that the text grew from. A new note has none. */
  base?: Note;
};

export type Draft = Typed & {
  isSaved: boolean;
  /** Saving waits for the person's choice. */
  clash?: "changed" | "deleted";
  /** Why the last try failed. */
  failure?: string;
};

export type Unsaved = {
  id: string;
  note?: number;
  title: string;
  excerpt: string;
  encrypted: boolean;
  isStuck: boolean;
  /** It would outlast the page. */
  isStored?: boolean;
};

export function sameText(one: Text, other: Text): boolean {
  return one.title === other.title && one.body === other.body;
}
