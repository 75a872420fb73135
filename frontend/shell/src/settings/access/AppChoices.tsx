// A box for each app that the signed-in person may use.
import { Checkbox } from "neutron-ui";
import type { ReactNode } from "react";

import { useApps, useIsOwner } from "../../state.ts";

interface AppChoicesProps {
  chosen: readonly string[];
  onChange(chosen: string[]): void;
}

export function AppChoices({ chosen, onChange }: AppChoicesProps): ReactNode {
  return useApps().map(({ id, name }) => (
    <Checkbox
      key={id}
      isSelected={chosen.includes(id)}
      onChange={() => onChange(toggled(chosen, id))}
    >
      {name}
    </Checkbox>
  ));
}

interface TokenAppsProps {
  legend: string;
  /** All of the person's, if absent. */
  apps?: readonly string[];
  onChange(apps?: string[]): void;
}

export function TokenApps({ legend, apps, onChange }: TokenAppsProps): ReactNode {
  return (
    <fieldset className="stack">
      <legend>{legend}</legend>
      <Checkbox isSelected={!apps} onChange={(all) => onChange(all ? undefined : [])}>
        {useIsOwner() ? "All apps, now and later" : "All the apps that you have now"}
      </Checkbox>
      {apps && <AppChoices chosen={apps} onChange={onChange} />}
      {apps?.length === 0 && <p className="muted small">Pick at least one.</p>}
    </fieldset>
  );
}

export function toggled(items: readonly string[], item: string): string[] {
  return items.includes(item) ? items.filter((other) => other !== item) : [...items, item];
}
