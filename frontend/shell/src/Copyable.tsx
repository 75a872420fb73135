// A command, a link or an id, with a button that copies it.
import { Check, Copy } from "lucide-react";
import { Button } from "neutron-ui";
import { type ReactNode, useEffect, useState } from "react";

export function Copyable({ label, text }: { label: string; text: string }): ReactNode {
  const [outcome, setOutcome] = useState<"Copied" | "Not copied">();
  useEffect(() => {
    const timer = setTimeout(() => setOutcome(undefined), 2_000);
    return () => clearTimeout(timer);
  }, [outcome]);
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => setOutcome("Copied"),
      () => setOutcome("Not copied"),
    );
  const icon = outcome === "Copied" ? Check : Copy;
  return (
    <div className="field" role="group" aria-label={label}>
      <span className="field-label">{label}</span>
      <div className="copyable">
        <code className="grow">{text}</code>
        <Button size="small" icon={icon} aria-label={`Copy: ${label}`} onPress={copy}>
          <span aria-live="polite">{outcome ?? "Copy"}</span>
        </Button>
      </div>
    </div>
  );
}
