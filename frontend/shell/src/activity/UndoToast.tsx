// Offers to take back what a person has just deleted, in place of asking first.
import { Button, CloseButton, useAction } from "neutron-ui";
import { type ReactNode, useEffect, useRef } from "react";
import useSWRImmutable from "swr/immutable";

import { readActivity, undo } from "../kernel/history.ts";
import { Visible } from "../prompts/Visible.tsx";
import { type Deletion, toast, useKernel } from "../state.ts";
import { useNames } from "./parts.tsx";
import { appName } from "./words.ts";

const OFFER_MS = 20_000;

export function UndoToast(props: { deletion: Deletion; onClose(): void }): ReactNode {
  const { deletion, onClose } = props;
  const [kernel, names] = [useKernel(), useNames()];
  const entry = useSWRImmutable(`deletion ${deletion.row}`, () => readActivity(kernel, deletion));
  const { run, isPending, failure } = useAction();
  const ref = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (isPending || failure) return;
    const isInUse = () => ref.current?.matches(":hover, :focus-within");
    const timer = setInterval(() => isInUse() || onClose(), OFFER_MS);
    return () => clearInterval(timer);
  }, [isPending, failure, onClose]);

  async function takeBack(): Promise<void> {
    const { entries, unavailable } = await undo(kernel, deletion);
    const obstacle = unavailable[0]?.reason ?? entries.flatMap((it) => it.obstacle)[0];
    if (obstacle) throw new Error(obstacle);
    onClose();
    toast(["It is back.", ...entries.flatMap((it) => it.remarks)].join(" "));
  }

  const summary = entry.data?.entries[0]?.summary ?? `Deleted in ${appName(deletion.app, names)}.`;
  return (
    <div ref={ref} className="undo-toast">
      <p>
        <Visible text={failure ? `Could not undo. ${failure}` : summary} />
      </p>
      <Button size="small" isPending={isPending} onPress={() => run(takeBack)}>
        {failure ? "Try again" : "Undo"}
      </Button>
      <CloseButton aria-label="Dismiss" onPress={onClose} />
    </div>
  );
}
