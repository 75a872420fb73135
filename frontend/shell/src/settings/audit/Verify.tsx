// Checks the whole audit log in this browser.
import { ShieldCheck } from "lucide-react";
import { Button, Card, messageOf, Notice } from "neutron-ui";
import { type ReactNode, useEffect, useRef, useState } from "react";

import { answer, type ArchivePage } from "../../kernel/client.ts";
import { useKernel } from "../../state.ts";
import { Progress } from "../parts.tsx";
import { count } from "../units.ts";
import { followChain, type Head, Tampered } from "./chain.ts";
import { readCertifiedHead } from "./head.ts";

type State = { label: string; fraction?: number } | { whole: Head } | { error: unknown };

export function Verify(): ReactNode {
  const kernel = useKernel();
  const [state, setState] = useState<State>();
  const current = useRef<AbortController>(undefined);
  useEffect(() => () => current.current?.abort(), []);

  async function verify(): Promise<void> {
    const { signal } = (current.current = new AbortController());
    setState({ label: "Checking the certificate" });
    try {
      const head = await readCertifiedHead(kernel);
      const total = Number(head.next - head.first);
      const read = (from: bigint): Promise<Uint8Array[]> =>
        answer(kernel.actor.audit_entries(from));
      const readArchive = (from: bigint): Promise<ArchivePage> =>
        answer(kernel.actor.audit_archive(from, head.first));
      for await (const checked of followChain(head, read, readArchive)) {
        if (signal.aborted) return;
        setState({
          label: `Checking ${count(total, "entry", "entries")}`,
          fraction: checked / total,
        });
      }
      setState({ whole: head });
    } catch (error) {
      setState({ error });
    }
  }

  return (
    <Card
      title="Integrity"
      description="Each entry holds the hash of the one before, and the subnet certifies the last."
      actions={
        <Button icon={ShieldCheck} isPending={state && "label" in state} onPress={verify}>
          Verify
        </Button>
      }
    >
      {state && "label" in state && <Progress {...state} />}
      {state && "whole" in state && (
        <Notice tone="success" title="The audit log is whole">
          This browser checked {count(state.whole.next - state.whole.first, "entry", "entries")},
          ending in <code>{state.whole.digest}</code>.
          {state.whole.first > 0n && " So is the archive of older acts and decisions."}
        </Notice>
      )}
      {state && "error" in state && (
        <Notice
          tone="danger"
          title={
            state.error instanceof Tampered
              ? "The audit log is not whole"
              : "The audit log is not verified"
          }
        >
          {messageOf(state.error)}
        </Notice>
      )}
    </Card>
  );
}
