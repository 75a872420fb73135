// The Connectors tile.
import "./connectors.css";

import { Plug, Plus } from "lucide-react";
import { openAccountSettings } from "neutron-tools/app";
import { EmptyState, Select } from "neutron-ui";
import { ActionButton, Loaded, mount } from "neutron-ui/app";
import { type ReactNode, useState } from "react";

import { PROVIDER, type Summary, useRead } from "./backend.ts";
import { Server, stateOf } from "./Server.tsx";

function Servers({ servers }: { servers: Summary[] }): ReactNode {
  const names = servers.map(({ name }) => name);
  const [seen, setSeen] = useState({ names, chosen: names[0] });
  // One that has just been added is the one to look at.
  const added = names.find((name) => !seen.names.includes(name));
  if (added || seen.names.length !== names.length) setSeen({ names, chosen: added ?? seen.chosen });
  const server = servers.find(({ name }) => name === seen.chosen) ?? servers[0];
  const add = (
    <ActionButton
      variant={server ? "secondary" : "primary"}
      icon={Plus}
      onAction={() => openAccountSettings(PROVIDER)}
    >
      Add a server
    </ActionButton>
  );
  if (!server) {
    return (
      <EmptyState icon={Plug} title="No servers yet" action={add}>
        Add an MCP server by its URL. Your agents never hold its key: their reads pass, and each
        write waits for a person.
      </EmptyState>
    );
  }
  return (
    <>
      <div className="row">
        <Select
          label="Server"
          hideLabel
          value={server.name}
          onChange={(chosen) => setSeen({ names, chosen })}
          options={servers.map((it) => ({
            value: it.name,
            label: `${it.name} · ${stateOf(it)[1]}`,
          }))}
        />
        <span className="grow" />
        {add}
      </div>
      <Server key={server.name} summary={server} />
    </>
  );
}

function Connectors(): ReactNode {
  return (
    <main className="screen stack">
      <h1 className="visually-hidden">Connectors</h1>
      <Loaded read={useRead("connectors.list", {})}>{(it) => <Servers {...it} />}</Loaded>
    </main>
  );
}

mount(<Connectors />);
