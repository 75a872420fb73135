// Getting in and out: from a key, through pairing, to a running desktop.
import { HttpAgent } from "@icp-sdk/core/agent";
import { messageOf, useUnsaved } from "neutron-ui";
import { create } from "zustand";

import { forgetBearers } from "../bus/agent/bearers.ts";
import { eraseStorage } from "../frames/erase.ts";
import { connectKernel } from "../kernel/client.ts";
import { roundMs } from "../kernel/lag.ts";
import { useShared } from "../state.ts";
import { type Keyring, openKeyring } from "./keyring.ts";
import { claim, claimWhileSignedIn } from "./pairing.ts";
import { isLocal, kernelId } from "./place.ts";
import { readPulse } from "./pulse.ts";
import { runSession } from "./run.ts";

/** What someone who is not inside sees. */
export type Standing =
  | { readonly is: "entering" }
  | { readonly is: "signed_out"; readonly problem?: string }
  | {
      readonly is: "stranger";
      readonly principal: string;
      readonly since?: "spent_link" | "removal";
    }
  | { readonly is: "failed"; readonly problem: string };

export const useStanding = create<Standing>(() => ({ is: "entering" }));

function stand(standing: Standing): void {
  // A browser that may not enter keeps no agent's way in, even if it was closed when it lost its own.
  if (standing.is === "signed_out" || standing.is === "stranger") forgetBearers();
  useStanding.setState(standing, true);
}

const otherTabs = new BroadcastChannel("neutron.sign-out");
otherTabs.onmessage = leave;

let keyring: Keyring | undefined;
let pairingCode: string | undefined;
let attempts = Promise.resolve();
let isSigningOut = false;

/** Attempts take turns, so that a link that arrives during one is not lost. */
export function enter(code?: string): void {
  attempts = attempts.then(async () => {
    const { session } = useShared.getState();
    if (session) return code === undefined ? undefined : claimWhileSignedIn(session.kernel, code);
    pairingCode = code ?? pairingCode;
    stand({ is: "entering" });
    await attempt().catch((error) => stand({ is: "failed", problem: messageOf(error) }));
  });
}

async function attempt(): Promise<void> {
  const keys = (keyring ??= await openKeyring());
  const identity = await keys.identity();
  if (!identity) return stand({ is: "signed_out" });
  const host = isLocal() ? location.origin : "https://icp-api.io";
  const agent = await HttpAgent.create({ identity, host, shouldFetchRootKey: isLocal() });
  const kernel = connectKernel(kernelId(), agent, await roundMs(agent, isLocal()));
  const principal = identity.getPrincipal().toText();

  let pulse = await readPulse(kernel);
  let since: "spent_link" | undefined;
  if (pairingCode !== undefined) {
    if (pulse) void claimWhileSignedIn(kernel, pairingCode);
    else if (await claim(kernel, pairingCode)) pulse = await readPulse(kernel);
    else since = "spent_link";
  }
  pairingCode = undefined;
  if (!pulse) return stand({ is: "stranger", principal, since });

  const { ended } = await runSession({ kernel, principal }, pulse, keys);
  void ended.then(async (cause) => {
    // Whoever sees the door may close the tab, so it waits until all is erased.
    if (isSigningOut) return;
    if (cause !== "removal")
      return stand({ is: "signed_out", problem: "Your sign-in has expired." });
    stand({ is: "stranger", principal, since: cause });
    await eraseStorage(useShared.getState().apps);
  });
}

export function signIn(): void {
  keyring?.signIn().then(
    () => enter(),
    (error) => stand({ is: "signed_out", problem: messageOf(error) }),
  );
}

export async function signOut(): Promise<void> {
  isSigningOut = true;
  const kernel = useShared.getState().session?.kernel;
  // A local key cannot come back, so it leaves its person's devices too. Signing out works without that.
  if (isLocal() && kernel)
    await Promise.allSettled([kernel.actor.device_remove(await kernel.agent.getPrincipal())]);
  forgetBearers();
  await keyring?.forget();
  otherTabs.postMessage(null);
  await eraseStorage(useShared.getState().apps);
  leave();
}

/** Reloading ends every frame, and drops all that was read as that person. */
function leave(): void {
  useUnsaved.setState(new Set(), true);
  location.reload();
}
