// The kernel tool by which an app suggests another. Nothing is fetched until the owner agrees.
import { requireOwner } from "../errors.ts";
import { randomId } from "../shapes.ts";
import { effects, kernelTool, object, TEXT } from "./tool.ts";

const MAX_URL_LENGTH = 4096;
const LOOPBACK = /^((.+\.)?localhost|127(\.\d+){3}|\[::1\])$/;

type Offer = { kind: "package_url" | "repository_setup_url"; url: string };

export const installOffer = kernelTool<Offer>({
  descriptor: {
    name: "apps.install_offer",
    title: "Offer an app",
    description: "Asks the owner to review a package or a repository's setup link.",
    inputSchema: object({
      kind: { enum: ["package_url", "repository_setup_url"] },
      url: { type: "string", maxLength: MAX_URL_LENGTH },
    }),
    outputSchema: object({ presented: { const: true }, requestId: TEXT }),
    annotations: effects("user_visible_ui"),
  },
  audited({ kind, url }) {
    const parsed = URL.parse(url);
    return { kind, url: parsed && parsed.origin + parsed.pathname };
  },
  async run({ kind, url: given }, caller, { host }, invocation) {
    requireOwner(caller, "install an app");
    if (!invocation) await caller.requireGesture("Offer an app", "tile", "tray");
    const allowLoopbackHttp = location.protocol === "http:";
    // The owner reads the parsed form, in which no character is invisible.
    const { href: url, pathname } = parseUrl(given, allowLoopbackHttp);
    if (kind === "repository_setup_url") {
      const { parseRepositorySetupUrl } = await import("neutron-tools/repository");
      parseRepositorySetupUrl(url, { allowLoopbackHttp });
    } else if (!pathname.endsWith(".neutron")) {
      throw new Error("A package's URL must have a path that ends in .neutron.");
    }
    await (invocation ?? caller).ask({ kind: "install_offer", url });
    host.reviewOffer(kind, url);
    return { presented: true, requestId: randomId() };
  },
});

function parseUrl(text: string, allowLoopbackHttp: boolean): URL {
  const url = URL.parse(text);
  const isLocal = allowLoopbackHttp && url?.protocol === "http:" && LOOPBACK.test(url.hostname);
  if (!url || !(url.protocol === "https:" || isLocal) || url.username || url.password) {
    throw new Error("An offer needs an https URL with no user name or password.");
  }
  if (url.href.length > MAX_URL_LENGTH) throw new Error("The offer's URL is too long.");
  return url;
}
