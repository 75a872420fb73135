//! The resources that a plan declares, in the form in which the brokers keep them.

use std::collections::BTreeSet;

use neutron_manifest::Plan;
use neutron_protocol::{
    Code, Refusal,
    broker::{Kind, Method, ReservationScope, SOLE},
    time::{DAY, HOUR, Millis},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{
    capacity::{Allowance, Window},
    provider::{self, Provider},
};

/// The most of a kind that all apps together may declare.
const CEILINGS: [(Kind, usize); 3] =
    [(Kind::Connections, 256), (Kind::Vetkeys, 128), (Kind::ScheduledTasks, 64)];

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Declaration {
    pub kind: Kind,
    pub id: String,
    /// Whether the backend may ask for it. Most kinds must be among `backend.capabilities`.
    pub selected: bool,
    pub terms: Terms,
    /// The provider that the terms name, if the package describes it.
    pub own_provider: Option<Box<Provider>>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Terms {
    None,
    Calls(Calls),
    Connection(Connection),
    Endpoint(Endpoint),
    Route(Route),
    Slot(Slot),
    Task(Task),
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Calls {
    pub reservation_scopes: BTreeSet<String>,
    #[serde(default)]
    pub install_reservations: Vec<ReservationScope>,
    pub max_concurrency: usize,
    pub max_cycles_per_call: u64,
    pub max_cycles_per_day: u64,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Connection {
    pub provider: String,
    pub scopes: Vec<String>,
}

/// Of `https_outcalls`, or with a provider, of `provider_calls`.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Endpoint {
    pub provider: Option<String>,
    /// A URL that ends in `/`, or a path on the provider's origin.
    #[serde(alias = "url_prefix", alias = "path")]
    pub prefix: String,
    pub methods: BTreeSet<Method>,
    pub request_headers: BTreeSet<String>,
    pub max_request_bytes: usize,
    pub max_response_bytes: u64,
    pub max_calls_per_day: Option<u64>,
    pub origin: Option<String>,
    pub accounts: Option<u32>,
    pub request_header_prefix: Option<String>,
    #[serde(default)]
    pub response_headers: BTreeSet<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Route {
    pub purpose: String,
    pub handler: String,
    pub provider: Option<String>,
    pub max_request_bytes: usize,
    pub max_response_bytes: usize,
    pub max_calls_per_hour: u64,
    pub forward_headers: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Slot {
    pub purpose: String,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Task {
    pub method: String,
    pub interval_seconds: u64,
    pub run_on_start: bool,
    pub max_backend_calls: usize,
}

impl Terms {
    pub fn provider(&self) -> Option<&str> {
        match self {
            Self::Connection(connection) => Some(&connection.provider),
            Self::Endpoint(Endpoint { provider, .. }) | Self::Route(Route { provider, .. }) => {
                provider.as_deref()
            }
            Self::None | Self::Calls(_) | Self::Slot(_) | Self::Task(_) => None,
        }
    }

    /// Whether the allowance is of cycles, and not of calls.
    pub fn allows_cycles(&self) -> bool {
        matches!(self, Self::Calls(_))
    }

    /// `used`, with one more call of that price in it, if the terms allow so much.
    pub fn draw(&self, used: Window, price: u128, now: Millis) -> Result<Window, Refusal> {
        let (amount, most, period, code, unit) = match *self {
            Self::Calls(Calls { max_cycles_per_day: most, .. }) => {
                let price = price.try_into().unwrap_or(u64::MAX);
                (price, most, DAY, Code::CyclesDailyLimit, "cycles a day")
            }
            Self::Endpoint(Endpoint { max_calls_per_day: Some(most), .. }) => {
                (1, most, DAY, Code::RateLimited, "calls a day")
            }
            Self::Route(Route { max_calls_per_hour: most, .. }) => {
                (1, most, HOUR, Code::RateLimited, "calls an hour")
            }
            _ => return Ok(used),
        };
        used.plus(amount, Allowance { most, period }, now).ok_or_else(|| {
            code.because(format!("the manifest allows {most} {unit}, by UTC: wait for the next"))
        })
    }
}

impl Declaration {
    /// The one that its terms name, if they name one that is known.
    pub fn provider(&self) -> Option<Provider> {
        let own = self.own_provider.as_deref().cloned();
        own.or_else(|| provider::find(self.terms.provider()?).ok())
    }

    fn check_provider(&self) -> Result<(), Refusal> {
        let Some(id) = self.terms.provider() else { return Ok(()) };
        let unsupported = |fault: String| Err(Code::Unsupported.because(fault));
        let provider = match (self.own_provider.as_deref(), provider::find(id)) {
            (Some(_), Ok(_)) => {
                return unsupported(format!(
                    "the kernel ships {id}: give the app's own another id"
                ));
            }
            (Some(own), _) => own.clone(),
            (None, shipped) => shipped?,
        };
        match &self.terms {
            Terms::Route(_) if provider.signature.is_none() => {
                unsupported(format!("this kernel knows no webhook signatures of {id}"))
            }
            Terms::Connection(Connection { scopes, .. })
                if let Some(scope) = scopes.iter().find(|it| !provider.scopes().contains(it)) =>
            {
                unsupported(format!("this kernel knows no scope {scope} of {id}"))
            }
            Terms::Endpoint(Endpoint { origin: Some(origin), .. })
                if !provider.origins.contains(origin) =>
            {
                unsupported(format!("{origin} is not among the origins of {id}"))
            }
            Terms::Connection(_) | Terms::Endpoint(Endpoint { accounts: None, .. })
                if provider.is_named_by_url() =>
            {
                unsupported(format!(
                    "{id} has no origins, so only endpoints with `accounts` use it"
                ))
            }
            _ => Ok(()),
        }
    }
}

pub fn of(plan: &Plan) -> Vec<Declaration> {
    Kind::ALL.iter().flat_map(|&kind| of_kind(plan, kind)).collect()
}

fn of_kind(plan: &Plan, kind: Kind) -> Vec<Declaration> {
    let is_selected = plan.selects(kind.as_str());
    let (list, selected, terms): (_, _, fn(&Value) -> Terms) = match kind {
        Kind::BackendCalls => (None, is_selected, |it| Terms::Calls(read(it))),
        Kind::Connections => (Some("providers"), false, |it| Terms::Connection(read(it))),
        Kind::DeferredTimers | Kind::Randomness => (None, is_selected, |_| Terms::None),
        Kind::HttpsOutcalls => (Some("endpoints"), is_selected, |it| Terms::Endpoint(read(it))),
        Kind::ProviderCalls => (Some("endpoints"), true, |it| Terms::Endpoint(read(it))),
        Kind::ScheduledTasks => (Some("tasks"), false, |it| Terms::Task(read(it))),
        Kind::Vetkeys => {
            (Some("slots"), plan.selects("vetkeys_public"), |it| Terms::Slot(read(it)))
        }
        Kind::Webhooks => (Some("routes"), false, |it| Terms::Route(read(it))),
        Kind::Other => return Vec::new(),
    };
    // Timers are only selected, never declared.
    let config = plan.config(kind.as_str()).or(is_selected.then_some(&Value::Null));
    let items = match list {
        Some(list) => config.and_then(|it| it[list].as_array()).into_iter().flatten().collect(),
        None => Vec::from_iter(config),
    };
    let declare = |item: &Value| {
        let id = item["id"].as_str().or(item["provider"].as_str()).unwrap_or(SOLE).to_owned();
        let own = plan.config("providers").and_then(|it| it["providers"].as_array());
        let own = own.into_iter().flatten().find(|it| it["id"] == item["provider"]);
        Declaration { kind, id, selected, terms: terms(item), own_provider: own.map(read) }
    };
    items.into_iter().map(declare).collect()
}

fn read<T: DeserializeOwned>(config: &Value) -> T {
    T::deserialize(config).expect("a plan's configs have the catalogue's shapes")
}

/// Checks what all the plans of an instance declare between them.
pub fn check(plans: &[Plan]) -> Result<(), Refusal> {
    let all: Vec<Declaration> = plans.iter().flat_map(of).collect();
    all.iter().try_for_each(Declaration::check_provider)?;
    for (kind, most) in CEILINGS {
        if all.iter().filter(|declaration| declaration.kind == kind).count() > most {
            return Err(Code::LimitReached
                .because(format!("all apps together may declare {most} {kind}: remove an app")));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use neutron_manifest::{Context, Manifest};
    use serde_json::json;

    use super::*;

    fn plan(capabilities: Value, selected: &str) -> Plan {
        let manifest = json!({
            "format": 3, "id": "mail", "name": "Mail", "version": 100,
            "background": {"path": "index.html"},
            "capabilities": capabilities,
            "backend": {"capabilities": {selected: {"api": 1}}},
        });
        Manifest::parse(manifest.to_string().as_bytes(), Context::Source).unwrap().plan()
    }

    fn connecting(provider: &str, scopes: &[&str]) -> Plan {
        let providers = json!([{"provider": provider, "scopes": scopes}]);
        plan(json!({"connections": {"api": 1, "providers": providers}}), "deferred_timers")
    }

    #[test]
    fn a_declaration_that_is_not_selected_is_kept_from_the_backend() {
        let declared = of(&plan(json!({"randomness": {"api": 1}}), "deferred_timers"));
        let declared = Vec::from_iter(declared.iter().map(|it| (it.kind, &*it.id, it.selected)));
        assert_eq!(declared, [(Kind::DeferredTimers, SOLE, true), (Kind::Randomness, SOLE, false)]);
    }

    #[test]
    fn unknown_providers_and_scopes_are_named_and_the_instance_has_a_ceiling() {
        assert!(check(&[connecting("acme", &[])]).unwrap_err().message.contains("acme"));
        assert!(
            check(&[connecting("resend", &["all"])]).unwrap_err().message.contains("scope all")
        );
        check(&vec![connecting("openrouter", &[]); 256]).unwrap();
        let crowd = check(&vec![connecting("openrouter", &[]); 257]);
        assert_eq!(crowd.unwrap_err().code, Code::LimitReached);
    }
}
