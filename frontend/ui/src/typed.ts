// How a dialog knows that closing it would lose text.
import { createContext, use, useId, useLayoutEffect, useState } from "react";

import { noteUnsaved } from "./unsaved.ts";

/** The ids of the dialog's fields that hold typed text. */
export const TypedFields = createContext<Set<string> | undefined>(undefined);

/** Gives what a field calls when it is typed in. Text that the screen puts there does not count. */
export function useTyping(value: string | undefined): (text: string) => void {
  const fields = use(TypedFields);
  const id = useId();
  const [edit, setEdit] = useState({ from: "", to: "" });
  const isTyped = (value ?? edit.to) === edit.to;
  const holdsText = isTyped && edit.to.trim() !== "" && edit.to !== edit.from;
  useLayoutEffect(() => {
    if (!fields || !holdsText) return;
    fields.add(id);
    noteUnsaved(id, true);
    return () => {
      fields.delete(id);
      noteUnsaved(id, false);
    };
  }, [fields, id, holdsText]);
  return (to) => setEdit({ from: isTyped ? edit.from : (value ?? ""), to });
}
