//! Tokens that a client gets by signing in with OAuth. The token says what it may do, as any other
//! does. Its sign-in holds the proofs, which change with every refresh.

use std::collections::BTreeSet;

use neutron_gate::budget::{DISPATCH_FEE, request_fee};
use neutron_oauth::{
    CODE_LIFETIME, Challenge, Held, IDLE_LIFETIME, OFFERED_SCOPES, Secrets, Stamp,
    wire::{Consent, Exchange, Issued},
};
use neutron_protocol::{
    Code, Digest, Refusal,
    admin::MintRequest,
    audit::Subject,
    identity::{Bearer, CallerKind},
    screen::Pass,
    time::{Spending, next_midnight},
};
use serde::{Deserialize, Serialize};

use super::{
    Access, Identity,
    tokens::{Proof, Token},
};
use crate::Result;

/// The hashes of all their secrets have to fit in one message to the proxy.
const MOST_SIGN_INS: u64 = 256;
const REFRESHES_PER_DAY: u64 = 500;
const STEM_LENGTH: usize = 40;

/// The client that a person is asked about.
#[derive(Deserialize, Serialize)]
pub struct Applicant {
    pub name: String,
    pub id: Digest,
    /// Stays the same when the client registers again.
    pub likeness: Digest,
}

#[derive(Deserialize, Serialize)]
pub struct SignIn {
    number: u64,
    client: Applicant,
    /// Until it is redeemed.
    code: Option<Unredeemed>,
    secrets: Secrets,
    refreshes: Spending,
}

#[derive(Deserialize, Serialize)]
struct Unredeemed {
    held: Held,
    challenge: Challenge,
    redirect_uri: String,
    replaces: Option<u64>,
}

impl Access {
    pub(super) fn token_of_access(&self, stamp: Stamp, bearer: &Bearer) -> Option<Token> {
        let (digest, now) = (bearer.digest(), self.base.now());
        let SignIn { secrets, .. } = self.sign_ins.get(&stamp.sign_in)?;
        secrets.access_tokens().iter().find(|it| it.is(digest, now))?;
        self.token_of_sign_in(stamp.sign_in)
    }

    pub(super) fn access_tokens_of(&self, sign_in: u64) -> Vec<Held> {
        self.sign_ins.get(&sign_in).map_or(Vec::new(), |it| it.secrets.access_tokens().into())
    }

    pub(super) fn client_of(&self, sign_in: u64) -> Option<String> {
        Some(self.sign_ins.get(&sign_in)?.client.name)
    }

    /// What the proxy needs to know of each live code and refresh token.
    pub fn redeemable(&self) -> Vec<Pass> {
        let (mut passes, now) = (Vec::new(), self.base.now());
        for SignIn { code, secrets, refreshes, .. } in self.sign_ins.values(..) {
            let is_spent = refreshes.today(now) >= REFRESHES_PER_DAY;
            let held = code.iter().map(|it| &it.held).chain(secrets.refresh_tokens());
            passes.extend(held.filter(|it| now < it.expires_at_ms).map(|it| Pass {
                digest: it.digest,
                expires_at_ms: Some(it.expires_at_ms),
                paused_until_ms: is_spent.then(|| next_midnight(now)),
            }));
        }
        passes
    }

    /// The person's tokens from this client's earlier sign-ins, the longest idle first.
    pub fn earlier_sign_ins(&self, person: u64, client: &Applicant) -> Vec<(u64, Token)> {
        let alike = self.sign_ins.values(..).into_iter();
        let mut earlier = Vec::from_iter(
            (alike.filter(|it| it.client.likeness == client.likeness && it.code.is_none()))
                .filter_map(|it| Some((it.number, self.token_of_sign_in(it.number)?)))
                .filter(|(_, token)| token.person.id == person),
        );
        earlier.sort_by_key(|(_, token)| (token.expires_at_ms, token.id));
        earlier
    }

    /// Gives the code. The token lasts no longer than that, unless it is redeemed.
    pub async fn begin_sign_in(
        &self,
        person: &Identity,
        client: Applicant,
        challenge: Challenge,
        redirect_uri: &str,
        Consent { scopes, apps, daily_budget, replaces, .. }: Consent,
    ) -> Result<Bearer> {
        if let Some(scope) = scopes.iter().find(|it| !OFFERED_SCOPES.contains(it)) {
            return Err(Code::MissingScope.because(format!(
                "a sign-in cannot give the {scope} scope: mint a token for that"
            )));
        }
        let entropy = self.base.management().entropy().await?;
        self.drop_abandoned_sign_ins();
        if self.sign_ins.count() >= MOST_SIGN_INS {
            return Err(Code::LimitReached.because(format!(
                "{MOST_SIGN_INS} clients are already signed in: revoke some of their tokens first"
            )));
        }
        let earlier = self.earlier_sign_ins(person.require_person()?.id, &client);
        let replaces = earlier.iter().find(|(_, it)| Some(&it.name) == replaces.as_ref());
        let (number, now) = (self.base.next_id(|it| &mut it.last_sign_in), self.base.now());
        let expires_at_ms = now + CODE_LIFETIME;
        let request = MintRequest {
            name: self.free_name_for(&client.name),
            scopes: Some(scopes),
            apps,
            expires_at_ms: Some(expires_at_ms),
            daily_budget,
            ..MintRequest::default()
        };
        self.add_token(person, request, Proof::SignIn(number))?;

        let secret = Stamp { sign_in: number, made_at_ms: now }.secret("code", entropy);
        let code = Some(Unredeemed {
            held: Held { digest: secret.digest(), expires_at_ms },
            challenge,
            redirect_uri: redirect_uri.into(),
            replaces: replaces.map(|(number, _)| *number),
        });
        let (secrets, refreshes) = Default::default();
        self.sign_ins.insert(number, SignIn { number, client, code, secrets, refreshes });
        Ok(secret)
    }

