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

function privateTool(description: string, properties: JsonObject) {
  return {
    description,
    inputSchema: { type: "object", properties, required: Object.keys(properties) },
    annotations: { "neutron:visibility": "same_app", "neutron:audit": "metadata_only" },
  };
}

exposeTool("seal", privateTool("Encrypts a note.", { title: TEXT, body: TEXT }), async (text) =>
  (await cipher()).seal(text as Text),
);

exposeTool(
  "unseal",
  privateTool("Decrypts a note.", { key: TEXT, title: TEXT, body: TEXT }),
  async (ciphertext) => (await cipher()).unseal(ciphertext as Ciphertext),
);

exposeTool(
  "unseal_titles",
  privateTool("Decrypts those titles that it can.", { titles: { type: "array" } }),
  async ({ titles }) => (await cipher()).unsealTitles(titles as SealedTitle[]),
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

function draftTool<Args>(
  name: string,
  description: string,
  properties: JsonObject,
  run: (args: Args) => unknown,
): void {
  exposeTool(name, privateTool(description, properties), async (args) => {
    const result = await run(args as Args);
    return result ? plain(result) : null;
  });
}

type Named = { id: string };

draftTool("drafts_unsaved", "Lists what is not saved yet.", {}, () =>
  drafts.unsaved().map((it) => ({ ...it, isStored: isStorageWorking() })),
);
draftTool("draft_find", "Finds a draft, or a note's.", { id: {} }, ({ id }: Named) =>
  drafts.find(id),
);
draftTool("draft_type", "Takes what was typed.", { id: TEXT, text: OBJECT }, (typed: Typed) =>
  drafts.type(typed),
);
draftTool("draft_save", "Saves it now.", { id: TEXT }, ({ id }: Named) => drafts.save(id));
draftTool("draft_fork", "Makes it a new note.", { id: TEXT }, ({ id }: Named) => drafts.fork(id));
draftTool("draft_discard", "Forgets it.", { id: TEXT }, ({ id }: Named) => drafts.discard(id));
draftTool(
  "draft_overwrite",
  "Saves it over another's change.",
  { id: TEXT, theirs: OBJECT },
  ({ id, theirs }: Named & { theirs: Note }) => drafts.overwrite(id, theirs),
);

onAppStateChange(KEYS_TOPIC, () => {
  import("./keyring.ts").then(({ checkSlot }) => checkSlot()).catch(console.error);
});
