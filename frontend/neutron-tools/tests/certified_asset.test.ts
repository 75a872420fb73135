import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { Cbor } from "@icp-sdk/core/agent";

import {
  createCertifiedAssetReader,
  decodeCertifiedAssetBytes,
  decodeCertifiedAssetJson,
} from "../src/certified_asset.ts";
import { decodeCbor } from "../src/tooling/certified/cbor.ts";
import {
  bytes,
  canisterId,
  certify,
  delegateTo,
  file,
  label,
  PRUNED,
  rootKey,
} from "./support/certified.ts";

const KEY = "/repo/v1/info.json";

async function reply(
  content,
  { files = file(KEY, "[1,2]"), chunks = 1n, secret, age, delegation, ...rest } = {},
) {
  const asset = content === null ? [] : [{ content: bytes(content), chunks }];
  return { ...(await certify(files, { secret, age, delegation })), asset, ...rest };
}

const reader = (replies, limits) =>
  createCertifiedAssetReader({
    canisterId,
    rootKey,
    limits,
    readChunk: ({ index }) => replies[index](),
  });
const whole = (options) => () => reply("[1,2]", options);
const half = (content, options) => () => reply(content, { chunks: 2n, ...options });

test("chunks are joined and decoded", async () => {
  assert.deepEqual(
    await reader([half("[1,"), half("2]")]).readJson(KEY, { maxDecodedBytes: 5 }),
    [1, 2],
  );
});

test("neighbouring labels prove an absence", async () => {
  const files = [1, [1, PRUNED, file("/a", "")], [1, file("/repo/v1/manifests.json", ""), PRUNED]];
  assert.equal(await reader([() => reply(null, { files })]).readRaw(KEY), undefined);
});

test("a subnet signs by delegation", async () => {
  const secret = new Uint8Array(32).fill(9);
  const delegation = await delegateTo(secret);
  assert.deepEqual(await reader([whole({ secret, delegation })]).readRaw(KEY), bytes("[1,2]"));
});

// Each claim of 16 million items would take 128 MiB.
const claims = bytes(Buffer.from("9a01000000".repeat(2), "hex"));
const behindKey = bytes([0xbf, 0x01, 0x4a, ...claims, 0xff]);
for (const [why, options, code, fault] of [
  ["a witness", { witness: claims }, "invalid_witness", /ends early/],
  ["a certificate", { certificate: claims }, "invalid_certificate", /ends early/],
  ["a delegation", { delegation: { certificate: claims } }, "invalid_certificate", /ends early/],
  ["a map with a number for a key", { witness: behindKey }, "invalid_witness", /not text/],
]) {
  test(`arrays that are only claimed are never allocated: ${why}`, () =>
    assert.rejects(reader([whole(options)]).readRaw(KEY), (error) => {
      assert.match(error.cause.message, fault);
      return error.code === code;
    }));
}

test("CBOR nests 256 deep, and holds only what the SDK's decoder reads the same way", () => {
  const decode = (hex) => decodeCbor(bytes(Buffer.from(hex, "hex")));
  assert.deepEqual(decode(`${"81".repeat(256)}07`).flat(256), [7]);
  assert.deepEqual(decode("d9d9f7bf61619f1801f6ffff"), { a: [1, null] });
  assert.equal(decode("1bffffffffffffffff"), 2n ** 64n - 1n);
  for (const [hex, fault] of [
    [`${"81".repeat(257)}07`, /nests deeper/],
    ["f90000", /unknown kind/],
    ["81ff", /unknown kind/],
    ["bf6161ff", /unknown kind/],
    ["c100", /unknown tag/],
  ]) {
    assert.throws(() => decode(hex), fault);
  }
});

