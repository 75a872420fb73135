// Small pieces that several pages share.
import { Button, Failed, Notice, Spinner, TextField } from "neutron-ui";
import { type FormEvent, type ReactNode } from "react";
import type { SWRResponse } from "swr";

import type { Action } from "./useAction.ts";

interface LoadedProps<Data> {
  read: SWRResponse<Data, unknown>;
  /** Such as "the owners". */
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

export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  const known = Object.entries(facts).filter(([, value]) => value !== undefined);
  return (
    <dl className="facts">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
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
  action: Action;
  onSubmit(): Promise<unknown>;
}

export function OneFieldForm(props: OneFieldFormProps): ReactNode {
  const { button, action, onChange, onSubmit, ...field } = props;
  function submit(event: FormEvent): void {
    event.preventDefault();
    action.run(onSubmit);
  }
  return (
    <form className="one-field" noValidate onSubmit={submit}>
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
      <span className="visually-hidden" role="status">
        {action.failure && `${button} failed.`}
      </span>
    </form>
  );
}
