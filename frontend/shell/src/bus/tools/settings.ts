// The kernel tools by which a tile opens the shell's own form for one of its app's settings.
import { answer } from "../../kernel/client.ts";
import { learnTools } from "../../kernel/descriptors.ts";
import { invalid, requireOwner } from "../errors.ts";
import type { Session } from "../session.ts";
import { effects, kernelTool, object } from "./tool.ts";

const NAME = { type: "string", maxLength: 128 };
const SHOWN = {
  outputSchema: object({ presented: { const: true } }),
  annotations: effects("user_visible_ui"),
};

async function requireOwnersPress(caller: Session, act: string): Promise<void> {
  requireOwner(caller, act);
  await caller.requireGesture("Open a setting", "tile", "tray");
}

export const openAccount = kernelTool<{ provider: string; account?: string }>({
  descriptor: {
    name: "settings.open_account",
    title: "Connect an account",
    description: "Opens the form in which an owner adds or connects one of this app's accounts.",
    inputSchema: object({ provider: NAME }, { account: NAME }),
    ...SHOWN,
  },
  async run(asked, caller, { host }) {
    await requireOwnersPress(caller, "connect an account");
    host.showSetting({ ...asked, app: caller.app.id });
    return { presented: true };
  },
});

export const openRule = kernelTool<{ tool: string }>({
  descriptor: {
    name: "settings.open_rule",
    title: "Set a rule",
    description: "Opens the form in which an owner sets the rule on one of this app's tools.",
    inputSchema: object({ tool: NAME }),
    ...SHOWN,
  },
  async run({ tool }, caller, { host }) {
    await requireOwnersPress(caller, "set a rule");
    const app = host.apps().find(({ id }) => id === caller.app.id) ?? caller.app;
    // A tool that is off is not listed.
    const isOwn =
      (await answer(host.kernel.actor.rule_list())).some(
        (it) => it.tool === tool && it.app === app.id,
      ) || (await learnTools(host.kernel, app)).some(({ name }) => name === tool);
    if (!isOwn) throw invalid(`${app.name} has no tool ${tool}.`);
    host.showSetting({ tool });
    return { presented: true };
  },
});
