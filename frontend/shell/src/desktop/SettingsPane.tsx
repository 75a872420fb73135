// Loads Settings on first use, and keeps a failure there from taking the desktop with it.
import { CloudOff } from "lucide-react";
import { Button, EmptyState, messageOf, Spinner } from "neutron-ui";
import { Component, lazy, type ReactNode, Suspense } from "react";

import type { Setting } from "../bus/contract.ts";
import type { SettingsPage } from "../route.ts";

const Settings = lazy(() => import("../settings/Settings.tsx"));
const AskedSetting = lazy(() => import("../settings/AskedSetting.tsx"));

class Boundary extends Component<{ children: ReactNode }, { problem?: string }> {
  override state: { problem?: string } = {};

  static getDerivedStateFromError(error: unknown): { problem: string } {
    return { problem: messageOf(error) };
  }

  override render(): ReactNode {
    if (!this.state.problem) return this.props.children;
    const reload = <Button onPress={() => location.reload()}>Reload the page</Button>;
    return (
      <EmptyState icon={CloudOff} title="Settings did not load" action={reload}>
        {this.state.problem}
      </EmptyState>
    );
  }
}

export function SettingsPane({ page }: { page: SettingsPage }): ReactNode {
  return (
    <div className="settings-pane">
      <Boundary>
        <Suspense fallback={<Spinner label="Loading…" />}>
          <Settings page={page} />
        </Suspense>
      </Boundary>
    </div>
  );
}

export function SettingDialog({ setting }: { setting: Setting }): ReactNode {
  return (
    <Boundary>
      <Suspense>
        <AskedSetting setting={setting} />
      </Suspense>
    </Boundary>
  );
}
