// One letter at a time, one key for each. The shell asks once, for the whole batch.
import { CheckCheck } from "lucide-react";
import { Button, Checkbox, EmptyState, Notice } from "neutron-ui";
import { attempt, Loaded, type Read, useAction } from "neutron-ui/app";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";

import type { Letter, Outbox, Output } from "../backend.ts";
import { editLetter } from "../inbox/forms.ts";
import { LetterView } from "../LetterView.tsx";
import { State } from "../State.tsx";
import { LetterNotes } from "./LetterNotes.tsx";
import { decide, type Marks, useMarks, type Verdict, verdictOf } from "./marks.ts";
import { usualWay } from "./Sending.tsx";

interface QueueProps {
  pending: Read<Output<"crm.sends.pending">>;
  outbox?: Outbox;
}

export function Queue({ pending, outbox }: QueueProps): ReactNode {
  return (
    <Loaded read={pending}>
      {({ sends }) =>
        sends[0] ? (
          <Batch letters={sends} first={sends[0]} outbox={outbox} />
        ) : (
          <EmptyState icon={CheckCheck} title="Nothing to review">
            Letters appear here when people are enrolled, and as follow-ups come due.
          </EmptyState>
        )
      }
    </Loaded>
  );
}

function useKeys(actions: Record<string, () => unknown>): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const isTyping =
      event.target instanceof HTMLSelectElement || document.querySelector("dialog[open]");
    // A key that is held down must not approve letters unread.
    if (isTyping || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const action = actions[event.key.toLowerCase()];
    if (action) event.preventDefault();
    action?.();
  });
  useEffect(() => {
    addEventListener("keydown", onKey, true);
    return () => removeEventListener("keydown", onKey, true);
  }, []);
}

interface BatchProps {
  letters: readonly Letter[];
  first: Letter;
  outbox?: Outbox;
}

function Batch({ letters, first, outbox }: BatchProps): ReactNode {
  const { marks, byHand } = useMarks();
  // The letter as it was when it was shown. A refresh never swaps its words under the reader.
  const [shown, setShown] = useState(letters.find((it) => !verdictOf(it, marks)) ?? first);
  const { run, isPending } = useAction();
  const index = letters.findIndex(({ id }) => id === shown.id);
  const current = letters[index];
  const isStale = current?.revision !== shown.revision;
  const decided = letters.filter((it) => verdictOf(it, marks)).length;
  const otherwise = outbox && usualWay(outbox);
  if (!current && (isPending || marks.has(shown.id))) setShown(first);

  const finish = (all: Marks): Promise<void> =>
    run(() => attempt(() => decide(letters, all, byHand)));
  const step = (by: number): void => setShown(letters.at((index + by) % letters.length) ?? first);
  const edit = (): void => editLetter(shown, setShown);
  function mark(verdict: Verdict): void {
    if (isStale || isPending) return;
    const all = new Map(marks).set(shown.id, { verdict, revision: shown.revision });
    const next = [...letters.slice(index), ...letters].find((it) => !verdictOf(it, all));
    useMarks.setState({ marks: all });
    if (next) setShown(next);
    else void finish(all);
  }
  useKeys({
    a: () => mark("approved"),
    r: () => mark("rejected"),
    e: edit,
    j: () => step(1),
    k: () => step(-1),
  });

  return (
    <div className="split">
      <nav className="picks" aria-label="Queue">
        {letters.map((letter) => {
          const verdict = verdictOf(letter, marks);
          return (
            <button
              key={letter.id}
              className="pick"
              aria-current={letter.id === shown.id}
              onClick={() => setShown(letter)}
            >
              <span className="row">
                <span className="grow truncate">{letter.to}</span>
                {verdict && (
                  <State of={verdict} label={verdict === "approved" ? "To approve" : "To reject"} />
                )}
                {!verdict && marks.has(letter.id) && <State of="held" label="Changed" />}
              </span>
            </button>
          );
        })}
      </nav>
      <section className="stack" aria-label="Letter under review">
        <div className="row">
          <Button
            variant="primary"
            isDisabled={isStale || isPending}
            onPress={() => mark("approved")}
          >
            Approve <kbd>A</kbd>
          </Button>
          <Button onPress={edit}>
            Edit <kbd>E</kbd>
          </Button>
          <Button isDisabled={isStale || isPending} onPress={() => mark("rejected")}>
            Reject <kbd>R</kbd>
          </Button>
          <span className="grow" />
          <Button isDisabled={decided === 0} isPending={isPending} onPress={() => finish(marks)}>
            Finish with {decided} of {letters.length}
          </Button>
        </div>
        {isStale && (
          <Notice
            tone="warning"
            action={
              <Button size="small" onPress={() => setShown(current ?? first)}>
                {current ? "Show the new version" : "Show the next"}
              </Button>
            }
          >
            {current
              ? "This letter changed after it was shown."
              : "This letter has left the queue."}
          </Notice>
        )}
        <LetterView letter={shown} to={shown.to} />
        {current && <LetterNotes letter={current} />}
        {otherwise && (
          <Checkbox
            isSelected={byHand}
            onChange={(isOn) => useMarks.setState({ byHand: isOn })}
            description={otherwise}
          >
            I will send these by hand
          </Checkbox>
        )}
        <p className="muted small">
          <kbd>J</kbd> and <kbd>K</kbd> move. Nothing happens until the last letter, or Finish.
          Rejecting a letter stops that person's sequence, until you bring it back under To send.
        </p>
      </section>
    </div>
  );
}
