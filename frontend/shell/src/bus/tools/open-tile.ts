// The kernel tool that opens or focuses a tile, and hands it a view.
import { endpointOf } from "../directory.ts";
import { busy, forbidden } from "../errors.ts";
import type { Parts } from "../parts.ts";
import type { Session } from "../session.ts";
import {
  APP_ID,
  BOOLEAN,
  effects,
  installedApp,
  INTEGER,
  kernelTool,
  object,
  TEXT,
} from "./tool.ts";

const MAX_PENDING_VIEWS = 16;

type Request = { appId: string; tileId: string; workspace?: number; view?: string };

export const openTile = kernelTool<Request>({
  descriptor: {
    name: "workspace.open_tile",
    title: "Open a tile",
    description: "Opens an app's tile in the active workspace, or focuses it if it is open there.",
    inputSchema: object(
      { appId: APP_ID, tileId: { type: "string", maxLength: 128, pattern: "^[a-z_0-9]+$" } },
      {
        workspace: { type: "integer", minimum: 1, maximum: 20 },
        reuseExisting: BOOLEAN,
        view: { type: "string", pattern: "^[a-z][a-z0-9_/-]{0,63}$" },
      },
    ),
    outputSchema: object({ instanceId: TEXT, workspace: INTEGER, opened: BOOLEAN }),
    annotations: effects("user_visible_ui"),
  },
  async run({ appId, tileId, workspace: wanted, view }, caller, bus, invocation) {
    const unasked = !invocation && (await opensUnasked(caller, appId));
    const workspace = wanted ?? bus.host.activeWorkspace();
    const names = findTile(bus, appId, tileId, workspace);
    if (!unasked) {
      const prefix = `app:${appId}:tile:${tileId}:`;
      const createsTile = ![...bus.directory.frames.keys()].some((it) => it.startsWith(prefix));
      await (invocation ?? caller).ask({ kind: "open_tile", appId, tileId, createsTile, ...names });
      findTile(bus, appId, tileId, workspace);
      if (invocation) (createsTile ? bus.agents.newTiles : bus.agents.focusedTiles).take();
    }
    if (view !== undefined && bus.pendingViews >= MAX_PENDING_VIEWS) {
      throw busy("Too many views are waiting for their tiles. Try again shortly.");
    }
    const { instanceId, opened } = bus.host.openTile(appId, tileId);
    void greet(
      bus,
      endpointOf(appId, { role: "tile", tileId, instanceId, workspace }),
      view,
      opened,
    );
    return { instanceId, workspace, opened };
  },
});

function findTile(
  bus: Parts,
  appId: string,
  tileId: string,
  workspace: number,
): { appName: string; tileTitle: string } {
  if (workspace !== bus.host.activeWorkspace()) {
    throw forbidden("Only the owner may switch workspaces.");
  }
  const { name, manifest } = installedApp(bus, appId);
  const tile = manifest.tiles.find(({ id }) => id === tileId);
  if (!tile) throw new Error(`${appId} has no tile '${tileId}'. See apps.describe.`);
  return { appName: name, tileTitle: tile.title };
}

async function opensUnasked(caller: Session, appId: string): Promise<boolean> {
  const mayOpen = caller.role === "tile" || (caller.role === "tray" && caller.app.id === appId);
  return mayOpen && caller.hasGesture();
}

/** While this waits, calls to the new tile wait too, rather than find it unknown. */
async function greet(
  bus: Parts,
  endpoint: string,
  view: string | undefined,
  opened: boolean,
): Promise<void> {
  if (view === undefined) {
    if (opened) await bus.directory.whenConnected(endpoint, bus.closing.signal);
    return;
  }
  bus.pendingViews++;
  const tile = await bus.directory.whenConnected(endpoint, bus.closing.signal);
  bus.pendingViews--;
  tile?.notify({ type: "neutron:tile:view", version: 1, view });
}
