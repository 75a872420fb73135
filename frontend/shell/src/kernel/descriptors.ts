// What each app's tools say of themselves. Listing takes an update, so each set is read once.
import type { MsgBusToolDescriptor } from "neutron-tools/protocol";

import { answer, type AppInfo, type Credential, type Kernel, optional, Refused } from "./client.ts";

type Descriptor = MsgBusToolDescriptor;

interface Listing {
  readonly digest: string;
  readonly reply: Promise<Descriptor[]>;
  tools?: Descriptor[];
}

/** By app. */
const listings = new Map<string, Listing>();

/** Without a credential, all that the person may call. */
export async function listTools(
  { actor }: Kernel,
  app: AppInfo,
  credential?: Credential,
): Promise<Descriptor[]> {
  const request = {
    credential: optional(credential),
    listed_only: [] as [],
    app: optional(app.id),
    words: [] as [],
    known: [] as [],
  };
  const { tools, unavailable } = await answer(actor.tools(request));
  if (unavailable[0]) {
    const message = `${app.name} did not list its tools: ${unavailable[0].reason}`;
    throw new Refused({ code: "unavailable", message });
  }
  return tools
    .filter((tool) => tool.app === app.id)
    .map(({ descriptor }) => JSON.parse(descriptor) as Descriptor);
}

/** Starts the listing, unless it is there or under way. One that fails is made again next time. */
export function learnTools(kernel: Kernel, app: AppInfo): Promise<Descriptor[]> {
  const earlier = listingOf(app);
  if (earlier) return earlier.reply;
  const listing: Listing = { digest: app.tools_digest, reply: listTools(kernel, app) };
  listings.set(app.id, listing);
  listing.reply.then(
    (tools) => (listing.tools = tools),
    () => listings.get(app.id) === listing && listings.delete(app.id),
  );
  return listing.reply;
}

/** False until the listing has come. */
export function isKnownToBeAnUpdate(app: AppInfo, name: string): boolean {
  const tool = listingOf(app)?.tools?.find((tool) => tool.name === name);
  return tool !== undefined && (writes(tool) || tool.annotations?.["neutron:awaits"] === true);
}

export function writes({ annotations }: Descriptor): boolean {
  return annotations?.readOnlyHint !== true;
}

export function isUndoableDelete({ annotations = {} }: Descriptor): boolean {
  const route = annotations["neutron:route"] as { method: string } | undefined;
  const deletes = route?.method === "DELETE" || annotations.destructiveHint === true;
  return deletes && annotations["neutron:undo"] === "undoable";
}

function listingOf({ id, tools_digest }: AppInfo): Listing | undefined {
  const listing = listings.get(id);
  return listing?.digest === tools_digest ? listing : undefined;
}
