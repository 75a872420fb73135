// Who changed what, and when.
import { History, Undo2 } from "lucide-react";
import {
  Badge,
  Button,
  Dialog,
  EmptyState,
  Failed,
  Notice,
  Select,
  Spinner,
  useAction,
} from "neutron-ui";
import { type ReactNode, useState } from "react";
import useSWR, { SWRConfig } from "swr";

import { type ActivityEntry, answer } from "../kernel/client.ts";
import type { Filter } from "../kernel/history.ts";
import { Visible } from "../prompts/Visible.tsx";
import { READ_WHEN_ASKED } from "../reads.ts";
import { go } from "../route.ts";
import { useIsOwner, useKernel } from "../state.ts";
import { useLooking } from "./news.ts";
import { Call, Unavailable, useNames } from "./parts.tsx";
import { UndoAll } from "./UndoAll.tsx";
import { UndoDialog } from "./UndoDialog.tsx";
import { useLog } from "./useLog.ts";
import { actorName, actorTitle, keyOf, tokenOf } from "./words.ts";

const SPANS = [
  { value: "", label: "Any time" },
  { value: "1", label: "The last hour" },
  { value: "24", label: "The last 24 hours" },
  { value: "168", label: "The last 7 days" },
];

export function ActivityDialog(): ReactNode {
  useLooking();
  return (
    <SWRConfig value={READ_WHEN_ASKED}>
      <div className="activity">
        <Dialog title="Activity" wide onClose={() => go("")}>
          <Activity />
        </Dialog>
      </div>
    </SWRConfig>
  );
}

function Activity(): ReactNode {
  const names = useNames();
  const [filter, setFilter] = useState<Filter>({});
  const [undoing, setUndoing] = useState<{ entry: ActivityEntry; isAll?: true }>();
  const { data, error, mutate, showOlder } = useLog(filter);
  const older = useAction();
  const { entries = [], next = [] } = data ?? {};

  const isOffered = ({ actor }: ActivityEntry) => tokenOf(actor) ?? actor === filter.actor;
  const latest = entries
    .filter((entry) => isOffered(entry) && canGoBack(entry))
    .filter((entry, index, all) => all.findIndex((it) => it.actor === entry.actor) === index);
  const close = (): void => setUndoing(undefined);
  return (
    <>
      <Filters filter={filter} entries={entries} onChange={setFilter} />
      {latest.length > 0 && (
        <div className="row undo-all">
          {latest.map((entry) => (
            <Button
              key={entry.actor}
              icon={Undo2}
              onPress={() => setUndoing({ entry, isAll: true })}
            >
              <span className="truncate">Undo all by {actorName(entry.actor, names)}…</span>
            </Button>
          ))}
        </div>
      )}
      <Failed title="Could not read the activity" error={error} onRetry={mutate} />
      <Unavailable of={data} so="its changes are missing" />
      {!data && !error && <Spinner label="Reading…" />}
      {data && entries.length === 0 && <Nothing filter={filter} />}
      <ul className="calls" aria-label="Changes" hidden={entries.length === 0}>
        {entries.map((entry) => (
          <Entry key={keyOf(entry)} entry={entry} onUndo={() => setUndoing({ entry })} />
        ))}
      </ul>
      {older.failure && <Notice tone="danger">{older.failure}</Notice>}
      {next.length > 0 && (
        <Button isPending={older.isPending} onPress={() => older.run(showOlder)}>
          Show older
        </Button>
      )}
      {undoing?.isAll && <UndoAll latest={undoing.entry} app={filter.app} onClose={close} />}
      {undoing && !undoing.isAll && (
        <UndoDialog filter={{ row: undoing.entry.row }} onClose={close} />
      )}
    </>
  );
}

function canGoBack({ is_undone, obstacle }: ActivityEntry): boolean {
  return !is_undone && obstacle.length === 0;
}

function Entry({ entry, onUndo }: { entry: ActivityEntry; onUndo(): void }): ReactNode {
  const [obstacle] = entry.obstacle;
  return (
    <li data-undone={entry.is_undone || undefined}>
      <Call entry={entry} />
      {entry.is_undone && <Badge>Undone</Badge>}
      {canGoBack(entry) && (
        <Button variant="quiet" size="small" onPress={onUndo}>
          Undo…
        </Button>
      )}
      {obstacle && (
        <p className="remark muted small">
          Cannot be undone. <Visible text={obstacle} />
        </p>
      )}
    </li>
  );
}

function Nothing({ filter }: { filter: Filter }): ReactNode {
  const who = useIsOwner() ? "people and agents" : "you and your agents";
  if (Object.values(filter).some(Boolean)) {
    return <EmptyState icon={History} title="No change matches" />;
  }
  return (
    <EmptyState icon={History} title="Nothing has changed yet">
      What {who} change in your apps is listed here for 30 days, and you can take it back.
    </EmptyState>
  );
}

interface FiltersProps {
  filter: Filter;
  entries: readonly ActivityEntry[];
  onChange(filter: Filter): void;
}

function Filters({ filter, entries, onChange }: FiltersProps): ReactNode {
  const [kernel, names] = [useKernel(), useNames()];
  const [hours, setHours] = useState("");
  const tokens = useSWR("tokens", () => answer(kernel.actor.token_list())).data ?? [];
  const people = useSWR("people", () => answer(kernel.actor.person_list())).data ?? [];
  // The entries may name others, such as a token that has been revoked.
  const actors = new Set([
    ...people.map(({ person }) => `person:${person.name}`),
    ...tokens.map(({ name }) => `token:${name}`),
    ...entries.map(({ actor }) => actor),
    ...(filter.actor ? [filter.actor] : []),
  ]);
  function narrowTo(span: string): void {
    setHours(span);
    onChange({ ...filter, sinceMs: span ? Date.now() - Number(span) * 3_600_000 : undefined });
  }
  return (
    <div className="filters">
      <Select
        label="Who"
        value={filter.actor ?? ""}
        options={[
          { value: "", label: "Anyone" },
          ...Array.from(actors, (value) => ({ value, label: actorTitle(value, names) })),
        ]}
        onChange={(actor) => onChange({ ...filter, actor: actor || undefined })}
      />
      <Select
        label="App"
        value={filter.app ?? ""}
        options={[
          { value: "", label: "All apps" },
          ...names.apps.map(({ id, name }) => ({ value: id, label: name })),
        ]}
        onChange={(app) => onChange({ ...filter, app: app || undefined })}
      />
      <Select label="When" value={hours} options={SPANS} onChange={narrowTo} />
    </div>
  );
}
