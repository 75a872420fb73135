// The form for a new token.
import { Checkbox, Notice, Select, TextField, useAction } from "neutron-ui";
import { type ReactNode, useState } from "react";

import type { Minted } from "../../kernel/client.ts";
import { mintToken } from "../../kernel/minting.ts";
import { holdsWire, isOwner } from "../../kernel/roles.ts";
import { useKernel, usePerson } from "../../state.ts";
import { FormDialog } from "../parts.tsx";
import { DAY_MS, parseCycles } from "../units.ts";
import { toggled, TokenApps } from "./AppChoices.tsx";
import { SCOPES } from "./scopes.ts";

const LIFETIMES = [
  { value: "1", label: "In a day" },
  { value: "7", label: "In 7 days" },
  { value: "30", label: "In 30 days" },
  { value: "90", label: "In 90 days" },
  { value: "365", label: "In a year" },
  { value: "never", label: "Never" },
];

export function MintDialog(props: { onMinted(minted: Minted): void; onClose(): void }): ReactNode {
  const kernel = useKernel();
  const person = usePerson();
  const offered = Object.entries(SCOPES).filter(([, it]) => holdsWire(person) || !it.warning);
  const minting = useAction();
  const [name, setName] = useState("");
  const [scopes, setScopes] = useState(["read", "write"]);
  const [apps, setApps] = useState<string[]>();
  const [tools, setTools] = useState("");
  const [days, setDays] = useState("90");
  const [budget, setBudget] = useState("");

  async function mint(): Promise<void> {
    const patterns = tools.split(/[\s,]+/).filter(Boolean);
    const minted = await mintToken(kernel, {
      name: name.trim(),
      scopes: [scopes],
      apps: apps ? [apps] : [],
      expires_at_ms: days === "never" ? [] : [BigInt(Date.now() + Number(days) * DAY_MS)],
      tools: patterns.length > 0 ? [patterns] : [],
      daily_budget: budget.trim() ? [parseCycles(budget)] : [],
      principal: [],
    });
    props.onMinted(minted);
  }

  return (
    <FormDialog
      title="New token"
      button="Mint"
      action={minting}
      isDisabled={apps?.length === 0}
      onSubmit={mint}
      onClose={props.onClose}
    >
      <TextField
        label="Name"
        description="What the audit log will call it. Letters, digits, _ . and -"
        autoComplete="off"
        autoFocus
        value={name}
        onChange={setName}
      />
      <fieldset className="stack">
        <legend>Scopes</legend>
        {offered.map(([scope, { meaning, warning }]) => (
          <div key={scope} className="stack">
            <Checkbox
              description={meaning}
              isSelected={scopes.includes(scope)}
              onChange={() => setScopes(toggled(scopes, scope))}
            >
              {scope}
            </Checkbox>
            {warning && scopes.includes(scope) && <Notice tone="warning">{warning}</Notice>}
          </div>
        ))}
      </fieldset>
      <TokenApps legend="Apps" apps={apps} onChange={setApps} />
      <TextField
        label="Only these tools"
        placeholder="Any tool"
        description="Names, with commas between. A * stands for any text, as in crm.people.*"
        autoComplete="off"
        spellCheck="false"
        value={tools}
        onChange={setTools}
      />
      <div className="pair">
        <Select label="Expires" options={LIFETIMES} value={days} onChange={setDays} />
        <TextField
          label="Daily budget, in cycles"
          placeholder="500B"
          description={`A small call costs about 50M.${isOwner(person) ? "" : " You can give 500B at most."}`}
          value={budget}
          onChange={setBudget}
        />
      </div>
    </FormDialog>
  );
}
