// Everyone and everything that may act on this instance.
import type { ReactNode } from "react";

import { Grants } from "./Grants.tsx";
import { People } from "./People.tsx";
import { Tokens } from "./Tokens.tsx";

export function AccessPage(): ReactNode {
  return (
    <>
      <People />
      <Tokens />
      <Grants />
    </>
  );
}
