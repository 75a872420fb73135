// The manifest's JSON Schema, and its parts checked and normalised one at a time.
import type { JsonObject } from "./json/value.ts";
import { normalMember, type NeutronManifest, type NeutronTile } from "./tooling/manifest.ts";
import { callJson, json, Refusal, type Argument } from "./tooling/rust.ts";

export type { NeutronManifest, NeutronTile };

type Normaliser<Name extends keyof NeutronManifest> = (
  manifest: object,
) => NeutronManifest[Name] | undefined;

/** Draft 07, for editors. It covers shapes, and not the rules between members. */
export const schema: JsonObject = callJson("manifest.schema");

export const normalizeManifestBackground: Normaliser<"background"> = of("background");
export const normalizeManifestTray: Normaliser<"tray"> = of("tray");
export const normalizeManifestCapabilities: Normaliser<"capabilities"> = of("capabilities");
export const normalizeManifestBackend: Normaliser<"backend"> = of("backend");
export const normalizeManifestDependencies: Normaliser<"dependencies"> = of("dependencies");
export const normalizeManifestUpdateSource: Normaliser<"update_source"> = of("update_source");

export function normalizeManifestPackageFeatures(manifest: object): string[] {
  return normalMember(manifest, "package_features") ?? [];
}

export function normalizeManifestTiles(
  manifest: object,
): (NeutronTile & { path: string; icon: string })[] {
  const tiles = normalMember(manifest, "tiles") ?? [];
  return tiles.map((tile) => ({ path: "index.html", icon: "static/icon.png", ...tile }));
}

export function normalizeManifestDisplayMetadata(manifest: object): {
  name: string;
  description?: string;
} {
  const name = normalMember(manifest, "name");
  const description = normalMember(manifest, "description");
  if (name === undefined) throw new Refusal("invalid_manifest", "`name` is missing: add it");
  return description === undefined ? { name } : { name, description };
}

/** The NFC form of a text that hides nothing. Lengths count code points. */
export function normalizeUntrustedText(
  value: unknown,
  label: string,
  { minimumLength = 1, maximumLength }: { minimumLength?: number; maximumLength: number },
): string {
  const text = labelled<string>(label, "manifest.text", json(value), json(maximumLength));
  if ([...text].length >= minimumLength) return text;
  throw new Refusal(
    "invalid_manifest",
    `${label} is not valid: it is shorter than ${minimumLength} characters`,
  );
}

export function assertSafeRelativeAssetPath(
  value: unknown,
  label = "the path",
): asserts value is string {
  labelled(label, "manifest.asset_path", json(value));
}

function of<Name extends keyof NeutronManifest>(name: Name): Normaliser<Name> {
  return (manifest) => normalMember(manifest, name);
}

function labelled<T>(label: string, operation: string, ...inputs: Argument[]): T {
  try {
    return callJson(operation, ...inputs);
  } catch (error) {
    throw error instanceof Refusal
      ? new Refusal(error.code, `${label} is not valid: ${error.message}`)
      : error;
  }
}
