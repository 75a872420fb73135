// Everyone, a page at a time.
import { Download, MailCheck, Upload, Users } from "lucide-react";
import { saveFile } from "neutron-tools/app";
import { Button, EmptyState, Select, TextField } from "neutron-ui";
import { ActionButton, optionsOf, PagedTable, Tabs, tell, useSettled } from "neutron-ui/app";
import { type ReactNode, useState } from "react";
import { DropZone, type FileDropItem, FileTrigger } from "react-aria-components";

import { type Person, read, STAGES, useCampaigns, usePages, write } from "../backend.ts";
import { useCampaign } from "../place.ts";
import { State } from "../State.tsx";
import { startImport } from "./Import.tsx";
import { Imports } from "./Imports.tsx";
import { nameOf, showPerson } from "./Person.tsx";
import { Suppressions } from "./Suppressions.tsx";

/** Keeps one press to about a minute. */
const MAX_VERIFY_ROUNDS = 50;

/** Each page is a whole file, so the later ones lose their header. */
async function* csvOf(campaign: string | undefined): AsyncIterable<string> {
  let cursor: string | undefined;
  do {
    const { csv, next } = await read("crm.people.export", { campaign, cursor });
    yield cursor ? csv.slice(csv.indexOf("\n") + 1) : csv;
    cursor = next ?? undefined;
  } while (cursor);
}

async function verify(campaigns: readonly string[]): Promise<void> {
  let [checked, rounds] = [0, 0];
  for (const campaign of campaigns) {
    for (let remaining = 1; remaining > 0; rounds++) {
      if (rounds === MAX_VERIFY_ROUNDS)
        return tell(`Checked: ${checked}. Press again for more.`, "info");
      const pass = await write("crm.people.verify", { campaign });
      checked += pass.checked.length;
      remaining = pass.remaining;
      tell(
        `Checked: ${checked}. DNS answers follow within minutes, and may still change a verdict.`,
      );
    }
  }
}

export function People(): ReactNode {
  return (
    <Tabs
      label="People"
      tabs={{
        people: { title: "Everyone", content: <Everyone /> },
        imports: { title: "Imports", content: <Imports /> },
        suppressions: { title: "Do not contact", content: <Suppressions /> },
      }}
    />
  );
}

function Everyone(): ReactNode {
  const campaign = useCampaign();
  const campaigns = useCampaigns();
  const [typed, setTyped] = useState("");
  const [state, setState] = useState<Person["state"] | "">("");
  const q = useSettled(typed.trim());
  const pages = usePages("crm.people.list", "people", { campaign, q, state: state || undefined });
  const take = (file?: File): void => file && startImport(file, campaigns, campaign);
  const empty =
    q || state ? (
      <EmptyState icon={Users} title={pages.onNext ? "No match so far" : "Nobody matches"}>
        {pages.onNext && "Next searches on. A whole address is found at once."}
      </EmptyState>
    ) : (
      <EmptyState icon={Upload} title="Nobody here yet">
        Drop a CSV file or an Excel workbook here. You see what it holds before anything is written.
      </EmptyState>
    );

  return (
    <DropZone
      className="drop-zone stack"
      aria-label="Drop a file to import it"
      onDrop={async ({ items }) =>
        take(await items.find((it): it is FileDropItem => it.kind === "file")?.getFile())
      }
    >
      <div className="row">
        <TextField
          className="search"
          type="search"
          label="Search people"
          hideLabel
          placeholder="Name, company or address"
          maxLength={254}
          value={typed}
          onChange={setTyped}
        />
        <Select
          label="Stage"
          hideLabel
          value={state}
          onChange={setState}
          options={[{ value: "", label: "Any stage" }, ...optionsOf(STAGES)]}
        />
        <ActionButton
          icon={MailCheck}
          onAction={() => verify(campaign ? [campaign] : campaigns.map(({ id }) => id))}
        >
          Verify addresses
        </ActionButton>
        <ActionButton
          icon={Download}
          onAction={() => saveFile(`${campaign ?? "people"}.csv`, csvOf(campaign))}
        >
          Export
        </ActionButton>
        <FileTrigger onSelect={(files) => take(files?.[0])}>
          <Button variant="primary" icon={Upload}>
            Import
          </Button>
        </FileTrigger>
      </div>
      <PagedTable
        label="People"
        pages={pages}
        onOpen={({ id }) => showPerson(id)}
        columns={[
          { title: "Name", cell: nameOf },
          { title: "Company", cell: (it) => it.company },
          { title: "Address", cell: (it) => it.email },
          {
            title: "Check",
            cell: (it) => <State of={it.suppressed ? "suppressed" : it.verdict} />,
          },
          { title: "Stage", cell: (it) => <State of={it.state} /> },
        ]}
        empty={empty}
      />
    </DropZone>
  );
}
