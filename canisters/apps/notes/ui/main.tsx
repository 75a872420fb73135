// The Notes tile.
import "neutron-ui/theme.css";
import "./notes.css";

import { NotebookPen } from "lucide-react";
import { EmptyState } from "neutron-ui";
import type { ReactNode } from "react";
import { createRoot } from "react-dom/client";

import { useDesk } from "./desk.ts";
import { Editor } from "./Editor.tsx";
import { NoteList } from "./NoteList.tsx";
import { exposeTools } from "./tools.ts";

function Notes(): ReactNode {
  const { open } = useDesk();
  return (
    <main className="notes" data-open={open !== undefined} aria-label="Notes">
      <h1 className="visually-hidden">Notes</h1>
      <NoteList />
      <section className="editor" aria-label="Open note">
        {open === undefined ? (
          <EmptyState icon={NotebookPen} title="No note is open">
            Pick one from the list, or start a new one.
          </EmptyState>
        ) : (
          <Editor key={open} open={open} />
        )}
      </section>
    </main>
  );
}

exposeTools();
createRoot(document.getElementById("root") as HTMLElement).render(<Notes />);
