//! The one page of an app that is served without the sandbox: a background with its own origin.
//!
//! On any other host that page would share an origin, perhaps the shell's. So its answer is
//! certified together with the request, and not even a dishonest node can give it elsewhere.

use neutron_certified::site::Exception;
use neutron_protocol::origin;
use serde_json::Value;

use super::{Headers, UNSANDBOXED};
use crate::{apps::App, base::Base};

/// With this query the page runs nothing, and the browser erases what its origin has stored.
const ERASE: &str = "erase=storage";
const ERASING: Headers = &[
    ("clear-site-data", r#""storage""#),
    ("content-security-policy", "sandbox"),
    ("cache-control", "no-store"),
];

/// The background's path, with exceptions for each gateway, if `plan` gives it an origin.
pub fn page(base: &Base, app: &App, plan: &str) -> Option<(String, Vec<Exception>)> {
    let plan: Value = serde_json::from_str(plan).ok()?;
    let entries = plan["entries"].as_array()?;
    let config = &entries.iter().find(|entry| entry["id"] == "background_endpoint")?["config"];
    let mode = config["frame_security"].as_str().filter(|mode| mode.ends_with("_dedicated_v1"))?;
    let query = origin::dedicated_query(&app.id, app.installation, mode, &app.nonce());
    let at =
        |host: String| {
            let request_headers = vec![("host", host), ("sec-fetch-dest", "iframe".into())];
            [(query.clone(), UNSANDBOXED), (ERASE.into(), ERASING)].map(|(query, headers)| {
                Exception { request_headers: request_headers.clone(), query, headers }
            })
        };
    let hosts = base.hosts(&origin::nonce_prefix(&app.nonce()));
    let path = format!("/app/{}/{}", app.id, config["path"].as_str()?);
    Some((path, hosts.into_iter().flat_map(at).collect()))
}
