// A box for each app that the signed-in person may use.
import { Checkbox } from "neutron-ui";
import type { ReactNode } from "react";

import { useApps } from "../../state.ts";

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

export function toggled(items: readonly string[], item: string): string[] {
  return items.includes(item) ? items.filter((other) => other !== item) : [...items, item];
}
