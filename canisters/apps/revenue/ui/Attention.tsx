// What the app says is wrong, with the commands that it names set as code.
import { Button, messageOf, Notice } from "neutron-ui";
import type { ReactNode } from "react";

import { go } from "./place.ts";

export function Advice({ text }: { text: string }): ReactNode {
  const parts = messageOf(text).split("`");
  return parts.map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

export function OpenFleet(): ReactNode {
  return (
    <Button size="small" onPress={() => go("fleet")}>
      Open Fleet
    </Button>
  );
}

export function Attention(props: { lines: readonly string[]; action?: ReactNode }): ReactNode {
  if (props.lines.length === 0) return null;
  return (
    <Notice tone="warning" title="Needs attention" action={props.action}>
      {props.lines.map((line) => (
        <p key={line} className="prose">
          <Advice text={line} />
        </p>
      ))}
    </Notice>
  );
}
