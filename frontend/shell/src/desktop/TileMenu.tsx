// All that can be done to a tile, for the keyboard as much as the pointer.
import {
  ArrowDown,
  ArrowLeft,
  ArrowRight,
  ArrowUp,
  Columns2,
  Ellipsis,
  Layers,
  RotateCw,
  Rows2,
} from "lucide-react";
import { Button } from "neutron-ui";
import type { ReactNode } from "react";
import { Separator, SubmenuTrigger } from "react-aria-components";

import { carryTile, freeWorkspace, workspacesInUse } from "../layout/desk.ts";
import { arrange, neighbour } from "../layout/geometry.ts";
import { move, type TileNode, type Tree } from "../layout/tree.ts";
import { Action, ActionMenu, Actions } from "./menus.tsx";
import { changeWorkspace, openLauncher, orToast, useDesk } from "./store.ts";

const MOVES = [
  ["left", ArrowLeft],
  ["right", ArrowRight],
  ["up", ArrowUp],
  ["down", ArrowDown],
] as const;

interface TileMenuProps {
  node: TileNode;
  title: string;
  tree: Tree;
  onReload(): void;
}

export function TileMenu({ node, title, tree, onReload }: TileMenuProps): ReactNode {
  const desk = useDesk();
  const { instanceId } = node;
  const arrangement = arrange(tree);
  const free = freeWorkspace(desk);
  const carry = (number: number) =>
    orToast(() => useDesk.setState((now) => carryTile(now, node, number)));
  const swap = (target: string) =>
    changeWorkspace(({ tree }) => ({ tree: move(tree, instanceId, { target, side: "swap" }) }));

  return (
    <ActionMenu
      trigger={
        <Button variant="quiet" size="small" icon={Ellipsis} aria-label={`Arrange ${title}`} />
      }
    >
      <Action icon={Columns2} onAction={() => openLauncher({ target: instanceId, side: "right" })}>
        Split right
      </Action>
      <Action icon={Rows2} onAction={() => openLauncher({ target: instanceId, side: "down" })}>
        Split down
      </Action>
      <Separator />
      {MOVES.map(([side, icon]) => {
        const target = neighbour(arrangement, instanceId, side);
        return (
          target && (
            <Action key={side} icon={icon} onAction={() => swap(target)}>{`Move ${side}`}</Action>
          )
        );
      })}
      <SubmenuTrigger>
        <Action icon={Layers}>Move to workspace</Action>
        <Actions>
          {workspacesInUse(desk)
            .filter((number) => number !== desk.active)
            .map((number) => (
              <Action key={number} onAction={() => carry(number)}>{`Workspace ${number}`}</Action>
            ))}
          {free && <Action onAction={() => carry(free)}>New workspace</Action>}
        </Actions>
      </SubmenuTrigger>
      <Separator />
      <Action icon={RotateCw} onAction={onReload}>
        Reload
      </Action>
    </ActionMenu>
  );
}
