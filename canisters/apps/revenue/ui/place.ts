// Which screen a tile shows, and which campaign it is narrowed to.
import { loadTileContext, onTileViewRequest, openAppTile } from "neutron-tools/app";
import { attempt } from "neutron-ui/app";
import { create } from "zustand";

export const SCREENS = [
  "today",
  "campaigns",
  "people",
  "review",
  "inbox",
  "deals",
  "claims",
  "fleet",
  "costs",
] as const;

export type Screen = (typeof SCREENS)[number];

/** The tabs of Review. */
const PILES = ["queue", "held", "outbox"] as const;

type Pile = (typeof PILES)[number];

interface Place {
  readonly screen: Screen;
  readonly campaign?: string;
  readonly pile?: Pile;
}

const screenNamed = (name: unknown): Screen | undefined => SCREENS.find((it) => it === name);
export const pileNamed = (name: unknown): Pile | undefined => PILES.find((it) => it === name);

/** A tile other than `main` keeps to one screen. */
export const ONLY_SCREEN = screenNamed(loadTileContext().tile);

export const usePlace = create<Place>(() => ({ screen: ONLY_SCREEN ?? "campaigns" }));

export const useCampaign = (): string | undefined => usePlace((place) => place.campaign);

export function go(screen: Screen, campaign = usePlace.getState().campaign, pile?: Pile): void {
  if (!ONLY_SCREEN || screen === ONLY_SCREEN) return usePlace.setState({ screen, campaign, pile });
  const view = [pile ?? screen, campaign].filter(Boolean).join("/");
  void attempt(() => openAppTile({ appId: "revenue", tileId: screen, view }));
}

export const goToLetters = (pile: Pile): void => go("review", undefined, pile);

/** A view is `SCREEN` or `SCREEN/CAMPAIGN`. A tab of Review may stand for the screen. */
onTileViewRequest((view) => {
  const [name, campaign] = view.split("/");
  const pile = pileNamed(name);
  const screen = ONLY_SCREEN ?? (pile ? "review" : screenNamed(name));
  if (screen) usePlace.setState({ screen, campaign, pile });
});
