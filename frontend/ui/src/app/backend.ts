// Typed calls to an app's own canister, and reads that stay fresh whoever writes.
import { callTool, type JsonObject, type JsonValue, onAppStateChange } from "neutron-tools/app";
import pLimit from "p-limit";
import { useState } from "react";
import useSWR, { mutate } from "swr";

export interface Read<T> {
  readonly data?: T;
  readonly error?: unknown;
}

export interface Pages<T, Rows = unknown> extends Read<T> {
  /** The page's list. */
  readonly rows?: Rows;
  readonly number: number;
  readonly onNext?: () => void;
  readonly onPrevious?: () => void;
}

type Signatures<Tools> = { [Name in keyof Tools]: { input: unknown; output: unknown } };
type Cursor = string | number;

interface Backend<Tools extends Signatures<Tools>> {
  read<N extends keyof Tools>(name: N, args: Tools[N]["input"]): Promise<Tools[N]["output"]>;
  /** Resolves once every read on the screen is fresh. */
  write<N extends keyof Tools>(name: N, args: Tools[N]["input"]): Promise<Tools[N]["output"]>;
  /** Reads nothing while `args` is undefined. */
  useRead<N extends keyof Tools>(name: N, args?: Tools[N]["input"]): Read<Tools[N]["output"]>;
  usePages<N extends keyof Tools, List extends keyof Tools[N]["output"]>(
    name: N,
    list: List,
    args: Tools[N]["input"],
  ): Pages<Tools[N]["output"], Tools[N]["output"][List]>;
  /** The rows of every page, for a list that the app keeps short. */
  readAll<N extends keyof Tools, List extends keyof Tools[N]["output"]>(
    name: N,
    list: List,
  ): Promise<Tools[N]["output"][List]>;
  useAll<N extends keyof Tools, List extends keyof Tools[N]["output"]>(
    name: N,
    list: List,
  ): Read<Tools[N]["output"][List]>;
}

/** The shell allows a frame eight calls at a time. */
const inTurn = pLimit(6);
/** A search can go through a page of records and find none. */
const MAX_EMPTY_PAGES = 10;
const ROWS_AT_A_TIME = 200;
const FRESH = { dedupingInterval: 0, revalidateOnFocus: false };

let latest: Promise<unknown> | undefined;

/** A later round of reads discards an earlier one's results, so this waits for the last. */
export async function reread(): Promise<void> {
  latest = mutate(() => true);
  for (let awaited; awaited !== latest; await awaited) awaited = latest;
}

export function backendOf<Tools extends Signatures<Tools>>(appId: string): Backend<Tools> {
  onAppStateChange("backend", () => void reread());

  function read<T>(name: PropertyKey, args: unknown): Promise<T> {
    // The bus takes no `undefined`, which stands for a field that is left out.
    const plain = JSON.parse(JSON.stringify(args)) as JsonObject;
    const call = { target: `app:${appId}:backend`, name: String(name), arguments: plain } as const;
    return inTurn(() => callTool<JsonValue>(call)) as Promise<T>;
  }

  async function write<T>(name: PropertyKey, args: unknown): Promise<T> {
    try {
      return await read(name, args);
    } finally {
      await reread();
    }
  }

  function useRead<T>(name: PropertyKey, args?: unknown): Read<T> {
    return useSWR<T, unknown>(args ? [name, args] : null, () => read(name, args), FRESH);
  }

  function usePages<T, L extends keyof T>(
    name: PropertyKey,
    list: L,
    args: unknown,
  ): Pages<T, T[L]> {
    const query = JSON.stringify([name, args]);
    const [trail, setTrail] = useState({ query, cursors: [] as Cursor[] });
    const cursors = trail.query === query ? trail.cursors : [];
    async function readPage(): Promise<T & { next?: Cursor }> {
      for (let cursor = cursors.at(-1), empty = 1; ; empty++) {
        const page = await read<T & { next?: Cursor }>(name, { ...(args as object), cursor });
        const isEmpty = (page[list] as unknown[]).length === 0;
        if (!isEmpty || page.next === undefined || empty === MAX_EMPTY_PAGES) return page;
        cursor = page.next;
      }
    }
    const { data, error } = useSWR([query, cursors.at(-1)], readPage, FRESH);
    const turnTo = (others: Cursor[]) => () => setTrail({ query, cursors: others });
    return {
      data,
      error,
      rows: data?.[list],
      number: cursors.length + 1,
      onNext: data?.next === undefined ? undefined : turnTo([...cursors, data.next]),
      onPrevious: cursors.length > 0 ? turnTo(cursors.slice(0, -1)) : undefined,
    };
  }

  async function readAll<T, L extends keyof T>(
    name: PropertyKey,
    list: L,
    cursor?: Cursor,
  ): Promise<T[L]> {
    const page = await read<T & { next?: Cursor }>(name, { cursor, limit: ROWS_AT_A_TIME });
    const rest = page.next === undefined ? [] : await readAll<T, L>(name, list, page.next);
    return [page[list], rest].flat() as T[L];
  }

  function useAll<T, L extends keyof T>(name: PropertyKey, list: L): Read<T[L]> {
    return useSWR<T[L], unknown>([name, list], () => readAll<T, L>(name, list), FRESH);
  }

  return { read, write, useRead, usePages, readAll, useAll };
}
