// Who is signed in, appearance, and signing out.
import { CircleUserRound, Copy, LogOut, Monitor, Moon, Sun, UserRound } from "lucide-react";
import { Button, Confirm } from "neutron-ui";
import { type ReactNode, useState } from "react";
import { Header, MenuSection, Separator } from "react-aria-components";

import { isUnnamed, roleTitle } from "../kernel/roles.ts";
import { go } from "../route.ts";
import { signOut } from "../session/entry.ts";
import { isLocal } from "../session/place.ts";
import { toast, usePerson, usePrincipal } from "../state.ts";
import { THEMES, useTheme } from "../theme.ts";
import { Action, ActionMenu } from "./menus.tsx";

const APPEARANCES = {
  system: { icon: Monitor, children: "Follow the system" },
  light: { icon: Sun, children: "Light" },
  dark: { icon: Moon, children: "Dark" },
};

export function AccountMenu(): ReactNode {
  const theme = useTheme();
  const [person, principal] = [usePerson(), usePrincipal()];
  const [isLeaving, setLeaving] = useState(false);
  const copyPrincipal = () =>
    navigator.clipboard.writeText(principal).then(
      () => toast("Your principal is on the clipboard."),
      () => toast("The browser refused the clipboard."),
    );

  return (
    <>
      <ActionMenu trigger={<Button variant="quiet" icon={CircleUserRound} aria-label="Account" />}>
        <MenuSection>
          <Header className="signed-in">
            <strong className="truncate">{person.name}</strong> {roleTitle(person)}
          </Header>
          <Action icon={UserRound} onAction={() => go("settings/access")}>
            {isUnnamed(person) ? "Give your name" : "My devices and tokens"}
          </Action>
        </MenuSection>
        <Separator />
        <MenuSection selectionMode="single" selectedKeys={[theme]}>
          <Header>Appearance</Header>
          {THEMES.map((id) => (
            <Action key={id} id={id} {...APPEARANCES[id]} onAction={() => useTheme.setState(id)} />
          ))}
        </MenuSection>
        <Separator />
        <Action icon={Copy} onAction={copyPrincipal}>
          Copy my principal
        </Action>
        <Action icon={LogOut} onAction={() => setLeaving(true)}>
          Sign out
        </Action>
      </ActionMenu>
      {isLeaving && (
        <Confirm
          title="Sign out?"
          confirmLabel="Sign out"
          onConfirm={signOut}
          onClose={() => setLeaving(false)}
        >
          <p>
            Every app in this browser closes, and loses what it keeps here, such as the chat and any
            text that is not saved yet. Agents with a token keep working.
          </p>
          {isLocal() && (
            <p>This browser also forgets its key. To come back, you need a new pairing link.</p>
          )}
        </Confirm>
      )}
    </>
  );
}
