// Saves drafts. The background does so because it outlives a tile, and has storage.
import { hasCode, isUnanswered, messageOf } from "neutron-ui/errors";

import type { Note, Stamp, Text } from "../backend.ts";
import { BLANK, type Draft, sameText, type Typed, type Unsaved } from "../drafts/draft.ts";

const TYPING_PAUSE_MS = 1_000;
const RETRY_MS = 5_000;
const EXCERPT_LENGTH = 160;

/** A draft as it is stored. `sending` is repeated as it is until its outcome is known. */
export type Kept<Write> = Typed & { sending?: { write: Write; text: Text } };

export interface Outside<Write> {
  /** A write with its own idempotency key. */
  prepare(draft: Typed): Promise<Write>;
  send(write: Write): Promise<Stamp>;
  read(id: number): Promise<Note | null>;
  keep(draft: Kept<Write>): Promise<void>;
  erase(id: string): Promise<void>;
  announce(what: "changed" | "saved"): void;
}

interface Entry<Write> extends Pick<Draft, "clash" | "failure"> {
  draft: Kept<Write>;
  isSaving?: boolean;
  timer?: ReturnType<typeof setTimeout>;
}

export class Drafts<Write> {
  readonly #outside: Outside<Write>;
  /** A saved one stays, so that the next key press builds on its revision. */
  readonly #entries = new Map<string, Entry<Write>>();

  constructor(outside: Outside<Write>) {
    this.#outside = outside;
  }

  /** By its own id, or its note's: then the unsaved one, or else the newest. */
  find(id: string | number): Draft | undefined {
    const [first] = [...this.#entries.values()]
      .filter(({ draft }) => id === draft.id || id === draft.base?.id)
      .map(viewOf)
      .sort((a, b) => Number(a.isSaved) - Number(b.isSaved) || revisionOf(b) - revisionOf(a));
    return first;
  }

  unsaved(): Unsaved[] {
    return [...this.#entries.values()]
      .filter(({ draft }) => !isSaved(draft))
      .map(({ draft: { id, base, text, encrypted }, clash, failure }) => ({
        id,
        note: base?.id,
        title: text.title,
        excerpt: text.body.slice(0, EXCERPT_LENGTH),
        encrypted,
        isStuck: Boolean(clash ?? failure),
      }));
  }

  async type(typed: Typed): Promise<Draft> {
    const entry = this.#entries.get(typed.id) ?? { draft: typed };
    const { draft } = entry;
    const isOvertaken = isSaved(draft) && revisionOf(typed) > revisionOf(draft);
    this.#entries.set(typed.id, entry);
    this.#saveIn(TYPING_PAUSE_MS, entry);
    await this.#change(entry, isOvertaken ? typed : { text: typed.text });
    return viewOf(entry);
  }

  /** Takes over what a page that has closed left unsaved. */
  adopt(draft: Kept<Write>): Promise<void> {
    this.#entries.set(draft.id, { draft });
    this.#outside.announce("changed");
    return this.save(draft.id);
  }

  /** Ends a clash by putting the fields that were edited over `theirs`. */
  async overwrite(id: string, theirs: Note): Promise<void> {
    const entry = this.#entries.get(id);
    if (!entry?.clash) return;
    const { text, base } = entry.draft;
    const pick = (field: keyof Text): string =>
      (text[field] === base?.[field] ? theirs : text)[field];
    entry.clash = undefined;
    await this.#change(entry, { base: theirs, text: { title: pick("title"), body: pick("body") } });
    await this.save(id);
  }

  /** Ends a clash by making the text a note of its own. */
  async fork(id: string): Promise<void> {
    const entry = this.#entries.get(id);
    if (!entry?.clash) return;
    entry.clash = undefined;
    await this.#change(entry, { base: undefined });
    await this.save(id);
  }

  async discard(id: string): Promise<void> {
    this.#entries.delete(id);
    this.#outside.announce("changed");
    await this.#outside.erase(id);
  }

  async save(id: string): Promise<void> {
    const entry = this.#entries.get(id);
    if (!entry || entry.isSaving || entry.clash) return;
    entry.isSaving = true;
    try {
      if (!isSaved(entry.draft)) await this.#send(entry);
      entry.failure = undefined;
      if (!isSaved(entry.draft)) this.#saveIn(TYPING_PAUSE_MS, entry);
    } catch (error) {
      entry.failure = messageOf(error);
      if (isUnanswered(error) || hasCode(error, "busy", "UI_BUSY", "outcome_unknown")) {
        this.#saveIn(RETRY_MS, entry);
      }
    } finally {
      entry.isSaving = false;
      this.#outside.announce("changed");
    }
  }

  async #send(entry: Entry<Write>): Promise<void> {
    const { draft } = entry;
    const sending = draft.sending ?? {
      text: draft.text,
      write: await this.#outside.prepare(draft),
    };
    await this.#change(entry, { sending });
    try {
      const stamp = await this.#outside.send(sending.write);
      const base = { ...stamp, ...sending.text, encrypted: draft.encrypted };
      await this.#change(entry, { base, sending: undefined });
      this.#outside.announce("saved");
    } catch (error) {
      if (hasCode(error, "invalid_arguments")) await this.#change(entry, { sending: undefined });
      if (!draft.base || !hasCode(error, "conflict", "not_found")) throw error;
      const theirs = await this.#outside.read(draft.base.id);
      // A change of key raises the revision, and leaves the text.
      const ours = [draft.base, sending.text, entry.draft.text];
      const isOurs = theirs && ours.some((text) => sameText(text, theirs));
      if (!isOurs) entry.clash = theirs ? "changed" : "deleted";
      await this.#change(entry, { base: isOurs ? theirs : draft.base, sending: undefined });
    }
  }

  async #change(entry: Entry<Write>, changes: Partial<Kept<Write>>): Promise<void> {
    const draft = (entry.draft = { ...entry.draft, ...changes });
    if (this.#entries.get(draft.id) !== entry) return;
    if (isSaved(draft)) entry.clash = undefined;
    this.#outside.announce("changed");
    await (isSaved(draft) ? this.#outside.erase(draft.id) : this.#outside.keep(draft));
  }

  #saveIn(delay: number, entry: Entry<Write>): void {
    clearTimeout(entry.timer);
    entry.timer = setTimeout(() => void this.save(entry.draft.id), delay);
  }
}

function isSaved({ text, base, sending }: Kept<unknown>): boolean {
  return !sending && sameText(text, base ?? BLANK);
}

function revisionOf({ base }: Typed): number {
  return base?.revision ?? 0;
}

function viewOf({ draft, clash, failure }: Entry<unknown>): Draft {
  const { id, text, encrypted, base } = draft;
  return { id, text, encrypted, base, isSaved: isSaved(draft), clash, failure };
}
