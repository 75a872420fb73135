// One row of the audit log, which opens to show all that is kept of it.
import { Badge, Button, Facts, formatDateTime, Time, type Tone } from "neutron-ui";
import type { ReactNode } from "react";

import type { Row, Step } from "../../kernel/client.ts";
import { usePrincipal } from "../../state.ts";
import { count, formatBytes } from "../units.ts";

export const OUTCOMES: Readonly<Record<string, { label: string; tone: Tone }>> = {
  ok: { label: "OK", tone: "success" },
  refused: { label: "Refused", tone: "warning" },
  failed: { label: "Failed", tone: "danger" },
  unknown: { label: "Unknown", tone: "danger" },
  replayed: { label: "Replayed", tone: "neutral" },
  running: { label: "Running", tone: "info" },
};

export function AuditRow({ row, onActor }: { row: Row; onActor(name: string): void }): ReactNode {
  const self = usePrincipal();
  const { actor_kind, actor_name, action, target, app, via } = row.subject;
  const { label, tone } = OUTCOMES[row.outcome] ?? { label: row.outcome, tone: "neutral" };
  const [digest] = row.subject.arguments_sha256;
  const [duration] = row.duration_ms;
  // The first group of an owner's principal tells owners apart.
  const owner = actor_name === self ? "you" : `owner ${actor_name.split("-")[0]}`;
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
            {actor_kind === "owner" ? owner : `${actor_kind} ${actor_name}`}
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
              Actor: `${actor_kind} ${actor_name}`,
              "Through owner": via[0]?.toText(),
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
          <div>
            <Button size="small" onPress={() => onActor(actor_name)}>
              Show only this actor
            </Button>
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
