// Shows what would go back, takes it back, and says what came of it.
import { Button, Dialog, Failed, Notice, Spinner, useAction } from "neutron-ui";
import { type ReactNode, useId, useState } from "react";
import useSWR from "swr";

import type { Activity, ActivityEntry } from "../kernel/client.ts";
import { type Filter, joined, tryUndo, undo } from "../kernel/history.ts";
import { Part } from "../prompts/parts.tsx";
import { Visible } from "../prompts/Visible.tsx";
import { useKernel } from "../state.ts";
import { Call, Unavailable, useNames } from "./parts.tsx";
import { actorTitle, changeCount } from "./words.ts";

interface UndoDialogProps {
  title?: string;
  /** Undefined while it is being chosen. */
  filter?: Filter;
  /** Where it is chosen. */
  children?: ReactNode;
  /** Stands below the result. */
  afterwards?: ReactNode;
  onClose(): void;
}

const stays = ({ obstacle }: ActivityEntry): boolean => obstacle.length > 0;

export function UndoDialog(props: UndoDialogProps): ReactNode {
  const { title = "Undo this change", filter, onClose } = props;
  const kernel = useKernel();
  // No other dialog's trial will do, since anything may have been written since.
  const key = [useId(), filter?.actor, filter?.sinceMs];
  const trial = useSWR(filter && key, () => filter && tryUndo(kernel, filter));
  const [result, setResult] = useState<Activity>();
  const [firstRow, setFirstRow] = useState<bigint>();
  const { run, isPending, failure, isInDoubt } = useAction();

  const shown = trial.isValidating || trial.error ? undefined : trial.data;
  const { entries = [], next = [], unavailable = [] } = shown ?? {};
  const going = entries.filter((entry) => !stays(entry));
  async function confirm(): Promise<void> {
    // Nothing goes back that was done after what is shown.
    const newest = entries.reduce((most, { position }) => (position > most ? position : most), 0n);
    const done = await undo(kernel, { ...filter, before: newest + 1n });
    // An app that missed the trial may have later changes than that.
    setResult(joined(done, { entries: [], next: [], unavailable }));
  }
  function tryAgain(): void {
    setResult(undefined);
    setFirstRow(undefined);
    void trial.mutate();
  }

  const label = next.length > 0 ? "Undo all" : `Undo ${changeCount(going.length)}`;
  const canUndo = going.length > 0 || next.length > 0;
  const actions = (
    <>
      {failure && (
        <Notice tone="danger">
          {failure} {isInDoubt && "Some of it may have gone back. Nothing goes back twice."}
        </Notice>
      )}
      <Button data-autofocus isDisabled={isPending} onPress={onClose}>
        {result ? "Done" : "Cancel"}
      </Button>
      {result?.unavailable[0] && <Button onPress={tryAgain}>Try again</Button>}
      {!result && (
        <Button
          variant="primary"
          isDisabled={!canUndo}
          isPending={isPending}
          onPress={() => run(confirm)}
        >
          {canUndo ? label : "Undo"}
        </Button>
      )}
    </>
  );
  return (
    <Dialog title={title} wide actions={actions} onClose={() => isPending || onClose()}>
      {result ? (
        <>
          <Result of={result} />
          {props.afterwards}
        </>
      ) : (
        <fieldset className="stack" disabled={isPending}>
          {props.children}
          <Failed title="Could not try it out" error={trial.error} onRetry={trial.mutate} />
          {trial.isValidating && <Spinner label="Trying it out…" />}
          {shown && <Trial of={shown} onUndoFirst={setFirstRow} />}
        </fieldset>
      )}
      {firstRow !== undefined && (
        <UndoDialog title="Undo the later change" filter={{ row: firstRow }} onClose={tryAgain} />
      )}
    </Dialog>
  );
}

function Trial({ of, onUndoFirst }: { of: Activity; onUndoFirst(row: bigint): void }): ReactNode {
  const { entries, next } = of;
  const [staying, going] = [entries.filter(stays), entries.filter((it) => !stays(it))];
  return (
    <>
      <Unavailable of={of} so="its changes are not shown" />
      {entries.length === 0 && <Notice tone="neutral">There is nothing to undo.</Notice>}
      {next.length > 0 && (
        <Notice>Only the newest are shown. The older ones will go back too, where they can.</Notice>
      )}
      {staying.length > 0 && going.length > 0 && (
        <Notice tone="warning">
          {changeCount(staying.length)} cannot go back: see the end of the list.
        </Notice>
      )}
      <Calls label="Will go back" entries={going} />
      <Calls label="Cannot go back" entries={staying} onUndoFirst={onUndoFirst} />
    </>
  );
}

function Result({ of }: { of: Activity }): ReactNode {
  const stayed = of.entries.filter(stays);
  const inPart = of.entries.filter((it) => !stays(it) && it.remarks.length > 0);
  const isWhole = stayed.length + inPart.length + of.unavailable.length === 0;
  return (
    <>
      <Notice tone={isWhole ? "success" : "info"}>
        {isWhole ? "It has all gone back." : "Whatever is not named below has gone back."}
      </Notice>
      <Unavailable of={of} so="its changes may not have gone back" />
      <Calls label="Did not go back" entries={stayed} />
      <Calls label="Went back in part" entries={inPart} />
    </>
  );
}

interface CallsProps {
  label: string;
  entries: ActivityEntry[];
  onUndoFirst?(row: bigint): void;
}

function Calls({ label, entries, onUndoFirst }: CallsProps): ReactNode {
  const names = useNames();
  if (entries.length === 0) return null;
  return (
    <Part label={label}>
      <ul className="calls" aria-label={label}>
        {entries.map((entry, index) => (
          <li key={index}>
            <Call entry={entry} />
            {[...entry.obstacle, ...entry.remarks].map((text, index) => (
              <p key={index} className="remark small" data-tone="warning">
                <Visible text={text} />
              </p>
            ))}
            {entry.in_the_way.map(({ row, actor, summary }, index) => (
              <p key={index} className="remark in-the-way row small">
                <span className="grow">
                  <Visible text={`${actorTitle(actor, names)}, later: ${summary}`} />
                </span>
                {onUndoFirst && (
                  <Button size="small" onPress={() => onUndoFirst(row)}>
                    Undo that first…
                  </Button>
                )}
              </p>
            ))}
          </li>
        ))}
      </ul>
    </Part>
  );
}
