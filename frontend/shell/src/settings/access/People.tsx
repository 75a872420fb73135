// The people of this instance. A reviewer or a member sees only themselves.
import { UserRoundPlus } from "lucide-react";
import { Badge, Button, Card, Notice, Time } from "neutron-ui";
import { type ReactNode, useState } from "react";

import { answer, type Pairing, type PersonInfo, type Terms } from "../../kernel/client.ts";
import { isOwner, isUnnamed, roleTitle } from "../../kernel/roles.ts";
import { useAppName, useIsOwner, useKernel, usePerson } from "../../state.ts";
import { Loaded, RowButton } from "../parts.tsx";
import { Devices } from "./Devices.tsx";
import { LinkDialog } from "./LinkDialog.tsx";
import { usePeople } from "./lists.ts";
import { RemovePerson } from "./RemovePerson.tsx";
import { TermsDialog } from "./TermsDialog.tsx";

export function People(): ReactNode {
  const [{ actor }, people, mayManage] = [useKernel(), usePeople(), useIsOwner()];
  const [inviting, setInviting] = useState<"form" | Pairing>();
  const close = (): void => setInviting(undefined);

  async function invite(terms: Terms): Promise<void> {
    setInviting(await answer(actor.person_invite(terms)));
    void people.mutate();
  }

  const inviteButton = (
    <Button variant="primary" icon={UserRoundPlus} onPress={() => setInviting("form")}>
      Invite someone
    </Button>
  );
  return (
    <Card
      title={mayManage ? "People" : "You"}
      description={
        mayManage
          ? "Who may use this Neutron, and from which devices."
          : "The devices from which you sign in. An owner sets your role and your apps."
      }
      actions={mayManage && inviteButton}
    >
      <Loaded read={people} what="the people">
        {(list) => (
          <ul className="items">
            {list.map((info) => (
              <PersonRow
                key={info.person.id}
                of={info}
                isRemovable={mayManage && list.some((it) => it !== info && isActiveOwner(it))}
                onChange={() => people.mutate()}
              />
            ))}
          </ul>
        )}
      </Loaded>
      {inviting === "form" && <TermsDialog onSubmit={invite} onClose={close} />}
      {typeof inviting === "object" && <LinkDialog pairing={inviting} onClose={close} />}
    </Card>
  );
}

function isActiveOwner({ person, devices }: PersonInfo): boolean {
  return isOwner(person) && devices.length > 0;
}

interface PersonRowProps {
  of: PersonInfo;
  isRemovable: boolean;
  onChange(): Promise<unknown>;
}

function PersonRow({ of: info, isRemovable, onChange }: PersonRowProps): ReactNode {
  const { person, devices, added_at_ms } = info;
  const [{ actor }, appName] = [useKernel(), useAppName()];
  const isSelf = usePerson().id === person.id;
  const [asking, setAsking] = useState<"change" | "remove">();
  const close = (): void => setAsking(undefined);

  async function change(terms: Terms): Promise<void> {
    await answer(actor.person_change(person.id, terms));
    await onChange();
    close();
  }

  const apps = info.apps.map(appName);
  const giveName = (
    <Button size="small" onPress={() => setAsking("change")}>
      Give your name
    </Button>
  );
  return (
    <li className="person stack" aria-label={person.name}>
      <div className="item">
        <div className="grow">
          <h3 className="row">
            {person.name}
            <Badge>{roleTitle(person)}</Badge>
            {isSelf && <Badge tone="info">You</Badge>}
            {devices.length === 0 && <Badge tone="warning">Not signed in</Badge>}
          </h3>
          <p className="muted small">
            {isOwner(person) ? "All apps" : apps.join(", ") || "No apps"} · Added{" "}
            <Time at={added_at_ms} />
          </p>
        </div>
        <div className="row">
          <RowButton verb="Change" of={person.name} onPress={() => setAsking("change")} />
          {isRemovable && (
            <RowButton verb="Remove" of={person.name} onPress={() => setAsking("remove")} />
          )}
        </div>
      </div>
      {isSelf && isUnnamed(person) && (
        <Notice action={giveName}>
          Activity, the audit log and your apps call you “{person.name}”.
        </Notice>
      )}
      <Devices of={info} onChange={onChange} />
      {asking === "change" && <TermsDialog of={info} onSubmit={change} onClose={close} />}
      {asking === "remove" && <RemovePerson of={info} onRemoved={onChange} onClose={close} />}
    </li>
  );
}
