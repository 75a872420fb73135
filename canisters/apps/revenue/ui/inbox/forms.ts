// The forms that record a reply, and write or change a letter.
import { ask, given, tell, words } from "neutron-ui/app";

import { type Letter, type Output, read, write } from "../backend.ts";
import { HERE, momentAhead, typedTime } from "../moments.ts";

const SEND_AT = {
  label: "Send at",
  type: "datetime-local",
  hint: `Optional. Once approved, it waits until then, by your clock (${HERE}).`,
  optional: true,
} as const;

export function tellReading({ label, state }: Output<"crm.people.touch">): void {
  tell(`Read as ${words(label ?? "")}. They are now at ${words(state)}.`);
}

export async function personAt(address: string, campaign?: string): Promise<number> {
  const { people } = await read("crm.people.list", { q: address.trim(), campaign, limit: 2 });
  const [person, another] = address.includes("@") ? people : [];
  if (!person) throw new Error(`Nobody here has the address ${address}.`);
  if (another) throw new Error("They are in several campaigns. Choose one at the top first.");
  return person.id;
}

export function pasteReply(from?: string, campaign?: string): void {
  ask({
    title: "Paste a reply",
    submit: "Record it",
    fields: {
      address: { label: "Their address", value: from },
      subject: { label: "Subject", optional: true },
      text: { label: "What they wrote", rows: 8, optional: true },
    },
    async onSubmit({ address, subject, text }) {
      if (!given(subject + text)) throw new Error("Paste what they wrote, or its subject.");
      const id = await personAt(address, campaign);
      const turn = { channel: "email", direction: "inbound", subject: given(subject) } as const;
      tellReading(await write("crm.people.touch", { ...turn, id, body_text: given(text) }));
    },
  });
}

export function recordAnswer(id: number): void {
  ask({
    title: "You answered elsewhere",
    intro: "This records it, and sends nothing.",
    submit: "Record it",
    fields: { text: { label: "What you wrote", rows: 4, optional: true } },
    onSubmit: ({ text }) =>
      write("crm.people.touch", {
        id,
        channel: "other",
        direction: "outbound",
        body_text: given(text),
      }),
  });
}

/** A letter goes to the person's own address, whoever answered in their thread. */
async function readerOf(id: number): Promise<string> {
  const [{ email }, { touches }] = await Promise.all([
    read("crm.people.get", { id }),
    read("crm.people.touches", { id, limit: 300 }),
  ]);
  const other = touches.findLast((it) => it.direction === "inbound")?.from;
  return other && other !== email
    ? `It goes to ${email}, though ${other} wrote last. To write there, add a referral or correct their address.`
    : `It goes to ${email}.`;
}

export async function compose(personId: number): Promise<void> {
  ask({
    title: "Write to them",
    intro: `${await readerOf(personId)} You see the whole letter before it can leave.`,
    submit: "Save as a draft",
    fields: {
      text: { label: "Text", rows: 8 },
      subject: { label: "Subject", hint: "If blank, it answers the last turn.", optional: true },
      at: SEND_AT,
    },
    onSubmit: ({ text, subject, at }) =>
      write("crm.inbox.draft_create", {
        person_id: personId,
        body_text: text,
        subject: given(subject),
        send_at: at ? momentAhead(at) : undefined,
      }),
  });
}

export function editLetter(letter: Letter, onSaved?: (edited: Letter) => void): void {
  const { subject, body_text } = letter.wording ?? letter;
  let revision = letter.revision;
  ask({
    title: `Edit the letter to ${letter.to}`,
    submit: "Save",
    fields: {
      subject: { label: "Subject", value: subject },
      body_text: { label: "Text", rows: 10, value: body_text },
      at: { ...SEND_AT, value: typedTime(letter.send_at_ms) },
    },
    async onSubmit({ at, ...wording }) {
      const now = await read("crm.inbox.draft_get", { id: letter.id });
      if (now.revision !== revision) {
        revision = now.revision;
        throw new Error(
          `It changed while you were writing. Save again to replace this: "${now.body_text}"`,
        );
      }
      const isMoved = at !== typedTime(now.send_at_ms);
      const time = isMoved && (at ? { send_at: momentAhead(at) } : { clear_send_at: true });
      const change = { id: letter.id, expected_revision: revision, ...wording, ...time };
      const edited = await write("crm.inbox.draft_update", change);
      onSaved?.(edited);
    },
  });
}
