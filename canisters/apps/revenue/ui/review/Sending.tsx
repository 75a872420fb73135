// Who sends an approved letter: giving it to another, or sending it by hand.
import { ActionButton } from "neutron-ui/app";
import type { ReactNode } from "react";

import { type Letter, type Outbox, useOutbox, write } from "../backend.ts";
import { ByHand } from "./ByHand.tsx";

export const SENDERS = { provider: "Resend sends it.", mailbox: "Its mailbox sends it." };

/** What becomes of letters that are not kept for sending by hand. */
export function usualWay({ mailboxes, connected, has_links }: Outbox): string | undefined {
  const link = has_links ? ", with an unsubscribe link added at the end" : "";
  if (mailboxes === 0) return connected ? `Otherwise Resend sends them${link}.` : undefined;
  const others = connected ? "through Resend" : "by hand";
  return `Otherwise each leaves from its sender's mailbox${link}. If that is not connected, it goes ${others}.`;
}

function offer({ mailboxes, connected }: Outbox): string | undefined {
  if (mailboxes === 0) return connected ? "Let Resend send it" : undefined;
  return connected ? "Let its mailbox or Resend send it" : "Let its mailbox send it";
}

export function Sending({
  letter,
}: {
  letter: Pick<Letter, "id" | "revision" | "way" | "delay">;
}): ReactNode {
  const { id, revision, way } = letter;
  const outbox = useOutbox();
  const label = way === "hand" ? outbox && offer(outbox) : "Send by hand instead";
  const approve = { id, expected_revision: revision, by_hand: way !== "hand" };
  return (
    <>
      {label && (
        <ActionButton
          size="small"
          variant="quiet"
          onAction={() => write("crm.sends.approve", approve)}
        >
          {label}
        </ActionButton>
      )}
      {way === "hand" && <ByHand letter={letter} />}
    </>
  );
}
