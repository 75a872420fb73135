// A form in a dialog. A failure leaves it open, with all that was typed.
import { type KeyboardEvent, type ReactNode, useRef, useState } from "react";

import { Button } from "../Button.tsx";
import { CancelButton, Dialog } from "../Dialog.tsx";
import { Notice } from "../feedback.tsx";
import { Checkbox, Locked, Select, TextArea, TextField } from "../fields.tsx";
import { useAction } from "../useAction.ts";
import { orHandOver } from "./actions.tsx";
import { words } from "./layout.tsx";
import { openDialog } from "./root.tsx";

interface Option<Value extends string = string> {
  readonly value: Value;
  readonly label: string;
}

interface FieldSpec {
  readonly label: string;
  readonly value?: string | number | null;
  readonly hint?: string;
  readonly optional?: boolean;
  readonly type?: "date" | "time" | "datetime-local" | "number";
  /** For the type `number`, which is whole and not negative. */
  readonly max?: number;
  /** Makes it a text area. */
  readonly rows?: number;
  readonly options?: readonly Option[];
  /** Any number of the options. The value has one on each line. */
  readonly many?: boolean;
}

export interface FormSpec<Name extends string> {
  readonly title: string;
  readonly submit: string;
  readonly intro?: ReactNode;
  readonly danger?: boolean;
  readonly fields: Record<Name, FieldSpec>;
  /** Adds a button that deletes what is being edited. */
  readonly remove?: { readonly label: string; onRemove(): unknown };
  onSubmit(values: Record<Name, string>): unknown;
}

export function ask<Name extends string>(form: FormSpec<Name>): void {
  openDialog((close) => <FormDialog {...form} onClose={close} />);
}

/** A blank field is one that is left out. */
export function given(text: string): string | undefined {
  return text.trim() || undefined;
}

export function optionsOf<Value extends string>(values: readonly Value[]): Option<Value>[] {
  return values.map((value) => ({ value, label: words(value) }));
}

function initialValue({ value, options, many }: FieldSpec): string {
  return String(value ?? (many ? undefined : options?.[0]?.value) ?? "");
}

/** A long form's last line is below the fold. */
function bringIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}

function FormDialog<Name extends string>(props: FormSpec<Name> & { onClose(): void }): ReactNode {
  const fields = Object.entries<FieldSpec>(props.fields) as [Name, FieldSpec][];
  const [values, setValues] = useState(() => {
    const entries = fields.map(([name, field]) => [name, initialValue(field)]);
    return Object.fromEntries(entries) as Record<Name, string>;
  });
  const { run, isPending, failure, isInDoubt = false } = useAction();
  const form = useRef<HTMLFormElement>(null);

  function finish(work: () => unknown): void {
    void run(async () => {
      await orHandOver(work);
      props.onClose();
    });
  }

  function submit(): void {
    if (form.current?.reportValidity()) finish(() => props.onSubmit(values));
  }

  // A sandboxed frame gets no `submit` event.
  function submitOnEnter({ key, target, nativeEvent }: KeyboardEvent): void {
    if (key !== "Enter" || !(target instanceof HTMLInputElement) || nativeEvent.isComposing) return;
    nativeEvent.preventDefault();
    submit();
  }

  const { remove } = props;
  const actions = (
    <>
      {remove && (
        <span className="grow">
          <Button isDisabled={isPending} onPress={() => finish(remove.onRemove)}>
            {remove.label}
          </Button>
        </span>
      )}
      <CancelButton>Cancel</CancelButton>
      <Button variant={props.danger ? "danger" : "primary"} isPending={isPending} onPress={submit}>
        {props.submit}
      </Button>
    </>
  );
  const wide = fields.some(([, { rows = 0 }]) => rows > 5);
  return (
    <Dialog title={props.title} wide={wide} onClose={props.onClose} actions={actions}>
      {props.intro && <div className="muted">{props.intro}</div>}
      <form ref={form} className="stack" onKeyDownCapture={submitOnEnter}>
        <Locked value={isPending || isInDoubt}>
          {fields.map(([name, field], index) => (
            <Field
              key={name}
              field={field}
              isFirst={index === 0}
              value={values[name]}
              onChange={(value) => setValues((before) => ({ ...before, [name]: value }))}
            />
          ))}
        </Locked>
      </form>
      {failure && (
        <div key={failure} ref={bringIntoView}>
          <Notice tone="danger">{failure}</Notice>
        </div>
      )}
      {isInDoubt && (
        <p className="muted small">
          It may have arrived, so it cannot be changed here. Trying again does not make it twice.
        </p>
      )}
    </Dialog>
  );
}

interface FieldProps {
  field: FieldSpec;
  isFirst: boolean;
  value: string;
  onChange(value: string): void;
}

function Field({ field, isFirst, value, onChange }: FieldProps): ReactNode {
  const { label, hint, optional, type, max, rows, options, many } = field;
  if (options && many) {
    const chosen = value.split("\n").filter(Boolean);
    const toggle = (option: string, isOn: boolean): void =>
      onChange((isOn ? [...chosen, option] : chosen.filter((it) => it !== option)).join("\n"));
    return (
      <fieldset className="choices">
        <legend>{label}</legend>
        {options.map((option) => (
          <Checkbox
            key={option.value}
            isSelected={chosen.includes(option.value)}
            onChange={(isOn) => toggle(option.value, isOn)}
          >
            {option.label}
          </Checkbox>
        ))}
        {hint && <p className="muted small">{hint}</p>}
      </fieldset>
    );
  }
  if (options) return <Select {...{ label, options, value, onChange }} description={hint} />;
  const text = { label, value, onChange, description: hint, isRequired: !optional };
  const shared = { ...text, placeholder: optional ? "Optional" : undefined, isFirst };
  return rows ? <TextArea {...shared} rows={rows} /> : <TextField {...shared} {...{ type, max }} />;
}
