//! What a kernel can give an app. Its author's tools ask too, so that they refuse what an install would.

use neutron_manifest::Plan;
use neutron_protocol::{Code, Refusal};

use crate::declared;

/// The kinds of plan entry that a kernel provides.
const PROVIDED: [&str; 21] = [
    "agent_entrypoints",
    "backend_calls",
    "backend_environment",
    "connections",
    "https_outcalls",
    "provider_calls",
    "providers",
    "randomness",
    "scheduled_tasks",
    "vetkeys",
    "webhooks",
    "preapproved_self_calls",
    "background_ui_requests",
    "ethereum_provider",
    "persistent_browser_storage",
    "dedicated_resident_origin",
    "app_calls",
    "app_exports",
    "tile_endpoints",
    "background_endpoint",
    "tray_endpoint",
];

/// Refuses a plan that not even an instance with no other app would take.
pub fn check(plan: &Plan) -> Result<(), Refusal> {
    plan.registrations()?;
    let missing: Vec<&str> = plan.entry_ids().filter(|id| !PROVIDED.contains(id)).collect();
    if missing.is_empty() {
        return declared::check(std::slice::from_ref(plan));
    }
    Err(Code::Unsupported.because(format!(
        "{} needs {}, which this kernel does not provide",
        plan.app_id(),
        missing.join(", ")
    )))
}
