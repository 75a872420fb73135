// The dialog in which the owner decides. It hangs from the top of the window and overlaps the top
// bar, where no frame can draw, and takes no answer in its first instant.
import { ShieldCheck } from "lucide-react";
import { Button, type ButtonProps, Modal } from "neutron-ui";
import { createContext, type ReactNode, use, useEffect, useId, useRef, useState } from "react";

const GUARD_MS = 600;
const FOCUS_WATCH_MS = 100;

const Armed = createContext(false);

/** False while the window is behind another, and for an instant after the dialog comes into view. */
function useArmed(): boolean {
  const [armed, setArmed] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    let timer: ReturnType<typeof setTimeout> | undefined;
    function restart(): void {
      setArmed(false);
      clearTimeout(timer);
      timer = setTimeout(() => setArmed(true), GUARD_MS);
    }
    restart();
    // Not the window's `focus` event, which a frame could fire at will to keep every answer disabled.
    const watch = setInterval(() => document.hasFocus() || restart(), FOCUS_WATCH_MS);
    document.addEventListener("visibilitychange", restart, { signal });
    // Another of the shell's dialogs may close, and uncover this one.
    document.addEventListener("beforetoggle", restart, { signal, capture: true });
    return () => {
      listening.abort();
      clearInterval(watch);
      clearTimeout(timer);
    };
  }, []);
  return armed;
}

interface AskProps {
  title: string;
  /** Beside the shell's name: how many wait, and for how long. */
  aside?: ReactNode;
  actions: ReactNode;
  onEscape(): void;
  children: ReactNode;
}

export function Ask({ title, aside, actions, onEscape, children }: AskProps): ReactNode {
  const armed = useArmed();
  const id = useId();
  const dismiss = () => armed && onEscape();

  return (
    <Modal className="ask" aria-labelledby={id} onDismiss={dismiss}>
      <div className="ask-band">
        <ShieldCheck />
        <strong className="grow">Neutron</strong>
        {aside}
      </div>
      <Armed value={armed}>
        <div className="ask-body stack" tabIndex={0}>
          <h2 id={id}>{title}</h2>
          {children}
        </div>
        <div className="ask-actions dialog-actions row">{actions}</div>
      </Armed>
    </Modal>
  );
}

/** An answer. A press counts only if the dialog was armed both when it began and when it ended. */
export function Choice({ onPress, ...props }: ButtonProps): ReactNode {
  const armed = use(Armed);
  const beganArmed = useRef(false);
  return (
    <Button
      {...props}
      aria-disabled={!armed || props.isPending}
      onPressStart={() => (beganArmed.current = armed)}
      onPress={(event) => armed && beganArmed.current && onPress?.(event)}
    />
  );
}
