// History, in a person's words.
import { formatDateTime } from "neutron-ui";

import type { ActivityEntry } from "../kernel/client.ts";

/** What it takes to put a name to an actor or an app. */
export interface Names {
  /** The name of whoever is signed in. */
  readonly self: string;
  readonly apps: readonly { readonly id: string; readonly name: string }[];
}

export function appName(id: string, { apps }: Names): string {
  return apps.find((app) => app.id === id)?.name ?? id;
}

/** The name of the token behind an actor, if it is an agent. */
export function tokenOf(actor: string): string | undefined {
  return /^token:(.*)/s.exec(actor)?.[1];
}

/** As it stands within a sentence, after "by". */
export function actorName(actor: string, names: Names): string {
  const [, kind, id = actor] = /^(\w+):(.*)/s.exec(actor) ?? [];
  if (kind === "person") return id === names.self ? `${id} (you)` : id;
  if (kind === "removed") return id.replace(/#\d+$/, " (removed)");
  if (kind === "app") return `the app ${appName(id, names)}`;
  return id;
}

/** So that a token's name cannot pass for a person. */
export function actorTitle(actor: string, names: Names): string {
  const name = actorName(actor, names);
  if (/^(person|removed):/.test(actor)) return name;
  return tokenOf(actor) ? `The agent ${name}` : capitalised(name);
}

/** `steps.1.body_text` reads "Steps › 1 › Body text". */
export function fieldName(path: string): string {
  const steps = path.split(".");
  return steps.map((step) => capitalised(step.replaceAll("_", " "))).join(" › ");
}

/** `crm.campaigns.pause` reads "Campaigns: pause". */
export function toolName(name: string): string {
  const steps = name.includes(".") ? name.split(".").slice(-2) : [name];
  return capitalised(steps.join(": ").replaceAll("_", " "));
}

/** A moment reads as a date, and `sent_at_ms` is then "Sent". A duration keeps its unit. */
export function fieldInWords(
  path: string,
  values: (string | undefined)[],
): [string, ...(string | undefined)[]] {
  const isMoment = (it?: string): boolean => path.endsWith("_ms") && /^\d{12,15}$/.test(it ?? "");
  const name = fieldName(values.some(isMoment) ? path.replace(/(_at)?_ms$/, "") : path);
  return [name, ...values.map((it) => (isMoment(it) ? formatDateTime(Number(it)) : it))];
}

export function changeCount(count: number | bigint): string {
  return `${count.toLocaleString("en")} ${Number(count) === 1 ? "change" : "changes"}`;
}

/** It stays the same while a run goes on. */
export function keyOf({ row, actor, apps }: ActivityEntry): string {
  return [row, actor, ...apps].join(" ");
}

function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
