// The form into which the owner pastes a provider's key or signing secret.
import { Button, CancelButton, Dialog, TextField } from "neutron-ui";
import { type FormEvent, type ReactNode, useId, useState } from "react";

import { answer, type Connection } from "../../kernel/client.ts";
import { toast, useKernel } from "../../state.ts";
import { useAction } from "../useAction.ts";

const LABELS = { key: "Key", webhook_secret: "Signing secret" };
/** The kernel's limit. A paste far past it would not even reach the kernel. */
const MAX_LENGTH = 4096;

export type Secret = keyof typeof LABELS;

interface SecretDialogProps {
  secret: Secret;
  connection: Connection;
  appName: string;
  reread(): Promise<unknown>;
  onClose(): void;
}

export function SecretDialog(props: SecretDialogProps): ReactNode {
  const { secret, connection, appName, reread, onClose } = props;
  const { app, provider } = connection;
  const { actor } = useKernel();
  const form = useId();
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
        key: [],
        webhook_secret: [],
        [secret]: [text.trim()],
      }),
    );
    await reread();
    toast(`The ${noun} is stored.`);
    onClose();
  }

  function submit(event: FormEvent): void {
    event.preventDefault();
    storing.run(store);
  }

  const actions = (
    <>
      <CancelButton isDisabled={storing.isPending}>Cancel</CancelButton>
      <Button
        variant="primary"
        type="submit"
        form={form}
        isDisabled={!text.trim()}
        isPending={storing.isPending}
      >
        {isReplacing ? "Replace" : "Store"}
      </Button>
    </>
  );
  return (
    <Dialog
      title={`${provider.name} ${noun} for ${appName}`}
      onClose={() => storing.isPending || onClose()}
      actions={actions}
    >
      <form id={form} className="stack" noValidate onSubmit={submit}>
        {secret === "key" ? (
          <p>
            Make a key at{" "}
            <a href={provider.key_url} target="_blank" rel="noreferrer">
              {provider.key_url.replace("https://", "")}
            </a>
            , with no more access than this app needs. Those who run this Neutron's nodes can read
            it.
          </p>
        ) : (
          <p>{provider.name} shows it on the page of the webhook that you added.</p>
        )}
        <TextField
          label={LABELS[secret]}
          type="password"
          description={`Neutron does not test it, or show it again.${isReplacing ? " The old one is erased." : ""}`}
          autoComplete="off"
          autoFocus
          error={storing.failure}
          value={text}
          onChange={(typed) => {
            storing.clear();
            setText(typed);
          }}
        />
        <span className="visually-hidden" role="status">
          {storing.failure && `The ${noun} was not stored.`}
        </span>
      </form>
    </Dialog>
  );
}
