// One installed app: a line about it, and its details and controls when opened.
import { ChevronDown, ChevronUp, ListChecks, Trash2, Undo2 } from "lucide-react";
import { Badge, Button, Facts, messageOf, Notice } from "neutron-ui";
import { type ReactNode, useState } from "react";

import { AppIcon } from "../../desktop/AppIcon.tsx";
import { answer } from "../../kernel/client.ts";
import type { InstalledApp } from "../../kernel/installed.ts";
import { refreshApps, toast, useKernel } from "../../state.ts";
import type { Finding, Update } from "../install/updates.ts";
import { OneFieldForm } from "../parts.tsx";
import { count, formatCycles, parseCycles } from "../units.ts";
import { ApproveTools, RemoveApp, RollBack } from "./confirmations.tsx";
import { PlanDialog } from "./PlanDialog.tsx";
import { Reservations } from "./Reservations.tsx";
import { Resources } from "./Resources.tsx";
import { describeOrigin, versionOf } from "./words.ts";

const FINDINGS = {
  update: "It has a newer release.",
  up_to_date: "Up to date.",
  behind: "It has only an older release.",
  not_published: "It publishes no release of this app.",
  failed: "It could not be checked.",
};

interface AppRowProps {
  app: InstalledApp;
  finding: Finding | undefined;
  onUpdate(update: Update): void;
}

export function AppRow({ app, finding, onUpdate }: AppRowProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const icon = (app.manifest.tiles[0] ?? app.manifest.tray)?.icon;
  return (
    <li className="stack" aria-label={app.name}>
      <div className="item">
        <AppIcon app={app} icon={icon} />
        <div className="grow">
          <h3 className="row">
            {app.name} <span className="muted version">{versionOf(app)}</span>
            {app.withheld.length > 0 && (
              <Badge tone="warning">{app.withheld.length} withheld</Badge>
            )}
            {app.canister.length > 0 && app.spent_today >= app.daily_cap && (
              <Badge tone="warning">Over its cap</Badge>
            )}
            {finding?.kind === "failed" && <Badge tone="danger">Update check failed</Badge>}
          </h3>
          <p className="muted small">
            {describeOrigin(app.provenance)}
            {app.tools > 0n && ` · ${count(app.tools, "tool")}`}
          </p>
        </div>
        {finding?.kind === "update" && (
          <Button variant="primary" size="small" onPress={() => onUpdate(finding)}>
            Update to {versionOf(finding.release)}
          </Button>
        )}
        <Button
          variant="quiet"
          size="small"
          icon={isOpen ? ChevronUp : ChevronDown}
          aria-label={`Manage ${app.name}`}
          aria-expanded={isOpen}
          onPress={() => setOpen(!isOpen)}
        >
          Manage
        </Button>
      </div>
      {isOpen && <Details app={app} finding={finding} />}
    </li>
  );
}

function Details({ app, finding }: Omit<AppRowProps, "onUpdate">): ReactNode {
  // The app as it was when the question was put, so that the owner confirms what they read.
  const [asking, setAsking] = useState<{ Question: typeof RemoveApp; app: InstalledApp }>();
  const [previous] = app.previous;
  const [source] = app.update_source;
  const [canister] = app.canister;
  return (
    <div className="well stack">
      {app.manifest.description && <p>{app.manifest.description}</p>}
      {finding?.kind === "failed" && <Notice tone="danger">{messageOf(finding.error)}</Notice>}
      {app.withheld.length > 0 && (
        <Notice tone="warning" title="The kernel withholds these tools">
          <ul>
            {app.withheld.map(({ tool, reason, awaits_owner }, index) => (
              <li key={index}>
                <code>{tool}</code>: {reason} (
                {awaits_owner ? "waits for you" : "the app must change"})
              </li>
            ))}
          </ul>
        </Notice>
      )}
      <Facts
        facts={{
          Id: <code>{app.id}</code>,
          Canister: canister ? (
            <code>{canister.toText()}</code>
          ) : (
            "None: it runs only in the browser"
          ),
          "Update source": source ? (
            <>
              <code>{source.toText()}</code> {finding && FINDINGS[finding.kind]}
            </>
          ) : (
            "None: update it from a file"
          ),
          Package: <code>{app.provenance.package_digest}</code>,
        }}
      />
      {canister && <DailyCap app={app} />}
      <Resources app={app} />
      {app.manifest.capabilities?.backend_calls && <Reservations app={app} />}
      <div className="row">
        {app.withheld.some(({ awaits_owner }) => awaits_owner) && (
          <Button variant="primary" onPress={() => setAsking({ Question: ApproveTools, app })}>
            Approve tools
          </Button>
        )}
        <Button icon={ListChecks} onPress={() => setAsking({ Question: PlanDialog, app })}>
          What it may do
        </Button>
        {previous && (
          <Button icon={Undo2} onPress={() => setAsking({ Question: RollBack, app })}>
            Roll back to {versionOf(previous)}
          </Button>
        )}
        <Button icon={Trash2} onPress={() => setAsking({ Question: RemoveApp, app })}>
          Remove
        </Button>
      </div>
      {asking && <asking.Question app={asking.app} onClose={() => setAsking(undefined)} />}
    </div>
  );
}

function DailyCap({ app }: { app: InstalledApp }): ReactNode {
  const { actor } = useKernel();
  const [typed, setTyped] = useState<string>();

  async function save(): Promise<void> {
    const cap = typed === undefined ? app.daily_cap : parseCycles(typed);
    await answer(actor.app_set_cap(app.id, cap));
    await refreshApps();
    toast(`${app.name} may spend ${formatCycles(cap)} cycles a day.`);
  }

  return (
    <OneFieldForm
      label="Daily cap, in cycles"
      button="Set cap"
      description={`It has spent ${formatCycles(app.spent_today)} today. At the cap, calls to it stop until midnight UTC.`}
      value={typed ?? formatCycles(app.daily_cap)}
      onChange={setTyped}
      onSubmit={save}
    />
  );
}
