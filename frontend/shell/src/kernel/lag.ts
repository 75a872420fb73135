// One node answers a query, and it may not have seen the last round. So reads wait for a change to spread.
import { Actor, type HttpAgent } from "@icp-sdk/core/agent";

const MAINNET_ROUND_MS = 1_000;
const ROUNDS_TO_SPREAD = 1.5;

type Method = (...args: unknown[]) => Promise<unknown>;

/** A local replica says how long its rounds are. Usually they take no time. */
export async function roundMs(agent: HttpAgent, isLocal: boolean): Promise<number> {
  return isLocal ? Number((await agent.status()).round_ms ?? 0) : MAINNET_ROUND_MS;
}

/** Makes the actor's queries wait after its updates. Gives the function that tells of anyone else's. */
export function readAfterWrites(actor: Actor, round: number): () => void {
  let spreadAt = 0;
  const noteChange = (): void => void (spreadAt = performance.now() + round * ROUNDS_TO_SPREAD);
  const methods = actor as unknown as Record<string, Method>;
  for (const [name, { annotations }] of Actor.interfaceOf(actor)._fields) {
    const send = methods[name] as Method;
    methods[name] = async (...args) => {
      if (annotations.length === 0) return send(...args).finally(noteChange);
      const wait = spreadAt - performance.now();
      if (wait > 0) await new Promise((resolve) => setTimeout(resolve, wait));
      return send(...args);
    };
  }
  return noteChange;
}
