// The frame of a tile or a tray, with what stands in for it while it loads or after it has failed to.
import { CloudOff, RotateCw } from "lucide-react";
import { Button, EmptyState, Spinner } from "neutron-ui";
import { type ReactNode, useEffect, useState } from "react";

import { Frame, type FrameProps } from "./Frame.tsx";

const PATIENCE_MS = 15_000;

type Progress = "loading" | "loaded" | "failed";

export function VisibleFrame({ onReload, ...frame }: FrameProps & { onReload(): void }): ReactNode {
  const [fetching, setProgress] = useState<Progress>("loading");
  // A page whose script runs did arrive, even if the network went just after.
  const [isReady, setReady] = useState(false);
  const progress = isReady ? "loaded" : fetching;
  useEffect(() => {
    if (progress !== "loading") return;
    const timer = setTimeout(() => setProgress("failed"), PATIENCE_MS);
    return () => clearTimeout(timer);
  }, [progress]);

  async function check(src: string): Promise<void> {
    setProgress("loaded");
    // An iframe fires `load` for an error page too, and hides its status.
    const response = await fetch(src, { credentials: "omit" }).catch(() => undefined);
    if (!response?.ok) setProgress("failed");
  }

  return (
    <div className="frame" data-progress={progress}>
      <Frame {...frame} onLoad={check} onReady={() => setReady(true)} />
      {progress === "loading" && <Spinner label="Loading…" />}
      {progress === "failed" && (
        <EmptyState
          icon={CloudOff}
          title={`${frame.title} did not load`}
          action={
            <Button icon={RotateCw} onPress={onReload}>
              Reload
            </Button>
          }
        >
          Its page did not arrive. The app's data is not affected.
        </EmptyState>
      )}
    </div>
  );
}
