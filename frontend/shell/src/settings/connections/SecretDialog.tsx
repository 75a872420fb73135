// The form into which the owner pastes a provider's key or signing secret.
import { TextField, useAction } from "neutron-ui";
import { type ReactNode, useState } from "react";

import { answer, type Connection } from "../../kernel/client.ts";
import { toast, useKernel } from "../../state.ts";
import { FormDialog } from "../parts.tsx";
import { exposure, nameOf } from "./accounts.ts";

const LABELS = { key: "Key", webhook_secret: "Signing secret" };
/** The kernel's limit. A paste far past it would not even reach the kernel. */
const MAX_LENGTH = 4096;

export type Secret = keyof typeof LABELS;

export interface DialogProps {
  connection: Connection;
  appName: string;
  reread(): Promise<unknown>;
  onClose(): void;
}

export function SecretDialog(props: DialogProps & { secret: Secret }): ReactNode {
  const { secret, connection, appName, reread, onClose } = props;
  const { app, provider, account } = connection;
  const name = nameOf(connection);
  const isTried = secret === "key" && provider.can_try[0] === true;
  const { actor } = useKernel();
  const storing = useAction();
  const [text, setText] = useState("");
  const noun = LABELS[secret].toLowerCase();
  const isReplacing = connection[`${secret}_at_ms`].length > 0;

  async function store(): Promise<void> {
    if (text.trim().length > MAX_LENGTH) {
      throw new Error(`That is far too long for a ${noun}. Copy it again, alone.`);
    }
    await answer(
      actor.connection_add({
        app,
        provider: provider.id,
        account,
        url: [],
        header: [],
        key: [],
        webhook_secret: [],
        [secret]: [text.trim()],
      }),
    );
    const trial = isTried ? answer(actor.connection_try(app, provider.id, account)) : undefined;
    // A provider that does not answer says nothing of the key, which stays untried.
    const isAccepted = (await trial?.catch(() => undefined))?.key_accepted[0];
    await reread();
    if (isAccepted === false)
      throw new Error(`${name} refuses this key. Copy it again, or make another.`);
    toast(isAccepted ? `${name} accepts the key.` : `The ${noun} is stored.`);
    onClose();
  }

  return (
    <FormDialog
      title={`${name} ${noun} for ${appName}`}
      button={isReplacing ? "Replace" : "Store"}
      action={storing}
      isDisabled={!text.trim()}
      failureStatus={`The ${noun} was not stored.`}
      onSubmit={store}
      onClose={onClose}
    >
      {secret === "key" ? (
        <p>
          Make a key{" "}
          {provider.key_url && (
            <>
              at{" "}
              <a href={provider.key_url} target="_blank" rel="noreferrer">
                {provider.key_url.replace("https://", "")}
              </a>
              ,{" "}
            </>
          )}
          with no more access than this app needs.{" "}
          {exposure(provider.origins[0] ?? connection.origin, connection)}
        </p>
      ) : (
        <p>{provider.name} shows it on the page of the webhook that you added.</p>
      )}
      <TextField
        label={LABELS[secret]}
        type="password"
        description={`${isTried ? "Neutron tries it, and never shows it again." : "Neutron does not test it, or show it again."}${isReplacing ? " The old one is erased." : ""}`}
        autoComplete="off"
        autoFocus
        error={storing.failure}
        value={text}
        onChange={(typed) => {
          storing.clear();
          setText(typed);
        }}
      />
    </FormDialog>
  );
}