    /// Such as `claude-code`, then `claude-code-2`.
    fn free_name_for(&self, client: &str) -> String {
        let words = client.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
        let mut stem = Vec::from_iter(words).join("-").to_lowercase();
        stem.truncate(STEM_LENGTH);
        let stem = if stem.is_empty() { "client" } else { stem.trim_end_matches('-') };
        let people = self.accounts().into_iter().map(|it| it.person.name);
        let names = self.tokens.values(..).into_iter().map(|it| it.name).chain(people);
        let taken = BTreeSet::from_iter(names.map(|name| name.to_lowercase()));
        let mut names = [stem.to_owned()].into_iter().chain((2..).map(|n| format!("{stem}-{n}")));
        names.find(|name| !taken.contains(name)).unwrap_or_default()
    }

    /// Also gives the id of the token that this one has replaced. A code gets one try.
    pub fn redeem_code(
        &self,
        request: &Exchange,
        entropy: [u8; 32],
    ) -> Result<(Issued, Option<u64>)> {
        let (mut sign_in, mut token) = self.sign_in_of(&request.secret).ok_or_else(unknown)?;
        let (digest, now) = (request.secret.digest(), self.base.now());
        let code = sign_in.code.take().filter(|it| it.held.is(digest, now)).ok_or_else(unknown)?;
        let is_proven = sign_in.client.id == Digest::of(&request.client_id)
            && request.verifier.as_ref().is_some_and(|it| code.challenge.is_met_by(it))
            && request.redirect_uri.as_ref().is_none_or(|it| *it == code.redirect_uri);
        if !is_proven {
            self.delete(&token);
            return Err(self.audit.refuse(subject(&token, "oauth.sign_in", &sign_in), unknown()));
        }
        let replaced = code.replaces.and_then(|number| self.token_of_sign_in(number));
        if let Some(replaced) = &replaced {
            self.delete(replaced);
            token.name.clone_from(&replaced.name);
        }
        self.audit.record(subject(&token, "oauth.sign_in", &sign_in));
        Ok((self.issue(sign_in, token, entropy), replaced.map(|it| it.id)))
    }

    /// A spent budget does not stop it, since a client would take that for a sign-out.
    pub fn refresh(&self, request: &Exchange, entropy: [u8; 32]) -> Result<Issued> {
        let (mut sign_in, token) = self.sign_in_of(&request.secret).ok_or_else(unknown)?;
        let (digest, now) = (request.secret.digest(), self.base.now());
        sign_in.secrets.refresh_tokens().find(|it| it.is(digest, now)).ok_or_else(unknown)?;
        if sign_in.refreshes.today(now) >= REFRESHES_PER_DAY {
            return Err(Code::RateLimited.because("this sign-in has had its refreshes for today"));
        }
        sign_in.refreshes = sign_in.refreshes.plus(1, now);
        self.charge_token(&token, request_fee(request.client_id.len()) + DISPATCH_FEE);
        if sign_in.client.id != Digest::of(&request.client_id) {
            self.sign_ins.insert(sign_in.number, sign_in);
            return Err(unknown());
        }
        sign_in.secrets.retire(digest, now);
        Ok(self.issue(sign_in, token, entropy))
    }

    fn issue(&self, mut sign_in: SignIn, mut token: Token, entropy: [u8; 32]) -> Issued {
        let stamp = Stamp { sign_in: sign_in.number, made_at_ms: self.base.now() };
        let (access_token, refresh_token) = sign_in.secrets.issue(stamp, entropy);
        token.expires_at_ms = Some(stamp.made_at_ms + IDLE_LIFETIME);
        let scopes = token.scopes.clone();
        self.save(token);
        self.sign_ins.insert(stamp.sign_in, sign_in);
        Issued { access_token, refresh_token, scopes }
    }

    /// Revokes the token that an access or a refresh token belongs to, and gives its id.
    pub fn sign_out(&self, secret: &Bearer) -> Option<u64> {
        let (sign_in, token) = self.sign_in_of(secret)?;
        let (digest, now, secrets) = (secret.digest(), self.base.now(), &sign_in.secrets);
        secrets.refresh_tokens().chain(secrets.access_tokens()).find(|it| it.is(digest, now))?;
        self.delete(&token);
        self.audit.record(subject(&token, "oauth.sign_out", &sign_in));
        Some(token.id)
    }

    /// The one that a secret claims to be of. That proves nothing.
    fn sign_in_of(&self, secret: &Bearer) -> Option<(SignIn, Token)> {
        let number = Stamp::of(secret)?.sign_in;
        self.sign_ins.get(&number).zip(self.token_of_sign_in(number))
    }

    pub(super) fn drop_abandoned_sign_ins(&self) {
        let unredeemed = self.sign_ins.values(..).into_iter().filter(|it| it.code.is_some());
        let tokens = unredeemed.filter_map(|it| self.token_of_sign_in(it.number));
        tokens.filter(|it| !it.is_live(self.base.now())).for_each(|it| self.delete(&it));
    }
}

fn unknown() -> Refusal {
    Code::Unauthenticated.because("this code or refresh token does not hold: sign in again")
}

fn subject(token: &Token, action: &str, sign_in: &SignIn) -> Subject {
    Subject {
        actor_kind: CallerKind::Token,
        actor_id: token.id.to_string(),
        actor_name: token.name.clone(),
        person: Some(token.person.name.clone()),
        via: None,
        action: action.into(),
        app: None,
        target: sign_in.client.name.clone(),
        arguments_bytes: 0,
        arguments_sha256: None,
    }
}
