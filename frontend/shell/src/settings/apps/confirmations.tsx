// The questions asked before an installed app is changed.
import { Confirm, formatDateTime } from "neutron-ui";
import type { ReactNode } from "react";

import { answer } from "../../kernel/client.ts";
import type { InstalledApp } from "../../kernel/installed.ts";
import { refreshApps, toast, useKernel } from "../../state.ts";
import { ConfirmRemoval } from "../parts.tsx";
import { versionOf } from "./words.ts";

interface QuestionProps {
  app: InstalledApp;
  onClose(): void;
}

export function RemoveApp({ app, onClose }: QuestionProps): ReactNode {
  const { actor } = useKernel();
  async function remove(): Promise<void> {
    await answer(actor.app_remove(app.id));
    await refreshApps();
    toast(`${app.name} is removed.`);
  }
  return (
    <ConfirmRemoval of={app.name} onConfirm={remove} onClose={onClose}>
      <p>
        This deletes {app.name} (<code>{app.id}</code>) with <strong>all its data</strong> and its
        grants, for good. Installing it again starts from nothing.
      </p>
      {app.manifest.capabilities?.vetkeys && (
        <p>Its encryption keys go too, so no copy of what it encrypted can be read again.</p>
      )}
      {app.canister.length > 0 && <p className="muted">Its cycles return to the kernel.</p>}
    </ConfirmRemoval>
  );
}

export function RollBack({ app, onClose }: QuestionProps): ReactNode {
  const { actor } = useKernel();
  async function rollBack(): Promise<void> {
    // A second rollback undoes the first, so a retry after a lost reply must not be sent.
    const current = (await answer(actor.app_list())).find(({ id }) => id === app.id);
    if (current?.release !== app.release) {
      await refreshApps();
      throw new Error(`${app.name} has changed since you looked: close this and look again.`);
    }
    const restored = await answer(actor.app_rollback(app.id));
    await refreshApps();
    toast(`${restored.name} is at ${versionOf(restored)}.`);
  }
  const [previous] = app.previous;
  if (!previous) return null;
  return (
    <Confirm
      title={`Roll ${app.name} back to ${versionOf(previous)}?`}
      confirmLabel="Roll back"
      danger
      onConfirm={rollBack}
      onClose={onClose}
    >
      {app.canister.length > 0 && (
        <p>
          Its data goes back too, to <strong>{formatDateTime(previous.replaced_at_ms)}</strong>.
          What it has stored since is set aside, and is lost at its next update. Only what it
          declares must outlive a rollback comes along.
        </p>
      )}
      <p>Until its next update, rolling back again returns to {versionOf(app)}.</p>
    </Confirm>
  );
}

export function ApproveTools({ app, onClose }: QuestionProps): ReactNode {
  const { actor } = useKernel();
  async function approve(): Promise<void> {
    await answer(actor.app_approve(app.id, app.tools_digest)).finally(refreshApps);
    toast(`The tools of ${app.name} are approved.`);
  }
  return (
    <Confirm
      title={`Approve the tools of ${app.name}?`}
      confirmLabel="Approve"
      onConfirm={approve}
      onClose={onClose}
    >
      <p>They have changed since you reviewed the app. Once approved, they can be called.</p>
      <ul className="claims">
        {app.withheld
          .filter(({ awaits_owner }) => awaits_owner)
          .map(({ tool, reason }) => (
            <li key={tool}>
              <code>{tool}</code>: {reason}
            </li>
          ))}
      </ul>
    </Confirm>
  );
}
