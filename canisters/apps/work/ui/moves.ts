// What this tile has done to cards. The board shows it at once, ahead of its reads.
import { attempt, hasCode } from "neutron-ui/app";
import pLimit from "p-limit";
import { flushSync } from "react-dom";
import { create } from "zustand";

import { type Card, type Item, type Status, write } from "./backend.ts";

interface Moves {
  /** The card last made, saved or moved. It is shown even if it belongs on another page. */
  readonly last?: Card;
  readonly written: Readonly<Partial<Record<number, Item>>>;
  /** Where each card that is under way will end up. */
  readonly bound: Readonly<Partial<Record<number, { status: Status }>>>;
}

export const useMoves = create<Moves>(() => ({ written: {}, bound: {} }));

/** Each move needs the revision that the one before it gave. */
const inOrder = pLimit(1);

const elementOf = (id: number): HTMLElement | null => document.querySelector(`[data-item="${id}"]`);

function newer<T extends Card>(card: T, other: T | undefined): T {
  return other && other.revision > card.revision ? other : card;
}

/** Each card once, as it now stands, although the reads were answered at different times. */
export function arrange(read: readonly Card[], { last, written, bound }: Moves): Card[] {
  const cards = new Map<number, Card>();
  for (const card of last ? [...read, last] : read) {
    cards.set(card.id, newer(cards.get(card.id) ?? card, newer(card, written[card.id])));
  }
  const placed = Array.from(cards.values(), (card) => ({ ...card, ...bound[card.id] }));
  return placed.sort((a, b) => a.id - b.id);
}

/** Nothing while the item is under way, or its own move would seem someone else's change. */
export function useLanded(item: Item | undefined): Item | undefined {
  const { written, bound } = useMoves();
  return item && !bound[item.id] ? newer(item, written[item.id]) : undefined;
}

export function reveal(card: Card): void {
  flushSync(() => useMoves.setState({ last: card }));
  elementOf(card.id)?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** A card is a new element in its new column, and its old one would pass the focus to a neighbour. */
function carryFocus(id: number, change: (moves: Moves) => Partial<Moves>): void {
  const focused = elementOf(id)?.contains(document.activeElement) && document.activeElement;
  if (focused instanceof HTMLElement) focused.blur();
  flushSync(() => useMoves.setState(change));
  if (focused) elementOf(id)?.focus();
}

async function send(card: Card, to_status: Status): Promise<void> {
  const { id, revision, title } = newer(card, useMoves.getState().written[card.id]);
  try {
    const moved = await write("work.items.move", { id, to_status, expected_revision: revision });
    useMoves.setState(({ written }) => ({ written: { ...written, [id]: moved } }));
  } catch (cause) {
    if (!hasCode(cause, "conflict")) throw cause;
    throw new Error(`Someone changed "${title}" just now, so it was not moved.`, { cause });
  }
}

export async function move(card: Card, status: Status): Promise<void> {
  const { id } = card;
  const target = { status };
  carryFocus(id, ({ bound }) => ({ last: card, bound: { ...bound, [id]: target } }));
  elementOf(id)?.focus();
  await attempt(() => inOrder(send, card, status));
  if (useMoves.getState().bound[id] !== target) return;
  carryFocus(id, ({ bound }) => ({ bound: { ...bound, [id]: undefined } }));
}
