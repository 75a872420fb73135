// Requests to the desktop: tiles, install offers, the tray, the clipboard, files and Agent Mode.
import { between, demand, exactly, isText, listOf, nullable, oneOf } from "../json/shape.ts";
import type { JsonObject } from "../json/value.ts";
import type { AgentModeStatus } from "../types/agents.ts";
import type {
  AppInstallOfferRequest,
  AppInstallOfferResult,
  OpenAppTileRequest,
  OpenAppTileResult,
  TrayState,
} from "../types/shell.ts";
import { callKernel } from "./client.ts";
import { exec } from "./port.ts";

const isFlag = oneOf(true, false);
const isBadge = nullable(between(0, 9_999));
const isAgentModeStatus = exactly<AgentModeStatus>({
  eligible: isFlag,
  enabled: isFlag,
  running: isFlag,
  entrypoints: listOf(isText, 0, Infinity),
});

export function openAppTile(request: OpenAppTileRequest, timeout = 60): Promise<OpenAppTileResult> {
  const given = Object.fromEntries(
    Object.entries(request).filter(([, value]) => value !== undefined),
  );
  return callKernel("workspace.open_tile", given, timeout);
}

export function offerAppInstall(
  { kind, url }: AppInstallOfferRequest,
  timeout = 300,
): Promise<AppInstallOfferResult> {
  return callKernel("apps.install_offer", { kind, url }, timeout);
}

/** Call it directly from a click handler. */
export async function copyToClipboard(text: string, timeout = 5): Promise<void> {
  await exec("clipboard.write_text", { text }, timeout);
}

/** Call it directly from a click handler. Each part is a call, so at most 1 MiB of JSON. */
export async function saveFile(
  filename: string,
  parts: Iterable<string> | AsyncIterable<string>,
): Promise<void> {
  const send = (part: JsonObject): Promise<unknown> =>
    exec("files.save", { filename, ...part }, 10);
  // The click's leave is taken up at once, however long the first part takes to make.
  await send({ text: "", more: true });
  for await (const text of typeof parts === "string" ? [parts] : parts) {
    await send({ text, append: true, more: true });
  }
  await send({ text: "", append: true });
}

export async function setTrayState({ badge }: TrayState, timeout = 10): Promise<void> {
  demand(isBadge, badge, "A badge is null, or a whole number from 0 to 9999");
  await exec("tray.set_state", { badge }, timeout);
}

/** While it is true, the shell asks before it closes or reloads this tile. */
export async function setUnsaved(unsaved: boolean, timeout = 10): Promise<void> {
  await exec("tile.set_unsaved", { unsaved }, timeout);
}

export async function dismissTray(timeout = 10): Promise<void> {
  await exec("tray.dismiss", {}, timeout);
}

export function requestAgentMode(entrypoint: string, timeout = 0): Promise<AgentModeStatus> {
  return agentMode("request", { entrypoint }, timeout);
}

export function getAgentModeStatus(timeout = 10): Promise<AgentModeStatus> {
  return agentMode("status", {}, timeout);
}

export function disableAgentMode(timeout = 10): Promise<AgentModeStatus> {
  return agentMode("disable", {}, timeout);
}

async function agentMode(
  verb: string,
  payload: JsonObject,
  timeout: number,
): Promise<AgentModeStatus> {
  const status = await exec(`agent.mode.${verb}`, payload, timeout);
  return demand(isAgentModeStatus, status, "The shell's Agent Mode status is malformed");
}

/** Opens the shell's form for one of this app's accounts. Without a name, it adds one if the app takes several. */
export async function openAccountSettings(
  provider: string,
  account?: string,
  timeout = 60,
): Promise<void> {
  const asked = { provider, ...(account !== undefined && { account }) };
  await callKernel("settings.open_account", asked, timeout);
}

/** Opens the shell's form for the rule on one of this app's tools. */
export async function openRuleSettings(tool: string, timeout = 60): Promise<void> {
  await callKernel("settings.open_rule", { tool }, timeout);
}
