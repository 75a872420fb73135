// One item: editing it, reviewing it, and its comments.
import { Button, Dialog, Locked, Notice, Select, TextArea, TextField, Time } from "neutron-ui";
import {
  ask,
  Facts,
  given,
  hasCode,
  Loaded,
  openDialog,
  optionsOf,
  Pager,
  useAction,
  words,
} from "neutron-ui/app";
import { type ReactNode, useState } from "react";

import { type Item, type Status, STATUSES, usePages, useRead, write } from "./backend.ts";
import { reveal, useLanded } from "./moves.ts";

interface Fields {
  title: string;
  description: string;
  assignee: string;
  status: Status;
}

export function createItem(project_id: string): void {
  ask({
    title: "New item",
    submit: "Create",
    fields: {
      title: { label: "Title" },
      description: { label: "Description", rows: 4, optional: true },
      status: { label: "Column", options: optionsOf(STATUSES) },
    },
    onSubmit: ({ status, ...text }) =>
      write("work.items.create", { project_id, status: status as Status, ...text }).then(reveal),
  });
}

export function showItem(id: number): void {
  openDialog((close) => <ItemDialog id={id} onClose={close} />);
}

interface Comment {
  readonly body: string;
  setBody(body: string): void;
  /** Does nothing while it is blank. */
  post(): Promise<void>;
  /** One for the whole dialog, so that two buttons cannot both post it. */
  readonly action: ReturnType<typeof useAction>;
}

function useComment(id: number): Comment {
  const [body, setBody] = useState("");
  async function post(): Promise<void> {
    if (!given(body)) return;
    await write("work.items.comment", { id, body });
    setBody("");
  }
  return { body, setBody, post, action: useAction() };
}

function ItemDialog({ id, onClose }: { id: number; onClose(): void }): ReactNode {
  const comment = useComment(id);
  const { failure, isPending, isInDoubt = false } = comment.action;
  const { data, error } = useRead("work.items.get", { id, limit: 1 });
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

function fieldsOf({ title, description, assignee, status }: Item): Fields {
  return { title, description, assignee: assignee ?? "", status };
}

interface EditorProps {
  item: Item;
  comment: Comment;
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

  const save = (more?: Partial<Fields>): Promise<void> =>
    run(async () => {
      const edit = { ...changes, ...more, id: item.id, expected_revision: item.revision };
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
      <div className="row">
        {item.status === "in_review" && !isStale && (
          <>
            <Button onPress={() => save({ status: "done" })}>Accept as done</Button>
            <Button onPress={() => save({ status: "in_progress" })}>Send back</Button>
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

function Comments({ id, comment }: { id: number; comment: Comment }): ReactNode {
  const pages = usePages("work.items.get", "comments", { id });
  const { body, setBody, post, action } = comment;
  return (
    <>
      <h3>Comments</h3>
      {pages.data?.comments.map(({ id: number, body: text, created }) => (
        <article key={number} className="comment">
          <p className="muted small truncate">
            <Time at={created.at_ms} />, by {created.by}
          </p>
          <p className="prose">{text}</p>
        </article>
      ))}
      <Pager pages={pages} />
      <TextArea
        label="Add a comment"
        hideLabel
        placeholder="Add a comment"
        rows={2}
        value={body}
        onChange={setBody}
      />
      <div className="row">
        <Button
          isDisabled={!given(body)}
          isPending={action.isPending}
          onPress={() => action.run(post)}
        >
          Comment
        </Button>
      </div>
    </>
  );
}
