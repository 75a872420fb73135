// Keeps the desktop in step with the kernel.
import { hasCode } from "neutron-ui/errors";

import { eraseStorage } from "../frames/erase.ts";
import { answer, type Kernel, type Pulse } from "../kernel/client.ts";
import { revokeUnseenTokens } from "../kernel/minting.ts";
import { refreshApps, type Session, toast, useShared } from "../state.ts";
import type { Keyring } from "./keyring.ts";

export type Ending = "removal" | "expiry";

const INTERVAL_MS = 2_000;

/** Undefined when the signer is nobody's device. */
export async function readPulse(kernel: Kernel): Promise<Pulse | undefined> {
  try {
    return await answer(kernel.actor.pulse());
  } catch (error) {
    if (hasCode(error, "unauthenticated", "owner_only")) return undefined;
    throw error;
  }
}

/** Polls while the page is visible, until this device is removed or its sign-in expires. */
export async function followPulse({ kernel, bus }: Session, keyring: Keyring): Promise<Ending> {
  for (;;) {
    await nextBeat();
    try {
      const pulse = await readPulse(kernel);
      if (!pulse) return "removal";
      const before = useShared.getState().pulse;
      if (before && revisions(pulse) !== revisions(before)) kernel.noteChange();
      if (!before || appsKey(pulse) !== appsKey(before)) await followApps(pulse);
      for (const { app, revision } of pulse.writes) {
        const known = before?.writes.find((write) => write.app === app)?.revision;
        if (revision !== known) bus.publishState(app, "backend", String(revision));
      }
      await bus.agents.recheck();
      useShared.setState({ pulse, unreachable: false });
      for (const name of await revokeUnseenTokens(kernel)) {
        toast(`The token ${name} is revoked, since the reply with its secret was lost.`);
      }
    } catch {
      if (!(await keyring.identity())) return "expiry";
      useShared.setState({ unreachable: true });
    }
  }
}

function revisions(pulse: Pulse): string {
  const writes = pulse.writes.map(({ revision }) => revision);
  return [appsKey(pulse), writes, pulse.pending_approvals, pulse.answered_approvals].join(" ");
}

/** Changes when an app does, or which of them this person may use. */
function appsKey({ apps_revision, apps: [named] }: Pulse): string {
  return `${apps_revision} ${named ?? "*"}`;
}

/** What an app has stored here goes with the right to use it. */
async function followApps({ apps: [named] }: Pulse): Promise<void> {
  const lost = useShared.getState().apps.filter(({ id }) => named && !named.includes(id));
  await refreshApps();
  await eraseStorage(lost);
}

async function nextBeat(): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, INTERVAL_MS));
  if (!document.hidden) return;
  await new Promise((resolve) =>
    document.addEventListener("visibilitychange", resolve, { once: true }),
  );
}
