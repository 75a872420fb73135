//! Signing in with OAuth: what the shell asks for a person, and the proxy for a client.

use candid::Principal;
use neutron_oauth::{
    Authorization, ClientId, Fault, Reply,
    wire::{Consent, ConsentRequest, Exchange, Issued},
};
use neutron_protocol::{Code, Digest, identity::Bearer};

use super::Kernel;
use crate::{
    Result,
    access::{Applicant, Identity},
};

const DENIED: Fault = Fault { error: "access_denied", description: "the person said no" };

impl Kernel {
    pub async fn review_sign_in(&self, person: &Identity, url: &str) -> Result<ConsentRequest> {
        let (request, client, reply) = self.read_authorization(person, url).await?;
        let person = self.access.recheck(person)?;
        let earlier = self.access.earlier_sign_ins(person.require_person()?.id, &client);
        let fault = request.challenge(&self.base.proxy_origins()).err();
        Ok(ConsentRequest {
            client: client.name,
            publisher: match &request.client {
                ClientId::Document(url) => url.domain().map(str::to_owned),
                ClientId::Registered(_) => None,
            },
            redirect_uri: reply.url.to_string(),
            scopes: request.scopes(),
            earlier: earlier.into_iter().map(|(_, token)| token.name).collect(),
            problem: fault.map(|it| it.description.into()),
            refusal_url: reply.with_fault(fault.unwrap_or(DENIED)),
        })
    }

    /// Gives the URL that takes the code to the client.
    pub async fn allow_sign_in(&self, person: &Identity, consent: Consent) -> Result<String> {
        let (request, client, reply) = self.read_authorization(person, &consent.url).await?;
        let challenge = (request.challenge(&self.base.proxy_origins()))
            .map_err(|fault| Code::InvalidArguments.because(fault.description))?;
        let uri = &reply.redirect_uri;
        let code = self.access.begin_sign_in(person, client, challenge, uri, consent).await?;
        // The proxy turns away a code that it has not heard of.
        self.update_proxy().await?;
        Ok(reply.with_code(&code))
    }

    async fn read_authorization(
        &self,
        person: &Identity,
        url: &str,
    ) -> Result<(Authorization, Applicant, Reply)> {
        let request = Authorization::read(url)?;
        if !self.base.proxy_origins().contains(&request.issuer) {
            return Err(Code::InvalidUrl.because(
                "the link comes from an address that this Neutron does not know as its own: an \
                 owner names its gateways with `neutron setup --gateway`",
            ));
        }
        let client = match &request.client {
            ClientId::Registered(client) => client.clone(),
            ClientId::Document(url) => self.brokers.client_at(person, url).await?,
        };
        let reply = request.reply_to(&client)?;
        let host = reply.url.host_str().unwrap_or_default();
        let likeness = Digest::of(format!("{host} {}", request.client.label()));
        let id = Digest::of(request.client_id());
        Ok((request, Applicant { name: client.name, id, likeness }, reply))
    }

    pub async fn exchange(&self, signer: Principal, request: Exchange) -> Result<Issued> {
        self.admit_proxy(signer)?;
        self.base.afford_work()?;
        let entropy = self.base.management().entropy().await?;
        self.admit_proxy(signer)?;
        let issued = match request.verifier {
            None => self.access.refresh(&request, entropy),
            Some(_) => self.access.redeem_code(&request, entropy).map(|(issued, replaced)| {
                replaced.inspect(|&token| self.calls.approvals.void_for_token(token));
                issued
            }),
        };
        self.tell_proxy().await.and(issued)
    }

    /// A secret that is no longer good is no error (RFC 7009).
    pub async fn sign_out(&self, signer: Principal, secret: Bearer) -> Result {
        self.admit_proxy(signer)?;
        let Some(token) = self.access.sign_out(&secret) else { return Ok(()) };
        self.calls.approvals.void_for_token(token);
        self.tell_proxy().await
    }

    fn admit_proxy(&self, signer: Principal) -> Result {
        if self.base.proxy() != Some(signer) {
            return Err(Code::Unauthenticated.because("only the proxy may do this"));
        }
        self.base.check_open()
    }
}
