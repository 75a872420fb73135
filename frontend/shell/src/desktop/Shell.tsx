// Everything that a signed-in owner sees.
import { type ReactNode, useEffect } from "react";

import { ActivityDialog } from "../activity/ActivityDialog.tsx";
import { ApprovalDialog } from "../approvals/ApprovalDialog.tsx";
import { Inbox } from "../approvals/Inbox.tsx";
import { Backgrounds } from "../frames/Backgrounds.tsx";
import { PromptDialog } from "../prompts/PromptDialog.tsx";
import { go, useRoute } from "../route.ts";
import { useOffer } from "../state.ts";
import { Banners } from "./Banners.tsx";
import { Launcher } from "./Launcher.tsx";
import { SettingsPane } from "./SettingsPane.tsx";
import { useShortcuts } from "./shortcuts.ts";
import { Stage } from "./Stage.tsx";
import { useOverlays } from "./store.ts";
import { Toasts } from "./Toasts.tsx";
import { TopBar } from "./TopBar.tsx";

export function Shell(): ReactNode {
  const { settings, inbox, activity, approval } = useRoute();
  const launcher = useOverlays((overlays) => overlays.launcher);
  const offer = useOffer();
  useShortcuts();
  useEffect(() => {
    if (offer) go("settings/apps");
  }, [offer]);

  return (
    <div className="shell">
      <TopBar inSettings={settings !== undefined} />
      <main>
        <div className="banners">
          <Banners />
          <Backgrounds />
        </div>
        <div className="panes">
          <Stage covered={settings !== undefined} />
          {settings && <SettingsPane page={settings} />}
        </div>
      </main>
      {launcher && <Launcher placement={launcher.placement} />}
      {activity && <ActivityDialog />}
      {inbox && <Inbox />}
      {approval !== undefined && <ApprovalDialog key={approval} id={approval} />}
      <PromptDialog />
      <Toasts />
    </div>
  );
}
