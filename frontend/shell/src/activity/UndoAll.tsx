// Taking back all that one actor did since a time.
import { Button, Failed, Notice, Spinner, useAction, useSettled } from "neutron-ui";
import { type ReactNode, useState } from "react";
import useSWR from "swr";

import { type ActivityEntry, answer } from "../kernel/client.ts";
import { startOfStretch } from "../kernel/history.ts";
import { useKernel } from "../state.ts";
import { useNames } from "./parts.tsx";
import { UndoDialog } from "./UndoDialog.tsx";
import { actorName, appName, tokenOf } from "./words.ts";

interface UndoAllProps {
  /** The actor's newest call that can go back. */
  latest: ActivityEntry;
  app?: string;
  onClose(): void;
}

export function UndoAll({ latest: { actor, at_ms }, app, onClose }: UndoAllProps): ReactNode {
  const [kernel, names] = [useKernel(), useNames()];
  const stretch = useSWR(
    ["stretch", actor, app, Number(at_ms)],
    async () => localTime(await startOfStretch(kernel, { actor, app }, Number(at_ms))),
    { revalidateIfStale: false },
  );
  const [typed, setTyped] = useState<string>();
  const since = typed ?? stretch.data;
  const isSettled = useSettled(typed) === typed;
  const sinceMs = Date.parse(since ?? "");
  const token = tokenOf(actor);
  return (
    <UndoDialog
      title={`Undo all by ${actorName(actor, names)}${app ? ` in ${appName(app, names)}` : ""}`}
      filter={isSettled && !Number.isNaN(sinceMs) ? { actor, app, sinceMs } : undefined}
      afterwards={token && <Revoke name={token} />}
      onClose={onClose}
    >
      <Failed error={stretch.error} onRetry={stretch.mutate} />
      {stretch.isLoading ? (
        <Spinner label="Reading…" />
      ) : (
        <label className="row since">
          Since
          <input
            type="datetime-local"
            className="input"
            value={since ?? ""}
            onChange={({ target }) => setTyped(target.value)}
          />
          <span className="muted small">
            {typed === undefined && since && "That covers this stretch of work."}
            {typed === "" && "Give a whole date and time."}
          </span>
        </label>
      )}
    </UndoDialog>
  );
}

/** To the minute, as a `datetime-local` field holds it. */
function localTime(ms: number): string {
  return new Date(ms - new Date(ms).getTimezoneOffset() * 60_000).toJSON().slice(0, 16);
}

function Revoke({ name }: { name: string }): ReactNode {
  const { actor } = useKernel();
  const tokens = useSWR("tokens", () => answer(actor.token_list()));
  const { run, isPending, failure } = useAction();
  if (!tokens.data) return null;
  if (!tokens.data.some((token) => token.name === name)) {
    return <Notice tone="neutral">The token {name} is revoked.</Notice>;
  }
  const revoke = () => answer(actor.token_revoke(name)).finally(() => tokens.mutate());
  const action = (
    <Button size="small" isPending={isPending} onPress={() => run(revoke)}>
      Revoke its token
    </Button>
  );
  return (
    <Notice tone={failure ? "danger" : "neutral"} action={action}>
      {failure ?? `Undo does not stop ${name}. Revoking does, for good.`}
    </Notice>
  );
}
