// The `test` of every spec: a paired browser, the CLI and an MCP client, all on one instance.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { test as base, type BrowserContext, expect, type Page } from "@playwright/test";

import { launchOptions, leavesLoopback } from "./harness/chromium.ts";
import { type Instance, neutron } from "./harness/instance.ts";
import { type AppId, install } from "./harness/packages.ts";
import { pair } from "./harness/shell.ts";

export { expect };
export * from "./harness/bus.ts";
export * from "./harness/shell.ts";

/** The one uncaught error that fails no test. */
export const DELIBERATE_CRASH = "This frame crashes on purpose.";

type Cli = (...command: string[]) => ReturnType<typeof neutron>;

interface Fixtures {
  /** An outside origin whose requests the test answers itself. */
  routedOrigin: string | undefined;
  /** Another browser. An uncaught error or a request that leaves loopback fails the test. */
  newContext(): Promise<BrowserContext>;
  /** The desktop, in a browser that is a device of the first owner until the test ends. */
  shell: Page;
  /** Holds the `dev` token: `read` and `write`. */
  mcp: Client;
  /** Installs test apps until the test ends. */
  installApps(...apps: AppId[]): Promise<void>;
}

export const test = base.extend<
  Fixtures,
  { instance: Instance & { repository: string }; cli: Cli }
>({
  instance: [JSON.parse(process.env.NEUTRON_TEST_INSTANCE ?? "null"), { scope: "worker" }],

  cli: [
    ({ instance }, use) => use((...command) => neutron(instance, ...command)),
    { scope: "worker" },
  ],

  launchOptions: [({ instance }, use) => use(launchOptions(instance)), { scope: "worker" }],

  routedOrigin: [undefined, { option: true }],

  async newContext({ browser, cli, routedOrigin }, use) {
    const before = await cli("people", "list");
    const contexts: BrowserContext[] = [];
    const faults: string[] = [];
    await use(async () => {
      const context = await browser.newContext();
      contexts.push(context);
      context.on("request", (request) => {
        if (new URL(request.url()).origin === routedOrigin) return;
        if (leavesLoopback(request.url())) faults.push(`A request left for ${request.url()}`);
      });
      context.on("weberror", (event) => {
        const { message, stack } = event.error();
        if (message !== DELIBERATE_CRASH) faults.push(stack || message);
      });
      return context;
    });
    for (const context of contexts) await context.close();
    // A person has only so many devices.
    for (const { person, devices } of await cli("people", "list")) {
      const remove = (...more: string[]) => cli("people", "remove", person.name, "--yes", ...more);
      const known = before.find((it) => it.person.id === person.id)?.devices;
      if (!known) await remove();
      for (const { principal } of known ? devices : []) {
        if (!known.some((it) => it.principal === principal)) await remove("--device", principal);
      }
    }
    expect(faults).toEqual([]);
  },

  context: async ({ newContext }, use) => use(await newContext()),

  async shell({ page, cli }, use) {
    await pair(page, (await cli("pair")).link);
    await use(page);
  },

  async mcp({ instance }, use) {
    const client = new Client({ name: "neutron-browser-tests", version: "0" });
    const requestInit = { headers: { Authorization: `Bearer ${instance.token}` } };
    await client.connect(
      new StreamableHTTPClientTransport(new URL(instance.mcpUrl), { requestInit }),
    );
    await use(client);
    await client.close();
  },

  async installApps({ instance, cli }, use) {
    const installed: AppId[] = [];
    await use(async (...apps) => {
      await install(instance, ...apps);
      installed.push(...apps);
    });
    for (const app of installed) await cli("app", "remove", app, "--yes");
  },
});
