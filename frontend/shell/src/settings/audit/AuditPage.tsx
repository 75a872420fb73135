// The audit log, a page at a time.
import { ScrollText } from "lucide-react";
import { Button, Card, EmptyState, Select, TextField } from "neutron-ui";
import { type ReactNode, useState } from "react";
import useSWR from "swr";

import { answer, type Kernel, optional, type RowPage } from "../../kernel/client.ts";
import { useKernel } from "../../state.ts";
import { Loaded, Refresh } from "../parts.tsx";
import { AuditRow, OUTCOMES } from "./AuditRow.tsx";
import { Verify } from "./Verify.tsx";

const PAGE_ROWS = 25;
const QUERIES_PER_PAGE = 10;

const OUTCOME_OPTIONS = [
  { value: "", label: "Any" },
  ...Object.entries(OUTCOMES).map(([value, { label }]) => ({ value, label })),
];

interface Filter {
  readonly actor: string;
  readonly outcome: string;
}

export function AuditPage(): ReactNode {
  const kernel = useKernel();
  const [filter, setFilter] = useState<Filter>({ actor: "", outcome: "" });
  // Where each page after the first began, so that Newer can go back.
  const [cursors, setCursors] = useState<readonly bigint[]>([]);
  const [actor, before] = [filter.actor.trim(), cursors.at(-1)];
  const page = useSWR(
    ["audit", actor, filter.outcome, before?.toString()],
    () => readPage(kernel, { ...filter, actor }, before),
    { keepPreviousData: true, dedupingInterval: 0 },
  );

  function narrow(changes: Partial<Filter>): void {
    setFilter({ ...filter, ...changes });
    setCursors([]);
  }

  return (
    <>
      <Verify />
      <Card
        title="The log"
        description="Every call, run, refusal, decision and change of settings, newest first."
        actions={<Refresh reads={[page]} />}
      >
        <div className="pair">
          <TextField
            type="search"
            label="Actor"
            placeholder="A person, token or app"
            value={filter.actor}
            onChange={(typed) => narrow({ actor: typed })}
          />
          <Select
            label="Outcome"
            options={OUTCOME_OPTIONS}
            value={filter.outcome}
            onChange={(outcome) => narrow({ outcome })}
          />
        </div>
        <Loaded read={page} what="the audit log">
          {({ rows, next: [next] }) => (
            <>
              {rows.length === 0 ? (
                <EmptyState
                  icon={ScrollText}
                  title={next === undefined ? "No rows match" : "No match yet"}
                >
                  {next !== undefined && "Older rows are still unread. "}
                  {actor &&
                    "Give one name in full, as a row shows it: a person's, a token's or an app's."}
                </EmptyState>
              ) : (
                <ul className="items audit" aria-label="Audit rows" aria-busy={page.isLoading}>
                  {rows.map((row) => (
                    <AuditRow key={row.id} row={row} onActor={(name) => narrow({ actor: name })} />
                  ))}
                </ul>
              )}
              <div className="row pager">
                <Button
                  isDisabled={cursors.length === 0}
                  onPress={() => setCursors(cursors.slice(0, -1))}
                >
                  Newer
                </Button>
                <span className="muted small">Page {cursors.length + 1}</span>
                <Button
                  isDisabled={next === undefined}
                  onPress={() =>
                    next === undefined || next === before || setCursors([...cursors, next])
                  }
                >
                  Older
                </Button>
              </div>
            </>
          )}
        </Loaded>
      </Card>
    </>
  );
}

/** The kernel reads a bounded stretch for each query, so a rare filter takes several. */
async function readPage({ actor }: Kernel, filter: Filter, before?: bigint): Promise<RowPage> {
  const page: RowPage = { rows: [], next: optional(before) };
  for (let asked = 0; asked < QUERIES_PER_PAGE; asked++) {
    const { rows, next } = await answer(
      actor.audit_rows({
        before: page.next,
        limit: [PAGE_ROWS - page.rows.length],
        actor_name: optional(filter.actor || undefined),
        outcome: optional(filter.outcome || undefined),
      }),
    );
    page.rows.push(...rows);
    page.next = next;
    if (next.length === 0 || page.rows.length >= PAGE_ROWS) break;
  }
  return page;
}
