// What apps may ask of other apps.
import { Badge, Card, useAction } from "neutron-ui";
import { type ReactNode, useReducer } from "react";

import type { SessionGrant } from "../../bus/contract.ts";
import { answer, type Done } from "../../kernel/client.ts";
import { refreshApps, useAppName, useApps, useBus, useIsOwner, useKernel } from "../../state.ts";
import { Failure, RowButton } from "../parts.tsx";

interface Granted extends SessionGrant {
  readonly kind: "Canister tool" | "Frame tool" | "While both are open";
  revoke(): unknown;
}

export function Grants(): ReactNode {
  const [{ actor }, bus, apps] = [useKernel(), useBus(), useApps()];
  const isOwner = useIsOwner();
  const [, redraw] = useReducer((times: number) => times + 1, 0);
  const stored = (reply: Promise<Done>): Promise<void> => answer(reply).then(refreshApps);

  const lasting = apps.flatMap(({ id, grants, frame_grants }) => [
    ...grants.map(({ app, tool }): Granted => ({
      callerApp: id,
      targetApp: app,
      tool,
      kind: "Canister tool",
      revoke: () => stored(actor.app_ungrant(id, tool)),
    })),
    ...frame_grants.map(({ app, tool }): Granted => ({
      callerApp: id,
      targetApp: app,
      tool,
      kind: "Frame tool",
      revoke: () => stored(actor.app_set_frame_grant(id, { app, tool }, false)),
    })),
  ]);
  const passing = bus.sessionGrants().map((grant): Granted => ({
    ...grant,
    kind: "While both are open",
    revoke() {
      grant.revoke();
      redraw();
    },
  }));
  const grants = isOwner ? [...lasting, ...passing] : passing;

  return (
    <Card title="Grants" description="What one app may ask of another without asking you again.">
      {grants.length === 0 ? (
        <p className="well muted">
          {isOwner && "No app has a grant. "}When you let one app call another for longer than once,
          it appears here.
        </p>
      ) : (
        <ul className="items">
          {grants.map((grant, index) => (
            <GrantRow key={`${grant.callerApp} ${grant.tool} ${index}`} grant={grant} />
          ))}
        </ul>
      )}
    </Card>
  );
}

function GrantRow({ grant }: { grant: Granted }): ReactNode {
  const [nameOf, revoking] = [useAppName(), useAction()];
  const { callerApp: caller, targetApp: target, tool, kind } = grant;
  return (
    <li className="stack">
      <div className="item">
        <p className="grow">
          <strong>{nameOf(caller)}</strong> may{" "}
          {tool === undefined ? (
            "list the tools"
          ) : tool === "*" ? (
            "call every tool"
          ) : (
            <>
              call <code>{tool}</code>
            </>
          )}{" "}
          of <strong>{nameOf(target)}</strong> <Badge>{kind}</Badge>
        </p>
        <RowButton
          verb="Revoke"
          of={`${tool ?? "listing"} for ${nameOf(caller)}`}
          isPending={revoking.isPending}
          onPress={() => revoking.run(grant.revoke)}
        />
      </div>
      <Failure of={revoking} />
    </li>
  );
}
