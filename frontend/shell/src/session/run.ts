// A person's time at the desktop: joins the bus to the rest of the shell, and parts them again.
import { noteUnsaved } from "neutron-ui";

import type { Bus } from "../bus/contract.ts";
import { createBus } from "../bus/index.ts";
import { closeTray, setBadge, showTile, useDesk, useOverlays } from "../desktop/store.ts";
import { claimStorage } from "../frames/erase.ts";
import type { Pulse } from "../kernel/client.ts";
import { listInstalled } from "../kernel/installed.ts";
import { showApproval } from "../route.ts";
import {
  personOf,
  refreshApps,
  type Session,
  setOffer,
  showSetting,
  showToast,
  toast,
  useShared,
} from "../state.ts";
import { claimShell } from "./holder.ts";
import type { Keyring } from "./keyring.ts";
import { type Ending, followPulse } from "./pulse.ts";

export async function runSession(
  signer: Omit<Session, "bus">,
  pulse: Pulse,
  keyring: Keyring,
): Promise<{ ended: Promise<Ending> }> {
  const { kernel } = signer;
  claimShell(pulse.person.id);
  const apps = await listInstalled(kernel);
  await claimStorage(apps, pulse.person.id);
  let agentChanges = 0;
  const bus: Bus = createBus({
    kernel,
    person: () => personOf(useShared.getState()),
    apps: () => useShared.getState().apps,
    activeWorkspace: () => useDesk.getState().active,
    openTile: showTile,
    setBadge,
    dismissTray: closeTray,
    setUnsaved: noteUnsaved,
    showSetting,
    reviewOffer: (kind, url) => setOffer({ kind, url }),
    toast,
    offerUndo: (app, row) => showToast({ deletion: { app, row } }),
    showPrompt: (prompt, waiting) => useOverlays.setState({ prompt, waiting }),
    grantsChanged: refreshApps,
    download,
    showApproval,
    agentChanged(appId, agent) {
      useOverlays.setState({ agent });
      bus.publishState(appId, "agent_mode", String(++agentChanges));
    },
  });
  const session = { ...signer, bus };
  useShared.setState({ session, apps, pulse, unreachable: false });

  const ended = followPulse(session, keyring).finally(() => {
    bus.close();
    useShared.setState({ session: undefined, toasts: [], hasAnothersLink: false });
    useOverlays.setState(useOverlays.getInitialState(), true);
  });
  return { ended };
}

function download(file: File, appName: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: file.name }).click();
  URL.revokeObjectURL(href);
  toast(`${appName} saved ${file.name}.`);
}
