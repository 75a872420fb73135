// One item: making it, editing it and reviewing it.
import { Trash2, X } from "lucide-react";
import { Button, Dialog, Locked, Notice, Select, TextArea, TextField } from "neutron-ui";
import { ask, Facts, given, hasCode, Loaded, openDialog, optionsOf, words } from "neutron-ui/app";
import { type ReactNode, useRef, useState } from "react";

import { type Item, type Status, STATUSES, unlessDeleted, useRead, write } from "./backend.ts";
import { Comments, type NewComment, useNewComment } from "./Comments.tsx";
import { LABELS_HINT, parseLabels } from "./Marks.tsx";
import { reveal, useLanded } from "./moves.ts";

interface Fields {
  title: string;
  description: string;
  assignee: string;
  status: Status;
  due: string;
  labels: string;
}

export function createItem(project_id: string): void {
  ask({
    title: "New item",
    submit: "Create",
    fields: {
      title: { label: "Title" },
      description: { label: "Description", rows: 4, optional: true },
      status: { label: "Column", options: optionsOf(STATUSES) },
      due: { label: "Due", type: "date", optional: true },
      labels: { label: "Labels", hint: LABELS_HINT, optional: true },
    },
    onSubmit: async ({ status, labels, ...text }) => {
      const item = { ...text, project_id, status: status as Status, labels: parseLabels(labels) };
      reveal(await write("work.items.create", item));
    },
  });
}

export function showItem(id: number): void {
  openDialog((close) => <ItemDialog id={id} onClose={close} />);
}

function ItemDialog({ id, onClose }: { id: number; onClose(): void }): ReactNode {
  const comment = useNewComment(id);
  const { failure, isPending, isInDoubt = false } = comment.action;
  const { data, error } = unlessDeleted(useRead("work.items.get", { id, limit: 1 }), "item");
  return (
    <Dialog
      title={`Item ${id}`}
      wide
      onClose={onClose}
      actions={failure && <Notice tone="danger">{failure}</Notice>}
    >
      <Locked value={isPending || (isInDoubt && comment.body !== "")}>
        <Loaded read={{ data: useLanded(data), error }}>
          {(item) => <Editor item={item} comment={comment} onClose={onClose} />}
        </Loaded>
        <Comments id={id} comment={comment} />
      </Locked>
    </Dialog>
  );
}

function fieldsOf({ title, description, assignee, status, due, labels = [] }: Item): Fields {
  return {
    title,
    description,
    assignee: assignee ?? "",
    status,
    due: due ?? "",
    labels: labels.join(", "),
  };
}

interface EditorProps {
  item: Item;
  comment: NewComment;
  onClose(): void;
}

function Editor({ item, comment, onClose }: EditorProps): ReactNode {
  // Only what the person has touched, with the item as it was then. The rest follows the canister.
  const [draft, setDraft] = useState<{ base: Item; changes: Partial<Fields> }>();
  const { run, isPending } = comment.action;
  const { base = item, changes = {} } = draft ?? {};
  const fields = { ...fieldsOf(item), ...changes };
  const isStale = base.revision !== item.revision;
  const change = (more: Partial<Fields>): void =>
    setDraft({ base, changes: { ...changes, ...more } });
  const dueField = useRef<HTMLDivElement>(null);

  const remove = (): Promise<void> =>
    run(() => write("work.items.delete", { id: item.id }).then(onClose));

  const save = (more?: Partial<Fields>): Promise<void> =>
    run(async () => {
      // Half a date reads as none, which would clear it.
      const due = dueField.current?.querySelector("input");
      if (!due?.reportValidity()) return due?.focus();
      const labels =
        changes.labels === undefined ? undefined : parseLabels(changes.labels, item.labels);
      const edit = { ...changes, ...more, labels, id: item.id, expected_revision: item.revision };
      // First, so that whoever sees the item come back can read why.
      await comment.post();
      try {
        if (draft ?? more) reveal(await write("work.items.update", edit));
        onClose();
      } catch (cause) {
        if (!hasCode(cause, "conflict")) throw cause;
        throw new Error("Someone changed it first, so your changes were not saved.", { cause });
      }
    });

  const theirs = Object.entries(fieldsOf(item)).filter(
    ([name, value]) => value !== fieldsOf(base)[name as keyof Fields],
  );
  return (
    <>
      {isStale && (
        <Notice tone="warning" title="It changed while you were writing">
          <p>Your text is kept below. This is theirs:</p>
          <Facts
            facts={Object.fromEntries(
              theirs.map(([name, value]) =>
                name === "status" ? ["Column", words(value)] : [words(name), value || "Nothing"],
              ),
            )}
          />
        </Notice>
      )}
      <TextField label="Title" value={fields.title} onChange={(title) => change({ title })} />
      <TextArea
        label="Description"
        rows={5}
        value={fields.description}
        onChange={(description) => change({ description })}
      />
      <div className="columns pair">
        <Select
          label="Column"
          options={optionsOf(STATUSES)}
          value={fields.status}
          onChange={(status) => change({ status })}
        />
        <TextField
          label="Assignee"
          placeholder="Nobody"
          value={fields.assignee}
          onChange={(assignee) => change({ assignee })}
        />
      </div>
      <div className="columns pair">
        <div ref={dueField} className="clearable">
          <TextField
            label="Due"
            type="date"
            className="grow"
            value={fields.due}
            onChange={(due) => change({ due })}
          />
          {fields.due && (
            <Button
              variant="quiet"
              icon={X}
              aria-label="Clear the date"
              onPress={() => change({ due: "" })}
            />
          )}
        </div>
        <TextField
          label="Labels"
          placeholder="None"
          description={LABELS_HINT}
          value={fields.labels}
          onChange={(labels) => change({ labels })}
        />
      </div>
      <div className="row">
        <Button variant="quiet" icon={Trash2} isDisabled={isPending} onPress={remove}>
          Delete
        </Button>
        {item.status === "in_review" && !isStale && (
          <>
            <Button isDisabled={isPending} onPress={() => save({ status: "done" })}>
              Accept as done
            </Button>
            <Button isDisabled={isPending} onPress={() => save({ status: "in_progress" })}>
              Send back
            </Button>
          </>
        )}
        <span className="grow" />
        {isStale && <Button onPress={() => setDraft(undefined)}>Take theirs</Button>}
        <Button
          variant="primary"
          isDisabled={!draft && !given(comment.body)}
          isPending={isPending}
          onPress={() => save()}
        >
          {isStale ? "Save mine over theirs" : "Save"}
        </Button>
      </div>
    </>
  );
}
