// The sign-in that a client has asked for. It stays with the tab through pairing and reloads.
import { flushSync } from "react-dom";
import { create } from "zustand";

const HELD = "neutron.oauth-sign-in.v1";

/** The URL that the client opened. */
export const useSignIn = create<string | null>(() => sessionStorage.getItem(HELD));

export function takeSignIn(): void {
  const url = new URLSearchParams(location.hash.slice(1)).get("authorize");
  if (url === null) return;
  sessionStorage.setItem(HELD, url);
  history.replaceState(null, "", location.pathname);
  useSignIn.setState(url, true);
}

export function dropSignIn(): void {
  sessionStorage.removeItem(HELD);
  useSignIn.setState(null, true);
}

/** The dialog goes first, or the browser would warn of losing what was typed in it. */
export function returnToClient(url: string): void {
  flushSync(dropSignIn);
  location.replace(url);
}
