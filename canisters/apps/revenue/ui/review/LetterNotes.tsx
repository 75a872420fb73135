// What a reviewer should know of a letter, beside its words.
import { Notice, Time } from "neutron-ui";
import { words } from "neutron-ui/app";
import type { ReactNode } from "react";

import { Advice } from "../Attention.tsx";
import type { Letter } from "../backend.ts";
import { MarkSent } from "./ByHand.tsx";
import { SENDERS } from "./Sending.tsx";

export function LetterNotes({ letter }: { letter: Letter }): ReactNode {
  const { id, status, hold, delay, way, consent, country } = letter;
  const promise = status === "approved" ? "It stays approved." : "You can approve it now.";
  return (
    <>
      {way === "hand" && status !== "approved" && (
        <Notice tone="warning" action={<MarkSent id={id} />}>
          This letter was approved for sending by hand, and may have gone.
        </Notice>
      )}
      {letter.has_news && (
        <Notice tone="warning">
          Mail to or from them has come since this was written. Read the thread first.
        </Notice>
      )}
      {letter.outdated && (
        <Notice tone="warning">
          It still says {letter.outdated.map((it) => `“${it}”`).join(", ")}, which has been
          corrected since.
        </Notice>
      )}
      {hold && <Notice tone="warning">{hold.sentence}</Notice>}
      {delay && (
        <Notice action={delay.reason === "opt_outs_unconfirmed" && <MarkSent id={id} />}>
          <Advice text={delay.sentence} /> {promise}
        </Notice>
      )}
      {status === "approved" && way && way !== "hand" && (
        <p className="muted small">{SENDERS[way]}</p>
      )}
      {consent && (
        <p className="prose small">
          <strong>{words(consent.basis)}</strong>
          {country && `, in ${country}`}. Recorded by {consent.by ?? "someone"},{" "}
          <Time at={consent.at_ms} />: {consent.evidence}
        </p>
      )}
    </>
  );
}
