// Names and their values.
import type { ReactNode } from "react";

interface FactsProps {
  facts: Record<string, ReactNode>;
  className?: string;
}

/** Leaves out a fact with no value. */
export function Facts({ facts, className = "fact-list" }: FactsProps): ReactNode {
  return (
    <dl className={className}>
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt className="muted">{name}</dt>
              <dd className="prose">{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
