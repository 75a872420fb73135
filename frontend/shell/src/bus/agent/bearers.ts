// Agents' bearers, kept beside the owner's key so that a reload voids no waiting request.
import type { TokenInfo } from "../../kernel/client.ts";

const KEY = "neutron.agent-bearers.v1";

type Kept = Partial<Record<string, { expiry: string; bearer: string }>>;

const kept = (): Kept => JSON.parse(localStorage.getItem(KEY) ?? "{}") as Kept;

export function keepBearer({ name, expires_at_ms }: TokenInfo, bearer: string): void {
  const entry = { expiry: String(expires_at_ms[0]), bearer };
  localStorage.setItem(KEY, JSON.stringify({ ...kept(), [name]: entry }));
}

/** The expiry tells this token from another that has had its name. */
export function keptBearer({ name, expires_at_ms }: TokenInfo): string | undefined {
  const entry = kept()[name];
  const isLive = entry?.expiry === String(expires_at_ms[0]) && Number(entry.expiry) > Date.now();
  return isLive ? entry.bearer : undefined;
}

export function forgetBearers(): void {
  localStorage.removeItem(KEY);
}
