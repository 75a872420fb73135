// Third-party credentials, which the kernel obtains and releases to an app's background.
import { isValidAppId } from "../app_ids.ts";
import { demand, exactly, listOf, matching, oneOf, type Guard } from "../json/shape.ts";
import type {
  ConnectionCallOptions,
  ConnectionRequest,
  ConnectionSummary,
  SensitiveCredential,
} from "../types/shell.ts";
import { ask } from "./port.ts";

const PROMPTED_SECONDS = 900;
const UNPROMPTED_SECONDS = 30;

const isProvider = matching(/^[a-z][a-z0-9_]{1,31}$/);

function summaryOf(provider: string | undefined): Guard<ConnectionSummary> {
  return exactly<ConnectionSummary>({
    appId: isValidAppId,
    installationUid: matching(/^[1-9]\d*$/),
    provider: provider === undefined ? isProvider : oneOf(provider),
    createdAt: matching(/^(0|[1-9]\d*)$/),
  });
}

export async function requestConnection(
  { provider }: ConnectionRequest,
  { timeout = PROMPTED_SECONDS }: ConnectionCallOptions = {},
): Promise<ConnectionSummary> {
  return ask("connections.request", named(provider), timeout, summaryOf(provider));
}

export async function listConnections(
  provider?: string,
  { timeout = UNPROMPTED_SECONDS }: ConnectionCallOptions = {},
): Promise<ConnectionSummary[]> {
  const payload = provider === undefined ? {} : named(provider);
  return ask("connections.list", payload, timeout, listOf(summaryOf(provider), 0, Infinity));
}

export async function acquireConnectionCredential(
  provider: string,
  { timeout = UNPROMPTED_SECONDS }: ConnectionCallOptions = {},
): Promise<SensitiveCredential> {
  const isCredential = exactly<SensitiveCredential>({
    provider: oneOf(provider),
    credential: matching(/^.{1,4096}$/s),
  });
  return ask("connections.acquire", named(provider), timeout, isCredential);
}

export async function disconnectConnection(
  provider: string,
  { timeout = PROMPTED_SECONDS }: ConnectionCallOptions = {},
): Promise<ConnectionSummary> {
  return ask("connections.disconnect", named(provider), timeout, summaryOf(provider));
}

function named(provider: string): { provider: string } {
  const refusal = "A provider is 2 to 32 small letters, digits or '_', and starts with a letter";
  return { provider: demand(isProvider, provider, refusal) };
}
