// Tells a person what came of their requests, until they have looked or dismissed it.
import { CloseButton } from "neutron-ui";
import { type ReactNode, useEffect, useState } from "react";
import useSWRImmutable from "swr/immutable";

import { answer } from "../kernel/client.ts";
import { Visible } from "../prompts/Visible.tsx";
import { useRoute } from "../route.ts";
import { useKernel, usePrincipal, usePulse } from "../state.ts";
import { requestWording } from "./states.ts";
import { titleOf } from "./words.ts";

const MOST_SHOWN = 3;

export function Answers(): ReactNode {
  const key = `neutron.answers.${usePrincipal()}`;
  const answered = Array.from(usePulse()?.answered_approvals ?? [], String);
  // A browser that is new here has no news of what came before it.
  const [known, setKnown] = useState(() => localStorage.getItem(key)?.split(" ") ?? answered);
  const news = answered.filter((id) => !known.includes(id));
  const dismiss = (id: string) => setKnown([...known.filter((it) => answered.includes(it)), id]);
  const opened = useRoute().approval;
  if (opened !== undefined && news.includes(opened)) dismiss(opened);
  useEffect(() => localStorage.setItem(key, known.join(" ")), [key, known]);
  return news
    .slice(0, MOST_SHOWN)
    .map((id) => <Answer key={id} id={id} onClose={() => dismiss(id)} />);
}

function Answer({ id, onClose }: { id: string; onClose(): void }): ReactNode {
  const { actor } = useKernel();
  const { data } = useSWRImmutable(["answer", id], () =>
    answer(actor.approval_get([], BigInt(id))),
  );
  if (!data) return null;
  const { approval } = data;
  return (
    <div className="undo-toast">
      <p>
        <a href={`#approval=${id}`}>
          Your request “<Visible text={titleOf(approval)} />”
        </a>
        : {requestWording(approval).label}
      </p>
      <CloseButton aria-label="Dismiss" onPress={onClose} />
    </div>
  );
}
