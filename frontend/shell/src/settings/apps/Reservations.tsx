// The canisters and methods that one app's backend may call.
import { Button, Time, useAction } from "neutron-ui";
import type { ReactNode } from "react";
import useSWR from "swr";

import { answer, type Reservation } from "../../kernel/client.ts";
import type { InstalledApp } from "../../kernel/installed.ts";
import { ScopeWords } from "../../prompts/brokers.tsx";
import { useKernel } from "../../state.ts";
import { Failure, Loaded } from "../parts.tsx";

export function Reservations({ app }: { app: InstalledApp }): ReactNode {
  const { actor } = useKernel();
  const read = useSWR<Reservation[], unknown>(
    ["reservations", app.id, String(app.release)],
    async () => (await answer(actor.reservation_list())).filter((it) => it.app === app.id),
    { dedupingInterval: 0 },
  );
  return (
    <Loaded read={read} what="its reservations">
      {(reservations) => (
        <section className="brokered" aria-label={`Reservations of ${app.name}`}>
          <h4>Reservations</h4>
          <p className="muted small">
            {reservations.length > 0
              ? "Its backend makes these calls in your Neutron's name, without asking."
              : "None, so its backend can call no other canister. The app asks you when it needs one."}
          </p>
          {reservations.length > 0 && (
            <ul className="items">
              {reservations.map((it) => (
                <ReservationRow key={it.id} reservation={it} reread={read.mutate} />
              ))}
            </ul>
          )}
        </section>
      )}
    </Loaded>
  );
}

function ReservationRow(props: {
  reservation: Reservation;
  reread(): Promise<unknown>;
}): ReactNode {
  const { app, scope, created_at_ms } = props.reservation;
  const { actor } = useKernel();
  const releasing = useAction();
  const release = (): Promise<unknown> =>
    answer(actor.reservation_change(app, [{ release: scope }])).finally(props.reread);
  return (
    <li className="stack">
      <div className="item">
        <div className="grow">
          <p>
            May call <ScopeWords scope={scope} />
          </p>
          <p className="muted small">
            Reserved <Time at={created_at_ms} />
          </p>
        </div>
        <Button
          size="small"
          aria-label={`Release ${scope.method[0] ?? "every method"} of ${scope.principal[0] ?? "any canister"}`}
          isPending={releasing.isPending}
          onPress={() => releasing.run(release)}
        >
          Release
        </Button>
      </div>
      <Failure of={releasing} />
    </li>
  );
}
