// Questions for the owner, shown one at a time in the order they were asked.
import { KernelPolicyError } from "neutron-tools/protocol";

import type { Answers, Asker, OpenPrompt, Question } from "./questions.ts";

const MAX_PER_APP = 4;
const MAX_OVERALL = 32;
const LIFETIME_MS = 60_000;
const REFUSAL_PAUSE_MS = 10_000;

type Answer = Answers[Question["kind"]];
type Show = (prompt: OpenPrompt | undefined, waiting: number) => void;

interface Entry {
  readonly asker: Asker;
  readonly question: Question;
  resolve(answer: Answer): void;
  reject(error: unknown): void;
  release(): void;
}

export class PromptQueue {
  readonly #show: Show;
  readonly #entries = new Set<Entry>();
  readonly #pausedUntil = new Map<string, number>();
  #head?: { entry: Entry; prompt: OpenPrompt; timer: ReturnType<typeof setTimeout> };
  #lastId = 0;

  constructor(show: Show) {
    this.#show = show;
  }

  /** Resolves with the owner's answer. Aborting `signal` withdraws the question. */
  ask<Q extends Question>(
    asker: Asker,
    question: Q,
    signal: AbortSignal,
  ): Promise<Answers[Q["kind"]]> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      this.requireRoom(asker.appId);
      const withdraw = (): void => this.#fail([entry], signal.reason);
      const entry: Entry = {
        asker,
        question,
        resolve: resolve as Entry["resolve"],
        reject,
        release: () => signal.removeEventListener("abort", withdraw),
      };
      signal.addEventListener("abort", withdraw);
      this.#entries.add(entry);
      this.#advance();
    });
  }

  get isAsking(): boolean {
    return this.#entries.size > 0;
  }

  /** Ends the app's pause. */
  forgetApp(appId: string): void {
    this.#pausedUntil.delete(appId);
  }

  /** Throws if the app is paused or the queue is full. */
  requireRoom(appId: string): void {
    const pauseMs = (this.#pausedUntil.get(appId) ?? 0) - Date.now();
    if (pauseMs > 0) throw paused(pauseMs);
    if (this.#entries.size >= MAX_OVERALL || this.#entriesOf(appId).length >= MAX_PER_APP) {
      throw new KernelPolicyError(
        "UI_BUSY",
        "Too many questions are waiting for the owner. Ask again when one has been answered.",
      );
    }
  }

  #entriesOf(appId: string): Entry[] {
    return [...this.#entries].filter((entry) => entry.asker.appId === appId);
  }

  #remove(entry: Entry): boolean {
    entry.release();
    return this.#entries.delete(entry);
  }

  #fail(entries: readonly Entry[], error: unknown): void {
    for (const entry of entries) if (this.#remove(entry)) entry.reject(error);
    this.#advance();
  }

  #advance(): void {
    const [first] = this.#entries;
    if (first !== this.#head?.entry) {
      clearTimeout(this.#head?.timer);
      this.#head = first && {
        entry: first,
        prompt: this.#open(first),
        timer: setTimeout(() => this.#fail([first], expired()), LIFETIME_MS),
      };
    }
    this.#show(this.#head?.prompt, Math.max(this.#entries.size - 1, 0));
  }

  /** Only a prompt's first answer counts, so a double click never decides the next one. */
  #open(entry: Entry): OpenPrompt {
    const { asker, question } = entry;
    return {
      id: ++this.#lastId,
      asker,
      question,
      expiresAt: Date.now() + LIFETIME_MS,
      allow: (answer) => {
        if (!this.#remove(entry)) return;
        entry.resolve(answer);
        this.#advance();
      },
      reject: (chosenPauseMs = 0) => {
        if (!this.#remove(entry)) return;
        entry.reject(new Error("User rejected"));
        const pauseMs = Math.max(chosenPauseMs, REFUSAL_PAUSE_MS);
        this.#pausedUntil.set(asker.appId, Date.now() + pauseMs);
        this.#fail(this.#entriesOf(asker.appId), paused(pauseMs));
      },
    };
  }
}

function paused(pauseMs: number): Error {
  const left = pauseMs > REFUSAL_PAUSE_MS ? "" : ` for another ${Math.ceil(pauseMs / 1000)} s`;
  const message = `This app's questions are paused${left}, since you refused one.`;
  return new KernelPolicyError("APP_PAUSED", message, {
    // JSON has no infinity.
    retryAfterMs: Math.min(pauseMs, Number.MAX_SAFE_INTEGER),
  });
}

function expired(): Error {
  return new KernelPolicyError("REQUEST_EXPIRED", "The owner did not answer in time. Ask again.");
}
