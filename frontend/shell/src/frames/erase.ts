// Erases what apps have stored in this browser, for whoever uses it next.
import type { InstalledApp } from "../kernel/installed.ts";
import { addressOf } from "./address.ts";

const WAIT_MS = 5_000;

export async function eraseStorage(apps: readonly InstalledApp[]): Promise<void> {
  const erased = apps.flatMap((app) => {
    const { background, capabilities } = app.manifest;
    if (!background || !capabilities?.persistent_browser_storage) return [];
    const { src } = addressOf(app, { role: "background" }, background.path);
    // The kernel answers this with `Clear-Site-Data`, so no app has a say.
    return load(new URL("?erase=storage", src));
  });
  await Promise.all(erased);
}

/** Erases what they hold for anyone else, who may have left without signing out. */
export async function claimStorage(apps: readonly InstalledApp[], person: bigint): Promise<void> {
  const key = ({ id }: InstalledApp): string => `neutron.stores-for.v1.${id}`;
  const holder = String(person);
  await eraseStorage(apps.filter((app) => (localStorage.getItem(key(app)) ?? holder) !== holder));
  for (const app of apps) localStorage.setItem(key(app), holder);
}

async function load(url: URL): Promise<void> {
  const frame = document.createElement("iframe");
  await new Promise((onload) => {
    document.body.append(Object.assign(frame, { src: url.href, hidden: true, onload }));
    setTimeout(onload, WAIT_MS);
  });
  frame.remove();
}
