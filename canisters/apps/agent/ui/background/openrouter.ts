// The model at OpenRouter, and its failures in a person's words.
import { createOpenRouter } from "@openrouter/ai-sdk-provider";
import { APICallError, type LanguageModel, RetryError } from "ai";

export const CUT_OFF = "The answer was cut off before its end. Tell it to go on.";

const END = "[DONE]";
const ADVICE: Partial<Record<number, string>> = {
  400: "If the conversation has grown too long, start a new one. Otherwise choose another model.",
  401: "An owner can replace the OpenRouter key under Settings → Connections.",
  402: "Add credits at OpenRouter, or choose a cheaper model.",
  404: "Choose another model, one that supports tool calls.",
  429: "Wait a minute and tell it to go on, or choose another model.",
};

class CutOff extends Error {}

/** Fails a stream that ends early. The library would run its half-written call with no arguments. */
const fetchWhole: typeof fetch = async (...request) => {
  const response = await fetch(...request);
  if (!response.ok || !response.body) return response;
  const decoder = new TextDecoder();
  let tail = "";
  const watch = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, out) {
      tail = (tail + decoder.decode(chunk)).trimEnd().slice(-END.length);
      out.enqueue(chunk);
    },
    flush() {
      if (tail !== END) throw new CutOff();
    },
  });
  return new Response(response.body.pipeThrough(watch), response);
};

export function modelAt(apiKey: string, id: string): LanguageModel {
  return createOpenRouter({ apiKey, fetch: fetchWhole }).chat(id);
}

/** What went wrong, and what to do next. */
export function explain(failure: unknown): string {
  const error = RetryError.isInstance(failure) ? failure.lastError : failure;
  // Within a stream, an error is OpenRouter's own object.
  const { message, code, cause } = Object(error) as {
    message?: string;
    code?: number;
    cause?: unknown;
  };
  if (error instanceof CutOff || cause instanceof CutOff) return CUT_OFF;
  const status = APICallError.isInstance(error) ? error.statusCode : code;
  const advice = ADVICE[status ?? 0] ?? "Tell it to go on, to try again.";
  return `The model's answer failed: ${(message ?? String(error)).replace(/\.$/, "")}. ${advice}`;
}
