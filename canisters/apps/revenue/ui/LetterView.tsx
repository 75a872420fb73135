// A letter as it leaves.
import { Facts } from "neutron-ui/app";
import type { ReactNode } from "react";

import type { Output } from "./backend.ts";
import { formatTime } from "./moments.ts";

interface LetterViewProps {
  letter: Output<"crm.campaigns.preview">;
  to: string;
}

export function LetterView({ letter, to }: LetterViewProps): ReactNode {
  const party = (name: string, address: string): string =>
    name ? `${name} <${address}>` : address;
  return (
    <article className="letter" aria-label={`Letter to ${to}`}>
      <Facts
        facts={{
          From: letter.from ? party(letter.from_name, letter.from) : "Nobody yet",
          To: party(letter.to_name, to),
          Subject: <strong>{letter.subject}</strong>,
          "Send at": letter.send_at_ms ? formatTime(letter.send_at_ms) : undefined,
        }}
      />
      <p className="prose">{letter.body_text}</p>
      <p className="prose muted">{letter.footer}</p>
    </article>
  );
}
