// The owner's settings: several pages behind one navigation.
import "./settings.css";

import { Blocks, Gauge, KeyRound, Plug, ScrollText, ShieldCheck } from "lucide-react";
import type { ReactNode } from "react";
import { SWRConfig } from "swr";

import { READ_WHEN_ASKED } from "../reads.ts";
import type { SettingsPage } from "../route.ts";
import { useOffer } from "../state.ts";
import { AccessPage } from "./access/AccessPage.tsx";
import { AppsPage } from "./apps/AppsPage.tsx";
import { AuditPage } from "./audit/AuditPage.tsx";
import { ConnectionsPage } from "./connections/ConnectionsPage.tsx";
import { CyclesPage } from "./cycles/CyclesPage.tsx";
import { OfferedInstall } from "./install/OfferedInstall.tsx";
import { KeysPage } from "./keys/KeysPage.tsx";

const PAGES = {
  apps: { title: "Apps", Icon: Blocks, Page: AppsPage },
  access: { title: "Access & Security", Icon: ShieldCheck, Page: AccessPage },
  connections: { title: "Connections", Icon: Plug, Page: ConnectionsPage },
  keys: { title: "Keys", Icon: KeyRound, Page: KeysPage },
  audit: { title: "Audit", Icon: ScrollText, Page: AuditPage },
  cycles: { title: "Cycles", Icon: Gauge, Page: CyclesPage },
};

export default function Settings({ page }: { page: SettingsPage }): ReactNode {
  const offer = useOffer();
  const { Page } = PAGES[page];
  return (
    <SWRConfig value={READ_WHEN_ASKED}>
      <div className="settings">
        <h1>Settings</h1>
        <nav aria-label="Settings">
          {Object.entries(PAGES).map(([name, { title, Icon }]) => (
            <a
              key={name}
              href={`#settings/${name}`}
              aria-current={name === page ? "page" : undefined}
            >
              <Icon />
              {title}
            </a>
          ))}
        </nav>
        <div className="settings-page stack">
          <Page />
        </div>
        {offer && <OfferedInstall key={offer.url} offer={offer} />}
      </div>
    </SWRConfig>
  );
}
