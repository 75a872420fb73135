// Warnings about the Neutron itself, and about a link that was opened in the wrong browser.
import { CloseButton, Notice } from "neutron-ui";
import type { ReactNode } from "react";

import { useIsOwner, usePerson, useShared } from "../state.ts";

const LOW_DAYS = 14;

export function Banners(): ReactNode {
  return (
    <>
      <Health />
      <AnothersLink />
    </>
  );
}

function AnothersLink(): ReactNode {
  const { name } = usePerson();
  if (!useShared((shared) => shared.hasAnothersLink)) return null;
  const dismiss = (): void => useShared.setState({ hasAnothersLink: false });
  return (
    <Notice action={<CloseButton aria-label="Dismiss" onPress={dismiss} />}>
      That link is for someone else, and this browser is signed in as {name}. It still works for
      them.
    </Notice>
  );
}

function Health(): ReactNode {
  const unreachable = useShared((shared) => shared.unreachable);
  const belowReserve = useShared((shared) => shared.pulse?.below_reserve);
  const daysLeft = useShared((shared) => shared.pulse?.days_left[0]);
  const cycles = useIsOwner() ? (
    <a href="#settings/cycles">Top up under Cycles</a>
  ) : (
    "Tell an owner"
  );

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
