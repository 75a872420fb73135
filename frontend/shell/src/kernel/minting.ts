// Minting a token. Its secret is only in the reply, so a token whose reply was lost is revoked.
import { answer, type Kernel, type Minted, type MintRequest, Refused } from "./client.ts";

/** Names a lock, which tabs take in turn, and the stored list, which outlives a reload. */
const UNSEEN = "neutron.unseen-tokens.v1";
/** By then the network has run a request, or never will. */
const IN_DOUBT_MS = 10 * 60_000;

interface Unseen {
  readonly name: string;
  /** Tells it from a token of that name that was minted elsewhere. */
  readonly expiry: string;
  readonly sentAt: number;
}

export function mintToken(kernel: Kernel, request: MintRequest): Promise<Minted> {
  return navigator.locks.request(UNSEEN, async () => {
    await revokeListed(kernel);
    const { name } = request;
    const tokens = await answer(kernel.actor.token_list());
    if (tokens.some((token) => token.name === name)) {
      throw new Error(`A token is already named ${name}: revoke it, or choose another name.`);
    }
    const before = readUnseen();
    keepUnseen([...before, { name, expiry: expiryOf(request), sentAt: Date.now() }]);
    try {
      const minted = await answer(kernel.actor.token_mint(request));
      keepUnseen(before.filter((it) => it.name !== name));
      return minted;
    } catch (error) {
      if (error instanceof Refused) keepUnseen(before);
      throw error;
    }
  });
}

/** Gives the names of those that it revoked. */
export async function revokeUnseenTokens(kernel: Kernel): Promise<string[]> {
  if (readUnseen().length === 0) return [];
  return navigator.locks.request(UNSEEN, { ifAvailable: true }, (lock) =>
    lock ? revokeListed(kernel) : [],
  );
}

async function revokeListed({ actor }: Kernel): Promise<string[]> {
  const unseen = readUnseen();
  if (unseen.length === 0) return [];
  const names = (await answer(actor.token_list()))
    .filter((token) => unseen.some((it) => it.name === token.name && it.expiry === expiryOf(token)))
    .map(({ name }) => name);
  for (const name of names) await answer(actor.token_revoke(name));
  keepUnseen(
    unseen.filter(({ name, sentAt }) => !names.includes(name) && Date.now() < sentAt + IN_DOUBT_MS),
  );
  return names;
}

function expiryOf({ expires_at_ms }: Pick<MintRequest, "expires_at_ms">): string {
  return String(expires_at_ms[0] ?? "never");
}

function readUnseen(): Unseen[] {
  return JSON.parse(localStorage.getItem(UNSEEN) ?? "[]") as Unseen[];
}

function keepUnseen(unseen: readonly Unseen[]): void {
  localStorage.setItem(UNSEEN, JSON.stringify(unseen));
}
