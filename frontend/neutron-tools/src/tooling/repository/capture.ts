// Takes a setup out of the address bar, and holds it for an hour so that it survives signing in.
import { between, exactly, isText, oneOf, type Guarded } from "../../json/shape.ts";
import { RepositoryProtocolError } from "./error.ts";
import {
  parseInternalSetupFragment,
  parseProviderSetupFragment,
  serializeInternalSetupFragment,
  type RepositorySetupReference,
} from "./links.ts";

const STORAGE_KEY = "neutron.repository-setup.v1";
const LIFETIME_MS = 3_600_000;
const RESERVED_KEYS = ["repo", "manifest", "digest", "claim"];

export type RepositorySetupStorage = Pick<Storage, "getItem" | "setItem" | "removeItem">;

const isPending = exactly({
  format: oneOf(1),
  captured_at_ms: between(Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER),
  reference: exactly<RepositorySetupReference>({ repo: isText, manifest: isText, digest: isText }),
});
export type PendingRepositorySetup = Guarded<typeof isPending>;

export interface RepositorySetupCaptureOptions {
  mode: "provider" | "internal";
  location: Pick<Location, "href">;
  storage: RepositorySetupStorage;
  history: Pick<History, "state" | "replaceState">;
  now?: number;
}

/** `stripped` says whether the fragment has left the address bar. */
export type RepositorySetupCapture =
  | { status: "none" }
  | { status: "captured"; reference: RepositorySetupReference; stripped: boolean }
  | { status: "storage_error"; error: unknown }
  | { status: "invalid"; error: unknown; stripped: boolean };

export function captureRepositorySetupFragment(
  options: RepositorySetupCaptureOptions,
): RepositorySetupCapture {
  const { mode, location, storage, history, now } = options;
  const url = new URL(location.href);
  const fragment = url.hash;
  const keys = new URLSearchParams(fragment.slice(1));
  if (!RESERVED_KEYS.some((key) => keys.has(key))) return { status: "none" };

  url.hash = "";
  const strip = (): boolean => succeeds(() => history.replaceState(history.state, "", url.href));
  let reference: RepositorySetupReference;
  try {
    reference = (mode === "internal" ? parseInternalSetupFragment : parseProviderSetupFragment)(
      fragment,
    );
  } catch (error) {
    const stripped = strip();
    // An earlier setup must not pass for the one that was just opened.
    if (stripped) succeeds(() => clearPendingRepositorySetup(storage));
    return { status: "invalid", error, stripped };
  }
  try {
    stagePendingRepositorySetup(storage, reference, now);
  } catch (error) {
    return { status: "storage_error", error };
  }
  return { status: "captured", reference, stripped: strip() };
}

export function stagePendingRepositorySetup(
  storage: RepositorySetupStorage,
  reference: RepositorySetupReference,
  now: number = Date.now(),
): PendingRepositorySetup {
  const pending = pendingSetup(reference, now);
  storage.setItem(STORAGE_KEY, JSON.stringify(pending));
  return pending;
}

/** Deletes a setup that is out of date or damaged. A damaged one throws `invalid_storage`. */
export function readPendingRepositorySetup(
  storage: RepositorySetupStorage,
  now: number = Date.now(),
): PendingRepositorySetup | null {
  const stored = storage.getItem(STORAGE_KEY);
  if (stored === null) return null;
  const pending = parseStored(stored);
  if (pending && now >= pending.captured_at_ms && now - pending.captured_at_ms <= LIFETIME_MS)
    return pending;
  clearPendingRepositorySetup(storage);
  if (pending) return null;
  throw new RepositoryProtocolError(
    "invalid_storage",
    "the stored setup is damaged: open its link again",
  );
}

export function clearPendingRepositorySetup(storage: RepositorySetupStorage): void {
  storage.removeItem(STORAGE_KEY);
}

function pendingSetup(unchecked: RepositorySetupReference, now: number): PendingRepositorySetup {
  const reference = parseInternalSetupFragment(serializeInternalSetupFragment(unchecked));
  return { format: 1, captured_at_ms: now, reference };
}

function parseStored(text: string): PendingRepositorySetup | undefined {
  try {
    const stored: unknown = JSON.parse(text);
    return isPending(stored) ? pendingSetup(stored.reference, stored.captured_at_ms) : undefined;
  } catch {
    return undefined;
  }
}

function succeeds(action: () => void): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}
