// What a browser sees until it is an owner's.
import { Button, Notice, Spinner } from "neutron-ui";
import type { ReactNode } from "react";

import { Copyable } from "../Copyable.tsx";
import { Toasts } from "../desktop/Toasts.tsx";
import logo from "../logo.svg";
import { useOffer } from "../state.ts";
import { enter, signIn, signOut, type Standing, useStanding } from "./entry.ts";
import { isLocal } from "./place.ts";

export function Door(): ReactNode {
  const standing = useStanding();
  const offer = useOffer();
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
      <Button variant="primary" onPress={signIn}>
        Sign in with Internet Identity
      </Button>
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
        <Notice tone="warning">This browser is no longer an owner, so its apps were closed.</Notice>
      )}
      <p className="muted">
        Only owners can open this Neutron. Run this where you set it up, and open the link that it
        prints.
      </p>
      <Copyable text="neutron pair" label="In a terminal" />
      <p className="muted">Or ask an owner to add your principal, under Access &amp; Security.</p>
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
        again.
      </p>
      <details>
        <summary className="muted">What went wrong</summary>
        <pre className="problem" tabIndex={0}>
          {problem}
        </pre>
      </details>
      <Button variant="primary" onPress={() => enter()}>
        Try again
      </Button>
    </>
  );
}
