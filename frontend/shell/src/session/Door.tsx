// What a browser sees until it is someone's device.
import { Button, Notice, Spinner } from "neutron-ui";
import type { ReactNode } from "react";

import { Copyable } from "../Copyable.tsx";
import { Toasts } from "../desktop/Toasts.tsx";
import logo from "../logo.svg";
import { useSignIn } from "../oauth/held.ts";
import { useOffer } from "../state.ts";
import { enter, signIn, signOut, type Standing, useStanding } from "./entry.ts";
import { isLocal } from "./place.ts";

export function Door(): ReactNode {
  const standing = useStanding();
  const offer = useOffer();
  const asking = useSignIn();
  return (
    <main className="door">
      {standing.is === "entering" ? (
        <Spinner label="Opening your Neutron…" />
      ) : (
        <div className="card stack">
          <img src={logo} alt="" width={40} height={40} />
          {standing.is === "signed_out" && <SignIn {...standing} />}
          {standing.is === "stranger" && <Pair {...standing} />}
          {standing.is === "failed" && <Failed {...standing} />}
          {offer && <Notice>Your setup link is kept, and opens for review once you are in.</Notice>}
          {asking && <Notice>An assistant asks to connect. You decide once you are in.</Notice>}
        </div>
      )}
      <Toasts />
    </main>
  );
}

function SignIn({ problem }: { problem?: string }): ReactNode {
  return (
    <>
      <h1>Welcome to Neutron</h1>
      <p className="muted">Your apps and your agents, in canisters that you own.</p>
      {problem && <Notice tone="warning">{problem}</Notice>}
      {/* Its window opens only inside a DOM click, which a `Button` makes of no key. */}
      <button type="button" className="button primary" onClick={signIn}>
        Sign in with Internet Identity
      </button>
    </>
  );
}

function Pair({ principal, since }: Extract<Standing, { is: "stranger" }>): ReactNode {
  return (
    <>
      <h1>Pair this browser</h1>
      {since === "spent_link" && (
        <Notice tone="warning">
          That pairing link has already been used, or has expired. Each link works once.
        </Notice>
      )}
      {since === "removal" && (
        <Notice tone="warning">This browser's access has ended, so its apps were closed.</Notice>
      )}
      <p className="muted">
        Open your invitation here, or a pairing link. You can make one on a device where you are
        signed in, under Settings → Access &amp; Security, and an owner can make one for you.
      </p>
      <p className="muted">If you set this Neutron up, this command prints one.</p>
      <Copyable text="neutron pair" label="In a terminal" />
      <p className="muted">Or have this principal added as a device of yours.</p>
      <Copyable text={principal} label="Your principal" />
      <div className="row">
        <Button onPress={() => enter()}>Check again</Button>
        {!isLocal() && (
          <Button variant="quiet" onPress={signOut}>
            Sign out
          </Button>
        )}
      </div>
    </>
  );
}

function Failed({ problem }: { problem: string }): ReactNode {
  return (
    <>
      <h1>This Neutron did not open</h1>
      <p className="muted">
        {isLocal() ? "Check that neutron dev is still running" : "Check your connection"}, then try
        again. {!isLocal() && "If you signed in for reading only, sign out, and allow changes too."}
      </p>
      <details>
        <summary className="muted">What went wrong</summary>
        <pre className="problem" tabIndex={0}>
          {problem}
        </pre>
      </details>
      <div className="row">
        <Button variant="primary" onPress={() => enter()}>
          Try again
        </Button>
        {!isLocal() && (
          <Button variant="quiet" onPress={signOut}>
            Sign out
          </Button>
        )}
      </div>
    </>
  );
}
