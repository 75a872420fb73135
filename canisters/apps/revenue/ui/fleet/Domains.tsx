// The domains that letters leave from.
import { Plus } from "lucide-react";
import { Button, Card, Spinner } from "neutron-ui";
import { ActionButton, ask, DataTable, given } from "neutron-ui/app";
import type { ReactNode } from "react";

import { type Output, write } from "../backend.ts";
import { State } from "../State.tsx";
import { ifChanged } from "./changes.ts";

type Domain = Output<"crm.domains.add">;

const CLEARABLE = ["heat", "placement", "fleet"] as const;
const FLEET = { label: "Fleet", hint: "A name for a group of domains.", optional: true };

const numberIn = (text: string): number | undefined => (given(text) ? Number(text) : undefined);

function add(): void {
  ask({
    title: "Add a domain",
    intro: "It starts as warming, with a cap of 30 letters a day.",
    submit: "Add",
    fields: {
      domain: { label: "Domain" },
      fleet: FLEET,
    },
    onSubmit: ({ domain, fleet }) => write("crm.domains.add", { domain, fleet: given(fleet) }),
  });
}

function edit({ domain, ...old }: Domain): void {
  const measure = { type: "number", max: 100, optional: true } as const;
  ask({
    title: domain,
    submit: "Save",
    fields: {
      cap: { label: "Letters a day", type: "number", max: 100_000, value: old.daily_cap },
      heat: {
        ...measure,
        label: "Heat",
        hint: "0 to 100. At 80 the domain becomes active, and with none it is warming again.",
        value: old.heat,
      },
      placement: { ...measure, label: "Inbox placement, in %", value: old.placement },
      replyTo: {
        label: "Reply address",
        hint: "For letters that Resend sends: an address at which Resend receives mail.",
        optional: true,
        value: old.reply_to,
      },
      fleet: { ...FLEET, value: old.fleet },
    },
    remove: { label: "Delete", onRemove: () => write("crm.domains.delete", { domain }) },
    onSubmit({ cap, heat, placement, replyTo, fleet }) {
      const now = { heat: numberIn(heat), placement: numberIn(placement), fleet: given(fleet) };
      const clear = CLEARABLE.filter((name) => now[name] === undefined && old[name] != null);
      return write("crm.domains.update", {
        domain,
        daily_cap: ifChanged(numberIn(cap), old.daily_cap),
        heat: ifChanged(now.heat, old.heat),
        placement: ifChanged(now.placement, old.placement),
        reply_to: ifChanged(given(replyTo), old.reply_to),
        clear_reply_to: old.reply_to && !given(replyTo) ? true : undefined,
        fleet: ifChanged(now.fleet, old.fleet),
        clear: clear.length > 0 ? clear : undefined,
      });
    },
  });
}

function recheck({ domain }: Domain): void {
  ask({
    title: `Check the DNS of ${domain}`,
    intro: "It reads SPF, DKIM, DMARC and the MX for replies, which takes about half a minute.",
    submit: "Check",
    fields: { selector: { label: "DKIM selector", hint: "If not resend.", optional: true } },
    onSubmit: ({ selector }) =>
      write("crm.domains.recheck", { domain, dkim_selector: given(selector) }),
  });
}

function Records({ dns }: Domain): ReactNode {
  if (dns?.pending) return <Spinner />;
  const last = dns?.last;
  if (!last) return <span className="muted">Not checked</span>;
  return (
    <span className="row">
      {(["spf", "dkim", "dmarc", "mx"] as const).map((kind) => {
        const status = last[kind]?.status;
        return status && <State key={kind} of={status} label={`${kind.toUpperCase()} ${status}`} />;
      })}
    </span>
  );
}

function Actions({ domain }: { domain: Domain }): ReactNode {
  const isPaused = domain.state === "paused";
  const toggle = isPaused ? "crm.domains.resume" : "crm.domains.pause";
  return (
    <>
      <Button size="small" variant="quiet" onPress={() => edit(domain)}>
        Edit
      </Button>
      <Button size="small" variant="quiet" onPress={() => recheck(domain)}>
        Check DNS
      </Button>
      <ActionButton size="small" onAction={() => write(toggle, { domain: domain.domain })}>
        {isPaused ? "Resume" : "Pause"}
      </ActionButton>
    </>
  );
}

export function Domains({ domains }: { domains: readonly Domain[] }): ReactNode {
  const action = (
    <Button icon={Plus} onPress={add}>
      Add a domain
    </Button>
  );
  return (
    <Card title="Domains" actions={action}>
      <DataTable
        label="Domains"
        rows={domains}
        idOf={({ domain }) => domain}
        columns={[
          { title: "Domain", cell: (it) => it.domain },
          { title: "State", cell: (it) => <State of={it.state} /> },
          { title: "Today", kind: "numeric", cell: (it) => `${it.sent_today} of ${it.daily_cap}` },
          { title: "Heat", kind: "numeric", cell: (it) => it.heat ?? "–" },
          { title: "Inbox %", kind: "numeric", cell: (it) => it.placement ?? "–" },
          { title: "DNS", cell: (it) => <Records {...it} /> },
          { title: "Actions", kind: "actions", cell: (it) => <Actions domain={it} /> },
        ]}
        empty={<p className="muted">Add the domain that you will write from.</p>}
      />
    </Card>
  );
}
