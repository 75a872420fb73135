// Whose things the shell holds in this browser. They may have left without signing out.
import { forgetBearers } from "../bus/agent/bearers.ts";
import { useDesk } from "../desktop/store.ts";
import { EMPTY_DESK } from "../layout/desk.ts";

const HOLDER = "neutron.holder.v1";

export function claimShell(person: bigint): void {
  const holder = String(person);
  if ((localStorage.getItem(HOLDER) ?? holder) !== holder) {
    forgetBearers();
    useDesk.setState(EMPTY_DESK, true);
  }
  localStorage.setItem(HOLDER, holder);
}
