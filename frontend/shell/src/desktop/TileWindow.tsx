// One tile: its title bar and its frame.
import { Maximize2, Minimize2 } from "lucide-react";
import { Button, CloseButton, Confirm, noteUnsaved, useUnsaved } from "neutron-ui";
import { type PointerEvent, type ReactNode, useEffect, useState } from "react";

import { VisibleFrame } from "../frames/VisibleFrame.tsx";
import type { InstalledApp, Tile } from "../kernel/installed.ts";
import { closeTile, type Workspace } from "../layout/desk.ts";
import { arrange, dropAt, type Rect, WHOLE } from "../layout/geometry.ts";
import { isSplit, move, type TileNode } from "../layout/tree.ts";
import { AppIcon } from "./AppIcon.tsx";
import { follow, placed } from "./pointer.ts";
import { changeWorkspace, focusTile, useDesk } from "./store.ts";
import { TileMenu } from "./TileMenu.tsx";

interface TileWindowProps {
  node: TileNode & { readonly workspace: number };
  app: InstalledApp;
  tile: Tile;
  /** Absent while the tile is out of sight. */
  area?: Rect;
  /** Absent while another workspace is active. */
  workspace?: Workspace;
}

export function TileWindow({ node, app, tile, area, workspace }: TileWindowProps): ReactNode {
  const { instanceId } = node;
  const [loads, setLoads] = useState(0);
  const [dropArea, setDropArea] = useState<Rect>();
  const [ending, setEnding] = useState<{ verb: string; act(): void }>();
  useEffect(() => () => noteUnsaved(instanceId, false), [instanceId, loads, app.release]);
  // A restored tile loads when its workspace is first visited.
  if (workspace && loads === 0) setLoads(1);

  const hasCompany = workspace !== undefined && isSplit(workspace.tree);
  const end = (verb: string, act: () => void) =>
    useUnsaved.getState().has(instanceId) ? setEnding({ verb, act }) : act();
  const reload = () => end("Reload", () => setLoads(loads + 1));
  const close = () => end("Close", () => useDesk.setState((desk) => closeTile(desk, instanceId)));
  const toggleMaximised = () =>
    changeWorkspace(({ maximised }) => ({
      focused: instanceId,
      maximised: hasCompany && !maximised,
    }));

  function drag(press: PointerEvent<HTMLElement>): void {
    focusTile(instanceId);
    if (!workspace || area === WHOLE) return;
    const arrangement = arrange(workspace.tree);
    let drop: ReturnType<typeof dropAt>;
    follow(press, {
      onMove(point) {
        drop = dropAt(arrangement, point);
        setDropArea(drop?.target === instanceId ? undefined : drop?.area);
      },
      onEnd(released) {
        setDropArea(undefined);
        if (!released) return;
        changeWorkspace(({ tree }) => (drop ? { tree: move(tree, instanceId, drop) } : {}));
      },
    });
  }

  return (
    <>
      <div
        className="tile"
        role="group"
        aria-label={tile.title}
        data-instance={instanceId}
        data-focused={workspace?.focused === instanceId}
        inert={!area}
        style={placed(area ?? WHOLE)}
      >
        <div className="title-bar">
          <div className="tile-handle" onPointerDown={drag} onDoubleClick={toggleMaximised}>
            <AppIcon app={app} icon={tile.icon} />
            <strong className="truncate">{tile.title}</strong>
            {tile.title.toLowerCase() !== app.id && (
              <code className="truncate muted">{app.id}</code>
            )}
          </div>
          {workspace && (
            <TileMenu node={node} title={tile.title} tree={workspace.tree} onReload={reload} />
          )}
          {hasCompany && (
            <Button
              className="wide-only"
              variant="quiet"
              size="small"
              icon={workspace.maximised ? Minimize2 : Maximize2}
              aria-label={`${workspace.maximised ? "Restore" : "Maximise"} ${tile.title}`}
              onPress={toggleMaximised}
            />
          )}
          <CloseButton aria-label={`Close ${tile.title}`} onPress={close} />
        </div>
        {loads > 0 && (
          <VisibleFrame
            key={`${app.release}:${loads}`}
            app={app}
            surface={{ role: "tile", tileId: tile.id, instanceId, workspace: node.workspace }}
            path={tile.path}
            title={tile.title}
            asleep={!workspace}
            onReload={reload}
          />
        )}
      </div>
      {ending && (
        <Confirm
          danger
          title={`${ending.verb} ${tile.title}?`}
          confirmLabel={`${ending.verb} it`}
          onConfirm={ending.act}
          onClose={() => setEnding(undefined)}
        >
          <p>It holds work that is not saved, and that would be lost.</p>
        </Confirm>
      )}
      {dropArea && <div className="drop-area" style={placed(dropArea)} />}
    </>
  );
}
