//! OAuth clients' metadata documents. Only a person can have one fetched, and one at a time.

use neutron_broker::outcall::Request;
use neutron_oauth::{Client, DOCUMENT_BYTES};
use neutron_protocol::{
    Code,
    broker::OutcallReply,
    heap::lasting,
    time::{HOUR, Millis},
};
use url::Url;

use super::Brokers;
use crate::{Result, access::Identity, base::Work, platform::Service};

/// Long enough to read the consent page, so that what is allowed is what was shown.
const KEPT_FOR: Millis = HOUR;
const MOST_KEPT: usize = 32;

pub struct Fetched {
    url: Url,
    client: Client,
    at_ms: Millis,
}

impl Brokers {
    pub async fn client_at(&self, person: &Identity, url: &Url) -> Result<Client> {
        self.clients.borrow_mut().retain(|it| self.base.now() < it.at_ms + KEPT_FOR);
        if let Some(kept) = self.clients.borrow().iter().find(|it| it.url == *url) {
            return Ok(kept.client.clone());
        }
        let client = Client::from_document(url, &self.fetch_document(person, url).await?)?;
        lasting(|| {
            let mut kept = self.clients.borrow_mut();
            kept.truncate(MOST_KEPT - 1);
            let at_ms = self.base.now();
            kept.insert(0, Fetched { url: url.clone(), client: client.clone(), at_ms });
        });
        Ok(client)
    }

    async fn fetch_document(&self, person: &Identity, url: &Url) -> Result<Vec<u8>> {
        let busy = || Code::Busy.because("another client is being looked up: retry in a moment");
        let _lock = self.base.lock(Work::Client(person.require_person()?.id)).ok_or_else(busy)?;
        let request = Request {
            max_response_bytes: DOCUMENT_BYTES as u64,
            // So that no single node can put a redirect into a known client's name.
            is_replicated: true,
            ..Request::get(url.as_str())
        };
        let price = self.base.price(Service::Outcall(&request));
        self.base.afford(price)?;
        self.access.check_budget(person)?;
        self.access.charge_price(person, price.try_into().unwrap_or(u64::MAX));
        let why = match self.base.platform.fetch(&request).await {
            Ok(OutcallReply { status: 200, body, .. }) => return Ok(body.into_vec()),
            Ok(OutcallReply { status, .. }) => format!("its server answered {status}"),
            Err(_) => "it is larger than 16 KiB, or its server is too slow or out of reach".into(),
        };
        Err(Code::ManagementFailure
            .because(format!("the client's description at {url} cannot be read: {why}")))
    }
}
