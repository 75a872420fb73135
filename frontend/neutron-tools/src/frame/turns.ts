// This frame's part in agents' turns: cancelling its handlers, and the root's consent decisions.
import { demand, exactly, matching, oneOf } from "../json/shape.ts";
import { isJsonObject, type JsonObject, type JsonValue } from "../json/value.ts";
import type {
  AgentConsentChallenge,
  AgentConsentDecision,
  AgentConsentHandler,
  AgentConsentRegistration,
} from "../types/agents.ts";
import type { MsgBusInvocationMetadata, MsgBusToolContext } from "../types/tools.ts";

type TurnContext = Pick<MsgBusToolContext, "agentMode" | "signal" | "agentConsent">;

interface Part {
  readonly rootId: string;
  readonly controller: AbortController;
  decide?: AgentConsentHandler;
}

const parts = new Set<Part>();

const isDecision = exactly<AgentConsentDecision>({
  decision: oneOf("allow", "deny"),
  reason: matching(/^\P{Cc}{0,240}$/u),
});

/** Runs a handler, as part of a turn if the call carries an invocation. */
export async function inTurn<T>(
  invocation: MsgBusInvocationMetadata | undefined,
  run: (context: TurnContext) => T | Promise<T>,
): Promise<T> {
  if (!invocation) return run({ agentMode: false });
  const { rootId, agentConsent } = invocation;
  const part: Part = { rootId, controller: new AbortController() };
  const context: TurnContext = { agentMode: true, signal: part.controller.signal };
  if (agentConsent) context.agentConsent = registrationFor(part);
  parts.add(part);
  try {
    return await run(context);
  } finally {
    parts.delete(part);
  }
}

function registrationFor(part: Part): AgentConsentRegistration {
  const { signal } = part.controller;
  return {
    register(handler) {
      if (part.decide) throw new Error("This turn already has a consent handler");
      part.decide = handler;
      return () => {
        if (part.decide === handler) part.decide = undefined;
      };
    },
    onCancel(handler) {
      if (signal.aborted) handler();
      signal.addEventListener("abort", handler);
      return () => signal.removeEventListener("abort", handler);
    },
  };
}

export async function decideConsent(challenge: JsonValue): Promise<AgentConsentDecision> {
  const rootId = rootIdOf(challenge);
  const decide = [...parts].find((part) => part.rootId === rootId && part.decide)?.decide;
  if (!decide) throw new Error("No consent handler is registered for this turn");
  return demand(
    isDecision,
    await decide(challenge as AgentConsentChallenge),
    "A decision is {decision: 'allow' or 'deny', reason}, with one line of at most 240 characters",
  );
}

export function answerCancellation(payload: JsonValue): JsonObject {
  cancelTurns("The agent's turn was cancelled", rootIdOf(payload));
  return {};
}

/** Cancels one turn or, without `rootId`, all. */
export function cancelTurns(reason: string, rootId?: string): void {
  for (const part of parts) {
    if (rootId !== undefined && part.rootId !== rootId) continue;
    parts.delete(part);
    part.controller.abort(new Error(reason));
  }
}

function rootIdOf(payload: JsonValue): string {
  if (isJsonObject(payload) && typeof payload.rootId === "string") return payload.rootId;
  throw new Error("The request names no turn");
}
