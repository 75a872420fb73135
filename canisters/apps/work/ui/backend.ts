// The app's canister tools. Their types are generated from its descriptors.
import { backendOf, hasCode, type Read } from "neutron-ui/app";

import type { Tools } from "./generated/tools.ts";

export const { read, write, useRead, usePages } = backendOf<Tools>("work");

export type Output<Name extends keyof Tools> = Tools[Name]["output"];
export type Card = Output<"work.items.list">["items"][number];
export type Item = Output<"work.items.move">;
export type Status = Card["status"];

export const STATUSES = [
  "backlog",
  "ready",
  "in_progress",
  "in_review",
  "done",
  "cancelled",
] as const;

/** Its dialog is open, so it was there a moment ago. */
export function unlessDeleted<T>(read: Read<T>, noun: string): Read<T> {
  if (!hasCode(read.error, "not_found")) return read;
  return { data: read.data, error: new Error(`This ${noun} has been deleted.`) };
}
