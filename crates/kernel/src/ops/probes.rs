//! Trying the platform's services once each, for `neutron doctor`.

use futures::future::join3;
use ic_management_canister_types::{
    VetKDCurve, VetKDDeriveKeyArgs, VetKDDeriveKeyResult, VetKDKeyId,
};
use neutron_broker::{dns, outcall::Request, slot};
use neutron_protocol::{admin::Probes, text::one_line};

use super::Kernel;
use crate::platform::Service;

/// Its answer is the same wherever it is asked from.
const QUESTION: &str = "https://cloudflare-dns.com/dns-query?name=example.com&type=NS";
/// No key slot has a context of this length.
const CONTEXT: &[u8] = b"neutron doctor";

impl Kernel {
    pub async fn probe(&self) -> Probes {
        let (by_all, by_one, key) =
            join3(self.try_outcall(true), self.try_outcall(false), self.try_key()).await;
        self.note_one_off_cost();
        let problem = |outcome: Result<(), String>| outcome.err().map(|why| one_line(&why, 300));
        Probes { outcall: problem(by_all.and(by_one)), key: problem(key) }
    }

    async fn try_outcall(&self, is_replicated: bool) -> Result<(), String> {
        let headers = vec![("accept".into(), dns::MEDIA_TYPE.into())];
        let request = Request { headers, is_replicated, ..Request::get(QUESTION) };
        self.base.afford(self.base.price(Service::Outcall(&request))).map_err(|no| no.message)?;
        let reply = self.base.platform.fetch(&request).await.map_err(|why| why.to_string())?;
        reply.is_success().then_some(()).ok_or(format!("the server answered {}", reply.status))
    }

    async fn try_key(&self) -> Result<(), String> {
        let name = self.base.settings(|settings| settings.vetkd_key).ok_or("no key is named")?;
        let key_id = VetKDKeyId { curve: VetKDCurve::Bls12_381_G2, name: name.to_string() };
        let price = self.base.platform.price(Service::DerivedKey(&key_id));
        let price = price.ok_or(format!("the network has no key {name}"))?;
        self.base.afford(price).map_err(|no| no.message)?;
        let (context, transport_public_key) = (CONTEXT.into(), slot::public_transport_key().into());
        let arguments =
            VetKDDeriveKeyArgs { input: Vec::new(), context, transport_public_key, key_id };
        let derived = self.base.management().pay("vetkd_derive_key", arguments, price).await;
        derived.map(|_: VetKDDeriveKeyResult| ()).map_err(|why| why.to_string())
    }
}
