// Where a person writes. A message that did not reach the agent comes back to the field.
import { ArrowUp, Square } from "lucide-react";
import { Button, TextArea } from "neutron-ui";
import { ActionButton, attempt, hasCode, useSettled } from "neutron-ui/app";
import { type KeyboardEvent, type ReactNode, useEffect, useState } from "react";

import { call, send, useSession } from "./session.ts";

interface ComposerProps {
  draft: string;
  running: boolean;
  isEnabled: boolean;
  onEnable(): unknown;
}

function wasTaken(text: string): boolean {
  const last = useSession.getState().data?.entries.findLast(({ kind }) => kind === "person");
  return last?.kind === "person" && last.text === text;
}

export function Composer({ draft, running, isEnabled, onEnable }: ComposerProps): ReactNode {
  const [typed, setTyped] = useState(draft);
  const settled = useSettled(typed);
  useEffect(() => void call("set_draft", { text: settled }).catch(console.warn), [settled]);

  async function submit(): Promise<void> {
    const text = typed.trim();
    if (!text || running || !isEnabled) return;
    setTyped("");
    try {
      await send(text);
    } catch (error) {
      if (!wasTaken(text)) setTyped((since) => [text, since].filter(Boolean).join("\n"));
      if (!hasCode(error, "AGENT_MODE_REVOKED")) throw error;
    }
  }

  function submitOnEnter(event: KeyboardEvent): void {
    const isField = event.target instanceof HTMLTextAreaElement;
    if (!isField || event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing)
      return;
    event.preventDefault();
    void attempt(submit);
  }

  return (
    <div className="composer" onKeyDownCapture={submitOnEnter}>
      <TextArea
        className="grow"
        label="Message"
        hideLabel
        placeholder="Ask, or give a task"
        rows={2}
        value={typed}
        onChange={setTyped}
      />
      {running ? (
        <ActionButton icon={Square} onAction={() => call("stop", {}, { control: "cancel" })}>
          Stop
        </ActionButton>
      ) : isEnabled ? (
        <Button
          variant="primary"
          icon={ArrowUp}
          isDisabled={!typed.trim()}
          onPress={() => attempt(submit)}
        >
          Send
        </Button>
      ) : (
        <ActionButton variant="primary" onAction={onEnable}>
          Turn on Agent Mode
        </ActionButton>
      )}
    </div>
  );
}
