// The queries of a setup repository: anonymous, and believing only what is certified.
import { Actor } from "@icp-sdk/core/agent";
import { createCertifiedAssetReader } from "neutron-tools/certified_asset";
import {
  REPOSITORY_LIMITS,
  repositoryIdlFactory,
  repositoryInfoPath,
  repositoryManifestPath,
  repositoryPackagePath,
} from "neutron-tools/repository";

import { Refused } from "../../kernel/client.ts";
import { anonymousAgent, rootKey } from "../network.ts";
import type { Job } from "./upload.ts";

const DOCUMENT = { maxChunks: 1, maxEncodedBytes: REPOSITORY_LIMITS.documentBytes };
const PACKAGE = { maxChunks: 32, maxEncodedBytes: REPOSITORY_LIMITS.packageBytes };

interface Proof {
  readonly certificate: Uint8Array;
  readonly witness: Uint8Array;
}

interface Reply extends Proof {
  readonly asset: [] | [{ content: Uint8Array; chunks: bigint }];
}

export interface Resource extends Proof {
  readonly content: Uint8Array;
}

export interface Repository {
  info(): Promise<Resource>;
  manifest(id: string): Promise<Resource>;
  package(sha256: string): Promise<Resource>;
}

type Queries = Record<`repo_${keyof Repository}`, (request: object) => Promise<Reply>>;

export function openRepository({ kernel, signal }: Job, canisterId: string): Repository {
  const agent = anonymousAgent(kernel);
  const actor = Actor.createActor<Queries>(repositoryIdlFactory, { agent, canisterId });

  async function read(
    method: keyof Queries,
    request: object,
    path: string,
    limits: typeof DOCUMENT,
  ): Promise<Resource> {
    let proof: Proof | undefined;
    async function readChunk({ index }: { index: bigint }): Promise<Reply> {
      signal.throwIfAborted();
      return (proof = await actor[method]({ ...request, index }).catch(() => {
        const message = `${canisterId} does not answer as a repository on this network.`;
        throw new Refused({ code: "unreachable", message });
      }));
    }
    const reader = createCertifiedAssetReader({
      canisterId,
      rootKey: rootKey(kernel),
      limits,
      readChunk,
    });
    const content = await reader.readRaw(path);
    if (content && proof) return { ...proof, content };
    const message = `The repository has no ${path}. It may have been withdrawn: ask for a new link.`;
    throw new Refused({ code: "not_found", message });
  }

  return {
    info: () => read("repo_info", {}, repositoryInfoPath(), DOCUMENT),
    manifest: (id) => read("repo_manifest", { id }, repositoryManifestPath(id), DOCUMENT),
    package: (sha256) => read("repo_package", { sha256 }, repositoryPackagePath(sha256), PACKAGE),
  };
}
