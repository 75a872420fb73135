// Reads the address that a provider sent its popup back to. Anyone can write such an address.
import type { Callback } from "./channel.ts";

const FLOW_ID = /^[\w-]{16,256}$/;
const MAX_CODE_LENGTH = 4096;
const MAX_ERROR_LENGTH = 256;

/** Undefined if it names no flow. */
export function readRedirect(search: string, savedFlow: string | null): Callback | undefined {
  const query = new URLSearchParams(search);
  const flow = query.get("flow") ?? query.get("state") ?? savedFlow;
  if (flow === null || !FLOW_ID.test(flow)) return undefined;
  const callback = { type: "neutron:connection:callback", flow } as const;
  const error = query.get("error_description") || query.get("error");
  if (error) return { ...callback, error: error.slice(0, MAX_ERROR_LENGTH) };
  const code = query.get("code");
  if (!code) return { ...callback, error: "It sent no code." };
  if (code.length > MAX_CODE_LENGTH) return { ...callback, error: "Its code is too long." };
  const issuer = query.get("iss");
  return issuer === null ? { ...callback, code } : { ...callback, code, issuer };
}
