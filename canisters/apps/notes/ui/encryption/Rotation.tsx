// After a rotation, moves the encrypted notes to the key's new generation.
import { Button, messageOf, Notice } from "neutron-ui";
import { type ReactNode, useState } from "react";
import useSWR from "swr";

import { useRereadOnWrite } from "../changes.ts";
import { BLANK } from "../drafts/draft.ts";
import { findOutdated, openSealed, reseal } from "./sealed.ts";

export function Rotation(): ReactNode {
  const { data: outdated = [], mutate } = useSWR("outdated", findOutdated, { dedupingInterval: 0 });
  useRereadOnWrite(mutate);
  const [isMoving, setMoving] = useState(false);
  const [failure, setFailure] = useState<string>();
  if (outdated.length === 0) return null;

  async function moveAll(): Promise<void> {
    setMoving(true);
    setFailure(undefined);
    try {
      for (const id of outdated) {
        const note = await openSealed({ id, ...BLANK });
        if (note?.lockedBecause) setFailure(note.lockedBecause);
        else if (note) await reseal(note);
      }
    } catch (error) {
      setFailure(messageOf(error));
    }
    await mutate();
    setMoving(false);
  }

  const [notes, them] =
    outdated.length === 1
      ? ["1 note uses", "it"]
      : [`${outdated.length.toLocaleString()} notes use`, "them"];
  return (
    <div className="rotation">
      <Notice tone={failure ? "danger" : "warning"} title={`${notes} the old key`}>
        <p>{failure ?? `Re-encrypt ${them} before that key is retired.`}</p>
        <Button size="small" isPending={isMoving} onPress={moveAll}>
          Re-encrypt
        </Button>
      </Notice>
    </div>
  );
}
