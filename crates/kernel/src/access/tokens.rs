//! Tokens: minting, finding and revoking. Revoking deletes; the audit log keeps the history.

use candid::Principal;
use neutron_gate::{budget::DEFAULT_DAILY, is_match, not_yours};
use neutron_oauth::Stamp;
use neutron_protocol::{
    AppId, Code, Digest,
    admin::{MintRequest, Minted, TokenInfo},
    identity::{Bearer, CallerKind, Scope, Scopes},
    names::is_plain_name,
    people::{Person, Role},
    screen::Pass,
    text::one_line,
    time::{DAY, Millis, next_midnight},
};
use serde::{Deserialize, Serialize};

use super::{Access, Account, Identity};
use crate::{Result, apps::MOST_APPS, base::BILLION};

const MOST_TOKENS: u64 = 2000;
/// Of a reviewer or a member.
const MOST_TOKENS_EACH: usize = 24;
const MOST_PATTERNS: usize = 32;
const PATTERN_BYTES: usize = 128;
const NAME_LENGTH: usize = 64;
/// After it has expired, so that an owner can see why an agent has stopped.
const LISTED_FOR: Millis = 7 * DAY;

#[derive(Clone, Deserialize, Serialize)]
pub struct Token {
    pub id: u64,
    pub name: String,
    pub scopes: Scopes,
    pub apps: Option<Vec<AppId>>,
    pub tools: Option<Vec<String>>,
    /// A copy, so that a call reads one record. It is kept in step, as are `scopes` and `apps`.
    #[serde(default)]
    pub person: Person,
    pub daily_budget: u64,
    pub expires_at_ms: Option<Millis>,
    proof: Proof,
    created_at_ms: Millis,
}

/// How a caller shows that a token is theirs.
#[derive(Clone, Copy, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Proof {
    BearerDigest(Digest),
    Principal(Principal),
    /// Any access token of the sign-in with this number.
    SignIn(u64),
}

impl Proof {
    /// A digest has 32 bytes, a principal at most 29 and a sign-in 33, so no two kinds share a key.
    fn key(self) -> Vec<u8> {
        match self {
            Self::BearerDigest(digest) => digest.0.to_vec(),
            Self::Principal(principal) => principal.as_slice().to_vec(),
            Self::SignIn(number) => format!("{number:033}").into_bytes(),
        }
    }
}

impl Token {
    pub fn is_live(&self, now: Millis) -> bool {
        self.expires_at_ms.is_none_or(|expiry| now < expiry)
    }

    pub(super) fn caller_key(&self) -> String {
        CallerKind::Token.key(self.id)
    }
}

impl Access {
    fn token_with(&self, proof: Proof) -> Option<Token> {
        let mut last = self.last_token.borrow_mut();
        if last.as_ref().is_none_or(|it| it.proof != proof) {
            *last = Some(self.tokens.get(&proof.key())?);
        }
        last.clone()
    }

    pub(super) fn token_of_bearer(&self, bearer: &Bearer) -> Option<Token> {
        match Stamp::of(bearer) {
            Some(stamp) => self.token_of_access(stamp, bearer),
            None => self.token_with(Proof::BearerDigest(bearer.digest())),
        }
    }

    pub(super) fn token_of_sign_in(&self, number: u64) -> Option<Token> {
        self.token_with(Proof::SignIn(number))
    }

    pub(super) fn token_of_principal(&self, principal: Principal) -> Option<Token> {
        self.token_with(Proof::Principal(principal))
    }

    pub(super) fn token_named(&self, name: &str) -> Option<Token> {
        self.tokens.find(|token| token.name == name)
    }

    pub fn token_count(&self) -> u64 {
        self.tokens.count()
    }

    pub(super) fn tokens_of(&self, person: u64) -> Vec<Token> {
        self.tokens.values(..).into_iter().filter(|token| token.person.id == person).collect()
    }

