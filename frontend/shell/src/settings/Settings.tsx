// Settings: several pages behind one navigation.
import "./settings.css";

import {
  Bell,
  Blocks,
  Gauge,
  KeyRound,
  Lock,
  Plug,
  Scale,
  ScrollText,
  ShieldCheck,
} from "lucide-react";
import { EmptyState } from "neutron-ui";
import type { ReactNode } from "react";
import { SWRConfig } from "swr";

import { READ_WHEN_ASKED } from "../reads.ts";
import type { SettingsPage } from "../route.ts";
import { useIsOwner, useOffer } from "../state.ts";
import { AccessPage } from "./access/AccessPage.tsx";
import { AppsPage } from "./apps/AppsPage.tsx";
import { AuditPage } from "./audit/AuditPage.tsx";
import { ConnectionsPage } from "./connections/ConnectionsPage.tsx";
import { CyclesPage } from "./cycles/CyclesPage.tsx";
import { OfferedInstall } from "./install/OfferedInstall.tsx";
import { KeysPage } from "./keys/KeysPage.tsx";
import { NotificationsPage } from "./notifications/NotificationsPage.tsx";
import { RulesPage } from "./rules/RulesPage.tsx";

const PAGES = {
  apps: { title: "Apps", Icon: Blocks, Page: AppsPage, ownersOnly: true },
  access: { title: "Access & Security", Icon: ShieldCheck, Page: AccessPage, ownersOnly: false },
  notifications: { title: "Notifications", Icon: Bell, Page: NotificationsPage, ownersOnly: false },
  connections: { title: "Connections", Icon: Plug, Page: ConnectionsPage, ownersOnly: true },
  rules: { title: "Rules", Icon: Scale, Page: RulesPage, ownersOnly: true },
  keys: { title: "Keys", Icon: KeyRound, Page: KeysPage, ownersOnly: true },
  audit: { title: "Audit", Icon: ScrollText, Page: AuditPage, ownersOnly: true },
  cycles: { title: "Cycles", Icon: Gauge, Page: CyclesPage, ownersOnly: true },
};

export default function Settings({ page }: { page: SettingsPage }): ReactNode {
  const [offer, isOwner] = [useOffer(), useIsOwner()];
  const offered = Object.entries(PAGES).filter(([, { ownersOnly }]) => isOwner || !ownersOnly);
  const { Page, title } = PAGES[page];
  return (
    <SWRConfig value={READ_WHEN_ASKED}>
      <div className="settings">
        <h1>Settings</h1>
        <nav aria-label="Settings">
          {offered.map(([name, { title, Icon }]) => (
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
          {offered.some(([name]) => name === page) ? (
            <Page />
          ) : (
            <EmptyState icon={Lock} title={`The ${title} page is for owners`} />
          )}
        </div>
        {offer && isOwner && <OfferedInstall key={offer.url} offer={offer} />}
      </div>
    </SWRConfig>
  );
}
