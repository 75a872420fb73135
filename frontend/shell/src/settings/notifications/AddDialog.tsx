// The form into which a person pastes a target's URL.
import { Select, TextField, useAction } from "neutron-ui";
import { type ReactNode, useState } from "react";

import { answer, optional } from "../../kernel/client.ts";
import { useKernel } from "../../state.ts";
import { FormDialog } from "../parts.tsx";
import { SERVICES } from "./services.ts";

const OPTIONS = [
  { value: "", label: "Tell from the URL" },
  ...Object.entries(SERVICES).map(([value, label]) => ({ value, label })),
];

export function AddDialog(props: { reread(): Promise<unknown>; onClose(): void }): ReactNode {
  const { actor } = useKernel();
  const adding = useAction();
  const [url, setUrl] = useState("");
  const [service, setService] = useState("");

  async function add(): Promise<void> {
    await answer(actor.notify_add({ url, service: optional(service || undefined) }));
    await props.reread();
    props.onClose();
  }

  return (
    <FormDialog
      title="Add a place to be notified"
      button="Add"
      action={adding}
      isDisabled={!url.trim()}
      failureStatus="It was not added."
      onSubmit={add}
      onClose={props.onClose}
    >
      <p>
        For a phone, install the ntfy app and subscribe to a topic that nobody could guess. For
        Slack or Discord, make an incoming webhook for a channel.
      </p>
      <TextField
        label="URL"
        placeholder="https://ntfy.sh/your-topic"
        description="Whoever has it can post there, so it is not shown again."
        inputMode="url"
        autoComplete="off"
        spellCheck="false"
        isFirst
        error={adding.failure}
        value={url}
        onChange={(typed) => {
          adding.clear();
          setUrl(typed);
        }}
      />
      <Select label="Service" options={OPTIONS} value={service} onChange={setService} />
      <p className="muted small">For an ntfy server of your own, choose ntfy.</p>
    </FormDialog>
  );
}
