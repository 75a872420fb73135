// The question at the head of the queue.
import { Notice, Select, useAction, useNow } from "neutron-ui";
import { type ReactNode, useState } from "react";

import { useOverlays } from "../desktop/store.ts";
import { Ask, Choice } from "./Ask.tsx";
import { Parties } from "./parts.tsx";
import type { OpenPrompt } from "./questions.ts";
import { party, wordingOf } from "./wording.tsx";

const PAUSES = [
  { value: "0", label: "Pause this app…" },
  { value: "120000", label: "Pause for 2 minutes" },
  { value: "600000", label: "Pause for 10 minutes" },
  { value: "Infinity", label: "Pause for this session" },
];

export function PromptDialog(): ReactNode {
  const prompt = useOverlays((overlays) => overlays.prompt);
  return prompt && <Prompt key={prompt.id} prompt={prompt} />;
}

function Prompt({ prompt }: { prompt: OpenPrompt }): ReactNode {
  const [pauseMs, setPauseMs] = useState("0");
  const { run, failure } = useAction();
  const from = party(prompt.asker);
  const { title, to, body, choices, onAllow } = wordingOf(from, prompt.question);
  const reject = () => prompt.reject(Number(pauseMs));
  const isPausing = pauseMs !== "0";

  const allow = (answer: Parameters<OpenPrompt["allow"]>[0]) =>
    run(() => {
      onAllow?.();
      prompt.allow(answer);
    });

  const actions = (
    <>
      {failure && <Notice tone="danger">{failure}</Notice>}
      <Choice data-autofocus variant={isPausing ? "primary" : "secondary"} onPress={reject}>
        {isPausing ? "Reject and pause" : "Reject"}
      </Choice>
      <span className="grow" />
      {choices
        .map(({ label, answer }, index) => (
          <Choice
            key={index}
            variant={answer === "once" || answer === true ? "primary" : "secondary"}
            isDisabled={isPausing}
            onPress={() => allow(answer)}
          >
            {label}
          </Choice>
        ))
        .reverse()}
      <div className="pause">
        <span className="muted small">Asking too often?</span>
        <Select
          label="Pause this app"
          hideLabel
          options={PAUSES}
          value={pauseMs}
          onChange={setPauseMs}
        />
      </div>
    </>
  );
  return (
    <Ask
      title={title}
      aside={<Queue expiresAt={prompt.expiresAt} />}
      actions={actions}
      onEscape={reject}
    >
      {/* A stored request names its parties itself, as it does in the inbox. */}
      {prompt.question.kind !== "approval" && <Parties from={from} to={to} />}
      {body}
    </Ask>
  );
}

function Queue({ expiresAt }: { expiresAt: number }): ReactNode {
  const waiting = useOverlays((overlays) => overlays.waiting);
  const seconds = Math.max(Math.round((expiresAt - useNow(1_000)) / 1_000), 0);
  return (
    <>
      {waiting > 0 && <span className="ask-waiting">{waiting} more waiting</span>}
      <span role="timer">Expires in {seconds} s</span>
    </>
  );
}
