// Held letters by their reason, each with its fix.
import { CirclePause } from "lucide-react";
import { Button, Card, EmptyState } from "neutron-ui";
import { ActionButton, DataTable, Loaded, Pager, words } from "neutron-ui/app";
import type { ReactNode } from "react";

import { type Counts, type ListedLetter, read, usePages, write } from "../backend.ts";
import { editLetter } from "../inbox/forms.ts";
import { recordConsent, showPerson } from "../people/Person.tsx";
import { go, useCampaign } from "../place.ts";
import { MarkSent } from "./ByHand.tsx";

type Fix = [label: string, fix: (letter: ListedLetter) => unknown];

const openCampaign: Fix[1] = ({ campaign }) => go("campaigns", campaign);

/** The other reasons only delay a letter. */
const FIXES = {
  suppressed: ["Reject it", ({ id }) => write("crm.sends.reject", { id })],
  address_unverified: [
    "Verify the address",
    ({ campaign, person_id }) => write("crm.people.verify", { campaign, person_ids: [person_id] }),
  ],
  consent_missing: ["Record consent", ({ person_id }) => recordConsent(person_id)],
  claim_not_citable: ["Review the claim", () => go("claims")],
  missing_field: [
    "Edit the letter",
    async ({ id }) => editLetter(await read("crm.inbox.draft_get", { id })),
  ],
  no_identity: ["Choose senders", openCampaign],
  campaign_paused: ["Activate the campaign", openCampaign],
} satisfies Partial<Record<NonNullable<ListedLetter["hold"]>["reason"], Fix>>;

type Reason = keyof typeof FIXES;

export function Held({ counts }: { counts: Counts }): ReactNode {
  const filters = { campaign: useCampaign(), status: "held", limit: 100 } as const;
  const pages = usePages("crm.sends.list", "sends", filters);
  const reasons = (Object.keys(FIXES) as Reason[]).filter((reason) => counts[reason]);
  if (reasons.length === 0) return <EmptyState icon={CirclePause} title="No letter is held" />;
  return (
    <>
      <p className="muted">When its cause is cleared, a letter goes back to be reviewed.</p>
      <Loaded read={pages}>
        {({ sends }) =>
          reasons.map((reason) => (
            <Card
              key={reason}
              title={
                <>
                  {words(reason)} <span className="tally">{counts[reason]}</span>
                </>
              }
            >
              <Letters reason={reason} rows={sends.filter(({ hold }) => hold?.reason === reason)} />
            </Card>
          ))
        }
      </Loaded>
      <Pager pages={pages} />
    </>
  );
}

function why({ hold, way }: ListedLetter): string {
  return `${hold?.sentence}${way === "hand" ? " It was approved for sending by hand, and may have gone." : ""}`;
}

function Letters({ reason, rows }: { reason: Reason; rows: ListedLetter[] }): ReactNode {
  const [label, fix]: Fix = FIXES[reason];
  const actions = (letter: ListedLetter): ReactNode => (
    <>
      <Button size="small" variant="quiet" onPress={() => showPerson(letter.person_id)}>
        Open
      </Button>
      {letter.way === "hand" && <MarkSent id={letter.id} />}
      <ActionButton size="small" onAction={() => fix(letter)}>
        {label}
      </ActionButton>
    </>
  );
  return (
    <DataTable
      label={words(reason)}
      rows={rows}
      columns={[
        { title: "To", cell: (it) => it.to },
        { title: "Why", cell: why },
        { title: "Actions", kind: "actions", cell: actions },
      ]}
      empty={<p className="muted">These are on another page.</p>}
    />
  );
}
