// One row of the audit log, which opens to show all that is kept of it.
import { Badge, Button, Facts, formatDateTime, Time, type Tone } from "neutron-ui";
import type { ReactNode } from "react";

import type { Row, Step } from "../../kernel/client.ts";
import { count, formatBytes } from "../units.ts";
import { actorsOf } from "./actors.ts";

export const OUTCOMES: Readonly<Record<string, { label: string; tone: Tone }>> = {
  ok: { label: "OK", tone: "success" },
  refused: { label: "Refused", tone: "warning" },
  failed: { label: "Failed", tone: "danger" },
  unknown: { label: "Unknown", tone: "danger" },
  replayed: { label: "Replayed", tone: "neutral" },
  running: { label: "Running", tone: "info" },
};

export function AuditRow({ row, onActor }: { row: Row; onActor(name: string): void }): ReactNode {
  const { actor_kind, actor_id, action, target, app, via } = row.subject;
  const actors = actorsOf(row.subject);
  const { label, tone } = OUTCOMES[row.outcome] ?? { label: row.outcome, tone: "neutral" };
  const [digest] = row.subject.arguments_sha256;
  const [duration] = row.duration_ms;
  return (
    <li>
      <details>
        <summary>
          <span className="what truncate">
            <strong>{action}</strong> {abridged(target)}
            {row.writes.length > 0 && (
              <span className="muted"> · {count(row.writes.length, "write")}</span>
            )}
          </span>
          <span className="who muted truncate">
            {actors.map(({ kind, name, Icon }) => (
              <span key={kind} title={`${kind} ${name}`}>
                <Icon role="img" aria-label={kind} /> {name}{" "}
              </span>
            ))}
          </span>
          <span className="when muted">
            <Time at={row.at_ms} />
          </span>
          <Badge tone={tone}>
            {label}
            {row.count > 1n && ` ×${row.count}`}
          </Badge>
        </summary>
        <div className="well stack">
          <Facts
            facts={{
              Row: String(row.id),
              Time: formatDateTime(row.at_ms),
              ...Object.fromEntries(actors.map(({ kind, name }) => [kind, name])),
              Device: actor_kind === "owner" ? actor_id : via[0]?.toText(),
              App: app[0],
              Target: target || undefined,
              Code: row.code[0] && <code>{row.code[0]}</code>,
              Took: duration === undefined ? undefined : `${duration} ms`,
              Arguments: digest && (
                <>
                  {formatBytes(Number(row.subject.arguments_bytes))}, SHA-256 <code>{digest}</code>
                </>
              ),
              Writes: tally(row.writes),
              "Refused calls": tally(row.refused),
            }}
          />
          <div className="row">
            {actors.map(({ kind, name }) => (
              <Button key={kind} size="small" onPress={() => onActor(name)}>
                Show only this {kind.toLowerCase()}
              </Button>
            ))}
          </div>
        </div>
      </details>
    </li>
  );
}

/** Digests and principals would crowd out the words around them. */
function abridged(target: string): string {
  return target.replace(
    /\b(?:[0-9a-f]{64}|(?:[a-z2-7]{5}-){10}[a-z2-7]{3})\b/g,
    (id) => `${id.slice(0, 11)}…`,
  );
}

/** A line for each tool and ending among a run's steps. */
function tally(steps: readonly Step[]): ReactNode {
  if (steps.length === 0) return undefined;
  const groups = Map.groupBy(steps, (step) => `${step.tool}: ${step.code[0] ?? step.outcome}`);
  return [...groups].map(([line, { length }]) => (
    <p key={line}>
      <code>{line}</code> ×{length}
    </p>
  ));
}
