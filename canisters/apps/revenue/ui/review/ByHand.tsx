// Sending an approved letter from one's own mail program.
import { Download } from "lucide-react";
import { saveFile } from "neutron-tools/app";
import { ActionButton } from "neutron-ui/app";
import type { ReactNode } from "react";

import { type Letter, read, write } from "../backend.ts";

async function* messageOf(id: number): AsyncIterable<string> {
  yield (await read("crm.sends.message", { id })).message;
}

export function MarkSent({ id }: { id: number }): ReactNode {
  return (
    <ActionButton size="small" onAction={() => write("crm.sends.mark_sent", { id })}>
      Mark sent
    </ActionButton>
  );
}

export function ByHand({
  letter: { id, delay },
}: {
  letter: Pick<Letter, "id" | "delay">;
}): ReactNode {
  return (
    <>
      <ActionButton
        size="small"
        icon={Download}
        isDisabled={Boolean(delay)}
        onAction={() => saveFile(`letter-${id}.eml`, messageOf(id))}
      >
        Download
      </ActionButton>
      <MarkSent id={id} />
    </>
  );
}
