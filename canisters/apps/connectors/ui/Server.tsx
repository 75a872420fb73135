// One server: how it stands, what it has cost, its tools and its latest calls.
import { RefreshCw } from "lucide-react";
import { openAccountSettings } from "neutron-tools/app";
import { Badge, Card, Notice, Time, type Tone } from "neutron-ui";
import { ActionButton, DataTable, Facts, Loaded, Tabs } from "neutron-ui/app";
import { type ReactNode, useEffect } from "react";
import useSWR, { mutate } from "swr";

import { type Details, PROVIDER, read, type Summary, write } from "./backend.ts";
import { Tools } from "./Tools.tsx";

const STATES: Record<Summary["state"], [Tone, string]> = {
  unasked: ["neutral", "Not asked yet"],
  ready: ["success", "Ready"],
  needs_owner: ["warning", "Needs a key or a sign-in"],
  failing: ["danger", "Failing"],
  disconnected: ["warning", "Disconnected"],
};
const OUTCOMES: Record<Details["calls"][number]["outcome"], [Tone, string]> = {
  done: ["success", "Done"],
  failed: ["danger", "Failed"],
  unknown: ["warning", "No clear answer"],
};

export function stateOf({ state, to_review }: Summary): [Tone, string] {
  return state === "ready" && to_review > 0 ? ["info", `${to_review} to review`] : STATES[state];
}

async function readAll(server: string): Promise<Details> {
  const all = await read("connectors.get", { server });
  for (let from = all.next; from;) {
    const page = await read("connectors.get", { server, from });
    all.tools.push(...page.tools);
    from = page.next;
  }
  return all;
}

export function Server({ summary }: { summary: Summary }): ReactNode {
  const { name } = summary;
  const details = useSWR(["server", name], () => readAll(name), {
    dedupingInterval: 0,
    revalidateOnFocus: false,
  });
  const server = details.data?.server ?? summary;
  // Reading a server may have asked it for its tools, which the list has not heard.
  useEffect(() => {
    if (server.state !== summary.state) void mutate(["connectors.list", {}]);
  }, [server.state, summary.state]);
  const [tone, state] = stateOf(server);
  const isCutOff = server.state === "needs_owner" || server.state === "disconnected";
  const cost = (server.cycles / 1e9).toLocaleString(undefined, { maximumFractionDigits: 2 });

  return (
    <>
      <Card
        title={
          <span className="row">
            {name} <Badge tone={tone}>{state}</Badge>
          </span>
        }
        description={server.origin}
      >
        {server.failure && (
          <Notice tone={isCutOff ? "warning" : "danger"}>
            {server.failure.charAt(0).toUpperCase() + server.failure.slice(1)}.
            {server.state === "failing" &&
              !server.listed_at_ms &&
              " If its URL is wrong, remove it and add it again."}
          </Notice>
        )}
        <Facts
          facts={{
            "Tools accepted": server.accepted.toLocaleString(),
            "Last checked": server.listed_at_ms && <Time at={server.listed_at_ms} />,
            Requests: server.requests.toLocaleString(),
            Cost: `About ${cost} B cycles`,
          }}
        />
        <div className="row">
          <ActionButton
            variant={isCutOff ? "primary" : "secondary"}
            onAction={() => openAccountSettings(PROVIDER, name)}
          >
            {server.state === "disconnected" ? "Connect again" : "Key or sign-in"}
          </ActionButton>
          <ActionButton
            icon={RefreshCw}
            onAction={() => write("connectors.get", { server: name, sync: true })}
          >
            Check again
          </ActionButton>
          <ActionButton
            variant="quiet"
            onAction={() => write("connectors.remove", { server: name })}
          >
            Remove
          </ActionButton>
        </div>
      </Card>
      <Loaded read={details}>
        {(it) => (
          <Tabs
            label="Server"
            tabs={{
              tools: { title: "Tools", count: it.tools.length, content: <Tools {...it} /> },
              calls: { title: "Latest calls", content: <Calls calls={it.calls} /> },
            }}
          />
        )}
      </Loaded>
    </>
  );
}

function Calls({ calls }: Pick<Details, "calls">): ReactNode {
  return (
    <DataTable
      label="Latest calls"
      rows={calls.map((call, id) => ({ ...call, id }))}
      columns={[
        { title: "Tool", cell: ({ tool }) => tool },
        { title: "With", cell: ({ about }) => about },
        { title: "By", cell: ({ by }) => by },
        { title: "When", cell: ({ at_ms }) => <Time at={at_ms} /> },
        {
          title: "Outcome",
          cell: ({ outcome }) => <Badge tone={OUTCOMES[outcome][0]}>{OUTCOMES[outcome][1]}</Badge>,
        },
      ]}
      empty={<p className="muted">None lately. The audit log, in Settings, has every call.</p>}
    />
  );
}
