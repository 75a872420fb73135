// The chat tile.
import "./agent.css";

import { KeyRound, Sparkles } from "lucide-react";
import { requestAgentMode } from "neutron-tools/app";
import { Button, EmptyState, Notice } from "neutron-ui";
import { ActionButton, ask, Loaded, mount } from "neutron-ui/app";
import type { ReactNode } from "react";

import { Composer } from "./Composer.tsx";
import { Entries } from "./Entries.tsx";
import { call, refresh, useSession } from "./session.ts";
import type { Status } from "./transcript.ts";

function chooseModel(value: string): void {
  ask({
    title: "Model",
    submit: "Save",
    fields: {
      model: { label: "Its id at OpenRouter", hint: "It must support tool calls.", value },
    },
    onSubmit: ({ model }) => call("set_model", { model: model.trim() }),
  });
}

function startAnew(): void {
  ask({
    title: "Start a new conversation?",
    intro: "This one is deleted, and cannot be brought back.",
    submit: "Delete it",
    danger: true,
    fields: {},
    onSubmit: () => call("clear"),
  });
}

function NotConnected(): ReactNode {
  const actions = (
    <>
      <ActionButton variant="primary" onAction={() => call("connect").then(refresh)}>
        Connect OpenRouter
      </ActionButton>
      <ActionButton onAction={refresh}>Check again</ActionButton>
    </>
  );
  return (
    <EmptyState icon={KeyRound} title="The agent needs a model" action={actions}>
      It uses an OpenRouter account. An owner can sign in there, or paste a key under Settings →
      Connections. What the agent reads goes to OpenRouter and to the model's provider.
    </EmptyState>
  );
}

function Chat({ status }: { status: Status & { enabled: boolean } }): ReactNode {
  const { model, entries, running, enabled, draft, isStored } = status;
  return (
    <>
      <header className="row">
        <Button
          size="small"
          variant="quiet"
          aria-label={`Model: ${model}`}
          onPress={() => chooseModel(model)}
        >
          {model}
        </Button>
        <span className="grow" />
        <Button size="small" isDisabled={entries.length === 0 || running} onPress={startAnew}>
          New conversation
        </Button>
      </header>
      {!isStored && (
        <Notice tone="warning">
          This browser's storage is denied or full, so a reload loses the latest messages.
        </Notice>
      )}
      {entries.length > 0 ? (
        <Entries entries={entries} running={running} />
      ) : (
        <EmptyState icon={Sparkles} title="What shall I do?">
          Ask how a campaign is doing, or have me draft the answers to your replies. I can read and
          change your apps' data. Only a person can send.
        </EmptyState>
      )}
      <Composer
        draft={draft}
        running={running}
        isEnabled={enabled}
        onEnable={() => requestAgentMode("chat").then(refresh)}
      />
    </>
  );
}

function Agent(): ReactNode {
  return (
    <main className="chat">
      <h1 className="visually-hidden">Agent</h1>
      <Loaded read={useSession()}>
        {(status) => (status.connected ? <Chat status={status} /> : <NotConnected />)}
      </Loaded>
    </main>
  );
}

mount(<Agent />);
