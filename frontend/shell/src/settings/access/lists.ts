// The people and the tokens. Others change them too, and both are queries, so they are read again and again.
import useSWR, { type SWRResponse } from "swr";

import { answer, type PersonInfo, type TokenInfo } from "../../kernel/client.ts";
import { useKernel } from "../../state.ts";

const LIVE = { refreshInterval: 2_000, dedupingInterval: 0, shouldRetryOnError: true };

export function usePeople(): SWRResponse<PersonInfo[], unknown> {
  const { actor } = useKernel();
  return useSWR("people", () => answer(actor.person_list()), LIVE);
}

export function useTokens(): SWRResponse<TokenInfo[], unknown> {
  const { actor } = useKernel();
  return useSWR("tokens", () => answer(actor.token_list()), LIVE);
}
