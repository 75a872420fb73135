// What the instance has to run on, and how long that will last.
import { Badge, Card, Facts, Notice } from "neutron-ui";
import type { ReactNode } from "react";
import useSWRImmutable from "swr/immutable";

import { Copyable } from "../../Copyable.tsx";
import { answer, type Status } from "../../kernel/client.ts";
import { useKernel } from "../../state.ts";
import { topUpCommand } from "../network.ts";
import { Loaded, Refresh } from "../parts.tsx";
import { formatCycles } from "../units.ts";
import { History } from "./History.tsx";

const LOW_DAYS = 30n;
const OWN_CANISTERS = new Map([
  ["kernel", "Kernel"],
  ["mcp", "MCP proxy"],
  ["(runner)", "Script runner"],
]);

export function CyclesPage(): ReactNode {
  const { id, actor } = useKernel();
  // An update that asks every canister and costs cycles, so it is kept.
  const status = useSWRImmutable("status", () => answer(actor.status()));
  return (
    <>
      <Card
        title="Balance"
        description="Cycles pay for computing and storage. Refreshing these figures costs a few."
        actions={<Refresh reads={[status]} />}
      >
        <Loaded read={status} what="each canister's balance">
          {(data) => <Overview status={data} />}
        </Loaded>
      </Card>
      {status.data && <Canisters status={status.data} />}
      <Card
        title="Top up"
        description="Send cycles to the kernel. It passes them on to the others."
      >
        <Copyable label="In a terminal" text={topUpCommand(id)} />
      </Card>
    </>
  );
}

function Overview({ status: { funding, history, below_reserve } }: { status: Status }): ReactNode {
  const total = (key: "balance" | "daily_burn"): string =>
    formatCycles(funding.reduce((sum, line) => sum + line[key], 0n));
  // The kernel comes first, and its days allow for all that it funds.
  const days = funding[0]?.days_left ?? 0n;
  const figures = {
    "Days left": formatDays(days),
    "In all canisters": total("balance"),
    "Spent a day": total("daily_burn"),
  };
  return (
    <>
      {below_reserve ? (
        <Notice tone="danger" title="The kernel is below its reserve">
          It refuses agents, installs and runs until it is topped up.
        </Notice>
      ) : (
        days < LOW_DAYS && (
          <Notice tone="warning" title="Cycles are low">
            Top up soon. A canister that runs out freezes, and in the end loses its data.
          </Notice>
        )
      )}
      <Facts className="figures" facts={figures} />
      <History samples={history} />
    </>
  );
}

function Canisters({ status }: { status: Status }): ReactNode {
  return (
    <Card title="Canisters">
      <div className="table-scroll" role="group" aria-label="Each canister's cycles" tabIndex={0}>
        <table className="table">
          <thead>
            <tr>
              <th>Canister</th>
              <th className="numeric">Balance</th>
              <th className="numeric">A day</th>
              <th className="numeric">Days left</th>
            </tr>
          </thead>
          <tbody>
            {status.funding.map((line) => {
              const canister = line.canister.toText();
              const app = status.apps.find((app) => app.canister[0]?.toText() === canister);
              return (
                <tr key={canister}>
                  <th scope="row">
                    <span className="row">
                      {app?.name ?? OWN_CANISTERS.get(line.name) ?? line.name}
                      {line.frozen && <Badge tone="danger">Frozen</Badge>}
                      {!line.answered && <Badge tone="warning">Did not answer</Badge>}
                      {app && app.spent_today >= app.daily_cap && (
                        <Badge tone="warning">Over its cap</Badge>
                      )}
                    </span>
                    <code className="muted">{canister}</code>
                  </th>
                  <td className="numeric">{formatCycles(line.balance)}</td>
                  <td className="numeric">{formatCycles(line.daily_burn)}</td>
                  <td className="numeric">{formatDays(line.days_left)}</td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
    </Card>
  );
}

function formatDays(days: bigint): string {
  return days > 9999n ? `${(9999).toLocaleString()}+` : days.toLocaleString();
}
