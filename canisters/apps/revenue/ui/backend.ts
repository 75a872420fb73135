// The app's canister tools. Their types are generated from its descriptors.
import { backendOf } from "neutron-ui/app";

import type { Tools } from "./generated/tools.ts";

export const { read, write, useRead, usePages, readAll, useAll } = backendOf<Tools>("revenue");

export type Input<Name extends keyof Tools> = Tools[Name]["input"];
export type Output<Name extends keyof Tools> = Tools[Name]["output"];

export type Campaign = Output<"crm.campaigns.get">;
export type Campaigns = Output<"crm.campaigns.list">["campaigns"];
export type Letter = Output<"crm.inbox.draft_get">;
export type ListedLetter = Output<"crm.sends.list">["sends"][number];
export type Outbox = Output<"crm.sends.outbox">;
export type Person = Output<"crm.people.get">;
export type Touch = Output<"crm.people.touches">["touches"][number];
export type Counts = Readonly<Record<string, number | undefined>>;

export const STAGES = ["FOUND", "ENROLLED", "CONTACTED", "REPLIED", "QUALIFIED", "WON"] as const;

export function useCampaigns(): Campaigns {
  return useAll("crm.campaigns.list", "campaigns").data ?? [];
}

export function campaignOptions(campaigns: Campaigns): { value: string; label: string }[] {
  return campaigns.map(({ id, name }) => ({ value: id, label: name }));
}

export function useOutbox(): Outbox | undefined {
  return useRead("crm.sends.outbox", {}).data;
}

export function total(counts: Counts = {}): number {
  return Object.values(counts).reduce((sum: number, count = 0) => sum + count, 0);
}
