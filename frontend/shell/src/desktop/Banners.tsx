// Warnings about the Neutron itself.
import { Notice } from "neutron-ui";
import type { ReactNode } from "react";

import { useShared } from "../state.ts";

const LOW_DAYS = 14;

export function Banners(): ReactNode {
  const unreachable = useShared((shared) => shared.unreachable);
  const belowReserve = useShared((shared) => shared.pulse?.below_reserve);
  const daysLeft = useShared((shared) => shared.pulse?.days_left[0]);
  const cycles = <a href="#settings/cycles">Top up under Cycles</a>;

  if (unreachable)
    return <Notice tone="warning">Your Neutron is not answering. Trying again…</Notice>;
  if (belowReserve) {
    return (
      <Notice tone="danger">
        Cycles are below the reserve, so agents and installs are refused, and soon apps' outside
        requests too. {cycles}.
      </Notice>
    );
  }
  if (daysLeft === undefined || daysLeft >= LOW_DAYS) return null;
  return (
    <Notice tone="warning">
      Cycles run out {daysLeft <= 1 ? "within a day or so" : `in about ${daysLeft} days`}. {cycles}.
    </Notice>
  );
}
