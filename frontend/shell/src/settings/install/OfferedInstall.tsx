// An install that an app has offered, and that the owner has agreed to look at.
import type { ReactNode } from "react";

import { type InstallOffer, setOffer } from "../../state.ts";
import { InstallDialog, type Work } from "./InstallDialog.tsx";
import { reviewOfferedUrl } from "./upload.ts";

export function OfferedInstall({ offer: { kind, url } }: { offer: InstallOffer }): ReactNode {
  const start: Work = async (job) =>
    kind === "package_url"
      ? { reviews: await reviewOfferedUrl(job, url) }
      : { link: (await import("./setup.ts")).parseLink(url) };
  return <InstallDialog start={start} onClose={() => setOffer(undefined)} />;
}
