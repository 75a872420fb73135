// The open note: the canister's copy, and the draft over it.
import { useState } from "react";
import useSWR from "swr";

import { readNote, type Text } from "./backend.ts";
import { useRereadOnWrite } from "./changes.ts";
import { type Key, useDesk } from "./desk.ts";
import { BLANK, type Draft, type Typed } from "./drafts/draft.ts";
import { type, useDraft, useTyping } from "./drafts/useDraft.ts";
import { type OpenNote, openSealed } from "./encryption/sealed.ts";

export interface Editing {
  /** `null` once it is deleted, and `undefined` until it is saved and read. */
  readonly note?: OpenNote | null;
  readonly draft?: Draft;
  /** What the fields show, unless there is nothing to edit. */
  readonly shown?: Typed;
  readonly isSaved: boolean;
  readonly readError: unknown;
  readonly saveError: unknown;
  edit(changes: Partial<Text>): void;
  reread(): Promise<unknown>;
}

export function useEditing(open: Key): Editing {
  const [freshId] = useState(() => (typeof open === "string" ? open : crypto.randomUUID()));
  const isNewEncrypted = useDesk((desk) => desk.isNewEncrypted);
  const typing = useTyping(open);
  const drafted = useDraft(open);
  const draft = drafted.data ?? undefined;
  const id = typeof open === "number" ? open : draft?.base?.id;
  const read = useSWR<OpenNote | null, unknown>(
    id === undefined ? null : ["note", id],
    ([, id]: [string, number]) => openNote(id),
    { dedupingInterval: 0 },
  );
  useRereadOnWrite(read.mutate);
  const note = read.data;

  function newest(): Typed | undefined {
    if (typing) return typing.typed;
    if (draft && !draft.isSaved) return draft;
    if (drafted.isLoading || note === null || note?.lockedBecause) return undefined;
    if (note && note.revision > (draft?.base?.revision ?? 0)) {
      const text = { title: note.title, body: note.body };
      return { id: draft?.id ?? freshId, text, base: note, encrypted: Boolean(note.encrypted) };
    }
    if (draft || isNewEncrypted === undefined) return draft;
    return { id: freshId, text: BLANK, encrypted: isNewEncrypted };
  }
  const shown = newest();

  return {
    note,
    draft,
    shown,
    isSaved: !typing && (draft?.isSaved ?? true),
    readError: read.error ?? drafted.error,
    saveError: typing?.error ?? draft?.failure,
    edit(changes) {
      if (!shown) return;
      const { id, base, encrypted, text } = shown;
      type(open, { id, base, encrypted, text: { ...text, ...changes } });
    },
    reread: () => Promise.all([read.mutate(), drafted.mutate()]),
  };
}

async function openNote(id: number): Promise<OpenNote | null> {
  const note = await readNote(id);
  return note?.encrypted ? openSealed(note) : note;
}
