// Buttons.
import { type LucideIcon, X } from "lucide-react";
import type { ReactNode, Ref } from "react";
import { Button as AriaButton, type ButtonProps as AriaButtonProps } from "react-aria-components";

import { Spinner } from "./feedback.tsx";

export interface ButtonProps extends Omit<AriaButtonProps, "children" | "className"> {
  variant?: "primary" | "secondary" | "quiet" | "danger";
  size?: "small";
  /** With no children, give an `aria-label` too. */
  icon?: LucideIcon;
  className?: string;
  children?: ReactNode;
  ref?: Ref<HTMLButtonElement>;
}

export function Button(props: ButtonProps): ReactNode {
  const { variant, size, icon: Icon, isPending, className, children, ...rest } = props;
  const classes = ["button", variant, size, children === undefined && "icon-only", className];
  // Not the library's own pending state, whose announcement outlives a button that then goes away.
  const pending =
    isPending && ({ "aria-disabled": true, type: "button", onPress: undefined } as const);
  return (
    <AriaButton {...rest} {...pending} className={classes.filter(Boolean).join(" ")}>
      {isPending ? <Spinner /> : Icon && <Icon />}
      {children}
    </AriaButton>
  );
}

export function CloseButton(props: ButtonProps): ReactNode {
  return <Button variant="quiet" size="small" icon={X} aria-label="Close" {...props} />;
}
