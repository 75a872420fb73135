//! A row for each resource that the owner can switch off.

use neutron_protocol::{Code, Digest, Refusal, digest::canonical_json};
use serde::Serialize;
use serde_json::json;

use super::{Entry, Plan};
use crate::catalogue::Resource;

/// For one app. A valid manifest can have more, and then cannot be installed.
pub const MOST_REGISTRATIONS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Registration {
    pub format: u8,
    pub kind: &'static str,
    pub resource_id: String,
    pub api: u64,
    pub grant: Grant,
    pub toggleable: bool,
    /// The same across releases that leave the resource's authority alone.
    pub declaration_fingerprint: Digest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Grant {
    /// Installing the app is enough.
    Declaration,
    /// The owner must also reserve a target or supply a credential.
    OwnerRuntimeGrant,
}

impl Plan {
    /// Sorted by kind and then by resource. Refuses more than [`MOST_REGISTRATIONS`].
    pub fn registrations(&self) -> Result<Vec<Registration>, Refusal> {
        let mut rows: Vec<Registration> =
            self.entries.iter().flat_map(Entry::registrations).collect();
        if rows.len() > MOST_REGISTRATIONS {
            return Err(Code::LimitReached.because(format!(
                "{} declares {} resources, and an app may have {MOST_REGISTRATIONS}",
                self.app,
                rows.len()
            )));
        }
        rows.sort_by(|a, b| (a.kind, &a.resource_id).cmp(&(b.kind, &b.resource_id)));
        Ok(rows)
    }
}

impl Entry {
    fn registrations(&self) -> impl Iterator<Item = Registration> {
        (self.kind.resources)(&self.config).into_iter().map(|resource| self.register(resource))
    }

    fn register(&self, (resource_id, authority): Resource) -> Registration {
        let (format, kind, api, toggleable) = (1, self.kind.id, self.api(), true);
        let grant = match kind {
            "backend_calls" | "connections" | "provider_calls" => Grant::OwnerRuntimeGrant,
            _ => Grant::Declaration,
        };
        let declaration_fingerprint = Digest::of(canonical_json(&mut json!({
            "format": format,
            "kind": kind,
            "resource_id": resource_id,
            "api": api,
            "grant": grant,
            "toggleable": toggleable,
            "authority": authority,
        })));
        Registration { format, kind, resource_id, api, grant, toggleable, declaration_fingerprint }
    }
}
