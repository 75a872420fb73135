// A person's letters that have not left, drafts by agents among them.
import { Button } from "neutron-ui";
import { ActionButton, Loaded, tell } from "neutron-ui/app";
import type { ReactNode } from "react";

import { type Letter, useRead, write } from "../backend.ts";
import { LetterView } from "../LetterView.tsx";
import { LetterNotes } from "../review/LetterNotes.tsx";
import { Sending } from "../review/Sending.tsx";
import { State } from "../State.tsx";
import { editLetter } from "./forms.ts";

async function send({ id, revision }: Letter): Promise<void> {
  const { status } = await write("crm.inbox.draft_send", { id, expected_revision: revision });
  if (status === "queued") throw new Error("Its wording has just changed. Read it again.");
  if (status === "approved") tell("It is approved.");
}

function discard({ id, status, revision }: Letter): Promise<Letter> {
  return status === "draft"
    ? write("crm.inbox.draft_delete", { id })
    : write("crm.sends.reject", { id, expected_revision: revision });
}

export function OpenLetters({ personId }: { personId: number }): ReactNode {
  const letters = useRead("crm.people.letters", { id: personId });
  return (
    <Loaded read={letters}>
      {({ sends }) => sends.map((letter) => <OpenLetter key={letter.id} letter={letter} />)}
    </Loaded>
  );
}

function OpenLetter({ letter }: { letter: Letter }): ReactNode {
  const { status } = letter;
  const isOpen = status !== "rejected" && status !== "withdrawn";
  return (
    <div className="stack">
      <LetterView letter={letter} to={letter.to} />
      <LetterNotes letter={letter} />
      <div className="row">
        <State of={status} />
        <span className="grow" />
        {isOpen && (
          <>
            <ActionButton size="small" variant="quiet" onAction={() => discard(letter)}>
              {status === "draft" ? "Delete" : "Reject"}
            </ActionButton>
            <Button size="small" onPress={() => editLetter(letter)}>
              Edit
            </Button>
          </>
        )}
        {status === "approved" && <Sending letter={letter} />}
        {(status === "draft" || status === "queued") && (
          <ActionButton size="small" variant="primary" onAction={() => send(letter)}>
            Approve and send
          </ActionButton>
        )}
      </div>
    </div>
  );
}
