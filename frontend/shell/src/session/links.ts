// Links that bring something in their fragment: a pairing code, a repository's setup, or a sign-in.
import { messageOf } from "neutron-ui";

import { takeSignIn } from "../oauth/held.ts";
import { setOffer, toast, useShared } from "../state.ts";
import { keepDestination, takeDestination } from "./destination.ts";
import { enter, useStanding } from "./entry.ts";

/** Where `neutron-tools/repository` holds a setup. It loads Wasm, so it is imported only when needed. */
const HELD_SETUP = "neutron.repository-setup.v1";

export function followLinks(): void {
  addEventListener("hashchange", () => {
    const code = takePairingCode();
    if (code !== undefined) enter(code);
    if (hasSetupFragment()) offerSetup();
    takeSignIn();
    noteDestination();
  });
  takeSignIn();
  enter(takePairingCode());
  if (hasSetupFragment() || sessionStorage.getItem(HELD_SETUP)) offerSetup();
  useStanding.subscribe(noteDestination);
  useShared.subscribe(({ offer, session }, before) => {
    if (before.offer && !offer) sessionStorage.removeItem(HELD_SETUP);
    if (offer !== before.offer) noteDestination();
    if (session && !before.session) resume();
  });
}

/** A setup link leaves the address bar as soon as it is read. */
function destination(): string {
  const { offer } = useShared.getState();
  return location.hash || (offer ? new URL(offer.url).hash : "");
}

function noteDestination(): void {
  if (useStanding.getState().is === "stranger" && destination()) keepDestination(destination());
}

function resume(): void {
  const kept = takeDestination();
  if (kept && !destination()) location.hash = kept;
}

function fragment(): URLSearchParams {
  return new URLSearchParams(location.hash.slice(1));
}

function takePairingCode(): string | undefined {
  const rest = fragment();
  const code = rest.get("pair");
  if (code === null) return undefined;
  rest.delete("pair");
  history.replaceState(null, "", rest.size > 0 ? `#${rest}` : location.pathname);
  return code.trim();
}

function hasSetupFragment(): boolean {
  return ["repo", "manifest", "digest"].some((key) => fragment().has(key));
}

function offerSetup(): void {
  captureSetup().catch((error) => toast(`That setup link cannot be used. ${messageOf(error)}`));
}

async function captureSetup(): Promise<void> {
  const repository = await import("neutron-tools/repository");
  const storage = sessionStorage;
  const capture = repository.captureRepositorySetupFragment({
    mode: "internal",
    location,
    storage,
    history,
  });
  if ("error" in capture) throw capture.error;
  const held = repository.readPendingRepositorySetup(storage);
  if (!held) return;
  const url = repository.appendRepositorySetupFragment(location.origin, held.reference);
  setOffer({ kind: "repository_setup_url", url });
}
