// What each kind of question says, and the answers that it offers.
import { Notice } from "neutron-ui";
import type { ReactNode } from "react";

import { ApprovalFacts } from "../approvals/ApprovalFacts.tsx";
import { Consequences, describeChange } from "../bus/vetkeys/wording.tsx";
import { Connect, Disconnect, providerOf, Reservations } from "./brokers.tsx";
import { Act, Irrevocable, type Party, Values } from "./parts.tsx";
import type {
  Answers,
  Asker,
  CanisterCall,
  Duration,
  Of,
  Question,
  ToolTarget,
} from "./questions.ts";
import { Visible } from "./Visible.tsx";

interface Wording {
  readonly title: string;
  readonly to?: Party;
  readonly body: ReactNode;
  /** The narrowest comes first. */
  readonly choices: readonly { label: ReactNode; answer: Answers[Question["kind"]] }[];
  /** Runs within the press that allows. If it throws, the question stays open and says why. */
  readonly onAllow?: () => void;
}

const DURATIONS: Record<Duration, string> = {
  once: "Allow once",
  session: "Allow for this session",
  always: "Always allow",
};
const APPROVE = [{ label: "Approve", answer: true }] as const;
const ALLOW = [{ label: DURATIONS.once, answer: true }] as const;

const lasting = (durations: readonly Duration[]) =>
  durations.map((answer) => ({ label: DURATIONS[answer], answer }));

function bytes(count: number): string {
  const exact = `${count.toLocaleString("en")} bytes`;
  return count < 2 ** 20 ? exact : `${(count / 2 ** 20).toFixed(1)} MiB (${exact})`;
}

export function party({ appId, appName, role }: Asker | ToolTarget): Party {
  return { name: appName, kind: `${role} of`, id: appId };
}

export function wordingOf(from: Party, question: Question): Wording {
  switch (question.kind) {
    case "list_tools":
      return {
        title: "Let this app see another's tools?",
        choices: lasting(["once", "session"]),
        to: party(question.target),
        body: (
          <Notice tone="neutral" title="This changes nothing">
            It learns the tools' names and descriptions. To call one, it has to ask again.
          </Notice>
        ),
      };
    case "call_tool":
      return {
        title: "Let this app call another?",
        choices: lasting(question.durations),
        to: party(question.target),
        body: <ToolCall {...question} />,
      };
    case "canister_call":
      return {
        title: "Sign this canister call?",
        choices: APPROVE,
        to: question.canister
          ? { name: "Another canister", kind: "canister", id: question.canister }
          : ownBackend(from),
        body: <CallFacts {...question} />,
      };
    case "backend_access":
      return {
        title:
          question.changes.length > 0
            ? "Change what this app's backend may call?"
            : "Sign this canister call?",
        choices: APPROVE,
        to: ownBackend(from),
        body: <BackendAccess {...question} />,
      };
    case "connect":
      return {
        title: `Connect this app to ${question.connection.provider.name}?`,
        choices: [{ label: `Continue to ${question.connection.provider.name}`, answer: true }],
        onAllow: question.open,
        to: providerOf(question.connection),
        body: <Connect {...question} />,
      };
    case "disconnect":
      return {
        title: `Disconnect this app from ${question.connection.provider.name}?`,
        choices: [{ label: "Disconnect", answer: true }],
        to: providerOf(question.connection),
        body: <Disconnect {...question} />,
      };
    case "approval":
      return {
        title: "Approve this request?",
        choices: APPROVE,
        body: <ApprovalFacts from={from} detail={question.detail} />,
      };
    case "open_tile":
      return {
        title: "Let this app open a tile?",
        choices: ALLOW,
        to: { name: question.tileTitle, kind: "tile of", id: question.appId },
        body: (
          <Notice tone="neutral">It opens in this workspace, and you can close it again.</Notice>
        ),
      };
    case "key_change": {
      const { title, verb } = describeChange(question.action);
      return {
        title,
        choices: [{ label: verb, answer: true }],
        body: (
          <>
            <Act
              label="Key"
              name={question.slot}
              description={`The app says: ${question.purpose}`}
            />
            <Consequences action={question.action} />
          </>
        ),
      };
    }
    case "agent_mode":
      return {
        title: "Let this app act as an agent?",
        choices: [{ label: "Turn on Agent Mode", answer: true }],
        body: (
          <>
            <Notice tone="warning" title="It reads and changes your apps' data without asking">
              Each time you start <code>{question.entrypoint}</code> from its tile, it may use the
              tools of all your apps for up to five minutes. It can pass what it reads to its
              model's provider.
            </Notice>
            <Notice tone="neutral" title="You keep what cannot be recalled">
              It works under the token <code>{question.token}</code>, with <code>read</code> and{" "}
              <code>write</code>, which you can revoke in Settings. Sending, and signing as you,
              still need approval. It is off again when you reload this page.
            </Notice>
          </>
        ),
      };
    case "install_offer":
      return {
        title: "Review an app that is on offer?",
        choices: ALLOW,
        body: (
          <>
            <Values label="Address" value={question.url} />
            <Notice tone="neutral" title="Nothing is installed yet">
              If you allow this, Neutron fetches the offer and shows what it may do. You decide
              after that.
            </Notice>
          </>
        ),
      };
    case "choose_wallet":
      return {
        title: "Which wallet may this app use?",
        choices: question.wallets.map((name, answer) => ({
          label: <Visible text={name} />,
          answer,
        })),
        body: (
          <Notice tone="neutral">
            The wallets name themselves, and choosing one sends nothing. It asks you about each
            transaction.
          </Notice>
        ),
      };
  }
}

