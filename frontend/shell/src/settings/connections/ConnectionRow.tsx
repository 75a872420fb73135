// One provider of one app: whether it is connected, its secrets, and the way to disconnect.
import { Badge, Button, Confirm, type Tone } from "neutron-ui";
import { type ReactNode, useState } from "react";

import { answer, type Connection } from "../../kernel/client.ts";
import { toast, useAppName, useKernel } from "../../state.ts";
import { isByUrl, nameOf } from "./accounts.ts";
import { NewAccountDialog } from "./NewAccountDialog.tsx";
import { type DialogProps, type Secret, SecretDialog } from "./SecretDialog.tsx";
import { KeyPanel, WebhookPanel } from "./panels.tsx";

interface RowProps {
  connection: Connection;
  reread(): Promise<unknown>;
}

export function ConnectionRow({ connection, reread }: RowProps): ReactNode {
  const { app, provider } = connection;
  const appName = useAppName()(app);
  const [open, setOpen] = useState<Secret | "disconnect" | "account">();
  const isNamed = connection.account.length > 0;
  const isOnlyHeading = !isNamed && isByUrl(connection);
  const needed = isOnlyHeading ? [] : secretsNeeded(connection);
  const missing = needed.filter((secret) => connection[`${secret}_at_ms`].length === 0);
  const holdsAny = connection.since_ms.length + connection.webhook_secret_at_ms.length > 0;
  const [tone, state] =
    missing.length > 0 ? lacking(connection, missing, holdsAny) : verdict(connection);
  const shared = { connection, appName, reread, onClose: () => setOpen(undefined) };

  return (
    <li className="stack connection" aria-label={`${nameOf(connection)} for ${appName}`}>
      <div className="item">
        <div className="grow">
          <h3 className="row">
            {nameOf(connection)} {!isOnlyHeading && <Badge tone={tone}>{state}</Badge>}
          </h3>
          <p className="muted small">
            For {appName} (<code>{app}</code>). {connection.origin[0] ?? provider.description}
          </p>
        </div>
        {!isNamed && connection.most_accounts.length > 0 && (
          <Button size="small" onPress={() => setOpen("account")}>
            {isOnlyHeading ? "Add one" : "Add another account"}
          </Button>
        )}
        {holdsAny && (
          <Button variant="quiet" size="small" onPress={() => setOpen("disconnect")}>
            Disconnect
          </Button>
        )}
      </div>
      {needed.includes("key") && (
        <KeyPanel connection={connection} onPaste={() => setOpen("key")} />
      )}
      {needed.includes("webhook_secret") && (
        <WebhookPanel connection={connection} onPaste={() => setOpen("webhook_secret")} />
      )}
      {open === "disconnect" && <Disconnect {...shared} />}
      {open === "account" && <NewAccountDialog {...shared} />}
      {(open === "key" || open === "webhook_secret") && <SecretDialog secret={open} {...shared} />}
    </li>
  );
}

function secretsNeeded({ uses }: Connection): Secret[] {
  return [...new Set(uses.map((use) => (use === "webhooks" ? "webhook_secret" : "key")))];
}

/** Only the provider can say that a key is right. */
function verdict({ key_accepted: [isAccepted] }: Connection): [Tone, string] {
  if (isAccepted === undefined) return ["info", "Stored, untried"];
  return isAccepted ? ["success", "Connected"] : ["danger", "Last request refused"];
}

function lacking(
  { origin }: Connection,
  missing: readonly Secret[],
  holdsAny: boolean,
): [Tone, string] {
  if (origin.length > 0 && missing.includes("key")) return ["neutral", "No key"];
  if (!holdsAny) return ["neutral", "Not connected"];
  return ["warning", missing.includes("key") ? "Needs a key" : "Needs a signing secret"];
}

function Disconnect({ connection, appName, reread, onClose }: DialogProps): ReactNode {
  const { app, provider, account, uses } = connection;
  const name = nameOf(connection);
  const { actor } = useKernel();

  async function disconnect(): Promise<void> {
    await answer(actor.connection_remove(app, provider.id, account)).finally(reread);
    toast(`${appName} is disconnected from ${name}.`);
  }

  return (
    <Confirm
      title={`Disconnect ${appName} from ${name}?`}
      confirmLabel="Disconnect"
      danger
      onConfirm={disconnect}
      onClose={onClose}
    >
      <p>
        The kernel erases {connection.origin.length > 0 && "the URL and "}the key
        {uses.includes("webhooks") && " and the signing secret"}, and can no longer use {name} for
        this app.
      </p>
      <p>
        The key itself works until you <strong>revoke it at {name}</strong>.
        {uses.includes("connections") && " The app may have kept a copy."}
      </p>
    </Confirm>
  );
}
