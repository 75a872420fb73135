//! Who letters go out as.

use neutron_sdk::{Caller, tool};
use revenue_formats::Address;
use serde_json::json;

use crate::{
    domain::{
        Result,
        campaign::Campaign,
        fleet::{Identity, SendingDomain},
        text::{Line, Prose},
    },
    engine::upkeep,
    store::{
        self,
        page::{Cursor, Limit, Source, paged},
    },
};

const GRANTS: &str = "it hands out the right to send as an address";

paged!(Identities { identities: Identity });

/// Lists the sending identities.
#[tool(read, name = "crm.identities.list", route = "GET /api/admin/crm/identities")]
pub fn list(cursor: Option<Cursor>, limit: Option<Limit>) -> Identities {
    Source::All.page(cursor, limit, Some).into()
}

/// Creates an active identity, and adds its domain if that is new. A campaign sends as it once it
/// is in that campaign's identity_pool.
#[tool(write, additive, name = "crm.identities.create", route = "POST /api/admin/crm/identities", wire = GRANTS)]
pub fn create(
    address: Address,
    display_name: Line<120>,
    signature: Option<Prose<1000>>,
) -> Result<Identity> {
    store::check_free::<Identity>(&address)?;
    if !store::has::<SendingDomain>(&address.domain()) {
        store::add(SendingDomain::new(address.domain()))?;
    }
    store::add(Identity { address, display_name, signature, active: true })
}

/// Changes the identity with this address. Anyone may deactivate one.
#[tool(write, name = "crm.identities.update", route = "PATCH /api/admin/crm/identities", wire = GRANTS)]
#[tool(wire_when = json!({"required": ["active"], "properties": {"active": {"const": true}}}))]
pub fn update(
    caller: &Caller,
    address: Address,
    display_name: Option<Line<120>>,
    signature: Option<Prose<1000>>,
    active: Option<bool>,
) -> Result<Identity> {
    if display_name.is_some() || signature.is_some() {
        let campaigns: Vec<Campaign> = store::all();
        let mut using = campaigns.iter().filter(|it| it.setup.identity_pool.contains(&address));
        using.try_for_each(|campaign| campaign.check_may_shape(caller))?;
    }
    let changed = store::change(&address, |identity: &mut Identity| {
        identity.display_name = display_name.unwrap_or(identity.display_name.clone());
        identity.signature = signature.or(identity.signature.take());
        identity.active = active.unwrap_or(identity.active);
        Ok(())
    });
    changed.inspect(|_| upkeep::review_all_letters())
}
