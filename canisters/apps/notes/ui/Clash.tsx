// What a person chooses from when the note changed, or went, while they were typing.
import { Button, Confirm, Notice } from "neutron-ui";
import { type ReactNode, useState } from "react";

import type { Note, Text } from "./backend.ts";
import { announceWrite } from "./changes.ts";
import { show } from "./desk.ts";
import type { Draft } from "./drafts/draft.ts";
import { tellDraft } from "./drafts/useDraft.ts";

export function Clash({ draft, theirs }: { draft: Draft; theirs: Note | null }): ReactNode {
  const { id, text } = draft;
  /** `over` is the version that was on the screen at the press. */
  const [asking, setAsking] = useState<{ over: Note } | "discard">();
  const close = (): void => setAsking(undefined);

  function fork(): void {
    // If this fails the clash stays, with its buttons.
    tellDraft("fork", { id }).then(announceWrite, console.error);
    show(id);
  }

  async function discard(): Promise<void> {
    await tellDraft("discard", { id });
    show(theirs?.id);
  }

  return (
    <Notice tone="warning" title={`This note ${theirs ? "changed" : "was deleted"} elsewhere`}>
      <p>Your text is kept in this browser until you choose.</p>
      {theirs && (
        <div className="versions">
          <Version label="Your version" text={text} />
          <Version label="Their version" text={theirs} />
        </div>
      )}
      <div className="choices row">
        <Button size="small" variant="primary" onPress={fork}>
          {theirs ? "Keep both" : "Save as a new note"}
        </Button>
        {theirs && (
          <Button size="small" onPress={() => setAsking({ over: theirs })}>
            Keep mine
          </Button>
        )}
        <Button size="small" onPress={() => setAsking("discard")}>
          {theirs ? "Keep theirs" : "Discard"}
        </Button>
      </div>
      {asking === "discard" && (
        <Confirm
          title="Discard your text?"
          confirmLabel="Discard"
          danger
          onConfirm={discard}
          onClose={close}
        >
          <p>What you typed since the last save will be gone for good.</p>
        </Confirm>
      )}
      {typeof asking === "object" && (
        <Confirm
          title="Replace their text?"
          confirmLabel="Replace"
          danger
          onConfirm={() => tellDraft("overwrite", { id, theirs: asking.over })}
          onClose={close}
        >
          <p>Where you both changed the title or the text, theirs will be gone for good.</p>
        </Confirm>
      )}
    </Notice>
  );
}

function Version({ label, text }: { label: string; text: Text }): ReactNode {
  return (
    <figure aria-label={label}>
      <figcaption className="small">{label}</figcaption>
      <div className="version" tabIndex={0}>
        <strong>{text.title}</strong>
        <p>{text.body}</p>
      </div>
    </figure>
  );
}
