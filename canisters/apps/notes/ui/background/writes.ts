// The canister's side of saving a draft, plain or encrypted.
import type { JsonObject } from "neutron-tools/app";

import { call, type Note, overLimit, readNote, type Stamp } from "../backend.ts";
import type { Typed } from "../drafts/draft.ts";
import { readSealed } from "../encryption/sealed.ts";

export type Write = { tool: string; args: JsonObject; key: string };

const cipher = () => import("./cipher.ts");

export async function prepare({ text, base, encrypted }: Typed): Promise<Write> {
  if (overLimit(text.title, "title") ?? overLimit(text.body, "body")) {
    throw new Error("It is too long: shorten it, or move a part to another note.");
  }
  const key = crypto.randomUUID();
  const over = base && { id: base.id, revision: base.revision };
  if (!encrypted) {
    const [title, body] = [text.title.toWellFormed(), text.body.toWellFormed()];
    return { tool: "notes_save", args: { title, body, ...(over && { over }) }, key };
  }
  const ciphertext = await (await cipher()).seal(text);
  return over
    ? { tool: "notes_sealed_replace", args: { ...over, ciphertext, edited: true }, key }
    : { tool: "notes_sealed_create", args: { ciphertext }, key };
}

export function send({ tool, args, key }: Write): Promise<Stamp> {
  return call(tool, args, key);
}

export async function read(id: number): Promise<Note | null> {
  const note = await readNote(id);
  if (!note?.encrypted) return note;
  const sealed = await readSealed(id);
  return (
    sealed && { ...note, ...sealed.stamp, ...(await (await cipher()).unseal(sealed.ciphertext)) }
  );
}
