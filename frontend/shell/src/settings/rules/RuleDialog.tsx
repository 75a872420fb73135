// The form in which an owner sets a tool's rule.
import { describeRule, Failed, Notice, Select, TextField, useAction } from "neutron-ui";
import { type ReactNode, useState } from "react";
import useSWR from "swr";

import { answer, optional, type Rule } from "../../kernel/client.ts";
import { learnTools, writes } from "../../kernel/descriptors.ts";
import { toast, useApps, useKernel } from "../../state.ts";
import { FormDialog } from "../parts.tsx";
import { useRules } from "./useRules.ts";

const VERDICTS = [
  { value: "ask", label: "Ask a person first" },
  { value: "allow", label: "Allow" },
  { value: "off", label: "Off" },
];
const OTHERWISE: Record<string, string> = {
  ask: "Other calls are allowed.",
  allow: "Other calls ask a person first.",
  off: "Other calls keep their rule.",
};

type Form = Record<"app" | "tool" | "verdict" | "when", string>;

/** The verdict and condition that, saved again, leave the rule as it is. */
function formOf(rule?: Rule): Pick<Form, "verdict" | "when"> {
  const [ask, off] = [rule?.ask[0], rule?.off[0]];
  const isOff = off === "always" || (off !== undefined && ask === undefined);
  const [, word, when = ""] = /^(when|unless) (.*)/.exec((isOff ? off : ask) ?? "") ?? [];
  if (isOff) return { verdict: "off", when };
  return { verdict: word === "unless" || (rule && !ask) ? "allow" : "ask", when };
}

/** Without a tool, the owner picks one. */
export function RuleDialog({
  tool: fixed,
  onClose,
}: {
  tool?: string;
  onClose(): void;
}): ReactNode {
  const [kernel, apps, rules, saving] = [useKernel(), useApps(), useRules(), useAction()];
  const offering = apps.filter(({ tools }) => tools > 0n);
  const listing = useSWR(["ruled tools", ...offering.map((app) => app.tools_digest)], async () => {
    const each = offering.map(async (app) =>
      (await learnTools(kernel, app)).map((tool) => ({ app, tool })),
    );
    return (await Promise.all(each)).flat();
  });
  const [changes, setChanges] = useState<Partial<Form>>({});
  const tool = changes.tool ?? fixed ?? "";
  const now = rules.data?.find((rule) => rule.tool === tool);
  const typed: Form = { app: offering[0]?.id ?? "", tool, ...formOf(now), ...changes };
  const change = (part: Partial<Form>): void => {
    saving.clear();
    setChanges({ ...changes, ...part });
  };
  const known = listing.data?.find(({ tool }) => tool.name === typed.tool)?.tool;
  const names = Object.keys(known?.inputSchema.properties ?? {});
  const isFinal = known && writes(known) && known.annotations?.["neutron:undo"] === undefined;
  const isLoosened =
    typed.verdict === "allow" || (typed.verdict === "ask" && typed.when.trim() !== "");

  async function save(): Promise<void> {
    const when = optional(typed.when.trim() || undefined);
    const [rule] = await answer(
      kernel.actor.rule_set({ tool: typed.tool, verdict: typed.verdict, when }),
    );
    await rules.mutate();
    toast(`${typed.tool}: ${describeRule(rule?.ask[0], rule?.off[0])}.`);
    onClose();
  }

  return (
    <FormDialog
      title={fixed ? `Rule for ${fixed}` : "New rule"}
      button="Save"
      action={saving}
      isDisabled={!typed.tool || !rules.data}
      onSubmit={save}
      onClose={onClose}
    >
      {!fixed && (
        <>
          <Failed title="Could not read the tools" error={listing.error} onRetry={listing.mutate} />
          <Select
            label="App"
            value={typed.app}
            options={offering.map(({ id, name }) => ({ value: id, label: name }))}
            onChange={(app) => change({ app, tool: "" })}
          />
          <Select
            label="Tool"
            value={typed.tool}
            options={[
              { value: "", label: listing.data ? "Choose one" : "Reading…" },
              ...(listing.data ?? [])
                .filter(({ app }) => app.id === typed.app)
                .map(({ tool }) => ({ value: tool.name, label: tool.name })),
            ]}
            onChange={(tool) => change({ tool })}
          />
        </>
      )}
      {known?.description && <p className="muted small">{known.description}</p>}
      {typed.tool && rules.data && (
        <p>
          Now: <strong>{describeRule(now?.ask[0], now?.off[0])}</strong>
        </p>
      )}
      <Select
        label="Rule"
        value={typed.verdict}
        options={VERDICTS}
        onChange={(verdict) => change({ verdict })}
      />
      <TextField
        label="Only when"
        autoComplete="off"
        spellCheck="false"
        description={[
          typed.when.trim()
            ? OTHERWISE[typed.verdict]
            : "Such as amount > 100. Leave it empty for every call.",
          names.length > 0 ? `The tool takes ${names.join(", ")}.` : "",
        ].join(" ")}
        value={typed.when}
        onChange={(when) => change({ when })}
      />
      {isFinal && isLoosened && now?.ask[0] && (
        <Notice tone="warning">
          What this tool does cannot be undone, and nobody sees an allowed call first.
        </Notice>
      )}
    </FormDialog>
  );
}
