// What the whole shell shares while a person is signed in.
import { create } from "zustand";
import { useShallow } from "zustand/react/shallow";

import type { Bus, Setting } from "./bus/contract.ts";
import { claimStorage } from "./frames/erase.ts";
import type { Kernel, Person, Pulse } from "./kernel/client.ts";
import { type InstalledApp, listInstalled } from "./kernel/installed.ts";
import { isOwner } from "./kernel/roles.ts";

export interface Session {
  readonly kernel: Kernel;
  readonly principal: string;
  readonly bus: Bus;
}

export interface InstallOffer {
  readonly kind: "package_url" | "repository_setup_url";
  readonly url: string;
}

/** The call in which a person deleted something. */
export interface Deletion {
  readonly app: string;
  readonly row: bigint;
}

type ToastContent = { readonly text: string } | { readonly deletion: Deletion };

interface Shared {
  readonly session?: Session;
  readonly apps: readonly InstalledApp[];
  readonly pulse?: Pulse;
  /** The last poll got no answer. */
  readonly unreachable: boolean;
  readonly offer?: InstallOffer;
  readonly setting?: Setting;
  /** A pairing link for someone else was opened here. */
  readonly hasAnothersLink?: boolean;
  readonly toasts: readonly (ToastContent & { readonly id: string; close(): void })[];
}

const TOAST_MS = 5_000;
const MAX_TOASTS = 3;

export const useShared = create<Shared>(() => ({ apps: [], unreachable: false, toasts: [] }));

function signedIn({ session }: Shared): Session {
  if (!session) throw new Error("Nobody is signed in.");
  return session;
}

export function personOf({ pulse }: Shared): Person {
  if (!pulse) throw new Error("Nobody is signed in.");
  return pulse.person;
}

export const usePerson = (): Person => useShared(useShallow(personOf));
export const useIsOwner = (): boolean => isOwner(usePerson());
export const useKernel = (): Kernel => useShared(signedIn).kernel;
export const usePrincipal = (): string => useShared(signedIn).principal;
export const useBus = (): Bus => useShared(signedIn).bus;
export const useApps = (): readonly InstalledApp[] => useShared((shared) => shared.apps);
export const usePulse = (): Pulse | undefined => useShared((shared) => shared.pulse);
/** Of the last write to any app. */
export const useWriteRevision = (): bigint =>
  useShared(({ pulse }) => pulse?.writes.reduce((a, { revision: b }) => (a > b ? a : b), 0n) ?? 0n);
export const useOffer = (): InstallOffer | undefined => useShared((shared) => shared.offer);

export function useAppName(): (id: string) => string {
  const apps = useApps();
  return (id) => apps.find((app) => app.id === id)?.name ?? id;
}

let refreshesBegun = 0;
let refreshShown = 0;

export async function refreshApps(): Promise<void> {
  const session = signedIn(useShared.getState());
  const person = personOf(useShared.getState());
  const turn = ++refreshesBegun;
  const apps = await listInstalled(session.kernel);
  await claimStorage(apps, person.id);
  const before = useShared.getState();
  if (before.session !== session || turn < refreshShown) return;
  refreshShown = turn;
  for (const { id, release } of before.apps) {
    if (!apps.some((app) => app.id === id && app.release === release)) session.bus.forgetApp(id);
  }
  useShared.setState({ apps });
}

export function setOffer(offer: InstallOffer | undefined): void {
  useShared.setState({ offer });
}

export function showSetting(setting: Setting | undefined): void {
  useShared.setState({ setting });
}

export function toast(text: string): void {
  setTimeout(showToast({ text }), TOAST_MS);
}

/** Gives the function that takes it away. */
export function showToast(content: ToastContent): () => void {
  const id = crypto.randomUUID();
  const close = (): void =>
    useShared.setState(({ toasts }) => ({ toasts: toasts.filter((shown) => shown.id !== id) }));
  const added = { ...content, id, close };
  useShared.setState(({ toasts }) => ({ toasts: [...toasts, added].slice(-MAX_TOASTS) }));
  return close;
}
