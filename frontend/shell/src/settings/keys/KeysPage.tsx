// The encryption keys that the network derives for apps.
import "./keys.css";

import { KeyRound } from "lucide-react";
import { Card, EmptyState, Notice } from "neutron-ui";
import type { ReactNode } from "react";
import useSWR from "swr";

import { useApps, useKernel } from "../../state.ts";
import { Loaded } from "../parts.tsx";
import { KeyRow } from "./KeyRow.tsx";
import { keysOf, readRecords, type Records } from "./keys.ts";

export function KeysPage(): ReactNode {
  const kernel = useKernel();
  const apps = useApps();
  const releases = apps.map(({ id, release }) => `${id}:${release}`);
  const read = useSWR(["keys", releases], () => readRecords(kernel), {
    revalidateOnFocus: true,
    dedupingInterval: 0,
  });

  function list(records: Records): ReactNode {
    const keys = apps.flatMap((app) => keysOf(app, records));
    if (keys.length === 0) {
      return (
        <EmptyState icon={KeyRound} title="No app uses a key">
          An app that encrypts your data has its keys listed here.
        </EmptyState>
      );
    }
    return (
      <>
        <Notice tone="warning" title="A key has no backup">
          If you retire a key or remove its app, what it encrypted can never be read again.
        </Notice>
        <ul className="items">
          {keys.map((key) => (
            <KeyRow
              key={`${key.app.id}:${key.id}`}
              of={key}
              owners={records.owners}
              onChange={() => read.mutate()}
            />
          ))}
        </ul>
      </>
    );
  }

  return (
    <Card
      title="Keys"
      description="The network derives an app's key when the browser of someone who uses the app asks. No canister ever holds it."
    >
      <Loaded read={read} what="the keys">
        {list}
      </Loaded>
    </Card>
  );
}
