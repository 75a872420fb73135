// An item's comments, and the one that is being written.
import { Pencil, Trash2 } from "lucide-react";
import { type Action, Button, TextArea, Time } from "neutron-ui";
import { ActionButton, ask, given, Pager, useAction } from "neutron-ui/app";
import { type ReactNode, useState } from "react";

import { type Output, usePages, write } from "./backend.ts";

export interface NewComment {
  readonly body: string;
  setBody(body: string): void;
  /** Does nothing while it is blank. */
  post(): Promise<void>;
  /** One for the whole dialog, so that two buttons cannot both post it. */
  readonly action: Action;
}

export function useNewComment(id: number): NewComment {
  const [body, setBody] = useState("");
  async function post(): Promise<void> {
    if (!given(body)) return;
    await write("work.items.comment", { id, body });
    setBody("");
  }
  return { body, setBody, post, action: useAction() };
}

export function Comments({ id, comment }: { id: number; comment: NewComment }): ReactNode {
  const pages = usePages("work.items.get", "comments", { id });
  const { body, setBody, post, action } = comment;
  return (
    <>
      <h3>Comments</h3>
      {pages.data?.comments.map((it) => (
        <Comment key={it.id} itemId={id} comment={it} />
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

function Comment({
  itemId,
  comment,
}: {
  itemId: number;
  comment: Output<"work.items.comment">;
}): ReactNode {
  const { id, body, created, edited } = comment;
  const key = { item_id: itemId, id };
  const edit = (): void =>
    ask({
      title: "Edit comment",
      submit: "Save",
      fields: { body: { label: "Comment", rows: 5, value: body } },
      onSubmit: (text) => write("work.comments.update", { ...key, ...text }),
    });
  const quiet = { variant: "quiet", size: "small" } as const;
  return (
    <article className="comment">
      <div className="row">
        <p className="muted small truncate grow">
          <Time at={created.at_ms} />, by {created.by}
          {edited && ", edited"}
        </p>
        <Button {...quiet} icon={Pencil} aria-label="Edit comment" onPress={edit} />
        <ActionButton
          {...quiet}
          icon={Trash2}
          aria-label="Delete comment"
          onAction={() => write("work.comments.delete", key)}
        />
      </div>
      <p className="prose">{body}</p>
    </article>
  );
}
