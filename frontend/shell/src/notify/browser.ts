// The browser's own notifications, for when the shell is open and its person is elsewhere.
import { useEffect } from "react";
import { create } from "zustand";

import { answer, type Kernel } from "../kernel/client.ts";
import { useKernel, usePrincipal } from "../state.ts";
import { cyclesWarning, Listener, type Message } from "./news.ts";

/** Holds the principal of whoever switched them on, so that the next to sign in here starts without. */
const WANTED_BY = "neutron.notify.wanted-by";
const WARNED_AT = "neutron.notify.warned-at";
const INTERVAL_MS = 5_000;

const useWantedBy = create(() => ({ principal: localStorage.getItem(WANTED_BY) }));

export function useIsOn(): boolean {
  const isWanted = useWantedBy().principal === usePrincipal();
  return isWanted && globalThis.Notification?.permission === "granted";
}

/** Shows one at once, which is the only way to learn that a phone's browser will not. */
export async function switchOn(principal: string): Promise<void> {
  const unable = "This browser shows no notifications from a page. Add a place above instead.";
  if (!("Notification" in globalThis)) throw new Error(unable);
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Error("The browser did not allow it. Allow notifications in this site's settings.");
  }
  try {
    const [title, body] = ["Neutron: This is a test", "Notifications will appear like this."];
    show({ tag: "test", title, body, place: "settings/notifications" });
  } catch (cause) {
    throw new Error(unable, { cause });
  }
  localStorage.setItem(WANTED_BY, principal);
  useWantedBy.setState({ principal });
}

export function switchOff(): void {
  localStorage.removeItem(WANTED_BY);
  useWantedBy.setState({ principal: null });
}

/** It asks for itself, since the desktop stops following the kernel while its tab is hidden. */
export function useBrowserNotifications(): void {
  const [kernel, isOn] = [useKernel(), useIsOn()];
  useEffect(() => {
    if (!isOn) return;
    const listener = new Listener();
    // A look that fails is made good by the next, and the desktop says when the kernel is silent.
    const next = (): void => void look(kernel, listener).catch(() => {});
    const timer = setInterval(next, INTERVAL_MS);
    next();
    return () => clearInterval(timer);
  }, [kernel, isOn]);
}

async function look({ actor }: Kernel, listener: Listener): Promise<void> {
  // Another tab may have switched them off.
  if (!localStorage.getItem(WANTED_BY)) return switchOff();
  const pulse = await answer(actor.pulse());
  const ids = new Set(pulse.pending_approvals);
  const listed = ids.size > 0 ? await answer(actor.approval_list([])) : [];
  const [isPresent, now] = [document.hasFocus(), Date.now()];
  const waiting = listed.filter(({ id }) => ids.has(id));
  const news = listener.hear(waiting, isPresent, now);
  if (news) show(news);
  const warning = cyclesWarning(pulse, now - Number(localStorage.getItem(WARNED_AT)));
  if (warning && !isPresent) {
    localStorage.setItem(WARNED_AT, String(now));
    show(warning);
  }
}

function show({ tag, title, body, place }: Message): void {
  const notification = new Notification(title, { body, tag });
  notification.onclick = () => {
    window.focus();
    location.hash = place;
    notification.close();
  };
}
