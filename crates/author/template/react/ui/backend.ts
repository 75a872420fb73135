// The app's tools. Each pack generates their types from `src/lib.rs`.
import { backendOf } from "neutron-ui/app";

import type { Tools } from "./generated/tools.ts";

export const { read, write, useRead, usePages } = backendOf<Tools>("MY_APP");

export type Output<Name extends keyof Tools> = Tools[Name]["output"];
