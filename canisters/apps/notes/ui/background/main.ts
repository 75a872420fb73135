// The Notes background: the one frame that holds the key and the drafts. It loads the cipher late.
import {
  exposeTool,
  type JsonObject,
  onAppStateChange,
  publishAppStateChange,
} from "neutron-tools/app";

import { type Note, plain, type Text } from "../backend.ts";
import { DRAFTS_TOPIC, SAVED_TOPIC, type Typed } from "../drafts/draft.ts";
import { type Ciphertext, KEYS_TOPIC, type SealedTitle } from "../encryption/slot.ts";
import { Drafts, type Kept } from "./drafts.ts";
import { eraseDraft, inheritDrafts, isStorageWorking, keepDraft } from "./storage.ts";
import { prepare, read, send, type Write } from "./writes.ts";

const ANNOUNCING_MS = 150;
const TEXT = { type: "string" };
const OBJECT = { type: "object" };

const cipher = () => import("./cipher.ts");

function privateTool<Args>(
  name: string,
  description: string,
  properties: JsonObject,
  run: (args: Args) => unknown,
): void {
  const inputSchema = { type: "object", properties, required: Object.keys(properties) };
  const annotations = { "neutron:visibility": "same_app", "neutron:audit": "metadata_only" };
  exposeTool(name, { description, inputSchema, annotations }, async (args) => {
    const result = await run(args as Args);
    return result ? plain(result) : null;
  });
}

privateTool("seal", "Encrypts a note.", { title: TEXT, body: TEXT }, async (text: Text) =>
  (await cipher()).seal(text),
);
privateTool(
  "unseal",
  "Decrypts a note.",
  { key: TEXT, title: TEXT, body: TEXT },
  async (it: Ciphertext) => (await cipher()).unseal(it),
);
privateTool(
  "unseal_titles",
  "Decrypts those titles that it can.",
  { titles: { type: "array" } },
  async ({ titles }: { titles: SealedTitle[] }) => (await cipher()).unsealTitles(titles),
);

const due = new Set<string>();
let announcements = 0;

/** Gathers a burst of key presses into one. */
function announce(what: "changed" | "saved"): void {
  const topic = what === "saved" ? SAVED_TOPIC : DRAFTS_TOPIC;
  if (due.has(topic)) return;
  due.add(topic);
  setTimeout(() => {
    due.delete(topic);
    publishAppStateChange(topic, ++announcements).catch(console.error);
  }, ANNOUNCING_MS);
}

const drafts = new Drafts({ prepare, send, read, keep: keepDraft, erase: eraseDraft, announce });
inheritDrafts<Kept<Write>>((draft) => drafts.adopt(draft)).catch(console.error);

type Named = { id: string };

privateTool("drafts_unsaved", "Lists what is not saved yet.", {}, () =>
  drafts.unsaved().map((it) => ({ ...it, isStored: isStorageWorking() })),
);
privateTool("draft_find", "Finds a draft, or a note's.", { id: {} }, ({ id }: Named) =>
  drafts.find(id),
);
privateTool("draft_type", "Takes what was typed.", { id: TEXT, text: OBJECT }, (typed: Typed) =>
  drafts.type(typed),
);
privateTool("draft_save", "Saves it now.", { id: TEXT }, ({ id }: Named) => drafts.save(id));
privateTool("draft_fork", "Makes it a new note.", { id: TEXT }, ({ id }: Named) => drafts.fork(id));
privateTool("draft_discard", "Forgets it.", { id: TEXT }, ({ id }: Named) => drafts.discard(id));
privateTool(
  "draft_overwrite",
  "Saves it over another's change.",
  { id: TEXT, theirs: OBJECT },
  ({ id, theirs }: Named & { theirs: Note }) => drafts.overwrite(id, theirs),
);

onAppStateChange(KEYS_TOPIC, () => {
  import("./keyring.ts").then(({ checkSlot }) => checkSlot()).catch(console.error);
});
