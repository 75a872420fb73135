// Every question that the shell puts to its owner for an app, and the answers that each can get.
import type { JsonValue, MsgBusToolDescriptor } from "neutron-tools/protocol";

import type { ApprovalDetail, Connection, KeyAction, ReservationScope } from "../kernel/client.ts";

export interface Asker {
  readonly appId: string;
  readonly appName: string;
  readonly role: "tile" | "tray" | "background";
}

/** A binary value is shown by these, and never by its bytes. */
export interface BlobSummary {
  readonly path: string;
  readonly bytes: number;
  readonly sha256: string;
}

export interface ToolTarget extends Omit<Asker, "role"> {
  readonly role: Asker["role"] | "backend";
}

export interface CanisterCall {
  /** Absent for the asker's own backend. */
  readonly canister?: string;
  readonly method: string;
  readonly mode: "query" | "update";
  readonly arguments: JsonValue;
  readonly blobs: readonly BlobSummary[];
}

export interface ReservationChange {
  readonly kind: "reserve" | "release";
  readonly scope: ReservationScope;
}

export type Question =
  | { readonly kind: "list_tools"; readonly target: ToolTarget }
  | {
      readonly kind: "call_tool";
      readonly target: ToolTarget;
      /** The name `*` stands for every tool of the target. */
      readonly tool: Pick<MsgBusToolDescriptor, "name" | "title" | "description">;
      readonly arguments?: JsonValue;
      readonly attachment?: { readonly mediaType: string; readonly bytes: number };
      /** Present for a tool that takes or returns an attachment. */
      readonly maxOutputBytes?: number;
      /** The answers to offer. */
      readonly durations: readonly Duration[];
    }
  | ({ readonly kind: "canister_call" } & CanisterCall)
  | {
      readonly kind: "backend_access";
      /** The manifest's reason for `backend_calls`. */
      readonly description: string;
      readonly changes: readonly ReservationChange[];
      /** Made after the changes. */
      readonly call?: CanisterCall;
    }
  | {
      readonly kind: "connect";
      readonly connection: Connection;
      readonly scopes: readonly string[];
      /** Opens the provider's window, within the owner's press. Throws if the browser blocks it. */
      open(): void;
    }
  | { readonly kind: "disconnect"; readonly connection: Connection }
  | { readonly kind: "approval"; readonly detail: ApprovalDetail }
  | {
      readonly kind: "open_tile";
      readonly appId: string;
      readonly appName: string;
      readonly tileId: string;
      readonly tileTitle: string;
      readonly createsTile: boolean;
    }
  | {
      readonly kind: "key_change";
      readonly slot: string;
      readonly purpose: string;
      readonly action: KeyAction;
    }
  | { readonly kind: "agent_mode"; readonly entrypoint: string; readonly token: string }
  | { readonly kind: "install_offer"; readonly url: string }
  | { readonly kind: "choose_wallet"; readonly wallets: readonly string[] };

export type Of<Kind extends Question["kind"]> = Extract<Question, { kind: Kind }>;

export type Duration = "once" | "session" | "always";

export interface Answers {
  list_tools: "once" | "session";
  call_tool: Duration;
  canister_call: true;
  backend_access: true;
  connect: true;
  disconnect: true;
  approval: true;
  open_tile: true;
  key_change: true;
  agent_mode: true;
  install_offer: true;
  /** An index into `wallets`. */
  choose_wallet: number;
}

/** The head of the queue, as the dialog gets it. */
export interface OpenPrompt {
  readonly id: number;
  readonly asker: Asker;
  readonly question: Question;
  readonly expiresAt: number;
  allow(answer: Answers[Question["kind"]]): void;
  /** `pauseMs` silences the app for longer than a refusal does; `Infinity` is for the session. */
  reject(pauseMs?: number): void;
}
