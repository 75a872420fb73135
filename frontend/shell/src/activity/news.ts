// Whether agents have changed anything since this browser last showed Activity.
// The pulse says when to look, and the audit log says who wrote. Both are queries, and so cost nothing.
// Only an owner reads that log, so nobody else gets news.
import { useEffect } from "react";
import { create } from "zustand";
import { persist } from "zustand/middleware";

import { answer, type Kernel, type Row } from "../kernel/client.ts";
import { learnTools, writes } from "../kernel/descriptors.ts";
import { useIsOwner, useKernel, useShared, useWriteRevision } from "../state.ts";

const ROWS_READ = 200;
/** A revision is the time of its write, in nanoseconds. */
const NS_IN_A_MS = 1_000_000n;

const useNews = create(
  persist(() => ({ seenMs: 0, hasNews: false }), { name: "neutron.activity.v1" }),
);

export function useHasNews(): boolean {
  const [kernel, isOwner] = [useKernel(), useIsOwner()];
  const writtenMs = Number(useWriteRevision() / NS_IN_A_MS);
  const { seenMs, hasNews } = useNews();
  useEffect(() => {
    if (!isOwner || hasNews || writtenMs <= seenMs) return;
    hasAgentWritten(kernel, seenMs).then((has) => {
      if (has && useNews.getState().seenMs === seenMs) useNews.setState({ hasNews: true });
    }, console.error);
  }, [kernel, isOwner, writtenMs, seenMs, hasNews]);
  return isOwner && hasNews;
}

/** Whatever is written while the calling component is shown counts as seen. */
export function useLooking(): void {
  const writtenMs = Number(useWriteRevision() / NS_IN_A_MS);
  useEffect(() => {
    useNews.setState(({ seenMs }) => ({ seenMs: writtenMs || seenMs, hasNews: false }));
  }, [writtenMs]);
}

async function hasAgentWritten(kernel: Kernel, sinceMs: number): Promise<boolean> {
  const { rows } = await answer(
    kernel.actor.audit_rows({ before: [], limit: [ROWS_READ], actor_name: [], outcome: [] }),
  );
  for (const row of rows) {
    const isAgents = row.subject.actor_kind === "token" && row.at_ms > sinceMs;
    if (isAgents && (await hasWritten(kernel, row))) return true;
  }
  return false;
}

async function hasWritten(
  kernel: Kernel,
  { subject, outcome, writes: steps }: Row,
): Promise<boolean> {
  if (subject.action !== "tool.call") return steps.some((step) => step.outcome === "ok");
  const app = useShared.getState().apps.find(({ id }) => id === subject.app[0]);
  const tools = app && outcome === "ok" ? await learnTools(kernel, app) : [];
  return tools.some((tool) => tool.name === subject.target && writes(tool));
}
