//! Tokens: minting, finding and revoking. Revoking deletes; the audit log keeps the history.

use candid::Principal;
use neutron_gate::budget::DEFAULT_DAILY;
use neutron_protocol::{
    AppId, Code, Digest,
    admin::{MintRequest, Minted, TokenInfo},
    identity::{Bearer, CallerKind, Scope, Scopes},
    names::is_plain_name,
    screen::Pass,
    time::{DAY, Millis, next_midnight},
};
use serde::{Deserialize, Serialize};

use super::{Access, Identity};
use crate::{Result, apps::MOST_APPS};

const MOST_TOKENS: u64 = 2000;
const NAME_LENGTH: usize = 64;
/// After it has expired, so that an owner can see why an agent has stopped.
const LISTED_FOR: Millis = 7 * DAY;

#[derive(Clone, Deserialize, Serialize)]
pub struct Token {
    pub id: u64,
    pub name: String,
    pub scopes: Scopes,
    pub apps: Option<Vec<AppId>>,
    pub daily_budget: u64,
    pub expires_at_ms: Option<Millis>,
    proof: Proof,
    created_at_ms: Millis,
}

/// How a caller shows that a token is theirs.
#[derive(Clone, Copy, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
enum Proof {
    BearerDigest(Digest),
    Principal(Principal),
}

impl Proof {
    /// A digest has 32 bytes and a principal at most 29, so the two kinds never share a key.
    fn key(self) -> Vec<u8> {
        match self {
            Self::BearerDigest(digest) => digest.0.to_vec(),
            Self::Principal(principal) => principal.as_slice().to_vec(),
        }
    }
}

impl Token {
    pub fn is_live(&self, now: Millis) -> bool {
        self.expires_at_ms.is_none_or(|expiry| now < expiry)
    }

    fn caller_key(&self) -> String {
        CallerKind::Token.key(self.id)
    }
}

impl Access {
    pub(super) fn token_of_bearer(&self, bearer: &Bearer) -> Option<Token> {
        self.tokens.get(&Proof::BearerDigest(bearer.digest()).key())
    }

    pub(super) fn token_of_principal(&self, principal: Principal) -> Option<Token> {
        self.tokens.get(&Proof::Principal(principal).key())
    }

    pub(super) fn token_named(&self, name: &str) -> Option<Token> {
        self.tokens.find(|token| token.name == name)
    }

    pub fn token_count(&self) -> u64 {
        self.tokens.count()
    }

    /// Oldest first.
    pub fn tokens(&self) -> Vec<TokenInfo> {
        let mut tokens = self.tokens.values(..);
        tokens.sort_by_key(|token| token.id);
        tokens.into_iter().map(|token| self.describe(token)).collect()
    }

    fn describe(&self, token: Token) -> TokenInfo {
        TokenInfo {
            spent_today: self.spent_today(&token.caller_key()),
            id: token.id,
            name: token.name,
            scopes: token.scopes,
            apps: token.apps,
            principal: match token.proof {
                Proof::Principal(principal) => Some(principal),
                Proof::BearerDigest(_) => None,
            },
            created_at_ms: token.created_at_ms,
            expires_at_ms: token.expires_at_ms,
            daily_budget: token.daily_budget,
        }
    }

    /// What the proxy needs to know of each live bearer.
    pub fn passes(&self) -> Vec<Pass> {
        let now = self.base.now();
        let pass = |token: Token| {
            let Proof::BearerDigest(digest) = token.proof else { return None };
            let spent = self.spent_today(&token.caller_key()) >= token.daily_budget;
            let paused_until_ms = spent.then(|| next_midnight(now));
            Some(Pass { digest, expires_at_ms: token.expires_at_ms, paused_until_ms })
        };
        self.tokens.values(..).into_iter().filter(|it| it.is_live(now)).filter_map(pass).collect()
    }

    pub async fn mint(&self, owner: &Identity, request: MintRequest) -> Result<Minted> {
        let (proof, bearer) = match request.principal {
            Some(principal) => {
                self.check_unclaimed(principal)?;
                (Proof::Principal(principal), None)
            }
            None => {
                let bearer = Bearer::from_entropy(self.base.management().entropy().await?);
                self.recheck(owner)?;
                (Proof::BearerDigest(bearer.digest()), Some(bearer))
            }
        };
        self.check_request(&request)?;
        let token = Token {
            id: self.base.next_id(|settings| &mut settings.last_token_id),
            name: request.name,
            scopes: request.scopes.unwrap_or_else(|| [Scope::Read, Scope::Write].into()),
            apps: request.apps,
            daily_budget: request.daily_budget.unwrap_or(DEFAULT_DAILY),
            proof,
            created_at_ms: self.base.now(),
            expires_at_ms: request.expires_at_ms,
        };
        self.tokens.insert(proof.key(), token.clone());
        Ok(Minted { token: self.describe(token), bearer, warning: None })
    }

    fn check_request(&self, request: &MintRequest) -> Result {
        let invalid = |advice: &str| Err(Code::InvalidArguments.because(advice));
        let name = &request.name;
        if !is_plain_name(name, NAME_LENGTH) || name.contains(Bearer::PREFIX) {
            return invalid(
                "name the token with 1 to 64 letters, digits, `_`, `.` or `-`, and no `nck_`",
            );
        }
        if request.scopes.as_ref().is_some_and(Scopes::is_empty) {
            return invalid("give the token at least one scope");
        }
        if request.expires_at_ms.is_some_and(|expiry| expiry <= self.base.now()) {
            return invalid("give the token an expiry in the future");
        }
        if request.daily_budget == Some(0) {
            return invalid("give the token a daily budget above zero");
        }
        if let Some(apps) = &request.apps {
            if apps.is_empty() || apps.len() as u64 > MOST_APPS {
                return invalid(
                    "name each of the token's apps once, or leave the list out for all",
                );
            }
            apps.iter().try_for_each(|app| self.apps.get(app).map(drop))?;
        }
        if self.token_named(name).is_some() {
            return Err(Code::Conflict.because(format!(
                "a token is already named {name}: revoke it or pick another name"
            )));
        }
        if self.token_count() >= MOST_TOKENS {
            return Err(Code::LimitReached
                .because(format!("there are already {MOST_TOKENS} tokens: revoke some first")));
        }
        Ok(())
    }

    /// Gives the id that it had.
    pub fn revoke(&self, name: &str) -> Result<u64> {
        let token = self.token_named(name).ok_or_else(|| {
            Code::NotFound.because("no token has that name: see `neutron token list`")
        })?;
        self.delete(&token);
        Ok(token.id)
    }

    pub fn revoke_all(&self) {
        self.tokens.values(..).iter().for_each(|token| self.delete(token));
    }

    pub fn drop_expired_tokens(&self) {
        let then = self.base.now().saturating_sub(LISTED_FOR);
        self.tokens.values(..).iter().filter(|it| !it.is_live(then)).for_each(|it| self.delete(it));
    }

    /// A token was given an app, and not whichever takes its id later.
    pub fn forget_removed_apps(&self) {
        let installed = self.apps.ids();
        for mut token in self.tokens.values(..) {
            let Some(apps) = &mut token.apps else { continue };
            if apps.extract_if(.., |app| !installed.contains(app)).count() > 0 {
                self.tokens.insert(token.proof.key(), token);
            }
        }
    }

    fn delete(&self, token: &Token) {
        self.tokens.remove(&token.proof.key());
        self.forget_spending(&token.caller_key());
    }
}
