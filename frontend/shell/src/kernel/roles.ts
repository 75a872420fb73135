// What each role may do. The kernel enforces it, and the shell offers no more.
import type { Approval, Person } from "./client.ts";

export const isOwner = ({ role }: Person): boolean => role === "owner";

/** Whether they make or approve calls that cannot be recalled. */
export const holdsWire = ({ role }: Person): boolean => role === "owner" || role === "reviewer";

/** Of a request that a page or a token has made of one of their apps. */
export function mayApprove(person: Person, { needs_owner }: Approval): boolean {
  return needs_owner[0] ? isOwner(person) : holdsWire(person);
}

/** The kernel calls an owner "Owner" or "Owner 2" while it knows only their key. */
export const isUnnamed = ({ name }: Person): boolean => /^Owner( \d+)?$/.test(name);

export function roleTitle({ role }: Pick<Person, "role">): string {
  return role.charAt(0).toUpperCase() + role.slice(1);
}