    /// Oldest first. An owner sees everyone's.
    pub fn tokens(&self, viewer: &Identity) -> Vec<TokenInfo> {
        let mut tokens = self.tokens.values(..);
        tokens.retain(|token| viewer.check_may_manage(token.person.id).is_ok());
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
            tools: token.tools,
            person: Some(token.person),
            principal: match token.proof {
                Proof::Principal(principal) => Some(principal),
                _ => None,
            },
            client: match token.proof {
                Proof::SignIn(number) => self.client_of(number),
                _ => None,
            },
            created_at_ms: token.created_at_ms,
            expires_at_ms: token.expires_at_ms,
            daily_budget: token.daily_budget,
        }
    }

    /// What the proxy needs to know of each live bearer.
    pub fn passes(&self) -> Vec<Pass> {
        let now = self.base.now();
        let passes = |token: Token| {
            let spent = self.spent_today(&token.caller_key()) >= token.daily_budget;
            let paused_until_ms = spent.then(|| next_midnight(now));
            let pass = |digest, expires_at_ms| Pass { digest, expires_at_ms, paused_until_ms };
            match token.proof {
                Proof::BearerDigest(digest) => vec![pass(digest, token.expires_at_ms)],
                Proof::Principal(_) => Vec::new(),
                Proof::SignIn(number) => (self.access_tokens_of(number).iter())
                    .map(|it| pass(it.digest, Some(it.expires_at_ms)))
                    .collect(),
            }
        };
        self.tokens.values(..).into_iter().filter(|it| it.is_live(now)).flat_map(passes).collect()
    }

    pub async fn mint(&self, minter: &Identity, request: MintRequest) -> Result<Minted> {
        let (proof, bearer) = match request.principal {
            Some(principal) => {
                self.check_unclaimed(principal)?;
                (Proof::Principal(principal), None)
            }
            None => {
                let bearer = Bearer::from_entropy(self.base.management().entropy().await?);
                (Proof::BearerDigest(bearer.digest()), Some(bearer))
            }
        };
        let token = self.add_token(minter, request, proof)?;
        Ok(Minted { token: self.describe(token), bearer, warning: None })
    }

    pub(super) fn add_token(
        &self,
        minter: &Identity,
        request: MintRequest,
        proof: Proof,
    ) -> Result<Token> {
        let account = self.account(self.recheck(minter)?.require_person()?.id)?;
        self.check_request(&request)?;
        self.check_is_within(&account, &request)?;
        let token = Token {
            id: self.base.next_id(|settings| &mut settings.last_token_id),
            name: request.name,
            scopes: request.scopes.unwrap_or_else(|| [Scope::Read, Scope::Write].into()),
            apps: request.apps.or(account.apps),
            tools: request.tools,
            person: account.person,
            daily_budget: request.daily_budget.unwrap_or(DEFAULT_DAILY),
            proof,
            created_at_ms: self.base.now(),
            expires_at_ms: request.expires_at_ms,
        };
        self.save(token.clone());
        Ok(token)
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
        request.tools.as_deref().map_or(Ok(()), |patterns| self.check_patterns(patterns))?;
        if self.people.find(|it| it.person.name == *name).is_some() {
            return Err(
                Code::Conflict.because(format!("a person is named {name}: pick another name"))
            );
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

    fn check_patterns(&self, patterns: &[String]) -> Result {
        if !(1..=MOST_PATTERNS).contains(&patterns.len())
            || patterns.iter().any(|it| it.len() > PATTERN_BYTES)
        {
            return Err(Code::InvalidArguments.because(format!(
                "give 1 to {MOST_PATTERNS} patterns of at most {PATTERN_BYTES} bytes, such as notes_*"
            )));
        }
        let (apps, index) = (self.apps.ids(), self.apps.index.read());
        let tools = || apps.iter().flat_map(|app| index.tools_of(app));
        match patterns.iter().find(|it| !tools().any(|tool| is_match(it, tool.name()))) {
            Some(idle) => Err(Code::InvalidArguments.because(format!(
                "no tool matches {}: see `neutron tools`",
                one_line(idle, PATTERN_BYTES)
            ))),
            None => Ok(()),
        }
    }

    /// A token never exceeds its person.
    fn check_is_within(
        &self,
        Account { person, apps, .. }: &Account,
        request: &MintRequest,
    ) -> Result {
        let Some(apps) = apps else { return Ok(()) };
        let (role, held) = (person.role, person.role.scopes());
        if let Some(scope) = request.scopes.iter().flatten().find(|it| !held.contains(it)) {
            return Err(Code::MissingScope
                .because(format!("a {role}'s token cannot have the {scope} scope")));
        }
        if let Some(app) = request.apps.iter().flatten().find(|it| !apps.contains(it)) {
            return Err(not_yours(app));
        }
        if request.daily_budget > Some(DEFAULT_DAILY) {
            return Err(Code::OwnerOnly.because(format!(
                "only an owner's token can have more than {} B cycles a day",
                u128::from(DEFAULT_DAILY) / BILLION
            )));
        }
        if self.tokens_of(person.id).len() >= MOST_TOKENS_EACH {
            return Err(Code::LimitReached.because(format!(
                "a {role} has {MOST_TOKENS_EACH} tokens at most: revoke some first"
            )));
        }
        Ok(())
    }

    /// Gives the id that it had.
    pub fn revoke(&self, revoker: &Identity, name: &str) -> Result<u64> {
        let token =
            self.token_named(name).filter(|it| revoker.check_may_manage(it.person.id).is_ok());
        let token = token.ok_or_else(|| {
            Code::NotFound.because("no token has that name: see `neutron token list`")
        })?;
        self.delete(&token);
        Ok(token.id)
    }

    pub fn revoke_all(&self) {
        self.tokens.values(..).iter().for_each(|token| self.delete(token));
    }

    pub(super) fn revoke_tokens_of(&self, person: u64) {
        self.tokens_of(person).iter().for_each(|token| self.delete(token));
    }

    pub fn drop_expired_tokens(&self) {
        self.drop_abandoned_sign_ins();
        let then = self.base.now().saturating_sub(LISTED_FOR);
        self.tokens.values(..).iter().filter(|it| !it.is_live(then)).for_each(|it| self.delete(it));
    }

    /// What a person loses, their tokens lose for good. What they gain, their tokens do not.
    pub(super) fn narrow_tokens(&self, Account { person, apps, .. }: &Account) {
        for mut token in self.tokens_of(person.id) {
            token.scopes = &token.scopes & &person.role.scopes();
            if person.role != Role::Owner {
                token.daily_budget = token.daily_budget.min(DEFAULT_DAILY);
            }
            if let Some(allowed) = apps {
                token.apps.get_or_insert_with(|| allowed.clone()).retain(|it| allowed.contains(it));
            }
            self.save(Token { person: person.clone(), ..token });
        }
    }

    pub(super) fn narrow_tokens_to(&self, installed: &[AppId]) {
        for mut token in self.tokens.values(..) {
            let Some(apps) = &mut token.apps else { continue };
            if apps.extract_if(.., |app| !installed.contains(app)).count() > 0 {
                self.save(token);
            }
        }
    }

    pub(super) fn give_all_tokens(&self, Account { person, .. }: &Account) {
        for token in self.tokens.values(..) {
            self.save(Token { person: person.clone(), ..token });
        }
    }

    pub(super) fn save(&self, token: Token) {
        self.last_token.take();
        self.tokens.insert(token.proof.key(), token);
    }

    pub(super) fn delete(&self, token: &Token) {
        if let Proof::SignIn(number) = token.proof {
            self.sign_ins.remove(&number);
        }
        self.last_token.take();
        self.tokens.remove(&token.proof.key());
        self.forget_spending(&token.caller_key());
    }
}
