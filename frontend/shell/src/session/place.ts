// Which Neutron this page belongs to, and on which network.
import { canisterIdFromUrl } from "neutron-tools/src/runtime.js";

export const isLocal = (): boolean => location.hostname.endsWith(".localhost");

export function kernelId(): string {
  // The origin alone: a link's `?canisterId=` must not point the owner's key at another canister.
  const id = canisterIdFromUrl(location.origin);
  if (!id)
    throw new Error("This address names no canister. Open the link that `neutron pair` prints.");
  return id;
}
