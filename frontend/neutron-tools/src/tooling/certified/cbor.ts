// Decodes a stranger's CBOR. The SDK's decoder allocates whatever length an array claims, so a few
// bytes could use up the page's memory. It only gets input whose every item is known to be there.
import { Cbor } from "@icp-sdk/core/agent";
import { Tokenizer, Type, type Token } from "cborg";

const SELF_DESCRIBED = 55_799;
const MOST_DEPTH = 256;

export function decodeCbor(bytes: Uint8Array): unknown {
  // cborg's own `decode` has no limit on depth.
  const tokens = new Tokenizer(bytes, { allowBigInt: true });
  const next = (): Token => (tokens.done() ? refuse("ends early") : tokens.next());

  function stepOver({ type, value }: Token, depth: number): void {
    if (depth > MOST_DEPTH) refuse(`nests deeper than ${MOST_DEPTH} levels`);
    if (type === Type.float || type === Type.break) refuse("has an unknown kind of value");
    if (type === Type.tag) {
      if (value !== SELF_DESCRIBED) refuse("has an unknown tag");
      stepOver(next(), depth + 1);
    }
    if (type !== Type.array && type !== Type.map) return;
    for (let left = Number(value); left > 0; left--) {
      const member = next();
      if (left === Infinity && member.type === Type.break) return;
      // The decoder may read any key as text, and would then part ways with this walk.
      if (type === Type.map && member.type !== Type.string) refuse("has a key that is not text");
      stepOver(type === Type.map ? next() : member, depth + 1);
    }
  }

  stepOver(next(), 0);
  return Cbor.decode(bytes);
}

function refuse(fault: string): never {
  throw new Error(`the CBOR ${fault}`);
}
