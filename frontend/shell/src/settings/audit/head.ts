// Reads the audit log's head, and checks that the subnet certifies it.
import {
  Cbor,
  Certificate,
  type HashTree,
  lookup_path,
  lookupResultToBuffer,
  reconstruct,
} from "@icp-sdk/core/agent";
import { Principal } from "@icp-sdk/core/principal";
import { bytesToHex } from "@noble/hashes/utils.js";

import { answer, type Kernel } from "../../kernel/client.ts";
import { rootKey } from "../network.ts";
import type { Head } from "./chain.ts";

export async function readCertifiedHead(kernel: Kernel): Promise<Head> {
  const { head, certificate, witness } = await answer(kernel.actor.audit_head());
  const canisterId = Principal.fromText(kernel.id);
  const verified = await Certificate.create({
    certificate,
    rootKey: rootKey(kernel),
    principal: { canisterId },
  }).catch(() => {
    throw new Error("The audit head's certificate is not valid, or this device's clock is wrong.");
  });

  const tree = Cbor.decode<HashTree>(witness);
  const certified = verified.lookup_path(["canister", canisterId.toUint8Array(), "certified_data"]);
  if (
    !holds(lookupResultToBuffer(certified), bytesToHex(await reconstruct(tree))) ||
    !holds(lookupResultToBuffer(lookup_path(["audit"], tree)), leafInHex(head))
  ) {
    throw new Error("The audit head is not the one that the subnet certified.");
  }
  return head;
}

function holds(found: Uint8Array | undefined, hex: string): boolean {
  return found !== undefined && bytesToHex(found) === hex;
}

function leafInHex({ first, next, digest }: Head): string {
  return [first, next].map((number) => number.toString(16).padStart(16, "0")).join("") + digest;
}
