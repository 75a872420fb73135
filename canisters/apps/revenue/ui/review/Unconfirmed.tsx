// After a restore that could not bring along the later opt-outs, nothing leaves until a person has.
import { Button, Notice } from "neutron-ui";
import { ActionButton } from "neutron-ui/app";
import type { ReactNode } from "react";

import { useOutbox, write } from "../backend.ts";
import { startList } from "../people/ImportList.tsx";

export function Unconfirmed(): ReactNode {
  if (!useOutbox()?.opt_outs_unconfirmed) return null;
  return (
    <Notice tone="warning" title="Nothing leaves: later opt-outs may be missing">
      <div className="stack">
        <p>
          The data has gone back in time, and does not know who opted out since, or what was sent.
          Look in your mailbox and at your provider. Add the opt-outs, and mark as sent the letters
          that have already left. Every campaign is set to be reviewed.
        </p>
        <div className="row">
          <Button onPress={startList}>Add opt-outs</Button>
          <ActionButton onAction={() => write("crm.suppressions.confirm", {})}>
            I have brought them in
          </ActionButton>
        </div>
      </div>
    </Notice>
  );
}
