// The open note. Give each its own `key`, or they would share the fields' undo history.
import { ChevronLeft, FileX, Lock, Trash2 } from "lucide-react";
import {
  Badge,
  Button,
  Confirm,
  EmptyState,
  Failed,
  Notice,
  Spinner,
  TextArea,
  TextField,
  Time,
  useAction,
} from "neutron-ui";
import { type KeyboardEvent, type ReactNode, useState } from "react";

import { deleteNote, nullIfMissing, overLimit } from "./backend.ts";
import { announceWrite } from "./changes.ts";
import { Clash } from "./Clash.tsx";
import { type Key, show, useDesk } from "./desk.ts";
import { tellDraft } from "./drafts/useDraft.ts";
import { deleteSealed } from "./encryption/sealed.ts";
import { type Editing, useEditing } from "./useEditing.ts";

export function Editor({ open }: { open: Key }): ReactNode {
  const editing = useEditing(open);
  const { note, draft, shown } = editing;
  const save = async (): Promise<unknown> => draft && tellDraft("save", { id: draft.id });
  const deleting = useAction();
  const [isAsking, setAsking] = useState(false);

  async function remove(): Promise<void> {
    const saved = note ?? shown?.base;
    if (saved) await (saved.encrypted ? deleteSealed : deleteNote)(saved.id).catch(nullIfMissing);
    if (draft) await tellDraft("discard", { id: draft.id });
    if (useDesk.getState().open === open) show(undefined);
    announceWrite();
  }

  function saveByKeyboard(event: KeyboardEvent): void {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    save().catch(console.error);
  }

  return (
    <div className="page" onKeyDownCapture={saveByKeyboard}>
      <div className="toolbar">
        <Button
          className="back"
          variant="quiet"
          icon={ChevronLeft}
          aria-label="Back to the list"
          onPress={() => show(undefined)}
        />
        <p className="grow truncate muted small">
          <Standing editing={editing} />
        </p>
        {(shown ?? note)?.encrypted && (
          <Badge tone="info">
            <Lock /> Encrypted
          </Badge>
        )}
        {(note ?? shown) && (
          <Button
            variant="quiet"
            icon={Trash2}
            aria-label="Delete"
            isPending={deleting.isPending}
            // The shell offers Undo, which brings back only what was saved.
            onPress={() => (editing.isSaved ? deleting.run(remove) : setAsking(true))}
          />
        )}
      </div>
      <div className="notices stack">
        {editing.saveError === undefined ? (
          <Failed
            title="The note could not be read"
            error={editing.readError}
            onRetry={editing.reread}
          />
        ) : (
          <Failed
            title="Not saved, but your text is still here"
            error={editing.saveError}
            onRetry={save}
          />
        )}
        {deleting.failure && (
          <Notice tone="danger" title="Could not delete it">
            {deleting.failure}
          </Notice>
        )}
        {draft?.clash && note !== undefined && !note?.lockedBecause && (
          <Clash draft={draft} theirs={draft.clash === "deleted" ? null : note} />
        )}
      </div>
      <Fields editing={editing} />
      {isAsking && (
        <Confirm
          title="Delete this note?"
          confirmLabel="Delete"
          danger
          onConfirm={remove}
          onClose={() => setAsking(false)}
        >
          <p>Undo cannot bring back text that is not saved yet.</p>
        </Confirm>
      )}
    </div>
  );
}

function Standing({ editing }: { editing: Editing }): ReactNode {
  const { shown, draft, isSaved, saveError } = editing;
  if (!isSaved) return draft?.clash || saveError ? "Not saved" : "Saving…";
  if (!shown?.base) return null;
  return (
    <>
      Saved <Time at={shown.base.updated_at_ms} />
    </>
  );
}

function toBodyOnEnter(event: KeyboardEvent): void {
  if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.closest(".page")?.querySelector("textarea")?.focus();
}

function Fields({ editing }: { editing: Editing }): ReactNode {
  const { note, shown } = editing;
  if (!shown && note?.lockedBecause) {
    const retry = <Button onPress={editing.reread}>Try again</Button>;
    return (
      <EmptyState icon={Lock} title="This note is locked" action={retry}>
        {note.lockedBecause}
      </EmptyState>
    );
  }
  if (!shown && note === null) return <EmptyState icon={FileX} title="This note was deleted" />;
  if (!shown) return editing.readError === undefined && <Spinner label="Reading the note" />;

  const { title, body } = shown.text;
  // Some browsers send what is typed to a spelling service.
  const privacy = shown.encrypted && { spellCheck: "false", autoComplete: "off" };
  return (
    <>
      <TextField
        {...privacy}
        className="title"
        label="Title"
        hideLabel
        placeholder="Title"
        autoFocus={!shown.base}
        onKeyDown={toBodyOnEnter}
        value={title}
        onChange={(title) => editing.edit({ title })}
        error={overLimit(title, "title")}
      />
      <TextArea
        {...privacy}
        className="body"
        label="Text"
        hideLabel
        placeholder={
          shown.encrypted
            ? "Only the people who use Notes can read this, in their browsers. Agents and search cannot."
            : "Write something. It is saved as you type, and your agents can read it."
        }
        value={body}
        onChange={(body) => editing.edit({ body })}
        error={overLimit(body, "body")}
      />
    </>
  );
}
