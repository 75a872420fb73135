// The evidence that letters may cite.
import { BadgeCheck, Plus } from "lucide-react";
import { Button, EmptyState } from "neutron-ui";
import { ActionButton, ask, given, PagedTable } from "neutron-ui/app";
import type { ReactNode } from "react";

import { type Output, usePages, write } from "./backend.ts";
import { State } from "./State.tsx";

type Claim = Output<"crm.claims.create">;

const REVIEW_AFTER_MS = 180 * 86_400_000;

function edit(old?: Claim): void {
  ask({
    title: old ? "Edit the claim" : "New claim",
    intro: old && "An edit withdraws its approval.",
    submit: "Save",
    fields: {
      claim: { label: "Claim", rows: 3, value: old?.claim },
      proof: { label: "Proof", hint: "Where it can be checked.", value: old?.proof_source },
      locale: { label: "Language", hint: "Such as da.", optional: true, value: old?.locale },
    },
    remove: old && { label: "Delete", onRemove: () => write("crm.claims.delete", { id: old.id }) },
    onSubmit({ claim, proof, locale }) {
      const fields = { claim, proof_source: proof, locale: given(locale) };
      return old
        ? write("crm.claims.update", { id: old.id, ...fields, clear_locale: true })
        : write("crm.claims.create", fields);
    },
  });
}

function approve({ id, claim }: Claim): void {
  const value = new Date(Date.now() + REVIEW_AFTER_MS).toISOString().slice(0, 10);
  ask({
    title: "Approve the claim",
    intro: claim,
    submit: "Approve",
    fields: { review_by: { label: "Citable until", type: "date", value } },
    onSubmit: ({ review_by }) => write("crm.claims.approve", { id, review_by }),
  });
}

function Actions({ claim }: { claim: Claim }): ReactNode {
  return (
    <>
      {!claim.citable && (
        <Button size="small" onPress={() => approve(claim)}>
          Approve
        </Button>
      )}
      <Button size="small" variant="quiet" onPress={() => edit(claim)}>
        Edit
      </Button>
      {claim.status !== "retired" && (
        <ActionButton
          size="small"
          variant="quiet"
          onAction={() => write("crm.claims.retire", { id: claim.id })}
        >
          Retire
        </ActionButton>
      )}
    </>
  );
}

export function Claims(): ReactNode {
  const pages = usePages("crm.claims.list", "claims", {});
  const stateOf = ({ status, citable }: Claim): string =>
    status === "approved" && !citable ? "lapsed" : status;
  return (
    <>
      <div className="row">
        <p className="muted grow">
          A letter that cites a claim is held until you have approved it.
        </p>
        <Button variant="primary" icon={Plus} onPress={() => edit()}>
          New claim
        </Button>
      </div>
      <PagedTable
        label="Claims"
        pages={pages}
        columns={[
          { title: "Claim", cell: (it) => it.claim },
          { title: "Proof", cell: (it) => it.proof_source },
          { title: "State", cell: (it) => <State of={stateOf(it)} /> },
          { title: "Citable until", cell: (it) => it.review_by },
          { title: "Actions", kind: "actions", cell: (it) => <Actions claim={it} /> },
        ]}
        empty={
          <EmptyState icon={BadgeCheck} title="No claims yet">
            Record each fact that your letters state, with its proof.
          </EmptyState>
        }
      />
    </>
  );
}
