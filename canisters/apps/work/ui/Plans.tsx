// A project's plans: drafted, submitted, decided and completed.
import { ListChecks, Pencil, Plus, Trash2 } from "lucide-react";
import { Badge, Button, Dialog, EmptyState, Notice, type Tone } from "neutron-ui";
import { ask, hasCode, Loaded, openDialog, PagedTable, useAction, words } from "neutron-ui/app";
import type { ReactNode } from "react";

import { type Output, read, unlessDeleted, usePages, useRead, write } from "./backend.ts";

type Step = [label: string, take: (plan: { id: number; expected_revision: number }) => unknown];

const TONES: Record<string, Tone> = {
  submitted: "warning",
  accepted: "info",
  rejected: "danger",
  completed: "success",
};
const STEPS: Record<string, Step[]> = {
  draft: [["Submit", (plan) => write("work.plans.submit", plan)]],
  submitted: [
    ["Reject", (plan) => write("work.plans.decide", { ...plan, accept: false })],
    ["Accept", (plan) => write("work.plans.decide", { ...plan, accept: true })],
  ],
  accepted: [["Mark completed", (plan) => write("work.plans.complete", plan)]],
};

function create(id: string): void {
  ask({
    title: "New plan",
    submit: "Create",
    fields: { title: { label: "Title" }, summary: { label: "Summary", rows: 8, optional: true } },
    onSubmit: (text) => write("work.projects.plan_add", { id, ...text }),
  });
}

function edit({ id, revision, title, summary }: Output<"work.plans.get">): void {
  let expected_revision = revision;
  ask({
    title: "Edit plan",
    submit: "Save",
    intro: "A plan that is changed becomes a draft again.",
    fields: {
      title: { label: "Title", value: title },
      summary: { label: "Summary", rows: 8, optional: true, value: summary },
    },
    async onSubmit(text) {
      try {
        await write("work.plans.update", { id, expected_revision, ...text });
      } catch (cause) {
        if (!hasCode(cause, "conflict")) throw cause;
        expected_revision = (await read("work.plans.get", { id })).revision;
        throw new Error("Someone changed it first. Save again to put yours over theirs.", {
          cause,
        });
      }
    },
  });
}

function Status({ status }: { status: string }): ReactNode {
  return <Badge tone={TONES[status]}>{words(status)}</Badge>;
}

export function Plans({ project }: { project: string }): ReactNode {
  const pages = usePages("work.projects.plans", "plans", { id: project });
  return (
    <>
      <div className="row">
        <p className="muted grow">An agent submits a plan, and you decide.</p>
        <Button icon={Plus} onPress={() => create(project)}>
          New plan
        </Button>
      </div>
      <PagedTable
        label="Plans"
        pages={pages}
        onOpen={({ id }) => openDialog((close) => <PlanDialog id={id} onClose={close} />)}
        columns={[
          { title: "Plan", cell: (it) => it.title },
          { title: "State", cell: (it) => <Status status={it.status} /> },
        ]}
        empty={<EmptyState icon={ListChecks} title="No plans yet" />}
      />
    </>
  );
}

function PlanDialog({ id, onClose }: { id: number; onClose(): void }): ReactNode {
  const plan = unlessDeleted(useRead("work.plans.get", { id }), "plan");
  const { run, isPending, failure } = useAction();
  const { status = "", revision = 0, title = "Plan" } = plan.data ?? {};
  // It closes, or the second click of a double one would land on the next step.
  async function step(take: Step[1]): Promise<void> {
    await take({ id, expected_revision: revision });
    onClose();
  }
  const steps = STEPS[status]?.map(([label, take]) => (
    <Button
      key={label}
      variant={label === "Reject" ? undefined : "primary"}
      isDisabled={isPending}
      onPress={() => run(() => step(take))}
    >
      {label}
    </Button>
  ));
  const remove = () => run(() => write("work.plans.delete", { id }).then(onClose));
  const { data } = plan;
  const actions = data && (
    <>
      <Button variant="quiet" icon={Trash2} isDisabled={isPending} onPress={remove}>
        Delete
      </Button>
      <Button variant="quiet" icon={Pencil} isDisabled={isPending} onPress={() => edit(data)}>
        Edit
      </Button>
      <span className="grow" />
      {steps}
    </>
  );
  return (
    <Dialog title={title} wide onClose={onClose} actions={actions}>
      <Loaded read={plan}>
        {({ summary, created }) => (
          <>
            <p className="row muted">
              <Status status={status} /> by {created.by}
            </p>
            <p className="prose">{summary}</p>
          </>
        )}
      </Loaded>
      {failure && <Notice tone="danger">{failure}</Notice>}
    </Dialog>
  );
}
