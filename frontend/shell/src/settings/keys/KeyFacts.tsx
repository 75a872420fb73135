// What the kernel records of a reserved key.
import { bytesToHex } from "@noble/hashes/utils.js";
import { Badge, Facts, Time } from "neutron-ui";
import type { ReactNode } from "react";

import type { KeyGeneration, KeySlot } from "../../kernel/client.ts";
import { usePrincipal } from "../../state.ts";
import { count, formatCycles } from "../units.ts";
import type { Owners } from "./keys.ts";

const FINGERPRINT_DIGITS = 16;

interface KeyFactsProps {
  slot: KeySlot;
  owners: Owners;
}

export function KeyFacts({ slot, owners }: KeyFactsProps): ReactNode {
  const self = usePrincipal();
  const holder = slot.key_holder.toText();
  const [previous] = slot.previous;
  const [lastUsedAt] = slot.last_used_at_ms;
  return (
    <Facts
      facts={{
        Current: <Generation {...slot.current} />,
        Previous: previous && <Generation {...previous} />,
        Holder: (
          <>
            {owners.get(holder)} <code>{holder}</code>{" "}
            {holder === self && <Badge tone="info">This browser</Badge>}
            {!owners.has(holder) && <Badge tone="warning">No longer an owner</Badge>}
          </>
        ),
        Reserved: <Time at={slot.created_at_ms} />,
        Use: (
          <>
            {count(slot.derivations, "derivation")}, {formatCycles(slot.cycles)} cycles
            {lastUsedAt !== undefined && (
              <>
                , last <Time at={lastUsedAt} />
              </>
            )}
          </>
        ),
      }}
    />
  );
}

function Generation({ generation, key_name, public_fingerprint }: KeyGeneration): ReactNode {
  const [fingerprint] = public_fingerprint.map(bytesToHex);
  return (
    <>
      Generation {generation},{" "}
      {fingerprint ? (
        <>
          fingerprint <code title={fingerprint}>{fingerprint.slice(0, FINGERPRINT_DIGITS)}</code>
        </>
      ) : (
        "not used yet"
      )}{" "}
      {key_name === "test_key_1" && <Badge tone="warning">Test key: not for real secrets</Badge>}
    </>
  );
}
