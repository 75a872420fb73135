// The warning that replies do not reach the app.
import { Notice } from "neutron-ui";
import type { ReactNode } from "react";

import { Advice, OpenFleet } from "../Attention.tsx";
import { useOutbox } from "../backend.ts";

export function Unheard(): ReactNode {
  const causes = useOutbox()?.unheard ?? [];
  return (
    causes.length > 0 && (
      <Notice tone="warning" action={<OpenFleet />}>
        {causes.map((cause) => (
          <p key={cause}>
            <Advice text={cause} />
          </p>
        ))}
      </Notice>
    )
  );
}
