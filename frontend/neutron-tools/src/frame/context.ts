// Where this frame is. None of it is identity: the shell knows the frame by its port.
import { between } from "../json/shape.ts";
import { isJsonObject } from "../json/value.ts";
import type { JsonFetcher, TileContext } from "../types/shell.ts";
import { canisterIdFromUrl } from "../urls/parent.ts";
import { assertCanisterId } from "./canisters.ts";

const isWorkspace = between(1, 20);

export async function loadNeutronCanisterId(
  path = "/pkg/id.json",
  fetcher: JsonFetcher = fetch,
  href = currentUrl(),
): Promise<string> {
  const inUrl = canisterIdFromUrl(href);
  if (inUrl) return inUrl;
  const response = await fetcher(path);
  if (!response.ok) throw new Error(`The URL holds no canister id, and ${path} could not be read`);
  const file = await response.json();
  return assertCanisterId(isJsonObject(file) && file.id);
}

export function loadTileContext(href = currentUrl()): TileContext {
  const query = URL.canParse(href) ? new URL(href).searchParams : new URLSearchParams();
  const workspace = Number(query.get("workspace"));
  return {
    app: query.get("app"),
    tile: query.get("tile"),
    instance: query.get("instance"),
    workspace: isWorkspace(workspace) ? workspace : null,
  };
}

function currentUrl(): string {
  return typeof window === "undefined" ? "" : window.location.href;
}
