// A person's details as a form holds them, and the call that makes only the changes.
import type { Input, Person } from "../backend.ts";

export const DETAILS = {
  email: "Address",
  first_name: "First name",
  last_name: "Last name",
  company: "Company",
  title: "Title",
  website: "Website",
  linkedin_url: "LinkedIn",
  country: "Country",
  timezone: "Time zone",
} as const;

export type Detail = keyof typeof DETAILS;

export interface Draft {
  readonly details: Readonly<Record<Detail, string>>;
  readonly others: readonly { readonly name: string; readonly value: string }[];
}

type Changes = Omit<Input<"crm.people.update">, "id">;

/** `Deal size` and `deal_size` are one field. */
const keyOf = (name: string): string => name.toLowerCase().replaceAll(/[^\p{L}\p{N}]/gu, "");

export function draftOf(person: Person): Draft {
  const fields = Object.entries(person.fields ?? {}).map(([name, value = ""]) => ({ name, value }));
  // `person.timezone` may be only their country's.
  const zone = fields.find(({ name }) => keyOf(name) === "timezone");
  const known = { ...person, timezone: zone?.value };
  const details = (Object.keys(DETAILS) as Detail[]).map((name) => [name, known[name] ?? ""]);
  return {
    details: Object.fromEntries(details) as Draft["details"],
    others: fields.filter((it) => it !== zone),
  };
}

/** What was left alone is not sent, so a colleague's correction of it stands. */
export function changesOf(before: Draft, now: Draft): Changes {
  const details: Partial<Record<Detail, string>> = {};
  const clear: string[] = [];
  for (const name of Object.keys(DETAILS) as Detail[]) {
    const typed = now.details[name].trim();
    if (typed === before.details[name]) continue;
    if (typed) details[name] = typed;
    else clear.push(name);
  }
  const others = now.others
    .map(({ name, value }) => ({ name: name.trim(), value: value.trim() }))
    .filter(({ value }) => value);
  const keys = others.map(({ name }) => keyOf(name));
  if (keys.includes("")) throw new Error("Give each field a name, such as city.");
  if (keys.includes("timezone")) throw new Error("The time zone has its own place, above.");
  const twice = others.find((it, index) => keys.indexOf(keyOf(it.name)) !== index);
  if (twice) throw new Error(`Two fields are named ${twice.name}.`);

  const without = (all: Draft["others"], same: Draft["others"]): Draft["others"] =>
    all.filter((it) => !same.some(({ name, value }) => name === it.name && value === it.value));
  const fields = without(others, before.others).map(({ name, value }) => [name, value] as const);
  // A changed one is emptied first, so that "n/a" does not leave the old value standing.
  clear.push(...without(before.others, others).map(({ name }) => name));
  return { ...details, fields: Object.fromEntries(fields), clear };
}
