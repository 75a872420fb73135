// Short confirmations, and news of what a person has asked for.
import type { ReactNode } from "react";

import { UndoToast } from "../activity/UndoToast.tsx";
import { Answers } from "../approvals/Answers.tsx";
import { useShared } from "../state.ts";

export function Toasts(): ReactNode {
  const toasts = useShared((shared) => shared.toasts);
  return (
    <div className="toasts" role="status">
      <Answers />
      {toasts.map((it) =>
        "text" in it ? (
          <p key={it.id}>{it.text}</p>
        ) : (
          <UndoToast key={it.id} deletion={it.deletion} onClose={it.close} />
        ),
      )}
    </div>
  );
}
