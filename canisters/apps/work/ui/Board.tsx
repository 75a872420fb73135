// The six columns. A card moves by dragging, or with Shift and an arrow key.
import { GripVertical, MessageSquare } from "lucide-react";
import { Badge, Select } from "neutron-ui";
import { hasCode, Loaded, Pager, type Pages, words } from "neutron-ui/app";
import { type KeyboardEvent, type ReactNode, useRef, useState } from "react";
import {
  Button,
  type DropItem,
  GridList,
  GridListItem,
  isTextDropItem,
  useDragAndDrop,
  useDrop,
} from "react-aria-components";

import { type Card, type Output, type Status, STATUSES, usePages, useRead } from "./backend.ts";
import { showItem } from "./Item.tsx";
import { Marks } from "./Marks.tsx";
import { arrange, move, useMoves } from "./moves.ts";

type Project = Output<"work.projects.create">;

const CARD_TYPE = "application/x-neutron-work-item";
const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

function useColumn(
  { id }: Project,
  status: Status,
  label?: string,
): Pages<Output<"work.items.list">> {
  return usePages("work.items.list", "items", { project_id: id, status, label });
}

/** Two that differ only in letter case are one. */
function labelsOn(cards: Card[]): string[] {
  const all = cards.flatMap(({ labels = [] }) => labels);
  return [...new Map(all.map((it) => [it.toLowerCase(), it])).values()].sort(
    new Intl.Collator().compare,
  );
}

export function Board({ project }: { project: Project }): ReactNode {
  /** With the labels that there were to choose from, since the cards now shown have fewer. */
  const [filter, setFilter] = useState<{ label: string; among: string[] }>();
  const label = filter?.label;
  const columns = {
    backlog: useColumn(project, "backlog", label),
    ready: useColumn(project, "ready", label),
    in_progress: useColumn(project, "in_progress", label),
    in_review: useColumn(project, "in_review", label),
    done: useColumn(project, "done", label),
    cancelled: useColumn(project, "cancelled", label),
  };
  const moves = useMoves();
  const last = useRead("work.items.get", moves.last && { id: moves.last.id, limit: 1 });
  const read: Card[] = Object.values(columns).flatMap(({ data }) => data?.items ?? []);
  // No list vouches for the last card, which may have been deleted or lack the label.
  const passes = ({ labels = [] }: Card): boolean =>
    !hasCode(last.error, "not_found") &&
    (!label || labels.some((it) => it.toLowerCase() === label.toLowerCase()));
  const cards = arrange(last.data ? [...read, last.data] : read, moves).filter(
    (card) => card.project_id === project.id && (card.id !== moves.last?.id || passes(card)),
  );
  const among = filter?.among ?? labelsOn(cards);
  return (
    <>
      {among.length > 0 && (
        <div className="row">
          <Select
            label="Label"
            hideLabel
            value={label ?? ""}
            options={[
              { value: "", label: "Any label" },
              ...among.map((it) => ({ value: it, label: it })),
            ]}
            onChange={(chosen) => setFilter(chosen ? { label: chosen, among } : undefined)}
          />
        </div>
      )}
      <div className="board">
        {STATUSES.map((status) => (
          <Column
            key={status}
            status={status}
            count={filter ? undefined : project.counts[status]}
            pages={columns[status]}
            cards={cards.filter((it) => it.status === status)}
          />
        ))}
      </div>
      <p className="muted small">
        Drag a card, or press <kbd>Shift</kbd> with <kbd>←</kbd> or <kbd>→</kbd>.
      </p>
    </>
  );
}

interface ColumnProps {
  status: Status;
  count?: number;
  pages: Pages<unknown>;
  cards: Card[];
}

function Column({ status, count, pages, cards }: ColumnProps): ReactNode {
  const cardAt = (id: unknown): Card | undefined =>
    cards.find((it) => String(it.id) === String(id));

  async function receive({ items }: { items: DropItem[] }): Promise<void> {
    for (const item of items.filter(isTextDropItem)) {
      await move(JSON.parse(await item.getText(CARD_TYPE)) as Card, status);
    }
  }
  const { dragAndDropHooks } = useDragAndDrop({
    getItems: (keys) => Array.from(keys, (id) => ({ [CARD_TYPE]: JSON.stringify(cardAt(id)) })),
  });
  // Not the list's own dropping, which takes the focus a moment later, wherever the card is by then.
  const ref = useRef<HTMLElement>(null);
  const { dropProps, isDropTarget } = useDrop({
    ref,
    getDropOperation: (types) => (types.has(CARD_TYPE) ? "move" : "cancel"),
    onDrop: (event) => void receive(event),
  });

  function moveByKey(event: KeyboardEvent): void {
    const card = cardAt((event.target as HTMLElement).dataset.item);
    const step = event.shiftKey && STEPS[event.key];
    if (!card || !step) return;
    event.stopPropagation();
    event.preventDefault();
    const to = STATUSES[STATUSES.indexOf(status) + step];
    if (to) void move(card, to);
  }

  return (
    <section
      {...dropProps}
      ref={ref}
      tabIndex={-1}
      className="column"
      data-drop-target={isDropTarget || undefined}
      onKeyDownCapture={moveByKey}
    >
      <h2 className="row">
        {words(status)} <span className="muted">{count}</span>
      </h2>
      <Loaded read={pages}>
        {() => (
          <GridList
            className="cards"
            aria-label={words(status)}
            items={cards}
            dragAndDropHooks={dragAndDropHooks}
            onAction={(id) => showItem(Number(id))}
            renderEmptyState={() => <span className="visually-hidden">Empty</span>}
          >
            {(card) => <CardFace {...card} />}
          </GridList>
        )}
      </Loaded>
      <Pager pages={pages} />
    </section>
  );
}

function CardFace(card: Card): ReactNode {
  const { id, title, assignee, comment_count: comments } = card;
  return (
    <GridListItem id={id} className="item" textValue={title} data-item={id}>
      <span className="prose">{title}</span>
      <Button slot="drag" className="grip" aria-label={`Move ${title}`}>
        <GripVertical />
      </Button>
      <span className="row muted small">
        <span>#{id}</span>
        {comments > 0 && (
          <span className="comments">
            <MessageSquare role="img" aria-label="Comments" /> {comments}
          </span>
        )}
        {assignee && <Badge tone="info">{assignee}</Badge>}
        <Marks {...card} />
      </span>
    </GridListItem>
  );
}
