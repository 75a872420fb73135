// The frame tools, with which other apps and agents see and steer this tile.
import { exposeTool } from "neutron-tools/app";

import { readNote } from "./backend.ts";
import { show, useDesk } from "./desk.ts";
import { readDraft } from "./drafts/useDraft.ts";

export function exposeTools(): void {
  exposeTool(
    "notes_current",
    {
      title: "Read the open note",
      description:
        "Returns the note that is open in this tile as it was last saved, or null. An encrypted note's text is left out.",
      inputSchema: { type: "object", additionalProperties: false },
      annotations: { "neutron:effects": ["read"] },
    },
    async () => {
      const { open } = useDesk.getState();
      const id = typeof open === "string" ? (await readDraft(open))?.base?.id : open;
      return id === undefined ? null : readNote(id);
    },
  );

  exposeTool(
    "notes_show",
    {
      title: "Show a note",
      description: "Opens a note in this tile. Unsaved changes to other notes are kept.",
      inputSchema: {
        type: "object",
        properties: { id: { type: "integer", minimum: 1 } },
        required: ["id"],
        additionalProperties: false,
      },
      annotations: { "neutron:effects": ["user_visible_ui"] },
    },
    async (args) => {
      const id = Number(args.id);
      if (!(await readNote(id))) {
        const message = `There is no note ${id}: it may have been deleted.`;
        throw Object.assign(new Error(message), { code: "not_found" });
      }
      show(id);
      return { id };
    },
  );
}
