// Modal dialogs. They are native, so the browser draws them above every frame and makes the rest inert.
import {
  type ComponentProps,
  type ComponentType,
  createContext,
  type KeyboardEvent,
  type ReactNode,
  use,
  useId,
  useLayoutEffect,
  useRef,
  useState,
} from "react";

import { Button, type ButtonProps, CloseButton } from "./Button.tsx";
import { Notice } from "./feedback.tsx";
import { TypedFields } from "./typed.ts";
import { useAction } from "./useAction.ts";

interface ModalProps extends Omit<
  ComponentProps<"dialog">,
  "onCancel" | "onClose" | "onInput" | "onKeyDownCapture" | "ref"
> {
  /** Asked for by Escape, once any typed text is given up. The dialog is open for as long as it is rendered. */
  onDismiss(): void;
}

const FOCUS_WATCH_MS = 50;

const Dismiss = createContext(() => {});

/** Inertness does not stop a frame's own `window.focus()`, so the dialog takes the focus back. */
function holdFocus(dialog: HTMLDialogElement): () => void {
  let holder = dialog.querySelector<HTMLElement>("[data-autofocus]");
  holder?.focus();
  dialog.addEventListener("focusin", ({ target }) => (holder = target as HTMLElement));
  const timer = setInterval(() => {
    if (!(document.activeElement instanceof HTMLIFrameElement)) return;
    (holder?.isConnected ? holder : dialog).focus();
  }, FOCUS_WATCH_MS);
  return () => clearInterval(timer);
}

/** Focus starts on the descendant marked `data-autofocus`. */
export function Modal({ onDismiss, className = "", children, ...props }: ModalProps): ReactNode {
  const [typed] = useState(() => new Set<string>());
  /** While it asks whether to discard: where the focus was. */
  const [asking, setAsking] = useState<{ from: Element | null }>();
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    if (!dialog) return;
    dialog.showModal();
    const release = holdFocus(dialog);
    return () => {
      release();
      dialog.close();
    };
  }, []);

  function dismiss(): void {
    if (typed.size === 0) onDismiss();
    else setAsking(asking ?? { from: document.activeElement });
  }

  function keepWriting(): void {
    if (asking?.from instanceof HTMLElement) asking.from.focus();
    setAsking(undefined);
  }

  const escape = asking ? keepWriting : dismiss;

  function onKeyDownCapture({ key, repeat, target, nativeEvent }: KeyboardEvent): void {
    const isOwn = (target as Element).closest("dialog") === ref.current;
    if (key !== "Escape" || !isOwn || nativeEvent.isComposing) return;
    nativeEvent.preventDefault();
    // A key that is held down must not close one dialog after another.
    if (!repeat) escape();
  }

  return (
    <dialog
      {...props}
      ref={ref}
      className={`modal ${className}`}
      onKeyDownCapture={onKeyDownCapture}
      onInput={() => setAsking(undefined)}
      onCancel={(event) => {
        // A file input's `cancel` bubbles, and React passes on that of a nested dialog.
        if (event.target !== event.currentTarget) return;
        event.preventDefault();
        escape();
      }}
      // Browsers close a dialog on a second Escape, whatever the page says.
      onClose={({ currentTarget }) => currentTarget.isConnected && currentTarget.showModal()}
    >
      <TypedFields value={typed}>
        <Dismiss value={dismiss}>{children}</Dismiss>
      </TypedFields>
      {asking && (
        <div className="dialog-actions discarding row">
          <strong role="alert">What you typed is not saved.</strong>
          {/* Far from Cancel, so that a double click there discards nothing. */}
          <Button variant="danger" onPress={onDismiss}>
            Discard it
          </Button>
          <Button autoFocus onPress={keepWriting}>
            Keep writing
          </Button>
        </div>
      )}
    </dialog>
  );
}

/** Closes the dialog around it, as Escape does. */
export function CancelButton({
  as: Kind = Button,
  ...props
}: ButtonProps & { as?: ComponentType<ButtonProps> }): ReactNode {
  return <Kind {...props} onPress={use(Dismiss)} />;
}

interface DialogProps {
  title: string;
  /** Without it, Escape does nothing, and one of the actions has to close the dialog. */
  onClose?(): void;
  actions?: ReactNode;
  wide?: boolean;
  children: ReactNode;
}

export function Dialog({ title, onClose, actions, wide, children }: DialogProps): ReactNode {
  const id = useId();
  return (
    <Modal aria-labelledby={id} className={wide ? "wide" : ""} onDismiss={() => onClose?.()}>
      <div className="dialog-header row">
        <h2 id={id} className="grow">
          {title}
        </h2>
        {onClose && <CancelButton as={CloseButton} />}
      </div>
      <div className="dialog-body stack" tabIndex={0}>
        {children}
      </div>
      {actions && <div className="dialog-actions row">{actions}</div>}
    </Modal>
  );
}

interface ConfirmProps {
  title: string;
  confirmLabel: string;
  danger?: boolean;
  /** The dialog closes when this resolves, and shows the error when it rejects. */
  onConfirm(): unknown;
  onClose(): void;
  children: ReactNode;
}

export function Confirm(props: ConfirmProps): ReactNode {
  const { run, isPending, failure } = useAction();
  const confirm = (): Promise<void> =>
    run(async () => {
      await props.onConfirm();
      props.onClose();
    });

  const actions = (
    <>
      <Button data-autofocus isDisabled={isPending} onPress={props.onClose}>
        Cancel
      </Button>
      <Button variant={props.danger ? "danger" : "primary"} isPending={isPending} onPress={confirm}>
        {props.confirmLabel}
      </Button>
    </>
  );
  return (
    <Dialog title={props.title} onClose={props.onClose} actions={actions}>
      {props.children}
      {failure && <Notice tone="danger">{failure}</Notice>}
    </Dialog>
  );
}
