// Using a pairing link's code.
import { hasCode } from "neutron-ui/errors";

import { answer, type Kernel } from "../kernel/client.ts";
import { useShared } from "../state.ts";
import { deviceLabel } from "./device.ts";

/** False for a code that is used or has expired. Any other failure is thrown, and leaves the code good. */
export async function claim(kernel: Kernel, code: string): Promise<boolean> {
  try {
    await answer(kernel.actor.pair_claim(code, [deviceLabel(navigator.userAgent)]));
    return true;
  } catch (error) {
    // The kernel usually turns such a code away before consensus, where a refusal is only text.
    if (hasCode(error, "unauthenticated") || String(error).includes("(unauthenticated)")) {
      return false;
    }
    throw error;
  }
}

/** Only the kernel knows whom a link is for. A spent one is just how people find their way back. */
export async function claimWhileSignedIn(kernel: Kernel, code: string): Promise<void> {
  try {
    await claim(kernel, code);
  } catch (error) {
    if (hasCode(error, "conflict")) useShared.setState({ hasAnothersLink: true });
    else console.error(error);
  }
}
