// What this browser has yet to tell its person, in the words of the kernel's own messages.
import type { Approval, Pulse } from "../kernel/client.ts";

export interface Message {
  /** A message takes the place of an earlier one with its tag, from any tab. */
  readonly tag: string;
  readonly title: string;
  readonly body: string;
  readonly place: string;
}

type Request = Pick<Approval, "id" | "requester" | "expires_at_ms">;

const DAY_MS = 86_400_000;
const LOW_DAYS = 14;
const MOST_NAMES = 3;

/** Remembers what the person knows of, from a message or from having had the shell before them. */
export class Listener {
  #known = new Set<string>();
  #atLastLook = new Set<bigint>();

  /** A request is news only from its second look, so one that is decided at once makes none. */
  hear(waiting: readonly Request[], isPresent: boolean, now: number): Message | undefined {
    const isExpiring = (request: Request): boolean => request.expires_at_ms <= now + DAY_MS;
    const stage = (request: Request): string => `${request.id} ${isExpiring(request)}`;
    const unknown = waiting.filter((request) => !this.#known.has(stage(request)));
    const isDue = unknown.some(({ id }) => this.#atLastLook.has(id));
    this.#atLastLook = new Set(waiting.map(({ id }) => id));
    if (!isPresent && !isDue) return undefined;

    const isReminder = unknown.every(({ id }) => this.#known.has(`${id} false`));
    this.#known = new Set(waiting.map(stage));
    if (isPresent) return undefined;
    return isReminder
      ? about(unknown, "expires within a day", "expire within a day")
      : about(waiting, "waits for you", "wait for you");
  }
}

function about(requests: readonly Request[], one: string, several: string): Message {
  const names = [...new Set(requests.map(({ requester }) => requester.name))];
  const more = names.length > MOST_NAMES ? ` and ${names.length - MOST_NAMES} more` : "";
  const only = requests.length === 1 ? requests[0] : undefined;
  return {
    tag: "requests",
    title: `Neutron: ${only ? `A request ${one}` : `${requests.length} requests ${several}`}`,
    body: `From ${names.slice(0, MOST_NAMES).join(", ")}${more}.`,
    place: only ? `approval=${only.id}` : "approvals",
  };
}

/** Only an owner's pulse has `days_left`. */
export function cyclesWarning(
  { days_left: [days], below_reserve }: Pick<Pulse, "days_left" | "below_reserve">,
  sinceLastMs: number,
): Message | undefined {
  if (days === undefined || sinceLastMs < DAY_MS) return undefined;
  if (days >= LOW_DAYS && !below_reserve) return undefined;
  const body = "Top it up soon, or it stops serving agents.";
  return { tag: "cycles", title: "Neutron: Cycles are low", body, place: "settings/cycles" };
}
