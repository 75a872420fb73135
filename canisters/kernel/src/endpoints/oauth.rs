//! The methods for signing in with OAuth.

use ic_cdk::{api::msg_caller, update};
use neutron_oauth::{
    Authorization,
    wire::{Consent, ConsentRequest, Exchange, Issued},
};
use neutron_protocol::identity::Bearer;

use super::{Reply, person_action};
use crate::kernel;

/// A row's target.
fn client_in(url: &str) -> String {
    Authorization::read(url).map(|it| it.client.label().to_owned()).unwrap_or_default()
}

/// An update because it may fetch the client's metadata.
#[update]
async fn oauth_review(url: String) -> Reply<ConsentRequest> {
    person_action("oauth.review", client_in(&url), url, async |person, url| {
        kernel().review_sign_in(person, &url).await
    })
    .await
}

#[update]
async fn oauth_allow(consent: Consent) -> Reply<String> {
    person_action("oauth.allow", client_in(&consent.url), consent, async |person, consent| {
        kernel().allow_sign_in(person, consent).await
    })
    .await
}

#[update]
async fn oauth_exchange(request: Exchange) -> Reply<Issued> {
    kernel().exchange(msg_caller(), request).await
}

#[update]
async fn oauth_revoke(secret: Bearer) -> Reply<()> {
    kernel().sign_out(msg_caller(), secret).await
}
