// The instance's MCP tools, for the root of an agent's turn.
import { isJsonObject, type JsonObject } from "neutron-tools/protocol";

import { whileCurrent } from "../../canisters/frame.ts";
import { answer } from "../../kernel/client.ts";
import { mayApprove } from "../../kernel/roles.ts";
import type { Invocation } from "../agent/invocation.ts";
import { invalid } from "../errors.ts";
import { arrayOf, effects, kernelTool, OBJECT, object, TEXT } from "./tool.ts";

function rootOf(invocation: Invocation | undefined): Invocation {
  if (invocation?.isRoot) return invocation;
  throw invalid("Only the root of an agent's turn may use the instance's MCP tools.");
}

function callMcp(root: Invocation, params: JsonObject): Promise<JsonObject> {
  root.recheck();
  return whileCurrent(root, root.turn.token.mcp("tools/call", params));
}

export const listMcpTools = kernelTool({
  descriptor: {
    name: "mcp.list",
    title: "List the MCP tools",
    description: "In an agent's turn, gives MCP's tools/list for the agent's own token.",
    inputSchema: object(),
    outputSchema: { ...OBJECT, properties: { tools: arrayOf(OBJECT) }, required: ["tools"] },
    annotations: effects("read"),
  },
  run(_args, _caller, _bus, invocation) {
    const root = rootOf(invocation);
    return whileCurrent(root, root.turn.token.mcp("tools/list", {}));
  },
});

export const callMcpTool = kernelTool<{ name: string; arguments?: JsonObject }>({
  descriptor: {
    name: "mcp.call",
    title: "Call an MCP tool",
    description:
      "In an agent's turn, makes MCP's tools/call with the agent's own token. An approval_request that the person may decide opens its dialog, and returns once that has closed.",
    inputSchema: object({ name: TEXT }, { arguments: OBJECT }),
    outputSchema: OBJECT,
    annotations: effects("write", "user_visible_ui"),
  },
  async run(params, _caller, { host }, invocation) {
    const root = rootOf(invocation);
    const result = await callMcp(root, params);
    const filed = params.name === "approval_request" && result.structuredContent;
    if (!isJsonObject(filed) || typeof filed.id !== "number") return result;
    const { approval } = await answer(host.kernel.actor.approval_get([], BigInt(filed.id)));
    if (mayApprove(root.person, approval)) await host.showApproval(approval.id, root.signal);
    return callMcp(root, { name: "approvals_inbox", arguments: { id: filed.id } });
  },
});
