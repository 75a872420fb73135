// Calls into crates/browser, which holds the rules that the kernel and the command line use too.
import { compile } from "#wasm";

interface Exports {
  memory: WebAssembly.Memory;
  argument(length: number): number;
  call(): number;
  reply_address(): number;
  reply_length(): number;
}

export type Argument = string | Uint8Array;

/** The input breaks a rule. */
export class Refusal extends Error {
  override name = "Refusal";
  readonly code: string;

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** Wasm memory never shrinks, so an instance that outgrows this is let go. */
const KEPT_MEMORY_BYTES = 16 * 2 ** 20;

const module = await compile();
const encoder = new TextEncoder();
const decoder = new TextDecoder();
let idle: Exports | undefined;

export function callBytes(operation: string, ...inputs: Argument[]): Uint8Array<ArrayBuffer> {
  const { isDone, reply } = exchange([operation, ...inputs]);
  if (isDone) return reply;
  const { code, message } = parseJson<Refusal>(reply);
  throw new Refusal(code, message);
}

export function callJson<T>(operation: string, ...inputs: Argument[]): T {
  return parseJson(callBytes(operation, ...inputs));
}

export function parseJson<T>(bytes: Uint8Array): T {
  return JSON.parse(decoder.decode(bytes)) as T;
}

/** Like `JSON.stringify`, but `undefined` becomes `null`, which no rule accepts. */
export function json(value: unknown): string {
  return JSON.stringify(value) ?? "null";
}

function exchange(inputs: Argument[]): { isDone: boolean; reply: Uint8Array<ArrayBuffer> } {
  const rust = idle ?? (new WebAssembly.Instance(module).exports as unknown as Exports);
  // A trap leaves the stack and heap in any state, so only an instance that returns is used again.
  idle = undefined;
  const view = (address: number, length: number): Uint8Array =>
    new Uint8Array(rust.memory.buffer, address >>> 0, length);
  const buffers = inputs.map((input) =>
    input instanceof Uint8Array ? input : encoder.encode(input),
  );
  try {
    for (const bytes of buffers) view(rust.argument(bytes.length), bytes.length).set(bytes);
    const isDone = rust.call() === 1;
    const reply = view(rust.reply_address(), rust.reply_length()).slice();
    if (rust.memory.buffer.byteLength <= KEPT_MEMORY_BYTES) idle = rust;
    return { isDone, reply };
  } catch (cause) {
    const message = "the input is too large or too deeply nested to read";
    throw new Refusal("size_limit", message, { cause });
  }
}
