// How screens read the kernel.
import type { SWRConfiguration } from "swr";

/** Some reads cost cycles or contact strangers, so none is repeated unasked. */
export const READ_WHEN_ASKED: SWRConfiguration = {
  provider: () => new Map(),
  // The default takes any two Maps for equal.
  compare: Object.is,
  revalidateOnFocus: false,
  revalidateOnReconnect: false,
  shouldRetryOnError: false,
};
