// Menus that open from a button.
import type { LucideIcon } from "lucide-react";
import { type ReactNode, useState } from "react";
import {
  Menu,
  MenuItem,
  type MenuItemProps,
  MenuTrigger,
  Popover,
  type PopoverProps,
} from "react-aria-components";

import { useOverlays } from "./store.ts";

export function ActionMenu({
  trigger,
  children,
}: {
  trigger: ReactNode;
  children: ReactNode;
}): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const isPrompting = useOverlays((overlays) => overlays.prompt !== undefined);
  // An open menu holds the focus and hides the page from screen readers, so it gives way to a prompt.
  if (isOpen && isPrompting) setOpen(false);
  return (
    <MenuTrigger isOpen={isOpen} onOpenChange={setOpen}>
      {trigger}
      <Actions placement="bottom end" offset={6}>
        {children}
      </Actions>
    </MenuTrigger>
  );
}

export function Action({
  icon: Icon,
  children,
  ...props
}: MenuItemProps & { icon?: LucideIcon; children: string }): ReactNode {
  return (
    <MenuItem {...props} className="menu-item" textValue={children}>
      {Icon && <Icon />}
      {children}
    </MenuItem>
  );
}

export function Actions({ children, ...props }: PopoverProps & { children: ReactNode }): ReactNode {
  return (
    <Popover {...props} className="popover">
      <Menu className="menu">{children}</Menu>
    </Popover>
  );
}
