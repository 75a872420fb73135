//! Who letters go out as.

use neutron_sdk::{
    Caller,
    store::{self, Cursor, Limit, Source, paged},
    tool,
};
use revenue_formats::Address;
use serde_json::json;

use super::{edited, previews};
use crate::{
    domain::{
        Result,
        fleet::{Identity, SendingDomain},
        text::{Line, Prose},
    },
    engine::{fleets, upkeep},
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
#[tool(title = "Add a sender", preview = previews::setup::sender)]
#[tool(outcome = previews::says("Campaigns can now be set up to send as it."))]
pub fn create(
    address: Address,
    display_name: Line<120>,
    signature: Option<Prose<1000>>,
) -> Result<Identity> {
    make_room(&address)?;
    store::add(Identity { address, display_name, signature, active: true })
}

fn make_room(address: &Address) -> Result<()> {
    store::check_free::<Identity>(address.as_str())?;
    if !store::has::<SendingDomain>(address.domain().as_str()) {
        store::add(SendingDomain::new(address.domain()))?;
    }
    Ok(())
}

/// Changes the identity with this address. Anyone may deactivate one.
#[tool(write, name = "crm.identities.update", route = "PATCH /api/admin/crm/identities", wire = GRANTS)]
#[tool(title = "Change a sender")]
#[tool(wire_when = json!({"anyOf": [
    {"required": ["active"], "properties": {"active": {"const": true}}},
    {"required": ["new_address"]},
]}))]
pub fn update(
    caller: &Caller,
    address: Address,
    /// Takes the old one's place, in every campaign too.
    new_address: Option<Address>,
    display_name: Option<Line<120>>,
    signature: Option<Prose<1000>>,
    #[serde(default)] clear_signature: bool,
    active: Option<bool>,
) -> Result<Identity> {
    let old: Identity = store::need(address.as_str())?;
    let using = fleets::sending_as(&address);
    if display_name.is_some() || signature.is_some() || clear_signature {
        using.iter().try_for_each(|campaign| campaign.check_may_shape(caller))?;
    }
    let identity = Identity {
        address: new_address.unwrap_or(old.address),
        display_name: display_name.unwrap_or(old.display_name),
        signature: edited(old.signature, signature, clear_signature),
        active: active.unwrap_or(old.active),
    };
    if identity.address != address {
        make_room(&identity.address)?;
        store::remove::<Identity>(address.as_str());
        for mut campaign in using {
            let pool = campaign.setup.identity_pool.iter_mut();
            pool.filter(|it| **it == address).for_each(|it| it.clone_from(&identity.address));
            store::put(&campaign);
        }
    }
    store::put(&identity);
    upkeep::review_all_letters();
    Ok(identity)
}

/// Deletes an identity, takes it out of every campaign's identity_pool, and returns it. Its letters
/// that have not left go out as another, after a new review, or are held.
#[tool(write, name = "crm.identities.delete", route = "DELETE /api/admin/crm/identities/{address}")]
pub fn delete(address: Address) -> Result<Identity> {
    let identity = store::delete(address.as_str())?;
    for mut campaign in fleets::sending_as(&address) {
        campaign.setup.identity_pool.retain(|it| *it != address);
        store::put(&campaign);
    }
    upkeep::review_all_letters();
    Ok(identity)
}
