// Finds a tile and opens it.
import { Search, SearchX } from "lucide-react";
import { Badge, CloseButton, EmptyState, Modal } from "neutron-ui";
import { type KeyboardEvent, type ReactNode, useState } from "react";

import type { InstalledApp } from "../kernel/installed.ts";
import type { Placement } from "../layout/tree.ts";
import { openSettings } from "../route.ts";
import { useApps, useIsOwner } from "../state.ts";
import { AppIcon } from "./AppIcon.tsx";
import { orToast, showTile, useOverlays } from "./store.ts";

const close = (): void => useOverlays.setState({ launcher: undefined });

function fold(text: string): string {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

function search(apps: readonly InstalledApp[], query: string) {
  const words = fold(query).split(/\s+/);
  const matches = (...texts: (string | undefined)[]) =>
    words.every((word) => fold(texts.join(" ")).includes(word));
  const tiles = apps
    .flatMap((app) => app.manifest.tiles.map((tile) => ({ app, tile })))
    .filter(({ app, tile }) => matches(tile.title, tile.description, app.name, app.id))
    .sort((a, b) => Number(matches(b.tile.title)) - Number(matches(a.tile.title)));
  const tileless = apps.filter(
    (app) => app.manifest.tiles.length === 0 && matches(app.name, app.id, app.manifest.description),
  );
  return { tiles, tileless };
}

/** The arrow keys walk from the search field through the entries, and typing returns to it. */
function steer(event: KeyboardEvent<HTMLElement>): void {
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>("input, .entry button")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    stops.at((stops.indexOf(event.target as HTMLElement) + step) % stops.length)?.focus();
  } else if (/^(\S|Backspace)$/.test(event.key)) {
    stops[0]?.focus();
  } else if (event.key === "Enter" && event.target === stops[0] && !event.nativeEvent.isComposing) {
    event.preventDefault();
    stops[1]?.click();
  }
}

export function Launcher({ placement }: { placement?: Placement }): ReactNode {
  const [query, setQuery] = useState("");
  const { tiles, tileless } = search(useApps(), query);
  const isOwner = useIsOwner();

  return (
    <Modal
      className="launcher"
      aria-label="Open an app"
      onDismiss={close}
      onKeyDown={steer}
      onClick={(event) => event.target === event.currentTarget && close()}
    >
      <div className="launcher-search">
        <Search />
        <input
          data-autofocus
          aria-label="Search apps"
          placeholder={placement ? "Choose a tile for the other half" : "Search apps"}
          spellCheck={false}
          value={query}
          onChange={(event) => setQuery(event.target.value)}
        />
        <CloseButton onPress={close} />
      </div>
      <div className="launcher-results">
        {tiles.map(({ app, tile }) => (
          <Entry
            key={`${app.id}:${tile.id}`}
            app={app}
            icon={tile.icon}
            title={tile.title}
            description={tile.description ?? app.manifest.description}
            aside={<code className="muted">{app.id}</code>}
            onChoose={() => orToast(() => showTile(app.id, tile.id, placement))}
          />
        ))}
        {tileless.length > 0 && <h2 className="caption">No tiles: these offer tools to agents</h2>}
        {tileless.map((app) => (
          <Entry
            key={app.id}
            app={app}
            title={app.name}
            description={app.manifest.description}
            aside={
              app.tools > 0 && <Badge>{app.tools === 1n ? "1 tool" : `${app.tools} tools`}</Badge>
            }
            onChoose={() => openSettings(isOwner)}
          />
        ))}
        {tiles.length + tileless.length === 0 && (
          <EmptyState icon={SearchX} title={query ? "No app matches that" : "No apps yet"}>
            {isOwner ? (
              <>
                <a href="#settings/apps" onClick={close}>
                  Install one
                </a>{" "}
                from a file or a setup link.
              </>
            ) : (
              "An owner chooses the apps that you may use."
            )}
          </EmptyState>
        )}
      </div>
      <p className="launcher-keys muted small wide-only">
        <kbd>↑</kbd> <kbd>↓</kbd> choose <kbd>Enter</kbd> open <kbd>Esc</kbd> close
      </p>
    </Modal>
  );
}

interface EntryProps {
  app: InstalledApp;
  icon?: string;
  title: string;
  description?: string;
  aside: ReactNode;
  onChoose(): void;
}

function Entry({ app, icon, title, description, aside, onChoose }: EntryProps): ReactNode {
  function choose(): void {
    close();
    onChoose();
  }
  return (
    <div className="entry">
      <AppIcon app={app} icon={icon} />
      <span className="entry-text">
        <button className="truncate" aria-description={description} onClick={choose}>
          {title}
        </button>
        <span className="truncate muted small">{description}</span>
      </span>
      {aside}
    </div>
  );
}
