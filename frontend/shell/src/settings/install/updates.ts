// Asks apps' update sources for newer releases, and fetches them.
import { Actor } from "@icp-sdk/core/agent";
import type { IDL } from "@icp-sdk/core/candid";
import {
  parseRepositoryReleaseRecord,
  REPOSITORY_LIMITS,
  repositoryPackagePath,
  repositoryReleasePath,
} from "neutron-tools/repository";
import { hashContent } from "neutron-tools/src/hash.js";

import {
  type AppInfo,
  type Kernel,
  Refused,
  type Response,
  type Review,
} from "../../kernel/client.ts";
import { anonymousAgent, canisterOrigin } from "../network.ts";
import { MIB } from "../units.ts";
import { download } from "./download.ts";
import { mapPooled } from "./pool.ts";
import { type Job, reviewUploads, type Upload } from "./upload.ts";

const CHECKS_AT_ONCE = 20;
const BATCH_BYTES = 64 * MIB;

export interface Update {
  readonly kind: "update";
  readonly source: string;
  readonly release: ReturnType<typeof parseRepositoryReleaseRecord>;
  /** Of the release document, which must not change before it is installed. */
  readonly digest: string;
}

export type Finding =
  | Update
  | { readonly kind: "up_to_date" | "behind" | "not_published" }
  | { readonly kind: "failed"; readonly error: unknown };

/** By app id, for the apps that name a source. */
export async function checkSources(apps: readonly AppInfo[]): Promise<Map<string, Finding>> {
  const sourced = apps.flatMap((app) => app.update_source.map((source) => ({ app, source })));
  const findings = await mapPooled(sourced, CHECKS_AT_ONCE, async ({ app, source }) => {
    const finding = await check(app, source.toText()).catch((error: unknown): Finding => ({
      kind: "failed",
      error,
    }));
    return [app.id, finding] as const;
  });
  return new Map(findings);
}

async function check(app: AppInfo, source: string): Promise<Finding> {
  const url = canisterOrigin(source) + repositoryReleasePath(app.id);
  const document = await download(url, REPOSITORY_LIMITS.releaseBytes);
  if (!document) return { kind: "not_published" };
  const release = parseRepositoryReleaseRecord(document);
  if (release.id !== app.id) {
    const message = `Asked for ${app.id}, the source answered with ${release.id}: tell its publisher.`;
    throw new Refused({ code: "invalid_response", message });
  }
  if (release.version > app.version) {
    return { kind: "update", source, release, digest: hashContent(document) };
  }
  if (release.version < app.version) return { kind: "behind" };
  if (release.sha256 === app.provenance.package_digest) return { kind: "up_to_date" };
  throw new Refused({
    code: "hash_mismatch",
    message:
      "The source has another package under this version: ask its publisher for a higher one.",
  });
}

export async function reviewUpdates(job: Job, updates: readonly Update[]): Promise<Review[]> {
  if (updates.reduce((bytes, { release }) => bytes + release.size, 0) > BATCH_BYTES) {
    const message = "Together the updates are over 64 MiB: update the apps one at a time.";
    throw new Refused({ code: "size_limit", message });
  }
  const fetched: { update: Update; archive: Uint8Array }[] = [];
  for (const update of updates) {
    job.report(`Downloading ${update.release.id}`, fetched.length / updates.length);
    fetched.push({ update, archive: await fetchPackage(update, job.signal) });
  }
  // Last, since the kernel takes a certificate for only five minutes.
  const uploads = await mapPooled(fetched, CHECKS_AT_ONCE, async ({ update, archive }) => ({
    archive,
    sha256: update.release.sha256,
    origin: await certifiedOrigin(job.kernel, update),
  }));
  return reviewUploads(job, uploads);
}

async function fetchPackage({ source, release }: Update, signal: AbortSignal): Promise<Uint8Array> {
  const url = canisterOrigin(source) + repositoryPackagePath(release.sha256);
  const archive = await download(url, release.size, signal);
  if (archive && hashContent(archive) === release.sha256) return archive;
  const message = `The source of ${release.id} does not serve the package that it lists: tell its publisher.`;
  throw new Refused({ code: "hash_mismatch", message });
}

/** Asks the canister itself, since a gateway need not pass the certificate on. */
async function certifiedOrigin(kernel: Kernel, update: Update): Promise<Upload["origin"]> {
  const app = update.release.id;
  const source = Actor.createActor<{ http_request(request: object): Promise<Response> }>(
    httpInterface,
    { agent: anonymousAgent(kernel), canisterId: update.source },
  );
  const response = await source.http_request({
    method: "GET",
    url: repositoryReleasePath(app),
    headers: [],
    body: [],
    certificate_version: [2],
  });
  if (hashContent(response.body) === update.digest) return { update_source: { app, response } };
  const message = `The release of ${app} has just changed: check for updates again.`;
  throw new Refused({ code: "conflict", message });
}

const httpInterface: IDL.InterfaceFactory = ({ IDL }) => {
  const message = { headers: IDL.Vec(IDL.Tuple(IDL.Text, IDL.Text)), body: IDL.Vec(IDL.Nat8) };
  const request = { method: IDL.Text, url: IDL.Text, certificate_version: IDL.Opt(IDL.Nat16) };
  const response = { status_code: IDL.Nat16, upgrade: IDL.Opt(IDL.Bool) };
  return IDL.Service({
    http_request: IDL.Func(
      [IDL.Record({ ...message, ...request })],
      [IDL.Record({ ...message, ...response })],
      ["query"],
    ),
  });
};
