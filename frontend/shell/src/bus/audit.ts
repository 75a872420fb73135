// The latest tool calls and self calls, in memory, for the apps that made them to read.
import {
  type JsonObject,
  jsonPayloadBytes,
  type JsonValue,
  MSG_BUS_MAX_PAYLOAD_BYTES,
  toError,
} from "neutron-tools/protocol";

import type { InstalledApp } from "../kernel/installed.ts";
import type { SelfCallFacts } from "./contract.ts";
import { toWire } from "./errors.ts";
import type { Session } from "./session.ts";

const MAX_ENTRIES = 200;
const MAX_VALUE_LENGTH = 2048;
const MAX_ERROR_LENGTH = 1000;
const ENVELOPE_BYTES = 1024;
const WITHHELD_ERROR = "The call failed. Its details are not recorded.";

/** Filled in as a call proceeds. */
export interface Trace {
  readonly target: string;
  readonly tool: string;
  /** Stays absent, so that only sizes are kept, until the tool is known to allow more. */
  arguments?: JsonValue;
  result?: JsonValue;
  metadataBytes: { input: number; output: number };
  attachmentBytes?: { input: number; output: number };
  selfCall?: Pick<SelfCallFacts, "method"> & Partial<Pick<SelfCallFacts, "mode">>;
  binaryFields?: SelfCallFacts["binaryFields"];
}

interface Entry {
  readonly id: number;
  readonly caller: Session["context"];
  /** A call may end after its app is removed, and must not show to a later app of that id. */
  readonly installation: bigint;
  readonly startedAt: number;
  readonly durationMs: number;
  readonly trace: Trace;
  readonly error?: string;
}

export class Audit {
  #entries: Entry[] = [];
  #lastId = 0;

  async recording<T>(caller: Session, trace: Trace, call: () => Promise<T>): Promise<T> {
    const startedAt = Date.now();
    let error: string | undefined;
    try {
      return await call();
    } catch (failure) {
      error = trace.arguments === undefined ? WITHHELD_ERROR : describe(failure);
      throw failure;
    } finally {
      const { input, output } = trace.metadataBytes;
      trace.result = trace.arguments === undefined ? undefined : summary(trace.result, output);
      trace.arguments = summary(trace.arguments, input);
      this.#entries.push({
        id: ++this.#lastId,
        caller: caller.context,
        installation: caller.app.installation,
        startedAt,
        durationMs: Date.now() - startedAt,
        trace,
        error,
      });
      if (this.#entries.length > MAX_ENTRIES) this.#entries.shift();
    }
  }

  /** Oldest first, and only as many of the newest as one result can hold. */
  list(app: InstalledApp): JsonObject[] {
    const own = this.#entries
      .filter(
        ({ caller, installation }) => caller.appId === app.id && installation === app.installation,
      )
      .map(present);
    let room = MSG_BUS_MAX_PAYLOAD_BYTES - ENVELOPE_BYTES;
    return own.slice(own.findLastIndex((entry) => (room -= jsonPayloadBytes(entry) + 1) < 0) + 1);
  }

  forgetApp(appId: string): void {
    this.#entries = this.#entries.filter(({ caller }) => caller.appId !== appId);
  }
}

/** A small value is kept as it is, so most calls cost no serialising. */
function summary(value: JsonValue | undefined, bytes: number): JsonValue | undefined {
  if (value === undefined || bytes <= MAX_VALUE_LENGTH) return value;
  const text = JSON.stringify(value);
  return text.length <= MAX_VALUE_LENGTH ? value : cut(text, MAX_VALUE_LENGTH);
}

function describe(failure: unknown): string {
  const { message } = toError(toWire(failure));
  return message.length <= MAX_ERROR_LENGTH ? message : cut(message, MAX_ERROR_LENGTH);
}

/** Copies, because a slice would keep the whole text alive. */
function cut(text: string, length: number): string {
  return structuredClone(`${text.slice(0, length - 1)}…`);
}

function present({ id, caller, startedAt, durationMs, trace, error }: Entry): JsonObject {
  const { target, tool, result, metadataBytes, attachmentBytes, binaryFields } = trace;
  const { endpoint, appId = null, role = null } = caller;
  return {
    id,
    timestamp: new Date(startedAt).toISOString(),
    caller: { endpoint, appId, role },
    target,
    tool,
    status: error === undefined ? "ok" : "error",
    durationMs,
    ...(trace.arguments === undefined
      ? { arguments: { ...trace.selfCall, metadataBytes: metadataBytes.input }, metadataBytes }
      : { arguments: trace.arguments }),
    ...(result !== undefined && { result }),
    ...(error !== undefined && { error }),
    ...(attachmentBytes && { attachmentBytes }),
    ...(binaryFields && { binaryFields }),
  };
}
