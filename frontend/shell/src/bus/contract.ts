// Where the bus meets the rest of the shell.
import type { JsonValue } from "neutron-tools/protocol";

import type { SignIns } from "../connections/sign-ins.ts";
import type { Kernel, Person } from "../kernel/client.ts";
import type { InstalledApp } from "../kernel/installed.ts";
import type { Answers, OpenPrompt, Question } from "../prompts/questions.ts";
import type { AgentMode } from "./agent/mode.ts";

export type Surface =
  | {
      readonly role: "tile";
      readonly tileId: string;
      readonly instanceId: string;
      readonly workspace: number;
    }
  | { readonly role: "tray"; readonly instanceId: string }
  | { readonly role: "background" };

/** The root's answer to a request of another app in its turn. */
export interface AgentDecision {
  readonly at: number;
  readonly agent: string;
  readonly requester: string;
  readonly kind: string;
  readonly allowed: boolean;
  readonly reason: string;
}

export interface AgentState {
  readonly appName: string;
  readonly token: string;
  readonly running: boolean;
  readonly decisions: readonly AgentDecision[];
}

/** The rule on one of an app's tools, or one of its accounts at a provider. */
export type Setting =
  | { readonly tool: string }
  | { readonly app: string; readonly provider: string; readonly account?: string };

/** What the desktop does for the bus. */
export interface Host {
  readonly kernel: Kernel;
  /** Who is signed in. Their role can change at any time. */
  person(): Person;
  apps(): readonly InstalledApp[];
  activeWorkspace(): number;
  /** Focuses the tile in the active workspace, or opens it there. Throws when there is no room. */
  openTile(appId: string, tileId: string): { instanceId: string; opened: boolean };
  setBadge(appId: string, badge: number | null): void;
  dismissTray(appId: string): void;
  setUnsaved(instanceId: string, isUnsaved: boolean): void;
  /** Opens the review of a package or setup link that the owner has agreed to look at. */
  reviewOffer(kind: "package_url" | "repository_setup_url", url: string): void;
  showSetting(setting: Setting): void;
  toast(text: string): void;
  /** A person has deleted something, in the call with this row of the audit log. */
  offerUndo(appId: string, row: bigint): void;
  download(file: File, appName: string): void;
  /** Opens a stored request, unless the owner is busy with another, and resolves when it closes. */
  showApproval(id: bigint, signal: AbortSignal): Promise<void>;
  /** With no state, Agent Mode is off. */
  agentChanged(appId: string, state: AgentState | undefined): void;
  /** Called whenever the prompt at the head of the queue, or the number behind it, changes. */
  showPrompt(prompt: OpenPrompt | undefined, waiting: number): void;
  /** Called after the bus has stored a lasting grant, so that `apps` is read again. */
  grantsChanged(): Promise<void>;
}

export interface Registration {
  readonly iframe: HTMLIFrameElement;
  readonly app: InstalledApp;
  readonly surface: Surface;
  /** `"null"` for every frame but a background that has an origin of its own. */
  readonly origin: string;
  onConnect?(): void;
  /** The document's script runs. A tile gets a port without this, even on an error page. */
  onReady?(): void;
}

/** A grant that lasts while both of its frames do. */
export interface SessionGrant {
  readonly callerApp: string;
  readonly targetApp: string;
  /** Absent for leave to list. */
  readonly tool?: string;
  revoke(): void;
}

export interface Bus {
  /** Gives the frame a port, and a new one after each reload, until the returned function is called. */
  register(registration: Registration): () => void;
  /** Tells every frame of the app to read `topic` again. */
  publishState(appId: string, topic: string, revision: string): void;
  /** Drops all that is held for an app that was removed or replaced. */
  forgetApp(appId: string): void;
  sessionGrants(): SessionGrant[];
  readonly signIns: SignIns;
  readonly agents: Pick<AgentMode, "stop" | "disable" | "recheck">;
  close(): void;
}

/** The frame behind a request, as a handler sees it. */
export interface Caller {
  readonly endpoint: string;
  readonly app: InstalledApp;
  readonly surface: Surface;
  /** In whose shell it runs. */
  readonly person: Person;
  /** Aborts when the frame's session ends. */
  readonly signal: AbortSignal;
  /** Throws `REQUEST_CANCELLED` if the session has ended. Call it after every wait. */
  recheck(): void;
  /** Throws what `ask` would throw at once for a question of this kind, and opens nothing. */
  requireMayAsk(kind: Question["kind"]): void;
  /** Waits in the queue for the owner. Throws if they refuse, or if this frame may not ask. */
  ask<Q extends Question>(question: Q): Promise<Answers[Q["kind"]]>;
}

/** What a bus audit entry keeps of a self call, beside who made it. */
export interface SelfCallFacts {
  readonly method: string;
  readonly mode: "query" | "update";
  readonly metadataBytes: { input: number; output: number };
  readonly binaryFields: Record<"input" | "output", { count: number; bytes: number }>;
}

/** Rejects a request with this JSON as its `error`, in place of a serialised `Error`. */
export class WireError extends Error {
  readonly value: JsonValue;

  constructor(value: JsonValue) {
    super("The call was refused.");
    this.value = value;
  }
}
