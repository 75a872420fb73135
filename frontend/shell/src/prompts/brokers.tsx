// The bodies of questions about a provider's key, and about what a backend may call.
import { Badge, Notice } from "neutron-ui";
import type { ReactNode } from "react";

import type { Connection, ReservationScope } from "../kernel/client.ts";
import { Part, type Party } from "./parts.tsx";
import type { Of } from "./questions.ts";
import { Visible } from "./Visible.tsx";

export function providerOf({ provider }: Connection): Party {
  const [origin] = provider.authorization_origin;
  return { name: provider.name, kind: origin ? "at" : "provider", id: origin ?? provider.id };
}

export function Connect({ connection, scopes }: Of<"connect">): ReactNode {
  const { name, description } = connection.provider;
  return (
    <>
      <p>
        {description} You sign in at {name} in a new window, and Neutron stores the key that it
        issues.
      </p>
      {scopes.length > 0 && <Part label="Permissions">{scopes.join(", ")}</Part>}
      <Notice tone="warning" title="The app gets the key itself">
        It can use your account as far as the key allows, until you revoke the key at {name}. Those
        who run this Neutron's nodes can read it too, so give it a spending limit.
      </Notice>
    </>
  );
}

export function Disconnect({ connection }: Of<"disconnect">): ReactNode {
  const { name } = connection.provider;
  return (
    <Notice tone="neutral" title="Neutron erases its copy of the key">
      {connection.webhook_secret_at_ms.length > 0 && "The webhooks' signing secret goes too. "}
      The key still works until you revoke it at {name}. Other apps keep their own connections.
    </Notice>
  );
}

export function ScopeWords({ scope }: { scope: ReservationScope }): ReactNode {
  const [[canister], [method]] = [scope.principal, scope.method];
  return (
    <>
      {method === undefined ? <strong>every method</strong> : <code>{method}</code>} of{" "}
      {canister ? <code>{canister.toText()}</code> : <strong>any canister</strong>}
    </>
  );
}

export function Reservations({ description, changes }: Of<"backend_access">): ReactNode {
  const reserved = changes.filter(({ kind }) => kind === "reserve").map(({ scope }) => scope);
  const isBroad = reserved.some(({ principal, method }) => !principal[0] || !method[0]);
  return (
    <>
      {reserved.length > 0 && (
        <Notice tone="warning" title="Its backend will not ask again">
          It makes these calls in your Neutron's name, even while you are away, until you release
          them under Apps in Settings. No other app can reserve the same.
          {isBroad && " A broad reservation also overrides other apps' narrower ones."}
        </Notice>
      )}
      <Part label="Changes, all or none">
        <ul className="well reservation-changes">
          {changes.map(({ kind, scope }, index) => (
            <li key={index}>
              <Badge tone={kind === "reserve" ? "warning" : "neutral"}>
                {kind === "reserve" ? "Reserve" : "Release"}
              </Badge>
              <span>
                <ScopeWords scope={scope} />
              </span>
            </li>
          ))}
        </ul>
      </Part>
      <Part label="The app's reason">
        <blockquote>
          <Visible text={description} />
        </blockquote>
      </Part>
    </>
  );
}
