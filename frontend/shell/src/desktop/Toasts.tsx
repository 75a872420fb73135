// Short confirmations that go away by themselves, below any news that stays.
import type { ReactNode } from "react";

import { UndoToast } from "../activity/UndoToast.tsx";
import { useShared } from "../state.ts";

export function Toasts({ children }: { children?: ReactNode }): ReactNode {
  const toasts = useShared((shared) => shared.toasts);
  return (
    <div className="toasts" role="status">
      {children}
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
