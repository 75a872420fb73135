// What a person gives a client that signs in.
import { Checkbox, Select, TextField } from "neutron-ui";
import type { ReactNode } from "react";

import { type Consent, type ConsentRequest, optional } from "../kernel/client.ts";
import { toggled, TokenApps } from "../settings/access/AppChoices.tsx";
import { parseCycles } from "../settings/units.ts";

const SCOPES = {
  read: "Read your data",
  write: "Add, change and delete data",
  scripts: "Run its own scripts, within the above",
};

export interface Terms {
  readonly scopes: string[];
  /** All of the person's, if absent. */
  readonly apps?: string[];
  readonly budget: string;
  /** A token's name, or empty. */
  readonly replaces: string;
}

export function firstTerms({ scopes, earlier }: ConsentRequest): Terms {
  return { scopes, budget: "", replaces: earlier[0] ?? "" };
}

export function consentTo(url: string, { scopes, apps, budget, replaces }: Terms): Consent {
  return {
    url,
    scopes,
    apps: optional(apps),
    daily_budget: budget.trim() ? [parseCycles(budget)] : [],
    replaces: optional(replaces || undefined),
  };
}

interface TermsProps {
  earlier: readonly string[];
  terms: Terms;
  onChange(terms: Terms): void;
}

export function TermsFields({ earlier, terms, onChange }: TermsProps): ReactNode {
  const { scopes, apps, budget, replaces } = terms;
  const change = (changes: Partial<Terms>): void => onChange({ ...terms, ...changes });
  return (
    <div className="stack consent-terms">
      {earlier.length > 0 && (
        <Select
          label="It has signed in before"
          options={[
            ...earlier.map((name) => ({ value: name, label: `Replace the token ${name}` })),
            { value: "", label: "Keep that too: this is another device" },
          ]}
          value={replaces}
          onChange={(name) => change({ replaces: name })}
        />
      )}
      <fieldset className="stack">
        <legend>It may</legend>
        {Object.entries(SCOPES).map(([scope, meaning]) => (
          <Checkbox
            key={scope}
            isSelected={scopes.includes(scope)}
            onChange={() => change({ scopes: toggled(scopes, scope) })}
          >
            {meaning}
          </Checkbox>
        ))}
        {scopes.length === 0 && <p className="muted small">Pick at least one.</p>}
      </fieldset>
      <TokenApps legend="In" apps={apps} onChange={(apps) => change({ apps })} />
      <TextField
        label="Daily budget, in cycles"
        placeholder="500B"
        description="A small call costs about 50M."
        value={budget}
        onChange={(text) => change({ budget: text })}
      />
    </div>
  );
}
