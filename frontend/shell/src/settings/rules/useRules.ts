import useSWR, { type SWRResponse } from "swr";

import { answer, type Rule } from "../../kernel/client.ts";
import { useApps, useKernel } from "../../state.ts";

export function useRules(): SWRResponse<Rule[], unknown> {
  const { actor } = useKernel();
  const digests = useApps().map(({ tools_digest }) => tools_digest);
  const options = { keepPreviousData: true, dedupingInterval: 0 };
  return useSWR(["rules", ...digests], () => answer(actor.rule_list()), options);
}
