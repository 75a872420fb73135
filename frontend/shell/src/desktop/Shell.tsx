// Everything that a signed-in person sees.
import { type ReactNode, useEffect } from "react";

import { ActivityDialog } from "../activity/ActivityDialog.tsx";
import { Answers } from "../approvals/Answers.tsx";
import { ApprovalDialog } from "../approvals/ApprovalDialog.tsx";
import { Inbox } from "../approvals/Inbox.tsx";
import { Backgrounds } from "../frames/Backgrounds.tsx";
import { useBrowserNotifications } from "../notify/browser.ts";
import { ConsentDialog } from "../oauth/ConsentDialog.tsx";
import { PromptDialog } from "../prompts/PromptDialog.tsx";
import { go, useRoute } from "../route.ts";
import { setOffer, toast, useIsOwner, useOffer, useShared } from "../state.ts";
import { Banners } from "./Banners.tsx";
import { Launcher } from "./Launcher.tsx";
import { SettingDialog, SettingsPane } from "./SettingsPane.tsx";
import { useShortcuts } from "./shortcuts.ts";
import { Stage } from "./Stage.tsx";
import { useOverlays } from "./store.ts";
import { Toasts } from "./Toasts.tsx";
import { TopBar } from "./TopBar.tsx";

export function Shell(): ReactNode {
  const { settings, inbox, activity, approval } = useRoute();
  const launcher = useOverlays((overlays) => overlays.launcher);
  const offer = useOffer();
  const setting = useShared((shared) => shared.setting);
  const isOwner = useIsOwner();
  useShortcuts();
  useBrowserNotifications();
  useEffect(() => {
    if (!offer) return;
    if (isOwner) return go("settings/apps");
    setOffer(undefined);
    toast("It takes an owner to install apps. Pass the link on to one.");
  }, [offer, isOwner]);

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
      {setting && isOwner && <SettingDialog setting={setting} />}
      <ConsentDialog />
      <PromptDialog />
      <Toasts>
        <Answers />
      </Toasts>
    </div>
  );
}
