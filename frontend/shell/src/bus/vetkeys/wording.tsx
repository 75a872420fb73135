// What each change to a key does, as a tile's prompt and the Keys page both say it.
import { Notice } from "neutron-ui";
import type { ReactNode } from "react";

import type { KeyAction } from "../../kernel/client.ts";

interface Change {
  readonly title: string;
  readonly verb: string;
  readonly effect: string;
  /** What is lost for good. */
  readonly loss?: string;
}

export function describeChange(action: KeyAction): Change {
  if ("reserve" in action) {
    return {
      title: "Give this app an encryption key?",
      verb: "Reserve",
      effect:
        "The app can then get the key in the browser of anyone who may use it, on your cycles. You become the key's holder, who alone can change it.",
    };
  }
  if ("enable" in action) {
    return {
      title: "Enable this key?",
      verb: "Enable",
      effect: "The app can get the key again, and read what it encrypted with it.",
    };
  }
  if ("disable" in action) {
    return {
      title: "Disable this key?",
      verb: "Disable",
      effect:
        "Nothing is lost, but the app cannot get the key until you enable it. A browser that has the key already may keep it.",
    };
  }
  if ("rotate" in action) {
    return {
      title: "Rotate this key?",
      verb: "Rotate",
      effect:
        "Nothing is lost. The app gets a new generation of the key, and can use the old one until you retire it.",
    };
  }
  if ("transfer" in action) {
    return {
      title: "Transfer this key?",
      verb: "Transfer",
      effect: `The key stays the same. From now on only ${action.transfer.toText()} can change or retire it, or give it back.`,
    };
  }
  if ("retire_generation" in action) {
    const generation = `generation ${action.retire_generation}`;
    return {
      title: `Retire ${generation} of this key?`,
      verb: "Retire generation",
      effect: "First let the app encrypt its data again with the current generation.",
      loss: `Whatever is still encrypted with ${generation} can never be read again.`,
    };
  }
  return {
    title: "Retire this key for good?",
    verb: "Retire key",
    effect: "Reserving it again makes a different key. To stop its use for a while, disable it.",
    loss: "Everything that the app encrypted with this key can never be read again, even from a backup.",
  };
}

export function Consequences({ action }: { action: KeyAction }): ReactNode {
  const { effect, loss } = describeChange(action);
  return (
    <>
      {loss && (
        <Notice tone="danger" title="This can lose data, and cannot be undone">
          {loss}
        </Notice>
      )}
      <p>{effect}</p>
    </>
  );
}
