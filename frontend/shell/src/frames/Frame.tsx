// An app's iframe, registered with the bus before its document loads.
import { type ReactNode, useEffectEvent, useLayoutEffect, useRef, useState } from "react";

import type { Surface } from "../bus/contract.ts";
import type { InstalledApp } from "../kernel/installed.ts";
import { useBus } from "../state.ts";
import { addressOf } from "./address.ts";

export interface FrameProps {
  app: InstalledApp;
  surface: Surface;
  path: string;
  title: string;
  /** Keeps the document, but takes its port away. */
  asleep?: boolean;
  onConnect?(): void;
  onReady?(): void;
  onLoad?(src: string): void;
}

/** Give it a new `key` to load it again, as a new release needs. */
export function Frame({
  app,
  surface,
  path,
  title,
  asleep,
  onConnect,
  onReady,
  onLoad,
}: FrameProps): ReactNode {
  const bus = useBus();
  const ref = useRef<HTMLIFrameElement>(null);
  // Fixed for the life of the element: a tile carried to another workspace must not reload.
  const [{ origin, ...attributes }] = useState(() => addressOf(app, surface, path));
  const workspace = surface.role === "tile" ? surface.workspace : undefined;

  const register = useEffectEvent((iframe: HTMLIFrameElement) =>
    bus.register({ iframe, app, surface, origin, onConnect, onReady }),
  );
  useLayoutEffect(
    () => (asleep || !ref.current ? undefined : register(ref.current)),
    [asleep, workspace],
  );

  return (
    <iframe
      {...attributes}
      ref={ref}
      title={title}
      referrerPolicy="no-referrer"
      onLoad={() => onLoad?.(attributes.src)}
    />
  );
}
