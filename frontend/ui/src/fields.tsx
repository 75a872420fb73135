// Labelled form fields. Lists and boxes are native, so they work inside a modal dialog and on phones.
import { createContext, type ReactNode, use, useId } from "react";
import * as Aria from "react-aria-components";

import { useTyping } from "./typed.ts";

/** While it is true, no field within can be changed. They keep the focus. */
export const Locked = createContext(false);

interface Labelled {
  label: string;
  hideLabel?: boolean;
}

interface TextProps extends Labelled, Omit<Aria.TextFieldProps, "children" | "className"> {
  description?: ReactNode;
  error?: string;
  placeholder?: string;
  /** In a dialog, it gets the focus. */
  isFirst?: boolean;
  /** Makes it a text area. */
  rows?: number;
  /** For the type `number`, which is whole and not negative. */
  max?: number;
  className?: string;
}

export function numberProblem(text: string, max = Infinity): string | undefined {
  if (/^\d+$/.test(text.trim()) && Number(text) <= max) return undefined;
  return `Write a whole number${max < Infinity ? ` from 0 to ${max}` : ", such as 12"}.`;
}

/** A browser's own number field drops what it dislikes, so that 5,5 becomes 55. */
function wholeNumber({ isRequired, max }: TextProps): Aria.TextFieldProps {
  const validate = (text: string) => (isRequired || text.trim() ? numberProblem(text, max) : null);
  return { type: "text", inputMode: "numeric", validate };
}

export function TextField(props: TextProps): ReactNode {
  const { label, hideLabel, description, error, className = "", ...others } = props;
  const { placeholder, isFirst, rows, ...rest } = others;
  const input = { className: "input", placeholder, "data-autofocus": isFirst || undefined };
  const noteTyping = useTyping(props.value);
  function onChange(text: string): void {
    noteTyping(text);
    props.onChange?.(text);
  }
  return (
    <Aria.TextField
      {...rest}
      {...(props.type === "number" && wholeNumber(props))}
      isReadOnly={use(Locked) || props.isReadOnly}
      onChange={onChange}
      isInvalid={error ? true : undefined}
      className={`field ${className}`}
    >
      <Aria.Label className={hideLabel ? "visually-hidden" : ""}>{label}</Aria.Label>
      {rows ? <Aria.TextArea {...input} rows={rows} /> : <Aria.Input {...input} />}
      {description && (
        <Aria.Text slot="description" className="muted small">
          {description}
        </Aria.Text>
      )}
      <Aria.FieldError className="field-error">{error}</Aria.FieldError>
    </Aria.TextField>
  );
}

export function TextArea(props: TextProps): ReactNode {
  return <TextField rows={3} {...props} />;
}

function Description({ of, children }: { of: string; children: ReactNode }): ReactNode {
  if (!children) return null;
  return (
    <p id={`${of}-description`} className="muted small">
      {children}
    </p>
  );
}

interface SelectProps<Value extends string> extends Labelled {
  description?: ReactNode;
  options: readonly { value: NoInfer<Value>; label: string }[];
  value: Value;
  onChange(value: NoInfer<Value>): void;
  isDisabled?: boolean;
}

export function Select<Value extends string>(props: SelectProps<Value>): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id} className={props.hideLabel ? "visually-hidden" : ""}>
        {props.label}
      </label>
      <select
        id={id}
        className="input"
        value={props.value}
        aria-describedby={props.description ? `${id}-description` : undefined}
        disabled={use(Locked) || props.isDisabled}
        onChange={(event) => props.onChange(event.target.value as Value)}
      >
        {props.options.map(({ value, label }) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <Description of={id}>{props.description}</Description>
    </div>
  );
}

interface CheckboxProps {
  children: ReactNode;
  description?: ReactNode;
  isSelected: boolean;
  onChange(isSelected: boolean): void;
  isDisabled?: boolean;
}

export function Checkbox(props: CheckboxProps): ReactNode {
  const id = useId();
  return (
    <div className="checkbox">
      <input
        id={id}
        type="checkbox"
        checked={props.isSelected}
        disabled={use(Locked) || props.isDisabled}
        aria-describedby={props.description ? `${id}-description` : undefined}
        onChange={(event) => props.onChange(event.target.checked)}
      />
      <label htmlFor={id}>{props.children}</label>
      <Description of={id}>{props.description}</Description>
    </div>
  );
}
