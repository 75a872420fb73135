// Every tile of the Revenue Engine.
import "./revenue.css";

import { Select } from "neutron-ui";
import { mount, words } from "neutron-ui/app";
import type { ComponentType, ReactNode } from "react";

import { campaignOptions, useCampaigns } from "./backend.ts";
import { Campaigns } from "./campaigns/Campaigns.tsx";
import { Claims } from "./Claims.tsx";
import { Costs } from "./Costs.tsx";
import { Deals } from "./Deals.tsx";
import { Fleet } from "./fleet/Fleet.tsx";
import { Inbox } from "./inbox/Inbox.tsx";
import { People } from "./people/People.tsx";
import { go, ONLY_SCREEN, type Screen, SCREENS, usePlace } from "./place.ts";
import { Review } from "./review/Review.tsx";
import { Unconfirmed } from "./review/Unconfirmed.tsx";
import { Today } from "./today/Today.tsx";

const VIEWS: Record<Screen, ComponentType> = {
  today: Today,
  campaigns: Campaigns,
  people: People,
  review: Review,
  inbox: Inbox,
  deals: Deals,
  claims: Claims,
  fleet: Fleet,
  costs: Costs,
};
const OF_ALL_CAMPAIGNS: readonly Screen[] = ["claims", "fleet", "costs"];

function RevenueEngine(): ReactNode {
  const { screen, campaign } = usePlace();
  const campaigns = useCampaigns();
  const isNarrowable = campaigns.length > 0 && !OF_ALL_CAMPAIGNS.includes(screen);
  const View = VIEWS[screen];
  return (
    <>
      {(isNarrowable || !ONLY_SCREEN) && (
        <header className="masthead">
          {!ONLY_SCREEN && <Navigation current={screen} />}
          {isNarrowable && (
            <Select
              label="Campaign"
              hideLabel
              value={campaign ?? ""}
              onChange={(id) => usePlace.setState({ campaign: id || undefined })}
              options={[{ value: "", label: "All campaigns" }, ...campaignOptions(campaigns)]}
            />
          )}
        </header>
      )}
      <main className="screen stack">
        <h1 className="visually-hidden">{words(screen)}</h1>
        <Unconfirmed />
        <View key={campaign} />
      </main>
    </>
  );
}

function Navigation({ current }: { current: Screen }): ReactNode {
  return (
    <nav className="tabs" aria-label="Screens">
      {SCREENS.map((screen) => (
        <button
          key={screen}
          className="tab"
          aria-current={screen === current && "page"}
          onClick={() => go(screen)}
        >
          {words(screen)}
        </button>
      ))}
    </nav>
  );
}

mount(<RevenueEngine />);
