// OAuth's consent page: who asks, and where the answer goes.
import { Dialog, Facts, Failed, messageOf, Notice, Spinner, useAction } from "neutron-ui";
import { hasCode } from "neutron-ui/errors";
import { type ReactNode, useState } from "react";
import useSWR, { SWRConfig } from "swr";

import { answer, type ConsentRequest } from "../kernel/client.ts";
import { Ask, Choice } from "../prompts/Ask.tsx";
import { Visible } from "../prompts/Visible.tsx";
import { READ_WHEN_ASKED } from "../reads.ts";
import { useKernel, usePerson } from "../state.ts";
import { dropSignIn, returnToClient, useSignIn } from "./held.ts";
import { consentTo, firstTerms, TermsFields } from "./TermsFields.tsx";

export function ConsentDialog(): ReactNode {
  const url = useSignIn();
  if (url === null) return null;
  return (
    <SWRConfig key={url} value={READ_WHEN_ASKED}>
      <Review url={url} />
    </SWRConfig>
  );
}

function Review({ url }: { url: string }): ReactNode {
  const { actor } = useKernel();
  const read = (): Promise<ConsentRequest> => answer(actor.oauth_review(url));
  const { data, error, mutate } = useSWR<ConsentRequest, unknown>("consent", read);
  if (data?.problem[0]) return <Faulty request={data} problem={data.problem[0]} />;
  if (data) return <Asking url={url} request={data} />;
  return (
    <Dialog title={error ? "This sign-in cannot go on" : "Signing in"} onClose={dropSignIn}>
      {hasCode(error, "invalid_url", "invalid_arguments") ? (
        <Notice tone="danger" title="Nothing was allowed">
          <Visible text={messageOf(error)} />
        </Notice>
      ) : (
        <Failed error={error} onRetry={mutate} />
      )}
      {!error && <Spinner label="Finding out who asks…" />}
    </Dialog>
  );
}

/** Anyone can register any address, so even an error goes there only when the person says so. */
function Faulty({ request, problem }: { request: ConsentRequest; problem: string }): ReactNode {
  const actions = (
    <>
      <Choice data-autofocus variant="quiet" onPress={dropSignIn}>
        Close
      </Choice>
      <Choice onPress={() => returnToClient(request.refusal_url)}>Tell the client</Choice>
    </>
  );
  return (
    <Ask title="This sign-in cannot go on" actions={actions} onEscape={dropSignIn}>
      <Applicant request={request} />
      <Notice tone="danger" title="The client's request is faulty, and nothing was allowed">
        {messageOf(problem)}
      </Notice>
    </Ask>
  );
}

function Asking({ url, request }: { url: string; request: ConsentRequest }): ReactNode {
  const { actor } = useKernel();
  const person = usePerson().name;
  const [terms, setTerms] = useState(() => firstTerms(request));
  const { run, isPending, failure } = useAction();
  const allow = async (): Promise<void> =>
    returnToClient(await answer(actor.oauth_allow(consentTo(url, terms))));

  const actions = (
    <>
      {failure && <Notice tone="danger">{failure}</Notice>}
      <Choice
        data-autofocus
        isDisabled={isPending}
        onPress={() => returnToClient(request.refusal_url)}
      >
        Deny
      </Choice>
      <Choice
        variant="primary"
        isPending={isPending}
        isDisabled={terms.scopes.length === 0 || terms.apps?.length === 0}
        onPress={() => run(allow)}
      >
        Allow
      </Choice>
    </>
  );
  return (
    <Ask
      title="Let this assistant use your apps?"
      aside={<span className="consent-person">{person}</span>}
      actions={actions}
      onEscape={() => isPending || dropSignIn()}
    >
      <Applicant request={request} />
      <Notice tone="neutral">
        Allow it only if you have just asked it to connect. It must still ask before it does what
        cannot be recalled, such as sending mail. You can revoke it in Settings.
      </Notice>
      <TermsFields earlier={request.earlier} terms={terms} onChange={setTerms} />
    </Ask>
  );
}

function Applicant({ request }: { request: ConsentRequest }): ReactNode {
  const [publisher] = request.publisher;
  const facts = {
    "Calls itself": (
      <strong>
        <Visible text={request.client} />
      </strong>
    ),
    "Named by": publisher ?? "Itself. Nobody has checked that name",
    "Returns to": <strong>{destination(new URL(request.redirect_uri))}</strong>,
  };
  return (
    <div className="well consent-client">
      <Facts facts={facts} />
    </div>
  );
}

function destination({ protocol, host }: URL): string {
  return protocol === "https:" ? host : `A program on this device (${protocol}//${host})`;
}
