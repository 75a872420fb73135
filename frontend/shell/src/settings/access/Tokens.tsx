// The tokens with which agents and programs call the API.
import { KeyRound, Plus } from "lucide-react";
import { Badge, Button, Card, Confirm, Dialog, EmptyState, Notice, Time, useNow } from "neutron-ui";
import { type ReactNode, useState } from "react";

import { Copyable } from "../../Copyable.tsx";
import { answer, type Minted, type TokenInfo } from "../../kernel/client.ts";
import { toast, useKernel, useShared } from "../../state.ts";
import { mcpUrl } from "../network.ts";
import { Loaded, RowButton } from "../parts.tsx";
import { formatCycles } from "../units.ts";
import { useTokens } from "./lists.ts";
import { MintDialog } from "./MintDialog.tsx";
import { SCOPES } from "./scopes.ts";

export function Tokens(): ReactNode {
  const { actor } = useKernel();
  const tokens = useTokens();
  const [minting, setMinting] = useState<"form" | Minted>();
  const [revoking, setRevoking] = useState<string>();

  async function revoke(name: string): Promise<void> {
    await answer(actor.token_revoke(name));
    await tokens.mutate();
    toast(`The token ${name} is revoked.`);
  }

  function close(): void {
    setMinting(undefined);
    void tokens.mutate();
  }

  return (
    <Card
      title="API"
      description="Agents and programs call your apps with a token, over MCP or HTTP."
      actions={
        <Button variant="primary" icon={Plus} onPress={() => setMinting("form")}>
          Mint token
        </Button>
      }
    >
      <Loaded read={tokens} what="the tokens">
        {(list) =>
          list.length === 0 ? (
            <EmptyState icon={KeyRound} title="No tokens yet">
              Mint one for each agent, so that you can tell them apart and revoke one alone.
            </EmptyState>
          ) : (
            <ul className="items">
              {list.map((token) => (
                <TokenRow key={token.id} token={token} onRevoke={() => setRevoking(token.name)} />
              ))}
            </ul>
          )
        }
      </Loaded>
      {minting === "form" && <MintDialog onMinted={setMinting} onClose={close} />}
      {typeof minting === "object" && <BearerDialog minted={minting} onClose={close} />}
      {revoking && (
        <Confirm
          title={`Revoke ${revoking}?`}
          confirmLabel="Revoke"
          danger
          onConfirm={() => revoke(revoking)}
          onClose={() => setRevoking(undefined)}
        >
          <p>It stops working at once, calls in flight included, and cannot be brought back.</p>
        </Confirm>
      )}
    </Card>
  );
}

function TokenRow({ token, onRevoke }: { token: TokenInfo; onRevoke(): void }): ReactNode {
  const [expiry] = token.expires_at_ms;
  const now = useNow(30_000);
  const hasExpired = expiry !== undefined && expiry <= now;
  return (
    <li className="item" aria-label={token.name}>
      <div className="grow">
        <h3 className="row">
          {token.name}
          {token.scopes.map((scope) => (
            <Badge key={scope} tone={SCOPES[scope]?.warning ? "warning" : "neutral"}>
              {scope}
            </Badge>
          ))}
          {hasExpired && <Badge tone="danger">Expired</Badge>}
        </h3>
        <p className="muted small">
          {token.person[0] && `Belongs to ${token.person[0].name} · `}
          {(token.apps[0]?.join(", ") ?? "All apps") || "No app is left to it"} ·{" "}
          {formatCycles(token.spent_today)} of {formatCycles(token.daily_budget)} cycles today ·{" "}
          {expiry === undefined ? (
            "Never expires"
          ) : (
            <>
              {hasExpired ? "Expired" : "Expires"} <Time at={expiry} />
            </>
          )}
          {token.client[0] && ` · Signed in from ${token.client[0]}`}
          {token.principal[0] && ` · Held by ${token.principal[0]}`}
        </p>
        {token.tools[0] && (
          <p className="muted small">
            Only the tools <code>{token.tools[0].join(", ")}</code>
          </p>
        )}
      </div>
      <RowButton verb="Revoke" of={token.name} onPress={onRevoke} />
    </li>
  );
}

function BearerDialog({ minted, onClose }: { minted: Minted; onClose(): void }): ReactNode {
  const url = useShared(({ pulse }) => pulse && mcpUrl(pulse));
  const done = (
    <Button variant="primary" onPress={onClose}>
      Done
    </Button>
  );
  return (
    <Dialog wide title={`${minted.token.name} is ready`} actions={done}>
      <Notice tone="warning" title="Copy the token now">
        This is the only time that it is shown. Whoever holds it can use its scopes.
      </Notice>
      {minted.warning[0] && <Notice tone="danger">{minted.warning[0]}</Notice>}
      {minted.bearer[0] && <Copyable label="Token" text={minted.bearer[0]} />}
      {url ? (
        <Copyable label="MCP URL" text={url} />
      ) : (
        <Notice>
          There is no MCP URL until <code>neutron setup</code> has run.
        </Notice>
      )}
      <p className="muted small">
        Give your agent the URL, with the header <code>Authorization: Bearer</code> and the token.
      </p>
    </Dialog>
  );
}
