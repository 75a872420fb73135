// The strip at the top, which belongs to the shell alone: no frame is ever drawn over it.
import { History, Inbox, Plus, Search, Settings } from "lucide-react";
import { Button } from "neutron-ui";
import { type ReactNode, useEffect } from "react";

import { useHasNews } from "../activity/news.ts";
import { freeWorkspace, workspacesInUse } from "../layout/desk.ts";
import logo from "../logo.svg";
import { go, openSettings } from "../route.ts";
import { useIsOwner, useShared } from "../state.ts";
import { AccountMenu } from "./AccountMenu.tsx";
import { AgentControls } from "./AgentControls.tsx";
import { Count, shortCount } from "./Count.tsx";
import { LAUNCHER_KEYS } from "./shortcuts.ts";
import { openLauncher, showWorkspace, useDesk } from "./store.ts";
import { Trays } from "./Trays.tsx";

export function TopBar({ inSettings }: { inSettings: boolean }): ReactNode {
  const pending = useShared((shared) => shared.pulse?.pending_approvals.length ?? 0);
  const isOwner = useIsOwner();
  useEffect(() => {
    document.title = pending > 0 ? `(${pending}) Neutron` : "Neutron";
  }, [pending]);

  return (
    <header className="top-bar">
      <a className="brand" href="#" aria-label="Neutron desktop">
        <img src={logo} alt="" width={22} height={22} />
        <span className="wide-only">Neutron</span>
      </a>
      <Button
        className="launch"
        variant="quiet"
        icon={Search}
        aria-label="Launcher"
        onPress={() => openLauncher()}
      >
        <span className="wide-only grow">Launcher</span>
        <kbd className="wide-only" data-keys={LAUNCHER_KEYS} />
      </Button>
      <Workspaces inSettings={inSettings} />
      <AgentControls />
      <Trays />
      <ActivityButton />
      <Button
        variant="quiet"
        icon={Inbox}
        aria-label={pending > 0 ? `Approvals, ${shortCount(pending)} waiting` : "Approvals"}
        onPress={() => go("approvals")}
      >
        <span className="wide-only">Approvals</span> <Count value={pending} />
      </Button>
      <Button
        variant="quiet"
        icon={Settings}
        aria-label="Settings"
        aria-current={inSettings && "page"}
        onPress={() => openSettings(isOwner)}
      >
        <span className="wide-only">Settings</span>
      </Button>
      <AccountMenu />
    </header>
  );
}

function ActivityButton(): ReactNode {
  const hasNews = useHasNews();
  return (
    <Button
      variant="quiet"
      icon={History}
      className={hasNews ? "has-news" : ""}
      aria-label={hasNews ? "Activity, with new changes by agents" : "Activity"}
      onPress={() => go("activity")}
    >
      <span className="wide-only">Activity</span>
    </Button>
  );
}

function Workspaces({ inSettings }: { inSettings: boolean }): ReactNode {
  const desk = useDesk();
  const free = freeWorkspace(desk);
  return (
    <nav className="workspaces" aria-label="Workspaces">
      {workspacesInUse(desk).map((number) => (
        <Button
          key={number}
          variant="quiet"
          size="small"
          aria-label={`Workspace ${number}`}
          aria-current={number === desk.active && !inSettings}
          onPress={() => showWorkspace(number)}
        >
          {number}
        </Button>
      ))}
      {free && desk.workspaces[desk.active] && (
        <Button
          variant="quiet"
          size="small"
          icon={Plus}
          aria-label="New workspace"
          onPress={() => showWorkspace(free)}
        />
      )}
    </nav>
  );
}
