// "Read this topic again": sent to an app's frames, and kept for those that connect later.
import type { AppStateChangeEnvelope } from "neutron-tools/protocol";

import type { Directory } from "./directory.ts";
import type { Session } from "./session.ts";

const MAX_TOPICS = 64;
const MAX_APPS = 128;

interface Change {
  readonly envelope: AppStateChangeEnvelope;
  /** By frame, since a tile in a hidden workspace keeps its document but not its session. */
  readonly seenBy: WeakSet<HTMLIFrameElement>;
}

export class AppState {
  readonly #directory: Directory;
  readonly #apps = new Map<string, Map<string, Change>>();

  constructor(directory: Directory) {
    this.#directory = directory;
  }

  /** Returns how many frames were told. */
  publish(appId: string, topic: string, revision: string, publisher?: Session): number {
    const change: Change = {
      envelope: { type: "neutron:app:state", version: 1, topic, revision },
      seenBy: new WeakSet(publisher && [publisher.iframe]),
    };
    const topics = this.#apps.get(appId) ?? new Map<string, Change>();
    keepNewest(topics, topic, change, MAX_TOPICS);
    keepNewest(this.#apps, appId, topics, MAX_APPS);
    const others = this.#directory.sessionsOf(appId).filter((session) => session !== publisher);
    for (const session of others) deliver(change, session);
    return others.length;
  }

  replay(session: Session, reloaded: boolean): void {
    for (const change of this.#apps.get(session.app.id)?.values() ?? []) {
      if (reloaded || !change.seenBy.has(session.iframe)) deliver(change, session);
    }
  }

  forgetApp(appId: string): void {
    this.#apps.delete(appId);
  }
}

function deliver(change: Change, session: Session): void {
  change.seenBy.add(session.iframe);
  session.notify(change.envelope);
}

export function keepNewest<T>(map: Map<string, T>, key: string, value: T, limit: number): void {
  map.delete(key);
  map.set(key, value);
  const [oldest = key] = map.keys();
  if (map.size > limit) map.delete(oldest);
}
