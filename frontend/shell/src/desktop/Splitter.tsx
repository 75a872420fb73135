// The gap between two halves, which resizes them by pointer or arrow keys.
import type { ReactNode } from "react";

import type { Divider, Point } from "../layout/geometry.ts";
import { MIN_RATIO, resize } from "../layout/tree.ts";
import { follow, placed } from "./pointer.ts";
import { changeWorkspace } from "./store.ts";

const KEY_STEPS: Record<string, number> = {
  ArrowLeft: -0.05,
  ArrowUp: -0.05,
  ArrowRight: 0.05,
  ArrowDown: 0.05,
};

export function Splitter({ axis, ratio, path, area }: Divider): ReactNode {
  const size = axis === "x" ? "width" : "height";
  const setRatio = (next: number) =>
    changeWorkspace(({ tree }) => ({ tree: resize(tree, path, next) }));
  const onMove = (point: Point) => setRatio((point[axis] - area[axis]) / area[size]);
  return (
    <div
      className="splitter"
      role="separator"
      tabIndex={0}
      aria-label="Resize tiles"
      aria-orientation={axis === "x" ? "vertical" : "horizontal"}
      aria-valuenow={Math.round(ratio * 100)}
      aria-valuemin={MIN_RATIO * 100}
      aria-valuemax={100 - MIN_RATIO * 100}
      style={{ ...placed({ ...area, [axis]: area[axis] + area[size] * ratio }), [size]: undefined }}
      onPointerDown={(press) => follow(press, { onMove })}
      onDoubleClick={() => setRatio(0.5)}
      onKeyDown={({ key }) => KEY_STEPS[key] && setRatio(ratio + KEY_STEPS[key])}
    />
  );
}
