// The principals who may do everything.
import { Principal } from "@icp-sdk/core/principal";
import { Link } from "lucide-react";
import {
  Badge,
  Button,
  Card,
  Confirm,
  Dialog,
  formatDateTime,
  Notice,
  useAction,
} from "neutron-ui";
import { type ReactNode, useState } from "react";
import useSWR from "swr";

import { Copyable } from "../../Copyable.tsx";
import { answer, type Pairing } from "../../kernel/client.ts";
import { toast, useKernel, usePrincipal } from "../../state.ts";
import { Failure, Loaded, OneFieldForm } from "../parts.tsx";

export function Owners(): ReactNode {
  const { actor } = useKernel();
  const self = usePrincipal();
  const owners = useSWR("owners", () => answer(actor.owner_list()), { revalidateOnFocus: true });
  const [typed, setTyped] = useState("");
  const [asking, setAsking] = useState<{ to: "add" | "remove"; principal: Principal }>();
  const [pairing, setPairing] = useState<Pairing>();
  const inviting = useAction();

  async function add(principal: Principal): Promise<void> {
    await answer(actor.owner_add(principal));
    setTyped("");
    await owners.mutate();
    toast("The owner is added.");
  }

  async function remove(principal: Principal): Promise<void> {
    await answer(actor.owner_remove(principal));
    await owners.mutate();
    toast("The owner is removed.");
  }

  const invite = async (): Promise<void> => setPairing(await answer(actor.pair_begin()));
  const close = (): void => setAsking(undefined);
  return (
    <Card
      title="Owners"
      description="An owner may do everything here. Each paired browser is one."
      actions={
        <Button icon={Link} isPending={inviting.isPending} onPress={() => inviting.run(invite)}>
          Make a pairing link
        </Button>
      }
    >
      <Failure of={inviting} />
      <Loaded read={owners} what="the owners">
        {(principals) => (
          <ul className="items">
            {principals.map((principal) => (
              <li key={principal.toText()} className="item">
                <p className="grow row">
                  <code>{principal.toText()}</code>
                  {principal.toText() === self && <Badge tone="info">This browser</Badge>}
                </p>
                {principals.length > 1 && (
                  <Button
                    variant="quiet"
                    size="small"
                    aria-label={`Remove ${principal}`}
                    onPress={() => setAsking({ to: "remove", principal })}
                  >
                    Remove
                  </Button>
                )}
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      <OneFieldForm
        label="New owner's principal"
        button="Add owner"
        value={typed}
        onChange={setTyped}
        onSubmit={() => setAsking({ to: "add", principal: parsePrincipal(typed) })}
      />
      {asking?.to === "add" && (
        <Confirm
          title="Add this owner?"
          confirmLabel="Add"
          onConfirm={() => add(asking.principal)}
          onClose={close}
        >
          <code>{asking.principal.toText()}</code>
          <p>They will be able to read all data, install and remove apps, and remove you.</p>
        </Confirm>
      )}
      {asking?.to === "remove" && (
        <Confirm
          title="Remove this owner?"
          confirmLabel="Remove"
          danger
          onConfirm={() => remove(asking.principal)}
          onClose={close}
        >
          <code>{asking.principal.toText()}</code>
          <p>They lose access at once. Tokens that they minted keep working.</p>
          {asking.principal.toText() === self && (
            <Notice tone="warning" title="This is you">
              To get back in, you will need a pairing link from another owner.
            </Notice>
          )}
        </Confirm>
      )}
      {pairing && (
        <Dialog title="Pair another browser" onClose={() => setPairing(undefined)}>
          <Copyable label="Pairing link" text={pairing.link} />
          <Notice tone="warning" title="Whoever opens it becomes an owner">
            It works once, until {formatDateTime(pairing.expires_at_ms)}.
          </Notice>
        </Dialog>
      )}
    </Card>
  );
}

function parsePrincipal(typed: string): Principal {
  try {
    return Principal.fromText(typed.replace(/[\s\p{Cf}]/gu, "").toLowerCase());
  } catch {
    throw new Error("That is not a principal. Copy the whole of it, with its dashes.");
  }
}
