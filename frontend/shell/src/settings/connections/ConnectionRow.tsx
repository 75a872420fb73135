// One provider of one app: whether it is connected, its secrets, and the way to disconnect.
import { Badge, Button, Confirm, type Tone } from "neutron-ui";
import { type ReactNode, useState } from "react";

import { answer, type Connection } from "../../kernel/client.ts";
import { toast, useApps, useKernel } from "../../state.ts";
import { type DialogProps, type Secret, SecretDialog } from "./SecretDialog.tsx";
import { KeyPanel, WebhookPanel } from "./panels.tsx";

interface RowProps {
  connection: Connection;
  reread(): Promise<unknown>;
}

export function ConnectionRow({ connection, reread }: RowProps): ReactNode {
  const { app, provider } = connection;
  const appName = useApps().find(({ id }) => id === app)?.name ?? app;
  const [open, setOpen] = useState<Secret | "disconnect">();
  const needed = secretsNeeded(connection);
  const missing = needed.filter((secret) => connection[`${secret}_at_ms`].length === 0);
  const holdsAny = connection.key_at_ms.length + connection.webhook_secret_at_ms.length > 0;
  const [tone, state] = missing.length > 0 ? lacking(missing, holdsAny) : verdict(connection);
  const shared = { connection, appName, reread, onClose: () => setOpen(undefined) };

  return (
    <li className="stack connection" aria-label={`${provider.name} for ${appName}`}>
      <div className="item">
        <div className="grow">
          <h3 className="row">
            {provider.name} <Badge tone={tone}>{state}</Badge>
          </h3>
          <p className="muted small">
            For {appName} (<code>{app}</code>). {provider.description}
          </p>
        </div>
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
      {open && open !== "disconnect" && <SecretDialog secret={open} {...shared} />}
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

function lacking(missing: readonly Secret[], holdsAny: boolean): [Tone, string] {
  if (!holdsAny) return ["neutral", "Not connected"];
  return ["warning", missing.includes("key") ? "Needs a key" : "Needs a signing secret"];
}

function Disconnect({ connection, appName, reread, onClose }: DialogProps): ReactNode {
  const { app, provider, uses } = connection;
  const { actor } = useKernel();

  async function disconnect(): Promise<void> {
    await answer(actor.connection_remove(app, provider.id)).finally(reread);
    toast(`${appName} is disconnected from ${provider.name}.`);
  }

  return (
    <Confirm
      title={`Disconnect ${appName} from ${provider.name}?`}
      confirmLabel="Disconnect"
      danger
      onConfirm={disconnect}
      onClose={onClose}
    >
      <p>
        The kernel erases the key{uses.includes("webhooks") && " and the signing secret"}, and can
        no longer use {provider.name} for this app.
      </p>
      <p>
        The key itself works until you <strong>revoke it at {provider.name}</strong>.
        {uses.includes("connections") && " The app may have kept a copy."}
      </p>
    </Confirm>
  );
}
