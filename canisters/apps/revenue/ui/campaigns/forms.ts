// The forms that change a campaign's setup.
import { ask, given, optionsOf } from "neutron-ui/app";

import { type Campaign, readAll, write } from "../backend.ts";
import { HERE } from "../moments.ts";

const DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"] as const;

export function describe({ id, ...old }: Campaign): void {
  ask({
    title: "Name and brief",
    submit: "Save",
    fields: {
      name: { label: "Name", value: old.name },
      locale: { label: "Language", optional: true, value: old.locale },
      brief: { label: "Brief", rows: 4, optional: true, value: old.brief },
    },
    onSubmit: ({ name, locale, brief }) =>
      write("crm.campaigns.update", {
        id,
        name,
        locale: given(locale),
        brief: given(brief),
        clear: ["locale", "brief"],
      }),
  });
}

export function setAddress({ id, setup }: Campaign): void {
  ask({
    title: "Your postal address",
    intro: "The law asks for it, so every letter ends with it.",
    submit: "Save",
    fields: { postal_address: { label: "Postal address", rows: 3, value: setup.postal_address } },
    onSubmit: ({ postal_address }) => write("crm.campaigns.setup_put", { id, postal_address }),
  });
}

export async function chooseSenders({ id, setup }: Campaign): Promise<void> {
  const identities = await readAll("crm.identities.list", "identities");
  if (identities.length === 0)
    throw new Error("There is no identity yet. Under Fleet, connect a mailbox or create one.");
  const mailboxes = await readAll("crm.fleet.mailboxes", "mailboxes");
  const removed = new Set(mailboxes.filter((it) => it.is_removed).map((it) => it.address));
  const domains = await readAll("crm.domains.list", "domains");
  const isPaused = (address: string): boolean =>
    domains.some(({ domain, state }) => state === "paused" && address.endsWith(`@${domain}`));
  const options = identities.map(({ address }) => {
    const hitch = removed.has(address)
      ? "its mailbox was removed"
      : isPaused(address) && "its domain is paused";
    return { value: address, label: hitch ? `${address} (${hitch})` : address };
  });
  ask({
    title: "Who it sends as",
    submit: "Save",
    fields: {
      pool: { label: "Identities", options, many: true, value: setup.identity_pool.join("\n") },
    },
    onSubmit: ({ pool }) =>
      write("crm.campaigns.setup_put", { id, identity_pool: pool.split("\n").filter(Boolean) }),
  });
}

export function setHours({ id, setup }: Campaign): void {
  const { timezone, send_window: old, in_lead_timezone } = setup;
  const chosen = (old ? (old.days ?? DAYS) : DAYS.slice(0, 5)).join("\n");
  ask({
    title: "When it sends",
    submit: "Save",
    fields: {
      zone: { label: "Time zone", value: timezone ?? HERE },
      start: { label: "From", type: "time", value: old?.start ?? "08:00" },
      end: { label: "Until", type: "time", value: old?.end ?? "17:00" },
      days: { label: "Days", options: optionsOf(DAYS), many: true, value: chosen },
      theirs: {
        label: "Whose clock",
        options: [{ value: "lead", label: "Keep these hours in each lead's own time zone" }],
        many: true,
        hint: "By their time zone, or their country's. Where neither is known, the zone above holds.",
        value: in_lead_timezone ? "lead" : "",
      },
    },
    onSubmit: ({ zone, start, end, days, theirs }) =>
      write("crm.campaigns.setup_put", {
        id,
        timezone: zone,
        in_lead_timezone: theirs !== "",
        send_window: { start, end, days: DAYS.filter((day) => days.includes(day)) },
      }),
  });
}

export function sendAnyTime({ id }: Campaign): Promise<unknown> {
  return write("crm.campaigns.setup_put", { id, clear: ["send_window"] });
}

export function removeBudget({ id }: Campaign): Promise<unknown> {
  return write("crm.campaigns.setup_put", { id, clear: ["budget"] });
}

export function setReview({ id, setup }: Campaign): void {
  const options = [
    { value: "every_letter", label: "A person reviews every letter" },
    { value: "none", label: "Letters leave unread" },
  ];
  ask({
    title: "Review",
    intro:
      "Without review, the letters that wait now are approved too, unless someone edited them.",
    submit: "Save",
    fields: { policy: { label: "Policy", options, value: setup.review_policy } },
    onSubmit: ({ policy }) =>
      write("crm.campaigns.setup_put", {
        id,
        review_policy: policy === "none" ? "none" : "every_letter",
        confirm_no_human_review: policy === "none",
      }),
  });
}
