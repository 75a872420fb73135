// What a test app does on the bus. Calls resolve to `{ok}` or `{error}`.
import type { Frame } from "@playwright/test";

import { clickInNewFrame } from "./shell.ts";

export function endpointOf(tile: Frame): string {
  const query = new URL(tile.url()).searchParams;
  return `app:${query.get("app")}:tile:${query.get("tile")}:instance:${query.get("instance")}`;
}

/** Calls a function of the SDK in that frame. */
export const invoke = (frame: Frame, name: string, ...args: unknown[]) =>
  frame.evaluate(({ name, args }) => settle(sdk[name](...args)), { name, args });

export const call = (from: Frame, target: string, name: string, args: object = {}) =>
  invoke(from, "callTool", { target, name, arguments: args });

/** Runs `action` in the frame's handler of a real click, which gives it focus and a gesture. */
export async function onClick(frame: Frame, action: () => Promise<unknown>) {
  await frame.evaluate(`void (globalThis.pressed = new Promise((resolve) => {
    document.querySelector("button").onclick = () => resolve(settle((${action})()));
  }))`);
  await clickInNewFrame(frame.getByRole("button", { name: "Press" }));
  return frame.evaluate(() => pressed);
}
