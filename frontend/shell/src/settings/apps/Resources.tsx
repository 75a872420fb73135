// What the kernel's brokers do for one app: how much of each was used, and the owner's switch.
import { Badge, Time, useAction } from "neutron-ui";
import type { ReactNode } from "react";
import useSWR from "swr";

import { answer, type Resource } from "../../kernel/client.ts";
import type { InstalledApp } from "../../kernel/installed.ts";
import { useKernel } from "../../state.ts";
import { Failure, Loaded } from "../parts.tsx";
import { describeName, describeTerms, describeUsage } from "./resource-words.ts";

export function Resources({ app }: { app: InstalledApp }): ReactNode {
  const { actor } = useKernel();
  const read = useSWR<Resource[], unknown>(
    ["resources", app.id, String(app.release)],
    async () => (await answer(actor.resource_list())).filter(({ name }) => name.app === app.id),
    { dedupingInterval: 0 },
  );
  return (
    <Loaded read={read} what="its resources">
      {(resources) =>
        resources.length > 0 && (
          <section className="brokered" aria-label={`Resources of ${app.name}`}>
            <h4>Resources</h4>
            <p className="muted small">
              The kernel does these for the app. Switching one off takes effect at once.
            </p>
            <ul className="items">
              {resources.map((resource) => (
                <ResourceRow
                  key={`${resource.name.kind} ${resource.name.id}`}
                  resource={resource}
                  terms={describeTerms(resource.name, app.manifest)}
                  reread={read.mutate}
                />
              ))}
            </ul>
          </section>
        )
      }
    </Loaded>
  );
}

interface RowProps {
  resource: Resource;
  terms: string | undefined;
  reread(): Promise<unknown>;
}

function ResourceRow({ resource, terms, reread }: RowProps): ReactNode {
  const { name, enabled, ready, usage, url } = resource;
  const { actor } = useKernel();
  const switching = useAction();
  const { kind, id } = describeName(name);
  const [lastUsed] = usage.last_used_at_ms;
  const toggle = (): Promise<unknown> =>
    answer(actor.resource_switch(name, !enabled)).finally(reread);
  return (
    <li className="stack">
      <div className="item">
        <div className="grow">
          <p className="row">
            <strong>{kind}</strong> {id && <code className="chip">{id}</code>}
            {!ready && (
              <a href="#settings/connections">
                <Badge tone="warning">Not connected</Badge>
              </a>
            )}
          </p>
          {terms && <p className="small">{terms}</p>}
          <p className="muted small">
            {describeUsage(usage)}
            {lastUsed !== undefined && (
              <>
                {" · "}last used <Time at={lastUsed} />
              </>
            )}
          </p>
          {url[0] && <code className="muted">{url[0]}</code>}
        </div>
        <button
          className="switch"
          role="switch"
          aria-label={id ? `${kind} ${id}` : kind}
          aria-checked={enabled}
          aria-disabled={switching.isPending}
          onClick={() => switching.run(toggle)}
        >
          {enabled ? "On" : "Off"}
        </button>
      </div>
      <Failure of={switching} />
    </li>
  );
}
