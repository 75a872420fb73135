// The rules that owners have set on the apps' tools.
import { Plus, Scale } from "lucide-react";
import { Button, Card, describeRule, EmptyState } from "neutron-ui";
import { type ReactNode, useState } from "react";

import { useApps } from "../../state.ts";
import { Loaded } from "../parts.tsx";
import { RuleDialog } from "./RuleDialog.tsx";
import { useRules } from "./useRules.ts";

export function RulesPage(): ReactNode {
  const [read, apps] = [useRules(), useApps()];
  const [editing, setEditing] = useState<{ tool?: string }>();
  return (
    <Card
      title="Rules"
      description="Have a tool ask a person first, or switch it off, for every call or only some. A rule holds for agents, scripts, apps and people."
      actions={
        <Button variant="primary" icon={Plus} onPress={() => setEditing({})}>
          New rule
        </Button>
      }
    >
      <Loaded read={read} what="the rules">
        {(all) => {
          const rules = all.filter(({ is_owners }) => is_owners);
          if (rules.length === 0) {
            return (
              <EmptyState icon={Scale} title="No rules yet">
                Each tool is guarded as its app says.
              </EmptyState>
            );
          }
          return (
            <ul className="items">
              {rules.map(({ app, tool, ask, off }) => (
                <li key={tool} className="item" aria-label={tool}>
                  <div className="grow">
                    <h3>{tool}</h3>
                    <p className="muted small">
                      {apps.find(({ id }) => id === app)?.name} · {describeRule(ask[0], off[0])}
                    </p>
                  </div>
                  <Button size="small" onPress={() => setEditing({ tool })}>
                    Change
                  </Button>
                </li>
              ))}
            </ul>
          );
        }}
      </Loaded>
      {editing && <RuleDialog tool={editing.tool} onClose={() => setEditing(undefined)} />}
    </Card>
  );
}
