// `neutron-tools/wasm_metadata`: a Wasm module's custom sections.
import { sameJson } from "./json/value.ts";
import { callBytes, callJson, Refusal } from "./tooling/rust.ts";

/** How a build record notes that a module tells gateways to expect HTTP certification version 2. */
const METADATA = {
  sectionName: "icp:public supported_certificate_versions",
  sectionCount: 1,
  value: "2",
} as const;

export type SupportedCertificateVersionsMetadata = typeof METADATA;

/** A copy of each payload, in file order. */
export function wasmCustomSections(wasm: Uint8Array, name: string): Uint8Array[] {
  const ranges = callJson<[number, number][]>("package.sections", wasm, name);
  return ranges.map(([start, end]) => new Uint8Array(wasm.subarray(start, end)));
}

export function withSupportedCertificateVersions(wasm: Uint8Array): Uint8Array {
  return callBytes("package.ensure_section", wasm, METADATA.sectionName, METADATA.value);
}

export function assertSupportedCertificateVersions(
  wasm: Uint8Array,
): SupportedCertificateVersionsMetadata {
  callBytes("package.assert_section", wasm, METADATA.sectionName, METADATA.value);
  return { ...METADATA };
}

export function assertSupportedCertificateVersionsMetadata(
  value: unknown,
  label = "the metadata",
): asserts value is SupportedCertificateVersionsMetadata {
  if (!sameJson(METADATA, value))
    throw new Refusal("invalid_module", `${label} must be ${JSON.stringify(METADATA)}`);
}
