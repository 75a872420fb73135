// The app's canister tools. Their types are generated from its descriptors.
import { backendOf } from "neutron-ui/app";

import type { Tools } from "./generated/tools.ts";

export const { read, write, useRead } = backendOf<Tools>("connectors");

export type Details = Tools["connectors.get"]["output"];
export type Summary = Details["server"];
export type Tool = Details["tools"][number];
export type Choice = Tool["suggested"];

export const PROVIDER = "server";