const hidden = { files: [1, PRUNED, file("/repo/v1/manifests.json", "")] };
for (const [code, why, replies, limits] of [
  ["invalid_configuration", "a limit of zero", [], { maxChunks: 0 }],
  ["invalid_response", "no asset member", [whole({ asset: undefined })]],
  ["invalid_response", "a count that changes", [half("[1,"), half("2]", { chunks: 3n })]],
  ["size_limit", "a large certificate", [whole()], { maxCertificateBytes: 10 }],
  ["size_limit", "a large witness", [whole()], { maxWitnessBytes: 10 }],
  ["size_limit", "a large chunk", [whole()], { maxChunkBytes: 4 }],
  ["size_limit", "a large total", [half("[1,"), half("2]")], { maxEncodedBytes: 4 }],
  ["size_limit", "no chunks", [whole({ chunks: 0n })]],
  ["size_limit", "too many chunks", [whole({ chunks: 65n })]],
  [
    "invalid_certificate",
    "another signer of a later chunk",
    [half("[1,"), half("2]", { secret: new Uint8Array(32).fill(8) })],
  ],
  ["invalid_certificate", "an old certificate", [whole({ age: 360_000 })]],
  ["invalid_witness", "a short pruned hash", [whole({ witness: Cbor.encode([4, bytes("x")]) })]],
  ["invalid_witness", "a short leaf", [whole({ files: label(KEY, [3, bytes("x")]) })]],
  ["certified_data_mismatch", "another tree", [whole({ witness: Cbor.encode([0]) })]],
  ["uncertified_path", "a pruned path offered as absent", [() => reply(null, hidden)]],
  ["presence_mismatch", "a withheld asset", [() => reply(null)]],
  ["presence_mismatch", "a later absence", [half("[1,"), half(null, { files: [0] })]],
  ["hash_mismatch", "other content", [() => reply("[1,3]")]],
  [
    "hash_mismatch",
    "a later leaf that differs",
    [half("[1,"), half("2]", { files: file(KEY, "") })],
  ],
]) {
  test(`${code}: ${why}`, () =>
    assert.rejects(async () => reader(replies, limits).readRaw(KEY), { code }));
}

/** What `make` gives for the padding that brings its `part` to exactly `size` bytes. */
async function padded(part, size, make) {
  const trial = size - 1000;
  const { length } = (await make(new Uint8Array(trial)))[part];
  const made = await make(new Uint8Array(trial + size - length));
  assert.equal(made[part].length, size);
  return made;
}

for (const [part, most, make] of [
  [
    "certificate",
    65_536,
    async (padding) => {
      const made = await reply("[1,2]");
      return { ...made, certificate: Cbor.encode({ ...Cbor.decode(made.certificate), padding }) };
    },
  ],
  [
    "witness",
    1_048_576,
    (padding) => reply("[1,2]", { files: [1, file(KEY, "[1,2]"), label("/z", [3, padding])] }),
  ],
]) {
  test(`the limit on a ${part} is ${most} bytes`, async () => {
    const read = (size) => reader([() => padded(part, size, make)]).readRaw(KEY);
    assert.deepEqual(await read(most), bytes("[1,2]"));
    await assert.rejects(read(most + 1), { code: "size_limit", message: new RegExp(part) });
  });
}

test("a bad key is refused, and a transport error passes unchanged", async () => {
  const offline = new Error("offline");
  const { readRaw } = reader([() => Promise.reject(offline)]);
  await assert.rejects(readRaw("/a?b"), { code: "invalid_configuration" });
  await assert.rejects(readRaw(KEY), (error) => error === offline);
});

test("decoding keeps to its limit, and names what is wrong", () => {
  const packed = gzipSync("[1,2]");
  assert.deepEqual(decodeCertifiedAssetBytes(packed, { maxDecodedBytes: 5 }), bytes("[1,2]"));
  const liar = gzipSync(Buffer.alloc(2 ** 22));
  liar.writeUInt32LE(5, liar.length - 4);
  for (const [code, content, maxDecodedBytes] of [
    ["size_limit", packed, 4],
    ["size_limit", bytes("[1,2]"), 4],
    ["decompression", liar, 5],
    ["decompression", Buffer.concat([packed, packed]), 99],
    ["text_decode", bytes([0xff]), 9],
    ["json_decode", bytes("[1,"), 9],
  ]) {
    assert.throws(() => decodeCertifiedAssetJson(content, { maxDecodedBytes }), { code });
  }
});
