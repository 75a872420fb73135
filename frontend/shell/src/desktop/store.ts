// The desktop's own state: the desk, which survives a reload, and what floats above it.
import { messageOf } from "neutron-ui";
import { create } from "zustand";

import type { AgentState } from "../bus/contract.ts";
import { addTile, amend, type Desk, type Workspace } from "../layout/desk.ts";
import { keepDesk, keptDesk } from "../layout/keeping.ts";
import { type Placement, type TileNode, tilesOf } from "../layout/tree.ts";
import type { OpenPrompt } from "../prompts/questions.ts";
import { go } from "../route.ts";
import { toast } from "../state.ts";

export const useDesk = create<Desk>(keptDesk);
useDesk.subscribe(keepDesk);

interface Overlays {
  /** With a placement, the launcher fills one half of a split. */
  readonly launcher?: { readonly placement?: Placement };
  /** The app whose tray is open. */
  readonly tray?: string;
  readonly badges: ReadonlyMap<string, number | null>;
  readonly prompt?: OpenPrompt;
  readonly waiting: number;
  readonly agent?: AgentState;
}

export const useOverlays = create<Overlays>(() => ({ badges: new Map(), waiting: 0 }));

export function openLauncher(placement?: Placement): void {
  useOverlays.setState({ launcher: { placement }, tray: undefined });
}

export function closeTray(appId: string): void {
  if (useOverlays.getState().tray === appId) useOverlays.setState({ tray: undefined });
}

export function setBadge(appId: string, badge: number | null): void {
  useOverlays.setState(({ badges }) => ({ badges: new Map(badges).set(appId, badge) }));
}

/** Ids sort by age, so that tiles can keep one order in the document. */
export function newInstanceId(): string {
  return `${Date.now().toString(36)}-${crypto.randomUUID().slice(0, 8)}`;
}

export function showWorkspace(active: number): void {
  useDesk.setState({ active });
  go("");
}

/** Changes the active workspace. */
export function changeWorkspace(change: (workspace: Workspace) => Partial<Workspace>): void {
  useDesk.setState((desk) => amend(desk, change));
}

export function focusTile(focused: string): void {
  changeWorkspace(() => ({ focused }));
}

/** Focuses the tile, or opens it. A placement always opens another. Throws when there is no room. */
export function showTile(
  appId: string,
  tileId: string,
  placement?: Placement,
): { instanceId: string; opened: boolean } {
  const desk = useDesk.getState();
  const isSame = (tile: TileNode) => tile.appId === appId && tile.tileId === tileId;
  const open = placement ? undefined : tilesOf(desk.workspaces[desk.active]?.tree).find(isSame);
  const instanceId = open?.instanceId ?? newInstanceId();
  if (open) focusTile(instanceId);
  else useDesk.setState(addTile(desk, { instanceId, appId, tileId }, placement));
  go("");
  return { instanceId, opened: !open };
}

/** For the owner's own actions, which may find no room. */
export function orToast(action: () => unknown): void {
  try {
    action();
  } catch (error) {
    toast(messageOf(error));
  }
}
