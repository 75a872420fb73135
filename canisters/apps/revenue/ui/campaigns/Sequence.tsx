// The sequence editor.
import { Plus, Trash2 } from "lucide-react";
import { Button, Card, noteUnsaved, Notice } from "neutron-ui";
import { ActionButton, ask, tell } from "neutron-ui/app";
import type { ReactNode } from "react";
import { create } from "zustand";

import { useRead, write } from "../backend.ts";
import { effectsOf } from "./effects.ts";
import { type Step, StepEditor } from "./StepEditor.tsx";

const MAX_STEPS = 10;
const FIRST: Step[] = [{ subject: "", body_text: "" }];

/** Unsaved steps by campaign, with the saved ones that they began from. They outlive the screen. */
const useDrafts = create(() => new Map<string, { steps: Step[]; base: string } | undefined>());
useDrafts.subscribe((all) => noteUnsaved("sequences", [...all.values()].some(Boolean)));

export function Sequence({ id, saved }: { id: string; saved: Step[] }): ReactNode {
  const draft = useDrafts().get(id);
  const sample = useRead("crm.people.list", { campaign: id, limit: 1 }).data?.people[0];
  const [stored, steps] = [JSON.stringify(saved), draft?.steps ?? (saved[0] ? saved : FIRST)];
  const change = (to?: Step[]): void =>
    useDrafts.setState(
      (all) => new Map(all).set(id, to && { steps: to, base: draft?.base ?? stored }),
      true,
    );

  async function store(): Promise<void> {
    await write("crm.campaigns.sequence_put", { id, steps });
    if (useDrafts.getState().get(id)?.steps === steps) change(undefined);
    tell("The sequence is saved.");
  }

  async function save(): Promise<void> {
    const mistyped = steps.findIndex((step) => step.mistypedDays);
    if (mistyped >= 0) throw new Error(`Correct the days of letter ${mistyped + 1}.`);
    const effects = await effectsOf(id, steps);
    if (effects.length === 0) return store();
    const intro = effects.map((effect) => <p key={effect}>{effect}</p>);
    ask({
      title: "Change a running sequence?",
      intro,
      submit: "Save it",
      fields: {},
      onSubmit: store,
    });
  }

  const discard = (): void =>
    ask({
      title: "Discard your changes?",
      submit: "Discard them",
      danger: true,
      fields: {},
      onSubmit: () => change(undefined),
    });

  return (
    <>
      {draft && draft.base !== stored && (
        <Notice tone="warning">
          Someone changed the sequence while you were writing. Saving replaces their version, and
          Discard shows it.
        </Notice>
      )}
      {steps.map((step, index) => (
        <Card
          key={index}
          title={`Letter ${index + 1}`}
          actions={
            steps.length > 1 && (
              <Button
                variant="quiet"
                icon={Trash2}
                aria-label={`Remove letter ${index + 1}`}
                onPress={() => change(steps.toSpliced(index, 1))}
              />
            )
          }
        >
          <StepEditor
            step={step}
            isFirst={index === 0}
            sample={sample}
            onChange={(it) => change(steps.with(index, it))}
          />
        </Card>
      ))}
      <div className="row">
        <Button
          icon={Plus}
          isDisabled={steps.length >= MAX_STEPS}
          onPress={() => change([...steps, ...FIRST])}
        >
          Add a follow-up
        </Button>
        <span className="grow" />
        <Button variant="quiet" isDisabled={!draft} onPress={discard}>
          Discard
        </Button>
        <ActionButton variant="primary" isDisabled={!draft} onAction={save}>
          Save the sequence
        </ActionButton>
      </div>
    </>
  );
}
