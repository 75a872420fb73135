// Apps' buttons in the top bar. A tray's frame exists only while its popover is open.
import { Button, CloseButton } from "neutron-ui";
import { type ReactNode, useState } from "react";

import { VisibleFrame } from "../frames/VisibleFrame.tsx";
import type { InstalledApp, Page } from "../kernel/installed.ts";
import { useApps } from "../state.ts";
import { AppIcon } from "./AppIcon.tsx";
import { Count, shortCount } from "./Count.tsx";
import { closeTray, newInstanceId, useOverlays } from "./store.ts";

interface TrayProps {
  app: InstalledApp;
  tray: Page;
}

export function Trays(): ReactNode {
  return (
    <div className="trays">
      {useApps().map(
        (app) =>
          app.manifest.tray && (
            <Tray key={`${app.id}:${app.release}`} app={app} tray={app.manifest.tray} />
          ),
      )}
    </div>
  );
}

function Tray({ app, tray }: TrayProps): ReactNode {
  const isOpen = useOverlays((overlays) => overlays.tray === app.id);
  const badge = useOverlays((overlays) => overlays.badges.get(app.id) ?? 0);
  return (
    <div onKeyDownCapture={(event) => event.key === "Escape" && closeTray(app.id)}>
      <Button
        variant="quiet"
        aria-label={badge > 0 ? `${tray.title}, ${shortCount(badge)}` : tray.title}
        aria-expanded={isOpen}
        onPress={() => useOverlays.setState({ tray: isOpen ? undefined : app.id })}
      >
        <AppIcon app={app} icon={tray.icon} />
        <Count value={badge} />
      </Button>
      {isOpen && <TrayPopover app={app} tray={tray} />}
    </div>
  );
}

/** Not a library popover: those close on a click in a prompt, which would cancel the tray's own question. */
function TrayPopover({ app, tray }: TrayProps): ReactNode {
  const [instanceId, setInstanceId] = useState(newInstanceId);
  const close = () => closeTray(app.id);
  return (
    <>
      <div className="tray-underlay" onClick={close} />
      <section className="tray popover" aria-label={tray.title}>
        <div className="title-bar">
          <AppIcon app={app} icon={tray.icon} />
          <strong className="truncate">{tray.title}</strong>
          <code className="grow truncate muted">{app.id}</code>
          <CloseButton aria-label={`Close ${tray.title}`} onPress={close} />
        </div>
        <VisibleFrame
          key={instanceId}
          app={app}
          surface={{ role: "tray", instanceId }}
          path={tray.path}
          title={tray.title}
          onReload={() => setInstanceId(newInstanceId())}
        />
      </section>
    </>
  );
}
