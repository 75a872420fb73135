//! What the shell and the proxy send to the kernel, and get back.

use candid::CandidType;
use neutron_protocol::{
    AppId,
    identity::{Bearer, Scopes},
};
use serde::Deserialize;

/// What the consent page shows.
#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct ConsentRequest {
    /// Its own claim.
    pub client: String,
    /// The host that serves its metadata document, if it has one.
    pub publisher: Option<String>,
    pub redirect_uri: String,
    pub scopes: Scopes,
    /// The person's tokens from this client's earlier sign-ins, the longest idle first.
    pub earlier: Vec<String>,
    /// Why it cannot be allowed.
    pub problem: Option<String>,
    /// Tells the client of the problem, or else that the person said no.
    pub refusal_url: String,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Consent {
    /// That the client opened.
    pub url: String,
    pub scopes: Scopes,
    /// As when minting, and so is the budget.
    pub apps: Option<Vec<AppId>>,
    pub daily_budget: Option<u64>,
    /// One of the earlier tokens. It ends, and passes on its name, once the code is redeemed.
    pub replaces: Option<String>,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Exchange {
    pub client_id: String,
    /// A code if there is a verifier, and otherwise a refresh token.
    pub secret: Bearer,
    pub verifier: Option<String>,
    pub redirect_uri: Option<String>,
}

#[derive(CandidType, Clone, Debug, Deserialize)]
pub struct Issued {
    pub access_token: Bearer,
    pub refresh_token: Bearer,
    pub scopes: Scopes,
}
