// Small pieces that several pages share.
import { RefreshCw } from "lucide-react";
import {
  type Action,
  Button,
  type ButtonProps,
  CancelButton,
  Confirm,
  Dialog,
  Failed,
  Notice,
  Spinner,
  TextField,
  useAction,
} from "neutron-ui";
import { type ComponentProps, type FormEvent, type ReactNode, useId } from "react";
import type { SWRResponse } from "swr";

interface LoadedProps<Data> {
  read: SWRResponse<Data, unknown>;
  /** Such as "the tokens". */
  what: string;
  children(data: Data): ReactNode;
}

/** What was last read stays in view when reading again fails. */
export function Loaded<Data>({ read, what, children }: LoadedProps<Data>): ReactNode {
  return (
    <>
      <Failed title={`Could not read ${what}`} error={read.error} onRetry={read.mutate} />
      {read.data !== undefined
        ? children(read.data)
        : read.error === undefined && <Spinner label={`Reading ${what}`} />}
    </>
  );
}

export function Failure({ of }: { of: Action }): ReactNode {
  return of.failure && <Notice tone="danger">{of.failure}</Notice>;
}

/** Tells a screen reader of a failure that only a field shows. */
function FailureStatus({ of, text }: { of: Action; text: string }): ReactNode {
  return (
    <span className="visually-hidden" role="status">
      {of.failure && text}
    </span>
  );
}

type Refreshable = Pick<SWRResponse, "isValidating" | "mutate">;

export function Refresh({ reads }: { reads: Refreshable[] }): ReactNode {
  const refresh = (): void => reads.forEach((read) => void read.mutate());
  return (
    <Button icon={RefreshCw} isPending={reads.some((it) => it.isValidating)} onPress={refresh}>
      Refresh
    </Button>
  );
}

/** A small button in a row, which a screen reader names together with what it acts on. */
export function RowButton(props: ButtonProps & { verb: string; of: string }): ReactNode {
  const { verb, of, ...button } = props;
  return (
    <Button variant="quiet" size="small" aria-label={`${verb} ${of}`} {...button}>
      {verb}
    </Button>
  );
}

type RemovalProps = Pick<ComponentProps<typeof Confirm>, "onConfirm" | "onClose" | "children">;

export function ConfirmRemoval({ of, ...props }: RemovalProps & { of: string }): ReactNode {
  return <Confirm danger title={`Remove ${of}?`} confirmLabel="Remove" {...props} />;
}

export function Progress({ label, fraction }: { label: string; fraction?: number }): ReactNode {
  return (
    <div className="stack progress">
      <p role="status">{label}…</p>
      <progress aria-label={label} value={fraction} />
    </div>
  );
}

interface OneFieldFormProps {
  label: string;
  button: string;
  placeholder?: string;
  description?: string;
  value: string;
  onChange(text: string): void;
  onSubmit(): unknown;
}

export function OneFieldForm(props: OneFieldFormProps): ReactNode {
  const { button, onChange, onSubmit, ...field } = props;
  const action = useAction();
  return (
    <form className="one-field" noValidate onSubmit={submitting(action, onSubmit)}>
      <TextField
        {...field}
        className="grow"
        autoComplete="off"
        spellCheck="false"
        error={action.failure}
        onChange={(text) => {
          action.clear();
          onChange(text);
        }}
      />
      <Button type="submit" isPending={action.isPending}>
        {button}
      </Button>
      <FailureStatus of={action} text={`${button} failed.`} />
    </form>
  );
}

interface FormDialogProps {
  title: string;
  button: string;
  action: Action;
  isDisabled: boolean;
  /** For a form that shows a failure at its field, and not above the buttons: what is announced. */
  failureStatus?: string;
  onSubmit(): Promise<unknown>;
  onClose(): void;
  children: ReactNode;
}

/** It stays open while it is being submitted. */
export function FormDialog({ title, action, onClose, ...props }: FormDialogProps): ReactNode {
  const form = useId();
  const { isPending } = action;
  const actions = (
    <>
      {!props.failureStatus && <Failure of={action} />}
      <CancelButton isDisabled={isPending}>Cancel</CancelButton>
      <Button
        variant="primary"
        type="submit"
        form={form}
        isDisabled={props.isDisabled}
        isPending={isPending}
      >
        {props.button}
      </Button>
    </>
  );
  return (
    <Dialog title={title} onClose={() => isPending || onClose()} actions={actions}>
      <form id={form} className="stack" noValidate onSubmit={submitting(action, props.onSubmit)}>
        {props.children}
        {props.failureStatus && <FailureStatus of={action} text={props.failureStatus} />}
      </form>
    </Dialog>
  );
}

function submitting(action: Action, work: () => unknown): (event: FormEvent) => void {
  return (event) => {
    event.preventDefault();
    void action.run(work);
  };
}
