// A server's tools: those that wait for a review first, with what has changed in them.
import { diffLines, diffWords } from "diff";
import { openRuleSettings } from "neutron-tools/app";
import { Badge, Button, describeRule, Notice, Select } from "neutron-ui";
import { ActionButton } from "neutron-ui/app";
import { type ReactNode, useState } from "react";

import { type Choice, type Details, type Tool, write } from "./backend.ts";

const CHOICES: { value: Choice; label: string }[] = [
  { value: "allow", label: "Allow: it only reads" },
  { value: "ask", label: "Ask a person first" },
  { value: "off", label: "Off" },
];

export function Tools({ server, tools, left_out }: Details): ReactNode {
  /** By digest, so that no choice outlasts a change to its tool. */
  const [choices, setChoices] = useState<Record<string, Choice | undefined>>({});
  const choiceOf = (tool: Tool): Choice | undefined =>
    choices[tool.digest] ?? (tool.choice ? undefined : tool.suggested);
  const open = tools.filter(choiceOf);
  const settled = tools.filter((tool) => !choiceOf(tool));

  async function accept(): Promise<void> {
    const chosen = open.map((tool) => ({ digest: tool.digest, choice: choiceOf(tool) as Choice }));
    await write("connectors.review", {
      server: server.name,
      tools: chosen as [(typeof chosen)[number]],
    });
    setChoices({});
  }

  return (
    <>
      {open.length > 0 && (
        <section className="stack" aria-label="To review">
          <Notice title="Read these before your agents do">
            A new or changed tool is off until you accept it. Only the server says that a tool just
            reads.
          </Notice>
          <ul className="tools">
            {open.map((tool) => (
              <Row key={tool.name} tool={tool}>
                <Select
                  label={`Rule for ${tool.name}`}
                  hideLabel
                  value={choiceOf(tool) as Choice}
                  options={CHOICES}
                  onChange={(choice) => setChoices({ ...choices, [tool.digest]: choice })}
                />
              </Row>
            ))}
          </ul>
          <div className="row">
            <ActionButton variant="primary" onAction={accept}>
              Accept {open.length === 1 ? "this rule" : `these ${open.length} rules`}
            </ActionButton>
            {Object.keys(choices).length > 0 && (
              <Button onPress={() => setChoices({})}>Discard my changes</Button>
            )}
          </div>
        </section>
      )}
      <ul className="tools" aria-label="Reviewed">
        {settled.map((tool) => (
          <Row key={tool.name} tool={tool}>
            <strong>{tool.choice === "off" ? "Off" : describeRule(tool.ask, tool.off)}</strong>
            {tool.choice !== "off" && (
              <ActionButton size="small" onAction={() => openRuleSettings(tool.name)}>
                Change the rule
              </ActionButton>
            )}
            <Button
              size="small"
              variant="quiet"
              onPress={() => setChoices({ ...choices, [tool.digest]: tool.choice ?? undefined })}
            >
              Review again
            </Button>
          </Row>
        ))}
      </ul>
      {tools.length === 0 && server.state === "ready" && (
        <p className="muted">This server lists no tools.</p>
      )}
      {left_out.map(({ name, reason }, at) => (
        <p key={at} className="muted small">
          Left out: <code>{name}</code> {reason}.
        </p>
      ))}
    </>
  );
}

function Row({ tool, children }: { tool: Tool; children: ReactNode }): ReactNode {
  const { name, description, schema, says_it_reads, before, choice } = tool;
  const [was, is] = [before?.schema ?? schema, schema].map(
    (it) => `${JSON.stringify(it, null, 2)}\n`,
  ) as [string, string];
  return (
    <li className="stack" aria-label={name}>
      <div className="row">
        <h3 className="row grow">
          {name}
          {!choice && (
            <Badge tone={before ? "warning" : "info"}>{before ? "Changed" : "New"}</Badge>
          )}
          {says_it_reads && <Badge>Says it only reads</Badge>}
          {before?.says_it_reads && !says_it_reads && (
            <Badge tone="warning">No longer says it only reads</Badge>
          )}
        </h3>
        {children}
      </div>
      <p>
        <Difference parts={diffWords(before?.description ?? description, description)} />
      </p>
      <details open={was !== is}>
        <summary>Arguments</summary>
        <pre>
          <Difference parts={diffLines(was, is)} />
        </pre>
      </details>
    </li>
  );
}

function Difference({
  parts,
}: {
  parts: { value: string; added: boolean; removed: boolean }[];
}): ReactNode {
  return parts.map(({ value, added, removed }, at) => {
    if (added) return <ins key={at}>{value}</ins>;
    return removed ? <del key={at}>{value}</del> : value;
  });
}
