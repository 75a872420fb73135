// Kernel tools that give leave ahead of a call.
import { type JsonObject, NEUTRON_TOOL_AUDIT_METADATA_ONLY } from "neutron-tools/protocol";

import { EVERY_TOOL } from "../consent.ts";
import { findTool } from "../discovery.ts";
import { findTarget, parseEndpoint } from "../targets.ts";
import { effects, INTEGER, kernelTool, OBJECT, object, orNull, TEXT } from "./tool.ts";

type Request = { target: string; tool: string; arguments?: JsonObject };

export const requestPermission = kernelTool<Request>({
  descriptor: {
    name: "permissions.request",
    title: "Ask to use a tool",
    description:
      "Asks the owner for lasting leave to call an endpoint's tool, or with * all of them.",
    inputSchema: object(
      { target: TEXT, tool: { type: "string", pattern: "^\\*$|^[a-zA-Z0-9_.-]{1,128}$" } },
      { arguments: OBJECT },
    ),
    outputSchema: object({ granted: { const: true } }),
    annotations: effects("user_visible_ui", "persistent_permission"),
  },
  // The sample arguments may be for a tool that keeps its own out of the audit.
  audited: ({ target, tool }) => ({ target, tool }),
  async run({ target: endpoint, tool: name, arguments: sample }, caller, bus, invocation) {
    if (parseEndpoint(endpoint) === "kernel") return { granted: true };
    const target = await findTarget(bus, caller, endpoint);
    const { title, description } =
      name === EVERY_TOOL ? {} : await findTool(bus, caller, target, name);
    const details = { tool: { name, title, description }, arguments: sample };
    await bus.consent.toCall({ caller, target, invocation }, details, ["session", "always"]);
    return { granted: true };
  },
});

export const delegateAttachments = kernelTool({
  descriptor: {
    name: "attachments.delegate",
    title: "Delegate an attachment call",
    description: "Gives a token for an attachment call in an agent's turn, and nulls outside one.",
    inputSchema: object(),
    outputSchema: object({ token: orNull(TEXT), expiresAt: orNull(INTEGER) }),
    annotations: { "neutron:audit": NEUTRON_TOOL_AUDIT_METADATA_ONLY },
  },
  run: (_args, _caller, { agents }, invocation) =>
    invocation ? agents.delegations.issue(invocation) : { token: null, expiresAt: null },
});
