import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import * as plans from "../src/capabilities.ts";
import { hashContent } from "../src/hash.ts";
import * as records from "../src/package_record.ts";
import * as parts from "../src/schema.ts";

const app = { format: 3, id: "notes", name: "Notes", version: 100 };

test("the schema is the committed one, and the catalogue is complete", () => {
  const file = new URL("../../../manifest-schema/neutron.schema.json", import.meta.url);
  assert.deepEqual(parts.schema, JSON.parse(readFileSync(file, "utf8")));
  assert.deepEqual(
    [plans.DECLARED_CAPABILITY_IDS.length, plans.DERIVED_CAPABILITY_IDS.length],
    [20, 10],
  );
  assert.equal(plans.CAPABILITY_CATALOG.certified_assets.api, 2);
  assert.equal(plans.BACKEND_CAPABILITY_INTERFACES.vetkeys_public.declaration, "vetkeys");
  const { vetkeys } = plans.createCapabilityDeclarationsSchema("^x$").properties;
  assert.equal(vetkeys.properties.description.pattern, "^x$");
});

test("a part is normalised, and refused only for its own faults", () => {
  const manifest = {
    tiles: [{ id: "main", title: "Cafe\u0301" }],
    tray: { title: "T", path: "t", icon: "i" },
  };
  assert.deepEqual(parts.normalizeManifestTiles(manifest), [
    { id: "main", title: "Café", path: "index.html", icon: "static/icon.png" },
  ]);
  assert.throws(() => parts.normalizeManifestTray(manifest), /needs a background/);
  assert.throws(
    () => parts.normalizeUntrustedText("a\u200Bb", "title", { maximumLength: 9 }),
    /title.*U\+200B/,
  );
  assert.throws(() => parts.assertSafeRelativeAssetPath("../a", "icon"), /icon is not valid/);
});

test("declarations are held to their context and to each other", () => {
  const storage = { api: 1, surface: "background" };
  const normalise = (context) =>
    plans.normalizeDeclaredCapability("persistent_browser_storage", storage, context);
  assert.deepEqual(normalise({ background: { path: "b.html" } }), storage);
  assert.throws(() => normalise({}), /needs a background/);
  const both = {
    persistent_browser_storage: storage,
    dedicated_resident_origin: { ...storage, mode: "credentialless_ephemeral_v1" },
  };
  assert.throws(() => plans.assertCapabilityComposition(both), /cannot be combined/);
});

test("a plan is projected for review, settings and install", () => {
  const scope = { kind: "method", method: "ping" };
  const limits = { max_concurrency: 1, max_cycles_per_call: 0, max_cycles_per_day: 0 };
  const backend_calls = {
    api: 1,
    description: "Pings",
    reservation_scopes: ["method"],
    install_reservations: [scope],
    ...limits,
  };
  const plan = plans.buildCapabilityPlan({ ...app, capabilities: { backend_calls } });
  const [{ sentences, resources }] = plans.projectCapabilitySettingsWireV1(plan).entries;
  assert.match(sentences[1], /the function ping/);
  assert.equal(resources[0].grant, "owner_runtime_grant");
  assert.deepEqual(plans.installBackendCallReservationActions(plan), [{ kind: "reserve", scope }]);
  assert.equal(plans.backendCallInstallReservationKey(scope), "method::ping");
});

test("connections need a provider and scopes that the kernel offers", () => {
  const offer = (scopes) => ({
    schema: "neutron.connection-provider-support.v1",
    providers: [{ provider: "mail", scopes }],
  });
  assert.throws(
    () => plans.parseConnectionProviderSupportCatalog(offer(["b", "a"])),
    /out of order/,
  );
  const catalog = plans.parseConnectionProviderSupportCatalog(offer(["a"]));
  const ask = (provider, scopes) =>
    plans.assertConnectionProvidersSupported({ providers: [{ provider, scopes }] }, catalog);
  ask("mail", ["a"]);
  assert.throws(() => ask("mail", ["b"]), /the scope b/);
  assert.throws(() => ask("chat"), /the provider chat/);
});

test("a package record is held to the manifest and the files", () => {
  const [LICENSE, features] = ["legal/archive-only/LICENSE", ["archive-only-legal-v1"]];
  const manifest = { ...app, entry: "none", package_features: features };
  const files = {
    "neutron.json": Buffer.from(JSON.stringify(manifest)),
    [LICENSE]: Buffer.from("MIT"),
  };
  const file = (path) => ({ path, sha256: hashContent(files[path]), bytes: files[path].length });
  const record = {
    format: 1,
    features,
    package: { id: "notes", version: 100, manifest: file("neutron.json") },
    license: { id: "MIT", texts: [{ id: "MIT", ...file(LICENSE) }] },
    source: { kind: "status", status: "unknown" },
    dependencies: [],
    notices: [],
    memory: null,
    build: { inputs: [], commands: [] },
  };
  const read = (changes) => records.readNeutronPackageRecord({ files: { ...files, ...changes } });
  assert.throws(() => read({}), /never installed/);
  files[records.NEUTRON_PACKAGE_RECORD_PATH] = Buffer.from(JSON.stringify(record));
  assert.deepEqual(read({}), record);
  assert.throws(() => read({ [LICENSE]: Buffer.from("GPL") }), { code: "hash_mismatch" });
  assert.deepEqual(records.neutronPackageRecordArchiveOnlyPaths(record), [LICENSE]);
  assert.throws(
    () =>
      records.assertNeutronPackageRecordManifestContext(record, {
        manifest: { ...manifest, version: 101 },
      }),
    /another app or version/,
  );
  const escaping = { ...record, notices: [{ ...file(LICENSE), path: "../secret" }] };
  assert.throws(
    () => records.discoverNeutronPackageRecordEmbeddedPaths(Buffer.from(JSON.stringify(escaping))),
    { code: "invalid_path" },
  );
});
