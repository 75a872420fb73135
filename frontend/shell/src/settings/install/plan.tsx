// A plan as the kernel words it: what matters in view, and the rest folded.
import { Dot, type LucideIcon } from "lucide-react";
import type { Tone } from "neutron-ui";
import { Fragment, type ReactNode } from "react";

import type { Section } from "../../kernel/client.ts";

export function Sections({ sections }: { sections: readonly Section[] }): ReactNode {
  if (sections.length === 0) return <h4>It asks for nothing.</h4>;
  return sections.map(({ title, is_folded, sentences }) => {
    const list = <Sentences icon={Dot} tone="neutral" sentences={sentences} />;
    return is_folded ? (
      <details key={title}>
        <summary>
          {title} ({sentences.length})
        </summary>
        {list}
      </details>
    ) : (
      <Fragment key={title}>
        <h4>{title}</h4>
        {list}
      </Fragment>
    );
  });
}

interface SentencesProps {
  icon: LucideIcon;
  tone: Tone;
  sentences: readonly string[];
}

export function Sentences({ icon: Icon, tone, sentences }: SentencesProps): ReactNode {
  if (sentences.length === 0) return null;
  return (
    <ul className="sentences" data-tone={tone}>
      {sentences.map((sentence, index) => (
        <li key={index}>
          <Icon />
          {sentence}
        </li>
      ))}
    </ul>
  );
}
