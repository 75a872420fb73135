// One target: how its last message fared, and the ways to try it and to remove it.
import { Badge, Button, Notice, Time, type Tone, useAction } from "neutron-ui";
import { type ReactNode, useState } from "react";

import { answer, type TargetInfo } from "../../kernel/client.ts";
import { useKernel } from "../../state.ts";
import { ConfirmRemoval, Failure } from "../parts.tsx";
import { SERVICES } from "./services.ts";

interface RowProps {
  target: TargetInfo;
  isOwn: boolean;
  reread(): Promise<unknown>;
}

export function TargetRow({ target, isOwn, reread }: RowProps): ReactNode {
  const { id, person, service, address } = target;
  const { actor } = useKernel();
  const testing = useAction();
  const [isRemoving, setRemoving] = useState(false);
  const [last] = target.last_delivery;
  const [tone, state] = stateOf(target);
  const name = `${SERVICES[service] ?? service}${isOwn ? "" : ` for ${person.name}`}`;

  return (
    <li className="stack" aria-label={`${name}, ${address}`}>
      <div className="item">
        <div className="grow">
          <h3 className="row">
            {name} <Badge tone={tone}>{state}</Badge>
          </h3>
          <p className="muted small">
            <code>{address}</code> · {last ? "Last message" : "Added"}{" "}
            <Time at={last?.at_ms ?? target.added_at_ms} />
          </p>
        </div>
        <div className="row">
          <Button
            size="small"
            isPending={testing.isPending}
            onPress={() => testing.run(() => answer(actor.notify_test(id)).finally(reread))}
          >
            Send a test
          </Button>
          <Button variant="quiet" size="small" onPress={() => setRemoving(true)}>
            Remove
          </Button>
        </div>
      </div>
      {last?.failure[0] && <Notice tone="warning">{last.failure[0]}</Notice>}
      <Failure of={testing} />
      {isRemoving && (
        <ConfirmRemoval
          of={name}
          onConfirm={() => answer(actor.notify_remove(id)).finally(reread)}
          onClose={() => setRemoving(false)}
        >
          <p>
            No more messages go to <code>{address}</code>, and its URL is erased.
          </p>
        </ConfirmRemoval>
      )}
    </li>
  );
}

function stateOf({ last_delivery: [last] }: TargetInfo): [Tone, string] {
  if (!last) return ["neutral", "Untried"];
  return last.failure.length > 0 ? ["danger", "Failing"] : ["success", "Delivered"];
}
