// Where a person hears of what needs them.
import { Bell, Plus } from "lucide-react";
import { Button, Card, Checkbox, EmptyState, useAction } from "neutron-ui";
import { type ReactNode, useState } from "react";
import useSWR from "swr";

import { answer, type TargetInfo } from "../../kernel/client.ts";
import { switchOff, switchOn, useIsOn } from "../../notify/browser.ts";
import { useKernel, usePerson, usePrincipal } from "../../state.ts";
import { Failure, Loaded } from "../parts.tsx";
import { AddDialog } from "./AddDialog.tsx";
import { TargetRow } from "./TargetRow.tsx";

const EVENTS: Record<string, string> = {
  owner: "You hear when a request waits, a day before it expires, and when cycles are low.",
  reviewer: "You hear when a request that you may decide waits, and a day before it expires.",
  member: "You hear of the requests that you may decide. As a member you decide none.",
};

export function NotificationsPage(): ReactNode {
  const { actor } = useKernel();
  const person = usePerson();
  const [isAdding, setAdding] = useState(false);
  const read = useSWR<TargetInfo[], unknown>("targets", () => answer(actor.notify_list()), {
    dedupingInterval: 0,
    refreshInterval: 10_000,
  });
  const own = read.data?.filter((target) => target.person.id === person.id) ?? [];
  const others = read.data?.filter((target) => !own.includes(target)) ?? [];
  const list = (targets: TargetInfo[]): ReactNode => (
    <ul className="items">
      {targets.map((target) => (
        <TargetRow key={target.id} target={target} isOwn={targets === own} reread={read.mutate} />
      ))}
    </ul>
  );

  return (
    <>
      <Card
        title="Where you are notified"
        description={`${EVENTS[person.role] ?? ""} A message says who asks and links to the request, and holds nothing else of it.`}
        actions={
          <Button variant="primary" icon={Plus} onPress={() => setAdding(true)}>
            Add a place
          </Button>
        }
      >
        <Loaded read={read} what="where you are notified">
          {() =>
            own.length > 0 ? (
              list(own)
            ) : (
              <EmptyState icon={Bell} title="Nothing reaches you while you are away">
                Add an ntfy topic for your phone, a Slack or Discord channel, or a hook of your own.
              </EmptyState>
            )
          }
        </Loaded>
      </Card>
      <ThisBrowser />
      {others.length > 0 && <Card title="Where others are notified">{list(others)}</Card>}
      {isAdding && <AddDialog reread={read.mutate} onClose={() => setAdding(false)} />}
    </>
  );
}

function ThisBrowser(): ReactNode {
  const [principal, isOn, switching] = [usePrincipal(), useIsOn(), useAction()];
  return (
    <Card title="This browser">
      <Checkbox
        description="While Neutron is open in a tab, and you are in another tab or window."
        isSelected={isOn}
        onChange={(on) => void switching.run(() => (on ? switchOn(principal) : switchOff()))}
      >
        Show notifications here
      </Checkbox>
      <Failure of={switching} />
    </Card>
  );
}
