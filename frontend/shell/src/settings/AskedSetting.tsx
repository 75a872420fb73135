// One of an app's own settings, which its tile has asked the shell to open over it.
import "./settings.css";

import { Dialog } from "neutron-ui";
import { type ReactNode, useEffect, useState } from "react";

import type { Setting } from "../bus/contract.ts";
import { showSetting, useAppName } from "../state.ts";
import { nameOf, useConnections } from "./connections/accounts.ts";
import { ConnectionRow } from "./connections/ConnectionRow.tsx";
import { NewAccountDialog } from "./connections/NewAccountDialog.tsx";
import { Loaded } from "./parts.tsx";
import { RuleDialog } from "./rules/RuleDialog.tsx";

const close = (): void => showSetting(undefined);

export default function AskedSetting({ setting }: { setting: Setting }): ReactNode {
  if ("tool" in setting) return <RuleDialog tool={setting.tool} onClose={close} />;
  return <Account {...setting} />;
}

function Account(asked: { app: string; provider: string; account?: string }): ReactNode {
  const read = useConnections();
  const appName = useAppName()(asked.app);
  // What was read on an earlier opening may be out of date.
  const [isRead, setIsRead] = useState(false);
  if (!isRead && read.data && !read.isValidating) setIsRead(true);
  const all = (isRead && read.data) || [];
  const own = all.filter(
    ({ app, provider }) => app === asked.app && provider.id === asked.provider,
  );
  const found = own.find(({ account, most_accounts }) =>
    asked.account === undefined ? most_accounts.length === 0 : account[0] === asked.account,
  );
  const since = found?.since_ms[0] ?? 0n;
  const [first, setFirst] = useState<bigint>();
  if (isRead && first === undefined) setFirst(since);
  const isDone = first !== undefined && since !== first && found?.key_accepted[0] !== false;
  useEffect(() => (isDone ? close() : undefined), [isDone]);

  if (own[0] && !found) {
    return (
      <NewAccountDialog
        connection={own[0]}
        appName={appName}
        name={asked.account}
        reread={read.mutate}
        onClose={close}
      />
    );
  }
  if (!found && read.error === undefined && !isRead) return null;
  return (
    <Dialog title={found ? `Connect ${nameOf(found)}` : "Connections"} onClose={close}>
      <Loaded read={read} what="the connection">
        {() =>
          found ? (
            <div className="settings alone">
              <ul className="items">
                <ConnectionRow connection={found} reread={read.mutate} />
              </ul>
            </div>
          ) : (
            <p>{appName} names no such provider.</p>
          )
        }
      </Loaded>
    </Dialog>
  );
}
