// A connection's two secrets: when each was stored, and the ways to store another.
import { Button, Notice, TextField, Time } from "neutron-ui";
import { type ReactNode, useState } from "react";

import { Copyable } from "../../Copyable.tsx";
import { callbackUrl } from "../../connections/flows.ts";
import { type Connection, optional } from "../../kernel/client.ts";
import { nameOf } from "./accounts.ts";
import { useSignIn } from "./useSignIn.ts";

interface PanelProps {
  connection: Connection;
  onPaste(): void;
}

export function KeyPanel({ connection, onPaste }: PanelProps): ReactNode {
  const { provider, uses, key_at_ms } = connection;
  const signIn = useSignIn(connection);
  const isStored = key_at_ms.length > 0;
  const canSignIn = provider.authorization_origin.length + connection.origin.length > 0;
  const [client, setClient] = useState({ id: "", secret: "" });
  const needsClient = provider.needs_client[0] && !connection.is_signed_in[0];
  const [id, secret] = [client.id.trim(), client.secret.trim()];
  const start = (): void =>
    signIn.start(id ? { id, secret: optional(secret || undefined) } : undefined);
  const stop = (
    <Button size="small" onPress={signIn.stop}>
      Stop waiting
    </Button>
  );
  return (
    <div className="well stack">
      <div className="item">
        <Stored what="Key" at={key_at_ms[0]}>
          {uses.includes("connections")
            ? "The app is given this key, in your browser."
            : "The kernel adds it to the app's requests. The app never sees it."}
        </Stored>
        <div className="row">
          {canSignIn && (
            <Button variant={isStored ? "secondary" : "primary"} size="small" onPress={start}>
              {connection.is_signed_in[0] ? "Sign in again" : "Sign in"}
            </Button>
          )}
          <Button
            variant={isStored || canSignIn ? "secondary" : "primary"}
            size="small"
            onPress={onPaste}
          >
            {isStored ? "Replace the key" : "Paste a key"}
          </Button>
        </div>
      </div>
      {(needsClient || signIn.lacksClient || id) && (
        <>
          <p className="muted small">
            To sign in, first register an OAuth client at {nameOf(connection)} with this redirect.
          </p>
          <Copyable label="Redirect URL" text={callbackUrl()} />
          <TextField
            label="Client ID"
            autoComplete="off"
            value={client.id}
            onChange={(id) => setClient({ ...client, id })}
          />
          <TextField
            label="Client secret, if it has one"
            type="password"
            autoComplete="off"
            value={client.secret}
            onChange={(secret) => setClient({ ...client, secret })}
          />
        </>
      )}
      {signIn.isWaiting && (
        <Notice action={stop}>
          Finish signing in at {nameOf(connection)}, in the window that opened.
        </Notice>
      )}
      {signIn.failure && <Notice tone="danger">{signIn.failure}</Notice>}
    </div>
  );
}

export function WebhookPanel({ connection, onPaste }: PanelProps): ReactNode {
  const { provider, webhook_urls } = connection;
  const [storedAt] = connection.webhook_secret_at_ms;
  return (
    <div className="well stack">
      <div className="item">
        <Stored what="Webhook signing secret" at={storedAt}>
          {storedAt === undefined
            ? `Add a webhook at ${provider.name} with the URL below, then paste the secret that it shows.`
            : "The kernel refuses any event that is not signed with it."}
        </Stored>
        <Button size="small" onPress={onPaste}>
          {storedAt === undefined ? "Paste the secret" : "Replace the secret"}
        </Button>
      </div>
      {webhook_urls.map((url) => (
        <Copyable key={url} label="Webhook URL" text={url} />
      ))}
    </div>
  );
}

function Stored(props: { what: string; at: bigint | undefined; children: string }): ReactNode {
  return (
    <div className="grow">
      <p>
        <strong>{props.what}</strong>{" "}
        {props.at === undefined ? (
          <span className="muted">not stored</span>
        ) : (
          <span className="muted">
            stored <Time at={props.at} />
          </span>
        )}
      </p>
      <p className="muted small">{props.children}</p>
    </div>
  );
}
