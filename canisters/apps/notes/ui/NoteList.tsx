// The notes, newest first, with a search field above them.
import { Lock, NotebookPen, Plus, SearchX } from "lucide-react";
import { setUnsaved } from "neutron-tools/app";
import { Badge, Button, EmptyState, Failed, Notice, Spinner, TextField } from "neutron-ui";
import { type ReactNode, useEffect, useState } from "react";
import useSWRInfinite from "swr/infinite";

import { type Match, type Matches, overLimit, searchNotes } from "./backend.ts";
import { useRereadOnWrite } from "./changes.ts";
import { type Key, show, startNote, useDesk } from "./desk.ts";
import { tellDraft, useDraft, useUnsaved } from "./drafts/useDraft.ts";
import { Rotation } from "./encryption/Rotation.tsx";
import { ensureKey } from "./encryption/sealed.ts";
import { useSealedTitles } from "./encryption/useSealedTitles.ts";

const TYPING_PAUSE_MS = 200;

const startPlain = (): void => startNote({ encrypted: false });

export function NoteList(): ReactNode {
  const [typed, setTyped] = useState("");
  const [query, setQuery] = useState("");
  const tooLong = overLimit(typed.trim(), "query");
  useEffect(() => {
    if (tooLong) return;
    const timer = setTimeout(() => setQuery(typed.trim()), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed, tooLong]);

  const [keyError, setKeyError] = useState<unknown>();
  function askForKey(): void {
    setKeyError(undefined);
    const { open } = useDesk.getState();
    // What was typed meanwhile could not be saved.
    ensureKey()
      .then(() => tellDraft("save", { id: String(open) }))
      .catch(setKeyError);
  }
  function startEncrypted(): void {
    startNote({ encrypted: true });
    askForKey();
  }

  return (
    <nav className="list" aria-label="All notes">
      <div className="toolbar">
        <TextField
          className="grow"
          type="search"
          label="Search notes"
          hideLabel
          placeholder="Search"
          value={typed}
          onChange={setTyped}
          error={tooLong}
        />
        <span title="New encrypted note">
          <Button icon={Lock} aria-label="New encrypted note" onPress={startEncrypted} />
        </span>
        <Button variant="primary" icon={Plus} aria-label="New note" onPress={startPlain} />
      </div>
      <div className="notices">
        <Failed error={keyError} onRetry={askForKey} />
        <AtRisk />
      </div>
      <Rotation />
      <Results query={query} />
    </nav>
  );
}

/** Where the browser lets Notes store nothing, only this page holds what is not saved. */
function AtRisk(): ReactNode {
  const unstored = useUnsaved().filter(({ isStored }) => !isStored);
  const isAtRisk = unstored.length > 0;
  useEffect(() => void setUnsaved(isAtRisk).catch(console.error), [isAtRisk]);
  if (!unstored.some(({ isStuck }) => isStuck)) return null;
  return (
    <Notice tone="warning">
      This browser denies Notes its storage, so keep this page open until all is saved.
    </Notice>
  );
}

function Results({ query }: { query: string }): ReactNode {
  const unsaved = useUnsaved();
  const open = useDesk((desk) => desk.open);
  const current = [open, useDraft(open).data?.base?.id];
  const { data, error, size, setSize, mutate } = useSWRInfinite<Matches, unknown>(
    (_, before: Matches | null) =>
      before && before.next === undefined ? null : { query, cursor: before?.next },
    (page: { query: string; cursor?: number }) => searchNotes(page.query, page.cursor),
    { keepPreviousData: true, revalidateOnMount: true, revalidateAll: true, dedupingInterval: 0 },
  );
  useRereadOnWrite(mutate);

  const matches = data?.flatMap((page) => page.matches) ?? [];
  const titles = useSealedTitles(matches.filter((match) => match.encrypted).map(({ id }) => id));
  const hasMore = data?.at(-1)?.next !== undefined;
  // A draft stays within reach, even when its note is deleted or does not match.
  const strays = unsaved.filter(({ note }) => !matches.some(({ id }) => id === note));
  const entries = [
    ...strays,
    ...matches.map((match) => ({
      ...match,
      title: titles?.[match.id] ?? match.title,
      ...unsaved.find(({ note }) => note === match.id),
      id: match.id,
    })),
  ];
  return (
    <div className="results stack">
      <Failed title="The notes could not be read" error={error} onRetry={mutate} />
      {!data && error === undefined && <Spinner label="Reading notes" />}
      {entries.length > 0 && (
        <ul>
          {entries.map((entry) => (
            <Entry key={entry.id} {...entry} isOpen={current.includes(entry.id)} />
          ))}
        </ul>
      )}
      {data && entries.length === 0 && !hasMore && <NoNotes query={query} />}
      {hasMore && (
        <Button isPending={size > data.length && !error} onPress={() => setSize(data.length + 1)}>
          {query ? "Search older notes" : "Show older notes"}
        </Button>
      )}
    </div>
  );
}

type EntryProps = Omit<Match, "id"> & { id: Key; isOpen: boolean; isStuck?: boolean };

function Entry({ id, title, excerpt, encrypted, isOpen, isStuck }: EntryProps): ReactNode {
  return (
    <li>
      <button
        type="button"
        className="entry"
        aria-current={isOpen}
        onClick={() => isOpen || show(id)}
      >
        <span className="row">
          <strong className="grow truncate">{title.trim() || "Untitled"}</strong>
          {isStuck && <Badge tone="warning">Not saved</Badge>}
        </span>
        {encrypted ? (
          <span className="sealed muted small">
            <Lock /> Encrypted
          </span>
        ) : (
          <span className="excerpt muted small">{excerpt || "No text"}</span>
        )}
      </button>
    </li>
  );
}

function NoNotes({ query }: { query: string }): ReactNode {
  return query ? (
    <EmptyState icon={SearchX} title="No note matches">
      A note must hold every word. Try fewer. Encrypted notes cannot be searched.
    </EmptyState>
  ) : (
    <EmptyState
      icon={NotebookPen}
      title="No notes yet"
      action={<Button onPress={startPlain}>Write the first</Button>}
    >
      What you and your agents write appears here.
    </EmptyState>
  );
}
