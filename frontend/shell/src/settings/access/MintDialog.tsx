// The form for a new token.
import { Button, CancelButton, Checkbox, Dialog, Notice, Select, TextField } from "neutron-ui";
import { type FormEvent, type ReactNode, useId, useState } from "react";

import type { Minted } from "../../kernel/client.ts";
import { mintToken } from "../../kernel/minting.ts";
import { useApps, useKernel } from "../../state.ts";
import { Failure } from "../parts.tsx";
import { DAY_MS, parseCycles } from "../units.ts";
import { useAction } from "../useAction.ts";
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
  const installed = useApps();
  const form = useId();
  const minting = useAction();
  const [name, setName] = useState("");
  const [scopes, setScopes] = useState(["read", "write"]);
  const [apps, setApps] = useState<string[]>();
  const [days, setDays] = useState("90");
  const [budget, setBudget] = useState("");

  async function mint(): Promise<void> {
    const minted = await mintToken(kernel, {
      name: name.trim(),
      scopes: [scopes],
      apps: apps ? [apps] : [],
      expires_at_ms: days === "never" ? [] : [BigInt(Date.now() + Number(days) * DAY_MS)],
      daily_budget: budget.trim() ? [parseCycles(budget)] : [],
      principal: [],
    });
    props.onMinted(minted);
  }

  function submit(event: FormEvent): void {
    event.preventDefault();
    minting.run(mint);
  }

  const actions = (
    <>
      <div className="full-width">
        <Failure of={minting} />
      </div>
      <CancelButton isDisabled={minting.isPending}>Cancel</CancelButton>
      <Button
        variant="primary"
        type="submit"
        form={form}
        isDisabled={apps?.length === 0}
        isPending={minting.isPending}
      >
        Mint
      </Button>
    </>
  );
  return (
    <Dialog
      title="New token"
      onClose={() => minting.isPending || props.onClose()}
      actions={actions}
    >
      <form id={form} className="stack mint" noValidate onSubmit={submit}>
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
          {Object.entries(SCOPES).map(([scope, { meaning, warning }]) => (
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
        <fieldset className="stack">
          <legend>Apps</legend>
          <Checkbox isSelected={!apps} onChange={(all) => setApps(all ? undefined : [])}>
            All apps, now and later
          </Checkbox>
          {apps &&
            installed.map(({ id, name }) => (
              <Checkbox
                key={id}
                isSelected={apps.includes(id)}
                onChange={() => setApps(toggled(apps, id))}
              >
                {name}
              </Checkbox>
            ))}
          {apps?.length === 0 && <p className="muted small">Pick at least one.</p>}
        </fieldset>
        <div className="pair">
          <Select label="Expires" options={LIFETIMES} value={days} onChange={setDays} />
          <TextField
            label="Daily budget, in cycles"
            placeholder="500B"
            description="A small call costs about 50M."
            value={budget}
            onChange={setBudget}
          />
        </div>
      </form>
    </Dialog>
  );
}

function toggled(items: readonly string[], item: string): string[] {
  return items.includes(item) ? items.filter((other) => other !== item) : [...items, item];
}
