// What the shell and the callback page say to each other. Only pages of the shell's origin hear it.

export const CHANNEL = "neutron:connections:v1";
/** Holds the id of the flow that the owner last went to sign in for. */
export const SAVED_FLOW = "neutron:connections:pending-flow:v1";

export interface Callback {
  readonly type: "neutron:connection:callback";
  readonly flow: string;
  readonly code?: string;
  /** Who says that it sent the code. */
  readonly issuer?: string;
  readonly error?: string;
}

export interface Result {
  readonly type: "neutron:connection:result";
  readonly flow: string;
  readonly ok: boolean;
  readonly error?: string;
}

export type Message = Callback | Result;
