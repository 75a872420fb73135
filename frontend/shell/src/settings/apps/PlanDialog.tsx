// An installed app's plan, read again.
import { Dialog, Facts } from "neutron-ui";
import type { ReactNode } from "react";
import useSWR from "swr";

import { answer, type Section } from "../../kernel/client.ts";
import type { InstalledApp } from "../../kernel/installed.ts";
import { useKernel } from "../../state.ts";
import { Sections } from "../install/plan.tsx";
import { Loaded } from "../parts.tsx";
import { versionOf } from "./words.ts";

export function PlanDialog({ app, onClose }: { app: InstalledApp; onClose(): void }): ReactNode {
  const { actor } = useKernel();
  const read = useSWR<Section[], unknown>(`plan ${app.release}`, () =>
    answer(actor.app_plan(app.id)),
  );
  return (
    <Dialog wide title={`What ${app.name} ${versionOf(app)} may do`} onClose={onClose}>
      <Loaded read={read} what="its plan">
        {(sections) => (
          <section className="plan stack">
            <Sections sections={sections} />
            <Facts facts={{ Fingerprint: <code>{app.fingerprint}</code> }} />
          </section>
        )}
      </Loaded>
    </Dialog>
  );
}
