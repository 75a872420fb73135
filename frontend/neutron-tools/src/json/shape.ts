// Guards that compose into the exact shape of a message.
import { isJsonObject } from "./value.ts";

export type Guard<T> = (value: unknown) => value is T;
/** The type that a guard proves, so that a shape is written once. */
export type Guarded<G> = G extends Guard<infer T> ? T : never;

export const isText: Guard<string> = (value) => typeof value === "string";

export function matching(pattern: RegExp): Guard<string> {
  return (value): value is string => typeof value === "string" && pattern.test(value);
}

export function oneOf<const T>(...allowed: readonly T[]): Guard<T> {
  return (value): value is T => allowed.includes(value as T);
}

export function nullable<T>(guard: Guard<T>): Guard<T | null> {
  return (value): value is T | null => value === null || guard(value);
}

export function optional<T>(guard: Guard<T>): Guard<T | undefined> {
  return (value): value is T | undefined => value === undefined || guard(value);
}

export function between(least: number, most: number): Guard<number> {
  return (value): value is number =>
    typeof value === "number" && Number.isInteger(value) && value >= least && value <= most;
}

export function listOf<T>(guard: Guard<T>, least: number, most: number): Guard<T[]> {
  return (value): value is T[] =>
    Array.isArray(value) &&
    value.length >= least &&
    value.length <= most &&
    value.findIndex((item) => !guard(item)) < 0; // `every` would pass over gaps.
}

/** An object with these members and no others. */
export function exactly<T>(members: { [K in keyof T]-?: Guard<T[K]> }): Guard<T> {
  const guards = Object.entries<Guard<unknown>>(members);
  return (value): value is T =>
    isJsonObject(value) &&
    Object.keys(value).every((key) => Object.hasOwn(members, key)) &&
    guards.every(([key, guard]) => guard(value[key]));
}

export function demand<T>(guard: Guard<T>, value: unknown, refusal: string): T {
  if (!guard(value)) throw new Error(refusal);
  return value;
}
