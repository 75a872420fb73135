//! Tokens: minting, finding and revoking. Revoking deletes; the audit log keeps the history.

use std::cell::RefCell;

use candid::Principal;
use neutron_gate::budget::DEFAULT_DAILY;
use neutron_protocol::{
    AppId, Code, Digest, Refusal,
    admin::{MintRequest, Minted, TokenInfo},
    identity::{Bearer, CallerKind, Scope, Scopes},
    names::is_plain_name,
    screen::Pass,
    time::{DAY, Millis, next_midnight},
};
use serde::{Deserialize, Serialize};

use crate::{
    approvals, apps, budget, entropy,
    identity::{self, Identity},
    memory::{Region, Stored, Table},
    now, proxy, settings,
};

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

thread_local! {
    static TOKENS: RefCell<Table<Vec<u8>, Token>> = RefCell::new(Table::init(Region::Tokens.open()));
}

impl Token {
    pub fn is_live(&self) -> bool {
        self.expires_at_ms.is_none_or(|expiry| now() < expiry)
    }

    fn caller_key(&self) -> String {
        CallerKind::Token.key(self.id)
    }

    fn delete(&self) {
        TOKENS.with_borrow_mut(|tokens| tokens.remove(&self.proof.key()));
        budget::forget(&self.caller_key());
    }

    fn info(self) -> TokenInfo {
        TokenInfo {
            spent_today: budget::spent_today(&self.caller_key()),
            id: self.id,
            name: self.name,
            scopes: self.scopes,
            apps: self.apps,
            principal: match self.proof {
                Proof::Principal(principal) => Some(principal),
                Proof::BearerDigest(_) => None,
            },
            created_at_ms: self.created_at_ms,
            expires_at_ms: self.expires_at_ms,
            daily_budget: self.daily_budget,
        }
    }
}

pub fn by_bearer(bearer: &Bearer) -> Option<Token> {
    by_proof(Proof::BearerDigest(bearer.digest()))
}

pub fn by_principal(principal: Principal) -> Option<Token> {
    by_proof(Proof::Principal(principal))
}

pub fn by_name(name: &str) -> Option<Token> {
    all().into_iter().find(|token| token.name == name)
}

fn by_proof(proof: Proof) -> Option<Token> {
    TOKENS.with_borrow(|tokens| tokens.get(&proof.key())).map(|Stored(token)| token)
}

fn all() -> Vec<Token> {
    TOKENS.with_borrow(|tokens| tokens.values().map(|Stored(token)| token).collect())
}

pub fn count() -> u64 {
    TOKENS.with_borrow(Table::len)
}

/// Oldest first.
pub fn list() -> Vec<TokenInfo> {
    let mut tokens: Vec<_> = all().into_iter().map(Token::info).collect();
    tokens.sort_by_key(|token| token.id);
    tokens
}

/// What the proxy needs to know of each live bearer.
pub fn passes() -> Vec<Pass> {
    let pass = |token: Token| {
        let Proof::BearerDigest(digest) = token.proof else { return None };
        let spent = budget::spent_today(&token.caller_key()) >= token.daily_budget;
        let paused_until_ms = spent.then(|| next_midnight(now()));
        Some(Pass { digest, expires_at_ms: token.expires_at_ms, paused_until_ms })
    };
    all().into_iter().filter(Token::is_live).filter_map(pass).collect()
}

pub async fn mint(owner: &Identity, request: MintRequest) -> Result<Minted, Refusal> {
    let (proof, bearer) = match request.principal {
        Some(principal) => {
            identity::check_unclaimed(principal)?;
            (Proof::Principal(principal), None)
        }
        None => {
            let bearer = Bearer::from_entropy(entropy().await?);
            owner.recheck()?;
            (Proof::BearerDigest(bearer.digest()), Some(bearer))
        }
    };
    check(&request)?;
    let token = Token {
        id: settings::change(|settings| {
            settings.last_token_id += 1;
            settings.last_token_id
        }),
        name: request.name,
        scopes: request.scopes.unwrap_or_else(|| [Scope::Read, Scope::Write].into()),
        apps: request.apps,
        daily_budget: request.daily_budget.unwrap_or(DEFAULT_DAILY),
        proof,
        created_at_ms: now(),
        expires_at_ms: request.expires_at_ms,
    };
    TOKENS.with_borrow_mut(|tokens| tokens.insert(proof.key(), Stored(token.clone())));
    let warning = match bearer {
        Some(_) => proxy::publish_screen().await.err().map(|refusal| refusal.message),
        None => None,
    };
    Ok(Minted { token: token.info(), bearer, warning })
}

fn check(request: &MintRequest) -> Result<(), Refusal> {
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
    if request.expires_at_ms.is_some_and(|expiry| expiry <= now()) {
        return invalid("give the token an expiry in the future");
    }
    if request.daily_budget == Some(0) {
        return invalid("give the token a daily budget above zero");
    }
    if let Some(apps) = &request.apps {
        if apps.is_empty() || apps.len() as u64 > apps::MOST_APPS {
            return invalid("name each of the token's apps once, or leave the list out for all");
        }
        apps.iter().try_for_each(|app| apps::get(app).map(drop))?;
    }
    if by_name(name).is_some() {
        return Err(Code::Conflict
            .because(format!("a token is already named {name}: revoke it or pick another name")));
    }
    if count() >= MOST_TOKENS {
        return Err(Code::LimitReached
            .because(format!("there are already {MOST_TOKENS} tokens: revoke some first")));
    }
    Ok(())
}

pub async fn revoke(name: &str) -> Result<(), Refusal> {
    let token = by_name(name).ok_or_else(|| {
        Code::NotFound.because("no token has that name: see `neutron token list`")
    })?;
    token.delete();
    approvals::void_for_token(token.id);
    // The gate refuses the token from here on, whether or not the proxy hears of it now.
    let _ = proxy::publish_screen().await;
    Ok(())
}

pub fn revoke_all() {
    all().iter().for_each(Token::delete);
}

/// A token was given an app, and not whichever takes its id later.
pub fn forget_removed_apps() {
    let installed = apps::ids();
    for mut token in all() {
        let Some(apps) = &mut token.apps else { continue };
        if apps.extract_if(.., |app| !installed.contains(app)).count() > 0 {
            TOKENS.with_borrow_mut(|tokens| tokens.insert(token.proof.key(), Stored(token)));
        }
    }
}

pub fn drop_expired() {
    let is_stale =
        |it: &&Token| it.expires_at_ms.is_some_and(|at| at.saturating_add(LISTED_FOR) <= now());
    all().iter().filter(is_stale).for_each(Token::delete);
}
