// The system's Chromium, able to reach loopback and nothing else.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import type { LaunchOptions } from "@playwright/test";

import type { Instance } from "./instance.ts";

/** Replaces Playwright's list, which turns off storage partitioning and so a frame's storage. */
const DISABLED_FEATURES = [
  "AvoidUnnecessaryBeforeUnloadCheckSync",
  "HttpsUpgrades",
  "PaintHolding",
  "MediaRouter",
  "OptimizationHints",
  "NetworkTimeServiceQuerying",
  // Each window would start renderers that no test uses.
  "InitialWebUI",
  "PreloadTopChromeWebUI",
  "SpareRendererForSitePerProcess",
  "WebUIOmniboxAimPopup",
  "WebUIOmniboxFullPopup",
  "WebUIOmniboxPopup",
  "WebUIReloadButton",
];

/** A browser's executable, unless the environment's `setting` names another. */
export function onPath(name: string, setting: string): string {
  const places = process.env.PATH?.split(delimiter).map((dir) => join(dir, name));
  const found = process.env[setting] ?? places?.find(existsSync);
  if (!found) throw new Error(`Install ${name}, or name its executable in ${setting}.`);
  return found;
}

export function launchOptions(instance: Instance): LaunchOptions {
  // Every port of `localhost` leads to the instance, so 8000 works and a real 8000 is left alone.
  const replica = `127.0.0.1:${new URL(instance.url).port}`;
  const hosts = [
    `MAP localhost ${replica}`,
    `MAP *.localhost ${replica}`,
    "MAP 127.0.0.1 127.0.0.1",
    "MAP * ~NOTFOUND",
  ];
  return {
    executablePath: onPath("chromium", "CHROMIUM"),
    args: [
      `--host-resolver-rules=${hosts.join(",")}`,
      `--disable-features=${DISABLED_FEATURES.join(",")}`,
      "--no-proxy-server",
      "--disable-gpu",
      "--disable-quic",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  };
}

export function leavesLoopback(address: string): boolean {
  const { protocol, hostname } = new URL(address);
  return /^(http|ws)s?:$/.test(protocol) && !/^((.+\.)?localhost|127\.0\.0\.1)$/.test(hostname);
}
