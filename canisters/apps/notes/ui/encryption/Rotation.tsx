// After a rotation, moves the encrypted notes to the key's new generation.
import { Button, Notice, useAction } from "neutron-ui";
import type { ReactNode } from "react";
import useSWR from "swr";

import { useRereadOnWrite } from "../changes.ts";
import { BLANK } from "../drafts/draft.ts";
import { findOutdated, openSealed, reseal } from "./sealed.ts";

export function Rotation(): ReactNode {
  const { data: outdated = [], mutate } = useSWR("outdated", findOutdated, { dedupingInterval: 0 });
  useRereadOnWrite(mutate);
  const { run, isPending, failure } = useAction();
  if (outdated.length === 0) return null;

  async function moveAll(): Promise<void> {
    let lockedBecause: string | undefined;
    for (const id of outdated) {
      const note = await openSealed({ id, ...BLANK });
      if (note?.lockedBecause) lockedBecause = note.lockedBecause;
      else if (note) await reseal(note);
    }
    if (lockedBecause) throw new Error(lockedBecause);
  }

  const [notes, them] =
    outdated.length === 1
      ? ["1 note uses", "it"]
      : [`${outdated.length.toLocaleString()} notes use`, "them"];
  return (
    <div className="rotation">
      <Notice tone={failure ? "danger" : "warning"} title={`${notes} the old key`}>
        <p>{failure ?? `Re-encrypt ${them} before that key is retired.`}</p>
        <Button
          size="small"
          isPending={isPending}
          onPress={() => run(() => moveAll().finally(mutate))}
        >
          Re-encrypt
        </Button>
      </Notice>
    </div>
  );
}