function ToolCall({ tool, attachment, durations, arguments: values }: Of<"call_tool">): ReactNode {
  const isEveryTool = tool.name === "*";
  return (
    <>
      <Notice tone="neutral">
        The app gets the result. Only what Activity lists can be undone.
      </Notice>
      {isEveryTool ? (
        <Notice tone="warning" title="This covers every tool of the target" />
      ) : (
        <Act label="Tool" {...tool} />
      )}
      {values !== undefined && <Values label="Arguments" value={values} />}
      {attachment && (
        <Values
          label="Attachment"
          value={{ type: attachment.mediaType, size: bytes(attachment.bytes) }}
        />
      )}
      {durations.some((duration) => duration !== "once") && (
        <p className="muted small">
          Allowing more than once covers any arguments, and can be revoked under Access &amp;
          Security. A backend's acts that cannot be recalled always ask again.
        </p>
      )}
    </>
  );
}

function ownBackend({ id }: Party): Party {
  return { name: "Its own backend", kind: "backend of", id };
}

function BackendAccess({ call, ...asked }: Of<"backend_access">): ReactNode {
  return (
    <>
      {asked.changes.length > 0 && <Reservations {...asked} />}
      {call && asked.changes.length > 0 && <h3>It then calls its own backend</h3>}
      {call && <CallFacts {...call} />}
    </>
  );
}

function CallFacts({ method, mode, blobs, arguments: values }: CanisterCall): ReactNode {
  return (
    <>
      {mode === "update" ? (
        <Irrevocable>
          It is an update, signed as you. Neutron cannot undo what it changes.
        </Irrevocable>
      ) : (
        <Notice tone="neutral" title="This only reads">
          It is a query, signed as you. The app gets the answer.
        </Notice>
      )}
      <Act label="Method" name={method} />
      <Values label="Arguments" value={values} />
      {blobs.length > 0 && (
        <Values
          label="Binary values"
          value={blobs.map((blob) => ({
            path: blob.path,
            size: bytes(blob.bytes),
            "SHA-256": blob.sha256,
          }))}
        />
      )}
    </>
  );
}
