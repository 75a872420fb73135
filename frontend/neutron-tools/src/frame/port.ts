// This frame's port to the shell, and the calls that wait for there to be one.
import { demand, type Guard } from "../json/shape.ts";
import type { JsonValue } from "../json/value.ts";
import type { MsgBusCallOptions } from "../types/tools.ts";
import { AttachmentProtocolError } from "../wire/attachments.ts";
import { callOptions, type Channel } from "../wire/channel.ts";
import { cancelTurns } from "./turns.ts";

export interface PortWait {
  readonly seconds: number;
  error(message: string): Error;
}

const USUAL_WAIT: PortWait = { seconds: 2, error: (message) => new Error(message) };

let channel: Channel | undefined;
let parentKnown: Promise<unknown> = Promise.resolve();
const waiters = new Set<() => void>();

/** Waits for a port start only once the frame knows whom to take one from. */
export function holdWaitsUntil(settled: Promise<unknown>): void {
  parentKnown = settled;
}

export function adopt(next: Channel): void {
  close("The page was hidden or replaced before the answer came: try again");
  channel = next;
  for (const wake of waiters) wake();
}

export function disconnectMsgBus(): void {
  close("The message bus was disconnected");
  for (const wake of waiters) wake();
}

/** With a port at hand this sends at once, so a click's gesture still counts when the shell asks. */
export function withChannel<T>(
  send: (channel: Channel) => Promise<T>,
  wait = USUAL_WAIT,
): Promise<T> {
  if (channel) return send(channel);
  return nextPort(wait.seconds).then(() => {
    if (channel) return send(channel);
    throw wait.error("This frame is not connected to a Neutron shell. Open the app from the shell");
  });
}

export function exec<T = JsonValue>(
  action: string,
  payload: JsonValue = null,
  options: number | MsgBusCallOptions = 0,
): Promise<T> {
  return withChannel((channel) => channel.exec<T>(action, payload, callOptions(options)));
}

/** Like `exec`, but refuses a reply of another shape. */
export async function ask<T>(
  action: string,
  payload: JsonValue,
  options: number | MsgBusCallOptions,
  isReply: Guard<T>,
): Promise<T> {
  const reply = await exec(action, payload, options);
  return demand(isReply, reply, `The shell's reply to ${action} is malformed`);
}

function nextPort(seconds: number): Promise<void> {
  return new Promise((resolve) => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const wake = (): void => {
      waiters.delete(wake);
      clearTimeout(timer);
      resolve();
    };
    waiters.add(wake);
    void parentKnown.then(() => {
      if (waiters.has(wake)) timer = setTimeout(wake, seconds * 1000);
    });
  });
}

function close(reason: string): void {
  channel?.close(new Error(reason), new AttachmentProtocolError("ATTACHMENT_DISCONNECTED", reason));
  channel = undefined;
  cancelTurns(reason);
}
