// Who is behind a row of the audit log. The filter takes each of these names as it stands.
import { AppWindow, Blocks, Bot, type LucideIcon, Play, UserRound } from "lucide-react";

import type { Row } from "../../kernel/client.ts";

const ICONS = { Person: UserRound, Token: Bot, Page: AppWindow, Backend: Blocks, Run: Play };

interface Actor {
  readonly kind: keyof typeof ICONS;
  readonly name: string;
  readonly Icon: LucideIcon;
}

/** Whoever acted comes first. */
export function actorsOf({ actor_kind, actor_id, actor_name, person }: Row["subject"]): Actor[] {
  const actor = (kind: Actor["kind"], name: string): Actor => ({ kind, name, Icon: ICONS[kind] });
  const people = person.map((name) => actor("Person", name));
  switch (actor_kind) {
    case "token":
      return [actor("Token", actor_name), ...people];
    case "run":
      return [actor("Run", actor_name), ...people.filter(({ name }) => name !== actor_name)];
    case "frame":
      return [...people, actor("Page", actor_id)];
    case "app":
      return [actor("Backend", actor_name)];
    default:
      return [actor("Person", actor_name)];
  }
}
