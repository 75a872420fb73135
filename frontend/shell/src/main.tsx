// The shell's entry point.
import "neutron-ui/theme.css";
import "./styles/index.css";

import { useUnsaved } from "neutron-ui";
import type { ReactNode } from "react";
import { createRoot } from "react-dom/client";

import { Shell } from "./desktop/Shell.tsx";
import { Door } from "./session/Door.tsx";
import { followLinks } from "./session/links.ts";
import { ownAddress } from "./session/place.ts";
import { useShared } from "./state.ts";

function Root(): ReactNode {
  return useShared((shared) => shared.session) ? <Shell /> : <Door />;
}

const address = ownAddress();
if (address) address.then((url) => location.replace(url), followLinks);
else followLinks();
addEventListener(
  "beforeunload",
  (event) => useUnsaved.getState().size > 0 && event.preventDefault(),
);
createRoot(document.getElementById("root") as HTMLElement).render(<Root />);
