// The six columns. A card moves by dragging, or with Shift and an arrow key.
import { GripVertical, MessageSquare } from "lucide-react";
import { Badge } from "neutron-ui";
import { Loaded, Pager, type Pages, words } from "neutron-ui/app";
import { type KeyboardEvent, type ReactNode, useRef } from "react";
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
import { arrange, move, useMoves } from "./moves.ts";

type Project = Output<"work.projects.create">;

const CARD_TYPE = "application/x-neutron-work-item";
const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

function useColumn({ id }: Project, status: Status): Pages<Output<"work.items.list">> {
  return usePages("work.items.list", "items", { project_id: id, status });
}

export function Board({ project }: { project: Project }): ReactNode {
  const columns = {
    backlog: useColumn(project, "backlog"),
    ready: useColumn(project, "ready"),
    in_progress: useColumn(project, "in_progress"),
    in_review: useColumn(project, "in_review"),
    done: useColumn(project, "done"),
    cancelled: useColumn(project, "cancelled"),
  };
  const moves = useMoves();
  const last = useRead("work.items.get", moves.last && { id: moves.last.id, limit: 1 }).data;
  const read = Object.values(columns).flatMap(({ data }) => data?.items ?? []);
  const cards = arrange(last ? [...read, last] : read, moves);
  return (
    <>
      <div className="board">
        {STATUSES.map((status) => (
          <Column
            key={status}
            status={status}
            count={project.counts[status]}
            pages={columns[status]}
            cards={cards.filter((it) => it.project_id === project.id && it.status === status)}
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
            {({ id, title, assignee, comment_count: comments }) => (
              <GridListItem className="item" textValue={title} data-item={id}>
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
                </span>
              </GridListItem>
            )}
          </GridList>
        )}
      </Loaded>
      <Pager pages={pages} />
    </section>
  );
}
