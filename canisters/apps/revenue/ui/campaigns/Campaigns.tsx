// The list of campaigns, or the one that is chosen.
import { Megaphone, Plus } from "lucide-react";
import { Button, EmptyState } from "neutron-ui";
import { ActionButton, ask, DataTable, given, Loaded, Tabs, tell } from "neutron-ui/app";
import { lazy, type ReactNode, Suspense, useState } from "react";

import { type Campaign, useAll, useRead, write } from "../backend.ts";
import { go, useCampaign } from "../place.ts";
import { State } from "../State.tsx";
import { Checklist } from "./Checklist.tsx";
import { Results } from "./Results.tsx";
import { Sequence } from "./Sequence.tsx";
import { Setup } from "./Setup.tsx";

const Charts = lazy(() => import("./Charts.tsx"));

function create(): void {
  ask({
    title: "New campaign",
    submit: "Create",
    fields: {
      name: { label: "Name" },
      locale: { label: "Language", hint: "Such as da, for the opt-out line.", optional: true },
      brief: { label: "Brief", hint: "Who it is for. Agents read it.", rows: 3, optional: true },
    },
    async onSubmit({ name, locale, brief }) {
      const fields = { name, locale: given(locale), brief: given(brief) };
      go("campaigns", (await write("crm.campaigns.create", fields)).id);
    },
  });
}

async function enrol(id: string): Promise<void> {
  let [enrolled, skipped, hasLetters] = [0, 0, false];
  for (let more = true; more;) {
    const round = await write("crm.campaigns.enrol", { id });
    enrolled += round.enrolled;
    skipped += round.skipped.length;
    more = round.more;
    hasLetters ||= Object.keys(round.letters).length > 0;
    const where = hasLetters ? " Their letters are under Review." : "";
    if (enrolled + skipped === 0) tell("Nobody is left to enrol. Import more people first.");
    else tell(`Enrolled: ${enrolled}. Skipped: ${skipped}.${where}`);
  }
}

export function Campaigns(): ReactNode {
  const id = useCampaign();
  const list = useAll("crm.campaigns.list", "campaigns");
  const one = useRead("crm.campaigns.get", id === undefined ? id : { id });
  if (id) return <Loaded read={one}>{(campaign) => <Chosen campaign={campaign} />}</Loaded>;
  return (
    <>
      <div className="row">
        <p className="muted grow">Agents draft the letters. Only you send them.</p>
        <Button variant="primary" icon={Plus} onPress={create}>
          New campaign
        </Button>
      </div>
      <Loaded read={list}>
        {(campaigns) => (
          <DataTable
            label="Campaigns"
            rows={campaigns}
            onOpen={(it) => go("campaigns", it.id)}
            columns={[
              { title: "Campaign", cell: (it) => <strong>{it.name}</strong> },
              { title: "Id", cell: (it) => <code>{it.id}</code> },
              { title: "State", cell: (it) => <State of={it.status} /> },
            ]}
            empty={
              <EmptyState icon={Megaphone} title="No campaigns yet">
                Create one, and a checklist takes you through the rest.
              </EmptyState>
            }
          />
        )}
      </Loaded>
    </>
  );
}

function Chosen({ campaign }: { campaign: Campaign }): ReactNode {
  const { id, name, status, steps } = campaign;
  const [tab, setTab] = useState("overview");
  const overview = (
    <>
      {status === "draft" && <Checklist campaign={campaign} onWrite={() => setTab("sequence")} />}
      <Suspense>
        <Charts id={id} />
      </Suspense>
    </>
  );
  return (
    <>
      <div className="row">
        <h2 className="prose">{name}</h2>
        <State of={status} />
        <span className="grow" />
        {status === "active" && (
          <>
            <ActionButton onAction={() => write("crm.campaigns.pause", { id })}>Pause</ActionButton>
            <ActionButton variant="primary" onAction={() => enrol(id)}>
              Enrol everyone
            </ActionButton>
          </>
        )}
        {status === "archived" && (
          <ActionButton variant="primary" onAction={() => write("crm.campaigns.unarchive", { id })}>
            Unarchive
          </ActionButton>
        )}
        {status === "paused" && (
          <ActionButton variant="primary" onAction={() => write("crm.campaigns.activate", { id })}>
            Resume
          </ActionButton>
        )}
      </div>
      <Tabs
        label="Campaign"
        selected={tab}
        onSelect={setTab}
        tabs={{
          overview: { title: "Overview", content: overview },
          results: { title: "Results", content: <Results id={id} saved={steps} /> },
          sequence: { title: "Sequence", content: <Sequence id={id} saved={steps} /> },
          setup: { title: "Setup", content: <Setup campaign={campaign} /> },
        }}
      />
    </>
  );
}
