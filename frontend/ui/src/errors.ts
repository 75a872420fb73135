// Errors, in a person's words.

const NO_ANSWER = "No answer came: check your connection, then try again.";
/** How Chromium, Firefox and Safari word a request that got no response. */
const FETCH_FAILED = /^(Failed to fetch|NetworkError when|Load failed)/;

/** What `@icp-sdk/core` puts in an error's `code`. Its `message` is a dump of the whole request. */
interface NetworkCause {
  readonly status?: number;
  readonly bodyText?: string;
  readonly rejectMessage?: string;
  toErrorMessage(): string;
}

/** An error as a sentence. The kernel words its refusals in lower case, with no full stop. */
export function messageOf(error: unknown): string {
  const text = (error instanceof Error ? textOf(error) : String(error)).trim();
  const sentence = text.replace(/^[a-z](?=[a-z]*[ ,:])/, (first) => first.toUpperCase());
  return /[.!?]$/.test(sentence) ? sentence : `${sentence}.`;
}

/** Then a write may or may not have been made. */
export function isUnanswered(error: unknown): boolean {
  return messageOf(error) === NO_ANSWER;
}

/** The call is no failure: it has gone to someone who may approve it, and its message says so. */
export function isAwaitingApproval(error: unknown): boolean {
  return hasCode(error, "approval_pending");
}

function textOf(error: Error & { code?: unknown }): string {
  const { name, message, code } = error;
  if (name === "TypeError" && FETCH_FAILED.test(message)) return NO_ANSWER;
  if (!(code instanceof Object && "toErrorMessage" in code)) return message;
  const cause = code as NetworkCause;
  const isTurnedAway = cause.status !== undefined && cause.status < 500;
  if (isTurnedAway) return firstLine(cause.bodyText || `the request failed with ${cause.status}`);
  if (name === "TransportError" || name === "ProtocolError") return NO_ANSWER;
  return firstLine(cause.rejectMessage ?? cause.toErrorMessage());
}

function firstLine(text: string): string {
  return text.trim().replace(/:?\n.*/s, "");
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}
