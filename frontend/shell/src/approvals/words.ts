// Requests, their parties and their failures, in a person's words.
import { messageOf } from "neutron-ui";

import { toolName } from "../activity/words.ts";
import type { Party, Refusal } from "../kernel/client.ts";
import { useAppName } from "../state.ts";

/** The codes with which an app states a rule of its own. The rest speak to programs. */
const APPS_OWN = ["refused", "conflict", "not_found", "limit_reached", "owner_only"];

const FAILURES = new Map([
  ["invalid_arguments", "The app did not accept it as it was written."],
  ["needs_wire", "It turned out to be beyond recall, and you had not been told so."],
  ["busy", "The app was busy."],
  ["over_budget", "Your budget for today is spent."],
  ["tools_changed", "The app changed in the meantime."],
]);

export function failureText({ code, message }: Refusal): string {
  if (APPS_OWN.includes(code)) return messageOf(message);
  return FAILURES.get(code) ?? "The app could not do it.";
}

export function titleOf({ title, tool }: { title: [] | [string]; tool: string }): string {
  return title[0] ?? toolName(tool);
}

/** As it stands within a sentence, and so that a token's name cannot pass for a person. */
export function usePartyName(): (party: Party) => string {
  const appName = useAppName();
  return ({ kind, id, name, person: [person] }) => {
    if (kind === "token") return `${person ? `${person.name}'s` : "the"} agent ${name}`;
    if (kind === "app") return `the app ${appName(id)}`;
    if (kind === "frame") return `${person?.name ?? "a person"} in ${appName(id)}`;
    return name;
  };
}
