// Saving drafts, against a canister that loses requests and replies while others write.
import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";

import { Drafts, type Kept, type Outside } from "../background/drafts.ts";
import type { Note, Text } from "../backend.ts";

type Write = { key: string; text: Text; base?: Note };
type Fate = "answered" | "request lost" | "reply lost";

const refusal = (code: string): Error => Object.assign(new Error(code), { code });
const text = (body: string, title = "Plan"): Text => ({ title, body });

function world(t: TestContext) {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const notes = new Map<number, Note>();
  const results = new Map<string, Note>();
  const stored = new Map<string, Kept<Write>>();
  const network = { fate: (): Fate => "answered" };

  function write(text: Text, over?: Note): Note {
    if (over && !notes.has(over.id)) throw refusal("not_found");
    if (over && notes.get(over.id)?.revision !== over.revision) throw refusal("conflict");
    const [id, revision] = over ? [over.id, over.revision + 1] : [notes.size + 1, 1];
    const note = { ...text, id, revision, created_at_ms: 0, updated_at_ms: 0 };
    notes.set(id, note);
    return note;
  }
  const outside: Outside<Write> = {
    prepare: async ({ text, base }) => ({ key: crypto.randomUUID(), text, base }),
    async send({ key, text, base }) {
      const fate = network.fate();
      if (fate !== "request lost" && !results.has(key)) results.set(key, write(text, base));
      if (fate !== "answered") throw new TypeError("Failed to fetch");
      return results.get(key) as Note;
    },
    read: async (id) => notes.get(id) ?? null,
    keep: async (draft) => void stored.set(draft.id, structuredClone(draft)),
    erase: async (id) => void stored.delete(id),
    announce() {},
  };
  async function wait(seconds: number): Promise<void> {
    for (let second = 0; second < seconds; second++) {
      t.mock.timers.tick(1_000);
      await new Promise(setImmediate);
    }
  }
  async function reload(): Promise<Drafts<Write>> {
    t.mock.timers.reset();
    t.mock.timers.enable({ apis: ["setTimeout"] });
    const drafts = new Drafts(outside);
    for (const draft of [...stored.values()]) await drafts.adopt(draft);
    return drafts;
  }
  const texts = () => [...notes.values()].map(({ title, body }) => ({ title, body }));
  return { drafts: new Drafts(outside), notes, stored, network, write, wait, reload, texts };
}

for (let seed = 1; seed <= 20; seed++) {
  test(`typing through losses and reloads leaves one whole note, seed ${seed}`, async (t) => {
    const { notes, stored, network, wait, reload, texts } = world(t);
    let state = seed;
    const below = (limit: number) => (state = (state * 48_271) % 2_147_483_647) % limit;
    network.fate = () => (["answered", "request lost", "reply lost"] as const)[below(3)] as Fate;
    let drafts = await reload();
    let body = "";
    for (let step = 0; step < 40; step++) {
      body += step;
      await drafts.type({ id: "a", text: text(body), encrypted: false, base: notes.get(1) });
      await wait(below(7));
      if (below(4) === 0) drafts = await reload();
    }
    network.fate = () => "answered";
    await wait(10);
    assert.deepEqual([texts(), stored.size], [[text(body)], 0]);
  });
}

async function clash(t: TestContext, theirs: Text) {
  const it = world(t);
  const base = it.write(text("First"));
  await it.drafts.type({ id: "a", text: text("Mine"), encrypted: false, base });
  const latest = it.write(theirs, base);
  await it.wait(3);
  return { ...it, latest };
}

test("another's change is never saved over, even after a reload, and both can be kept", async (t) => {
  const { reload, texts } = await clash(t, text("Theirs"));
  const drafts = await reload();
  assert.deepEqual([drafts.find(1)?.clash, texts()], ["changed", [text("Theirs")]]);
  await drafts.fork("a");
  assert.deepEqual(texts(), [text("Theirs"), text("Mine")]);
});

test("keeping mine replaces only what I edited, and only the version that I saw", async (t) => {
  const { drafts, latest, write, texts } = await clash(t, text("Theirs", "Better"));
  const later = write(text("Later", "Better"), latest);
  await drafts.overwrite("a", latest);
  assert.deepEqual([drafts.find(1)?.clash, texts()], ["changed", [text("Later", "Better")]]);
  await drafts.overwrite("a", later);
  assert.deepEqual(texts(), [text("Mine", "Better")]);
});

test("a new revision of the same text is no clash", async (t) => {
  const { drafts, texts } = await clash(t, text("First"));
  assert.deepEqual([drafts.find(1)?.isSaved, texts()], [true, [text("Mine")]]);
});
