// The form with which an owner gives an app another account at a provider.
import { TextField, useAction } from "neutron-ui";
import { type ReactNode, useState } from "react";

import { answer, type Connection, optional } from "../../kernel/client.ts";
import { useKernel } from "../../state.ts";
import { FormDialog } from "../parts.tsx";
import { exposure, isByUrl } from "./accounts.ts";
import type { DialogProps } from "./SecretDialog.tsx";

type Field = "name" | "url" | "key" | "header";

export function NewAccountDialog(props: DialogProps & { name?: string }): ReactNode {
  const { connection, appName, reread, onClose, name = "" } = props;
  const { app, provider } = connection;
  const { actor } = useKernel();
  const adding = useAction();
  const [typed, setTyped] = useState({ name, url: "", key: "", header: "" });
  const byUrl = isByUrl(connection);
  const given = (field: Field): [] | [string] => optional(typed[field].trim() || undefined);
  const origins = provider.origins[0] ?? [URL.parse(typed.url.trim())?.origin ?? "that address"];
  const field = (
    field: Field,
  ): { value: string; autoComplete: string; onChange(text: string): void } => ({
    value: typed[field],
    autoComplete: "off",
    onChange(text) {
      adding.clear();
      setTyped({ ...typed, [field]: text });
    },
  });

  async function add(): Promise<void> {
    const account: [string] = [typed.name.trim().toLowerCase()];
    const isIt = (it: Connection): boolean =>
      it.app === app && it.provider.id === provider.id && it.account[0] === account[0];
    if ((await answer(actor.connection_list())).some(isIt))
      throw new Error("That name is taken. Choose another.");
    const [url, key] = [given("url"), given("key")];
    // Its field is hidden while there is no key.
    const header: [] | [string] = typed.key ? given("header") : [];
    await answer(
      actor.connection_add({
        app,
        provider: provider.id,
        account,
        url,
        key,
        header,
        webhook_secret: [],
      }),
    );
    await reread();
    onClose();
  }

  return (
    <FormDialog
      title={`Add ${provider.name} to ${appName}`}
      button="Add"
      action={adding}
      isDisabled={!typed.name.trim() || !typed[byUrl ? "url" : "key"].trim()}
      onSubmit={add}
      onClose={onClose}
    >
      <TextField
        label="Name"
        description="One short word, such as github."
        isFirst
        {...field("name")}
      />
      {byUrl && <TextField label="URL" type="url" placeholder="https://" {...field("url")} />}
      <TextField
        label={byUrl ? "Key, if it takes one" : "Key"}
        type="password"
        description={`${exposure(origins, connection)}${byUrl ? " To sign in instead, leave this empty." : ""}`}
        {...field("key")}
      />
      {byUrl && typed.key && (
        <TextField
          label="Header for the key"
          description="Leave it empty, unless the server's guide names one such as X-API-Key."
          {...field("header")}
        />
      )}
    </FormDialog>
  );
}
