// The warning that replies do not reach the app.
import { Button, Notice } from "neutron-ui";
import type { ReactNode } from "react";

import { Advice } from "../Attention.tsx";
import { useRead } from "../backend.ts";
import { go } from "../place.ts";

export function Unheard(): ReactNode {
  const causes = useRead("crm.sends.outbox", {}).data?.unheard ?? [];
  const action = (
    <Button size="small" onPress={() => go("fleet")}>
      Open Fleet
    </Button>
  );
  return (
    causes.length > 0 && (
      <Notice tone="warning" action={action}>
        {causes.map((cause) => (
          <p key={cause}>
            <Advice text={cause} />
          </p>
        ))}
      </Notice>
    )
  );
}
