// The methods of a frame's own backend, by its manifest and its installed Candid.
import { physicalAppMethodName } from "neutron-tools/src/physical_names.js";

import type { Caller } from "../bus/contract.ts";
import { forbidden } from "../bus/errors.ts";
import { parseService, type Service } from "../candid/service.ts";
import { CandidError, type Signature } from "../candid/types.ts";
import { answer, type Kernel } from "../kernel/client.ts";
import type { InstalledApp } from "../kernel/installed.ts";
import { whileCurrent } from "./frame.ts";

const services = new Map<string, { release: bigint; service: Promise<Service> }>();

export async function ownMethod(kernel: Kernel, caller: Caller, name: string): Promise<Signature> {
  const mode = declaredMode(caller.app, name);
  const service = await whileCurrent(caller, serviceOf(kernel, caller.app));
  const signature = service(physicalAppMethodName(caller.app.id, name));
  if (signature.results.length !== 1) {
    throw new CandidError(`${name} must return exactly one value to be called from a frame.`);
  }
  return { ...signature, mode };
}

export function declaredMode({ id, manifest }: InstalledApp, name: string): Signature["mode"] {
  const functions = manifest.func ?? {};
  const type = Object.hasOwn(functions, name) ? (functions[name]?.type ?? "update") : "internal";
  if (type !== "internal") return type;
  throw forbidden(`${id} has no function ${name.slice(0, 128)} that a frame may call.`);
}

function serviceOf(kernel: Kernel, { id, release }: InstalledApp): Promise<Service> {
  const cached = services.get(id);
  if (cached?.release === release) return cached.service;
  const service = answer(kernel.actor.app_interface(id)).then(([text]) => {
    if (text === undefined) throw new CandidError(`${id} has no backend.`);
    return parseService(text);
  });
  services.set(id, { release, service });
  service.catch(() => services.delete(id));
  return service;
}
