// What the model is told of earlier turns: all that the person saw it say and do, finished or not.
import type { ModelMessage, TextPart, ToolCallPart } from "ai";

import type { Entry, Result } from "../transcript.ts";

const NO_RESULT: Result = {
  text: "The turn ended before this call's result came. It may have run: check before you repeat it.",
  isError: true,
};

export function historyOf(entries: readonly Entry[]): ModelMessage[] {
  const messages: ModelMessage[] = [];
  function say(part: TextPart | ToolCallPart): void {
    const last = messages.at(-1);
    if (last?.role === "assistant" && Array.isArray(last.content)) last.content.push(part);
    else messages.push({ role: "assistant", content: [part] });
  }
  for (const entry of entries) {
    if (entry.kind === "person") messages.push({ role: "user", content: entry.text });
    if (entry.kind === "agent" && entry.text.trim()) say({ type: "text", text: entry.text });
    if (entry.kind !== "tool") continue;
    const call = { toolCallId: entry.id, toolName: entry.name };
    const { text: value, isError } = entry.result ?? NO_RESULT;
    const input: unknown = JSON.parse(entry.input);
    // Providers refuse a history in which a call's input is no object.
    say({ type: "tool-call", ...call, input: input instanceof Object ? input : {} });
    const output = { type: isError ? "error-text" : "text", value } as const;
    messages.push({ role: "tool", content: [{ type: "tool-result", ...call, output }] });
  }
  return messages;
}
