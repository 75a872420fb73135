// What a setup link offers. This loads Wasm, so it is imported only when a link is opened.
import { Principal } from "@icp-sdk/core/principal";
import {
  parseRepositoryInfo,
  parseRepositoryManifest,
  parseRepositorySetupUrl,
} from "neutron-tools/repository";
import { hashContent } from "neutron-tools/src/hash.js";

import { Refused, type Review } from "../../kernel/client.ts";
import { isLocal } from "../../session/place.ts";
import { MIB } from "../units.ts";
import { type Contents, peek } from "./peek.ts";
import { mapPooled } from "./pool.ts";
import { openRepository } from "./repository.ts";
import { type Job, reviewUploads } from "./upload.ts";

const PACKAGES_AT_ONCE = 4;
const MOST_ENTRIES = 16_384;
const MOST_UNPACKED_BYTES = 128 * MIB;

export type Link = ReturnType<typeof parseRepositorySetupUrl>;

export interface Offered extends Contents {
  readonly archive: Uint8Array;
  readonly sha256: string;
}

export interface Setup {
  readonly link: Link;
  readonly name: string;
  readonly description: string | undefined;
  readonly provider: string;
  readonly apps: readonly Offered[];
}

/** Mail and terminals wrap long links, and people copy the quotes around them. */
export function parseLink(typed: string): Link {
  const url = typed.replace(/[\s\p{Cf}]/gu, "").replace(/^["'<]|["'>]$/g, "");
  if (!url.includes("#")) {
    const message = "Paste the whole link, which ends in #repo=…&manifest=…&digest=…";
    throw new Refused({ code: "invalid_url", message });
  }
  return parseRepositorySetupUrl(url, { allowLoopbackHttp: isLocal() });
}

export async function readSetup(job: Job, link: Link): Promise<Setup> {
  job.report("Reading the repository");
  const repository = openRepository(job, link.repo);
  const { provider } = parseRepositoryInfo((await repository.info()).content);
  const { content } = await repository.manifest(link.manifest);
  const manifest = hashContent(content) === link.digest && parseRepositoryManifest(content);
  if (!manifest || manifest.id !== link.manifest) {
    const message =
      "The repository's setup is not the one that this link names: ask for a new link.";
    throw new Refused({ code: "hash_mismatch", message });
  }

  // Every package is read, so that the requests do not show which are installed already.
  let done = 0;
  const apps = await mapPooled(manifest.packages, PACKAGES_AT_ONCE, async (listed) => {
    const { id, version, sha256, size } = listed;
    const { content: archive } = await repository.package(sha256);
    const isListed = archive.length === size && hashContent(archive) === sha256;
    const contents = isListed ? await peek(archive, id) : undefined;
    if (contents?.id !== id || contents.version !== version) {
      const message = `The package of ${id} is not the listed one: tell its publisher.`;
      throw new Refused({ code: "hash_mismatch", message });
    }
    job.report("Reading the packages", ++done / manifest.packages.length);
    return { ...contents, archive, sha256 };
  });

  const total = (key: "entries" | "unpackedBytes"): number =>
    apps.reduce((sum, app) => sum + app[key], 0);
  if (total("entries") > MOST_ENTRIES || total("unpackedBytes") > MOST_UNPACKED_BYTES) {
    const message = "A setup holds at most 16,384 files and 128 MiB: tell its publisher.";
    throw new Refused({ code: "size_limit", message });
  }
  const { name, description } = manifest;
  return { link, name, description, provider: provider.name, apps };
}

export async function reviewPicked(
  job: Job,
  link: Link,
  picked: readonly Offered[],
): Promise<Review[]> {
  job.report("Reading the repository");
  // The kernel takes a certificate for five minutes, which picking may have used up.
  const fresh = await openRepository(job, link.repo).manifest(link.manifest);
  const repository = {
    repository: Principal.fromText(link.repo),
    manifest_id: link.manifest,
    manifest_digest: link.digest,
    manifest: fresh.content,
    certificate: fresh.certificate,
    witness: fresh.witness,
  };
  return reviewUploads(
    job,
    picked.map(({ archive, sha256 }) => ({ archive, sha256, origin: { repository } })),
  );
}
