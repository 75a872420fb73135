// Where the browser keeps the identity that it signs with.
import type { Identity } from "@icp-sdk/core/agent";
import { ECDSAKeyIdentity } from "@icp-sdk/core/identity";
import { del, get, update } from "idb-keyval";

import { isLocal } from "./place.ts";

export interface Keyring {
  /** Undefined until the person signs in, and again when that has expired. */
  identity(): Promise<Identity | undefined>;
  /** May open a window, so call it straight from a click. */
  signIn(): Promise<unknown>;
  forget(): Promise<void>;
}

const OWNER_KEY = "neutron.owner-key.v1";

async function localIdentity(): Promise<Identity> {
  const fresh = (await ECDSAKeyIdentity.generate({ extractable: false })).getKeyPair();
  // One transaction, so that two tabs opened together end up with one key.
  await update<CryptoKeyPair>(OWNER_KEY, (stored) => stored ?? fresh);
  return ECDSAKeyIdentity.fromKeyPair((await get<CryptoKeyPair>(OWNER_KEY)) ?? fresh);
}

async function internetIdentity(): Promise<Keyring> {
  const { AuthClient } = await import("@icp-sdk/auth/client");
  const client = new AuthClient({
    identityProvider: "https://id.ai/authorize",
    // Work inside a frame is invisible to this page, and would count as idleness.
    idleOptions: { disableIdle: true },
  });
  return {
    identity: async () => (client.isAuthenticated() ? client.getIdentity() : undefined),
    signIn: () => client.signIn(),
    forget: () => client.signOut(),
  };
}

export async function openKeyring(): Promise<Keyring> {
  if (!isLocal()) return internetIdentity();
  return { identity: localIdentity, signIn: localIdentity, forget: () => del(OWNER_KEY) };
}
