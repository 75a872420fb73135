// What still blocks a campaign's activation, each with the way to clear it.
import { Circle, CircleCheck } from "lucide-react";
import { Button, Card } from "neutron-ui";
import { ActionButton, attempt } from "neutron-ui/app";
import type { ReactNode } from "react";

import { type Campaign, total, useRead, write } from "../backend.ts";
import { go } from "../place.ts";
import { chooseSenders, setAddress } from "./forms.ts";

interface ChecklistProps {
  campaign: Campaign;
  onWrite(): void;
}

export function Checklist({ campaign, onWrite }: ChecklistProps): ReactNode {
  const { id } = campaign;
  const missing = useRead("crm.campaigns.setup", { id }).data?.missing;
  const people = useRead("crm.campaigns.pipeline", { id }).data?.people;
  if (!missing || !people) return null;
  const has = (requirement: (typeof missing)[number]): boolean => !missing.includes(requirement);
  const items: [isDone: boolean, what: string, action: string, fix: () => unknown][] = [
    [has("postal_address"), "Your postal address", "Add the address", () => setAddress(campaign)],
    [has("identity"), "An identity to send as", "Choose senders", () => chooseSenders(campaign)],
    [total(people) > 0, "People to write to, now or later", "Import people", () => go("people")],
    [has("sequence"), "A sequence of letters", "Write it", onWrite],
  ];
  const activate = (
    <ActionButton
      variant="primary"
      isDisabled={missing.length > 0}
      onAction={() => write("crm.campaigns.activate", { id })}
    >
      Activate
    </ActionButton>
  );
  return (
    <Card title="Before it can send" actions={activate}>
      <ul className="checklist">
        {items.map(([isDone, what, action, fix]) => (
          <li key={what} className="row" data-tone={isDone ? "success" : "neutral"}>
            {isDone ? <CircleCheck role="img" aria-label="Done" /> : <Circle />}
            <span className="grow">{what}</span>
            {!isDone && (
              <Button size="small" onPress={() => attempt(fix)}>
                {action}
              </Button>
            )}
          </li>
        ))}
      </ul>
    </Card>
  );
}
