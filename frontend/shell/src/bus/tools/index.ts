// Every tool of the endpoint `kernel`, by name.
import { callMcpTool, listMcpTools } from "./agent.ts";
import { backendCallTools, canisterTools } from "./canisters.ts";
import { installOffer } from "./install-offer.ts";
import { describeApp, listApps, listAudit, listEndpoints } from "./lookups.ts";
import { openTile } from "./open-tile.ts";
import { delegateAttachments, requestPermission } from "./permissions.ts";
import { openAccount, openRule } from "./settings.ts";
import type { KernelTool } from "./tool.ts";

export const KERNEL_TOOLS: ReadonlyMap<string, KernelTool> = new Map(
  [
    listApps,
    describeApp,
    listEndpoints,
    requestPermission,
    listAudit,
    openTile,
    installOffer,
    delegateAttachments,
    ...canisterTools,
    ...backendCallTools,
    listMcpTools,
    callMcpTool,
    openAccount,
    openRule,
  ].map((tool) => [tool.descriptor.name, tool]),
);
