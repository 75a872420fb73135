// The installed apps, and the ways to add to them.
import { Blocks } from "lucide-react";
import { Button, Card, EmptyState, messageOf, Notice } from "neutron-ui";
import { type ReactNode, useState } from "react";
import useSWR from "swr";

import { refreshApps, useApps } from "../../state.ts";
import { InstallDialog, type Work } from "../install/InstallDialog.tsx";
import type { Finding, Update } from "../install/updates.ts";
import { Refresh } from "../parts.tsx";
import { AddApp } from "./AddApp.tsx";
import { AppRow } from "./AppRow.tsx";

export function AppsPage(): ReactNode {
  const apps = useApps();
  const [install, setInstall] = useState<{ start: Work }>();
  // Today's spending changes without the shell hearing of it.
  const reread = useSWR<unknown, unknown>("apps", refreshApps);
  const sourced = apps.filter((app) => app.update_source.length > 0);
  const checks = useSWR<Map<string, Finding>, unknown>(
    sourced.length > 0 && ["updates", ...sourced.map((app) => `${app.id} ${app.release}`)],
    async () => (await import("../install/updates.ts")).checkSources(sourced),
  );
  const updates = [...(checks.data?.values() ?? [])].filter((found) => found.kind === "update");
  const error = reread.error ?? checks.error;

  function update(wanted: readonly Update[]): void {
    const start: Work = async (job) => {
      const { reviewUpdates } = await import("../install/updates.ts");
      return { reviews: await reviewUpdates(job, wanted) };
    };
    setInstall({ start });
  }

  const actions = (
    <>
      {updates.length > 1 && (
        <Button variant="primary" onPress={() => update(updates)}>
          Update all
        </Button>
      )}
      <Refresh reads={[reread, checks]} />
    </>
  );
  return (
    <>
      <AddApp onStart={(start) => setInstall({ start })} />
      <Card
        title="Installed apps"
        description="Update sources are asked when you open or refresh this page."
        actions={actions}
      >
        {error !== undefined && (
          <Notice tone="danger" title="This list may be out of date">
            {messageOf(error)}
          </Notice>
        )}
        {apps.length === 0 ? (
          <EmptyState icon={Blocks} title="No apps yet">
            Open a setup link or choose a package file above.
          </EmptyState>
        ) : (
          <ul className="items">
            {apps.map((app) => (
              <AppRow
                key={app.id}
                app={app}
                finding={checks.data?.get(app.id)}
                onUpdate={(found) => update([found])}
              />
            ))}
          </ul>
        )}
      </Card>
      {install && <InstallDialog start={install.start} onClose={() => setInstall(undefined)} />}
    </>
  );
}
