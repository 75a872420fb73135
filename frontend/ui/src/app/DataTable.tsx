// A table that the arrow keys walk, and the buttons that page it.
import { ChevronLeft, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import * as Aria from "react-aria-components";

import { Button } from "../Button.tsx";
import type { Pages } from "./backend.ts";
import { Loaded } from "./layout.tsx";

export interface Column<Row> {
  readonly title: string;
  readonly kind?: "numeric" | "actions";
  cell(row: Row): ReactNode;
}

interface DataTableProps<Row> {
  label: string;
  rows: readonly Row[];
  columns: readonly Column<NoInfer<Row>>[];
  /** By default, its `id`. */
  idOf?(row: NoInfer<Row>): string | number;
  onOpen?(row: NoInfer<Row>): void;
  empty: ReactNode;
}

export function DataTable<Row>(props: DataTableProps<Row>): ReactNode {
  const {
    label,
    rows,
    columns,
    onOpen,
    idOf = (row) => (row as { id: string | number }).id,
  } = props;
  if (rows.length === 0) return props.empty;
  return (
    <div className="table-scroll">
      <Aria.Table className="table data-table" aria-label={label}>
        <Aria.TableHeader>
          {columns.map(({ title, kind }, index) => (
            <Aria.Column key={title} isRowHeader={index === 0} className={kind ?? ""}>
              <span className={kind === "actions" ? "visually-hidden" : ""}>{title}</span>
            </Aria.Column>
          ))}
        </Aria.TableHeader>
        <Aria.TableBody>
          {rows.map((row) => (
            <Aria.Row
              key={idOf(row)}
              id={idOf(row)}
              className={onOpen ? "opens" : ""}
              onAction={onOpen && (() => onOpen(row))}
            >
              {columns.map(({ title, kind, cell }) => (
                <Aria.Cell key={title} className={kind ?? ""} data-title={title}>
                  {cell(row)}
                </Aria.Cell>
              ))}
            </Aria.Row>
          ))}
        </Aria.TableBody>
      </Aria.Table>
    </div>
  );
}

/** One page of a list, with the buttons that lead to the others. */
export function PagedTable<Row>(
  props: Omit<DataTableProps<Row>, "rows"> & { pages: Pages<unknown, readonly Row[]> },
): ReactNode {
  const { pages, ...table } = props;
  return (
    <>
      <Loaded read={pages}>{() => <DataTable {...table} rows={pages.rows ?? []} />}</Loaded>
      <Pager pages={pages} />
    </>
  );
}

export function Pager({ pages }: { pages: Pages<unknown> }): ReactNode {
  const { number, onNext, onPrevious } = pages;
  if (!onNext && !onPrevious) return null;
  return (
    <div className="row pager">
      <span className="muted small">Page {number}</span>
      <Button size="small" icon={ChevronLeft} isDisabled={!onPrevious} onPress={onPrevious}>
        Previous
      </Button>
      <Button size="small" icon={ChevronRight} isDisabled={!onNext} onPress={onNext}>
        Next
      </Button>
    </div>
  );
}
