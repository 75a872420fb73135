// Where an install begins: a setup link, or a package file.
import { PackagePlus } from "lucide-react";
import { Card } from "neutron-ui";
import { type ChangeEvent, type ReactNode, useState } from "react";

import type { Work } from "../install/InstallDialog.tsx";
import { reviewFile } from "../install/upload.ts";
import { OneFieldForm } from "../parts.tsx";

export function AddApp({ onStart }: { onStart(start: Work): void }): ReactNode {
  const [typed, setTyped] = useState("");

  async function openLink(): Promise<void> {
    const link = (await import("../install/setup.ts")).parseLink(typed);
    onStart(async () => ({ link }));
  }

  function openFile({ target }: ChangeEvent<HTMLInputElement>): void {
    const file = target.files?.[0];
    // Choosing the same file again is a change only if the input is empty.
    target.value = "";
    if (file) onStart(async (job) => ({ reviews: await reviewFile(job, file) }));
  }

  return (
    <Card title="Add an app" description="You see all that an app may do before it is installed.">
      <OneFieldForm
        label="Setup link"
        button="Open link"
        placeholder="https://…/#repo=…&manifest=…&digest=…"
        value={typed}
        onChange={setTyped}
        onSubmit={openLink}
      />
      <div className="file-drop">
        <input type="file" accept=".neutron" aria-label="Package file" onChange={openFile} />
        <PackagePlus />
        <p>
          <strong>Choose a package file</strong>
          <span className="muted"> or drop it here. A newer version updates its app.</span>
        </p>
      </div>
    </Card>
  );
}
