// What the team has written down about a person.
import { Plus } from "lucide-react";
import { Button, Time } from "neutron-ui";
import { ask, Loaded, Pager } from "neutron-ui/app";
import type { ReactNode } from "react";

import { type Output, usePages, write } from "../backend.ts";

function edit(personId: number, old?: Output<"crm.people.note_add">): void {
  ask({
    title: old ? "Edit the note" : "Add a note",
    intro: "They never see it, and it stops no sequence.",
    submit: "Save",
    fields: { text: { label: "Note", rows: 5, value: old?.text } },
    remove: old && {
      label: "Delete",
      onRemove: () => write("crm.people.note_delete", { id: old.id }),
    },
    onSubmit: ({ text }) =>
      old
        ? write("crm.people.note_update", { id: old.id, text })
        : write("crm.people.note_add", { id: personId, text }),
  });
}

export function Notes({ personId }: { personId: number }): ReactNode {
  const pages = usePages("crm.people.notes", "notes", { id: personId, limit: 5 });
  return (
    <section className="stack" aria-label="Notes">
      <div className="row">
        <h3 className="grow">Notes</h3>
        <Button size="small" icon={Plus} onPress={() => edit(personId)}>
          Add a note
        </Button>
      </div>
      <Loaded read={pages}>
        {({ notes }) =>
          notes.map((note) => (
            <article key={note.id} className="turn">
              <div className="row">
                <span className="muted small grow">
                  {note.by}, <Time at={note.at_ms} />
                </span>
                <Button size="small" variant="quiet" onPress={() => edit(personId, note)}>
                  Edit the note
                </Button>
              </div>
              <p className="prose">{note.text}</p>
            </article>
          ))
        }
      </Loaded>
      <Pager pages={pages} />
    </section>
  );
}
