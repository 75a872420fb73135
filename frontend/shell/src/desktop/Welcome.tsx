// An empty workspace: what to do first.
import { Bot, LayoutGrid } from "lucide-react";
import { Button } from "neutron-ui";
import type { ReactNode } from "react";

import { holdsWire, isUnnamed } from "../kernel/roles.ts";
import { go } from "../route.ts";
import { useApps, usePerson } from "../state.ts";
import { AppIcon } from "./AppIcon.tsx";
import { openLauncher } from "./store.ts";

const ICONS_SHOWN = 4;

export function Welcome(): ReactNode {
  const [apps, person] = [useApps(), usePerson()];
  return (
    <div className="welcome">
      <div>
        <h2 className="welcome-title">Your desktop is ready</h2>
        <p className="muted">
          You and your agents share the same apps. Anything that cannot be recalled waits for{" "}
          {holdsWire(person) ? "you" : "a reviewer"}.
        </p>
        {isUnnamed(person) && (
          <p className="muted">
            What you do is put down to “{person.name}” until you{" "}
            <a href="#settings/access">give your name</a>.
          </p>
        )}
      </div>
      <section className="card stack">
        <LayoutGrid className="emblem" />
        <h3>Work in an app</h3>
        <p className="muted grow">
          Apps open as tiles, side by side. Each runs in its own sandbox, and asks before it reaches
          another.
        </p>
        <div className="row">
          <Button variant="primary" onPress={() => openLauncher()}>
            Open an app
          </Button>
          <span className="grow" />
          {apps.slice(0, ICONS_SHOWN).map((app) => (
            <AppIcon key={app.id} app={app} icon={app.manifest.tiles[0]?.icon} />
          ))}
        </div>
      </section>
      <section className="card stack">
        <Bot className="emblem" />
        <h3>Connect an agent</h3>
        <p className="muted grow">
          Give any MCP client your apps' tools. Its token says which it may use, and you can revoke
          it at any time.
        </p>
        <div className="row">
          <Button onPress={() => go("settings/access")}>Give an agent access</Button>
        </div>
      </section>
    </div>
  );
}
