// Shows an invitation or a pairing link.
import { Dialog, formatDateTime, Notice } from "neutron-ui";
import type { ReactNode } from "react";

import { Copyable } from "../../Copyable.tsx";
import type { Pairing } from "../../kernel/client.ts";
import { usePerson } from "../../state.ts";

export function LinkDialog({ pairing, onClose }: { pairing: Pairing; onClose(): void }): ReactNode {
  const self = usePerson();
  const [{ id, name } = self] = pairing.person;
  const isOwn = id === self.id;
  return (
    <Dialog title={isOwn ? "Pair another device" : `A link for ${name}`} onClose={onClose}>
      <p>{isOwn ? "Open it on your other device." : "Send it to them, and to nobody else."}</p>
      <Copyable label="Link" text={pairing.link} />
      <Notice tone="warning" title={`Whoever opens it is signed in as ${isOwn ? "you" : name}`}>
        It works once, until {formatDateTime(pairing.expires_at_ms)}.
        {!isOwn && " Any earlier link for them has ended."}
      </Notice>
    </Dialog>
  );
}
