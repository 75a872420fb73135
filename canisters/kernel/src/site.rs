//! What the kernel serves over HTTP: the apps' files, and facts about the instance.

use std::{cell::RefCell, collections::BTreeMap};

use ic_cdk::api::{canister_self, certified_data_set, data_certificate};
use neutron_certified::site::{File, Outline, Site};
use neutron_protocol::{
    AppId, Code, Refusal,
    http::{Request, Response},
    origin,
};
use serde_json::{Value, json};

use crate::{
    apps::{self, release},
    audit,
    files::{self, StoredFile},
};

/// One message certifies an install's files, and one upgrade of the kernel all of them.
const FILES_PER_INSTALL: usize = 4096;
const FILES_PER_INSTANCE: usize = 32_768;

const HEADERS: &[(&str, &str)] = &[
    ("access-control-allow-origin", "*"),
    ("cache-control", "no-cache"),
    // Whatever host a page is loaded from, its origin is opaque.
    ("content-security-policy", "sandbox allow-scripts"),
    ("permissions-policy", "camera=(), geolocation=(), microphone=()"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
];

enum Source {
    Stored { offset: u64 },
    Generated(Vec<u8>),
}

thread_local! {
    static SITE: RefCell<Site<Source>> = RefCell::default();
}

pub fn answer(request: &Request) -> Response {
    let host = request.header("host").unwrap_or_default().to_ascii_lowercase();
    let label = host.split('.').next().unwrap_or_default();
    let prefix = label.rsplit_once("--").map(|(prefix, _)| prefix);
    let certificate = data_certificate().unwrap_or_default();
    let beside = neutron_certified::audit::root_hash(&audit::head().to_leaf());
    let read = |source: &Source, range: std::ops::Range<u64>| match source {
        Source::Stored { offset } => files::read(offset + range.start..offset + range.end),
        Source::Generated(bytes) => bytes[range.start as usize..range.end as usize].to_vec(),
    };
    let is_served = |path: &str| prefix.is_none_or(|prefix| is_served_under(prefix, path));
    SITE.with_borrow(|site| site.answer(request, &certificate, beside, is_served, read))
}

/// An app's host serves its own files, and every package's public facts.
fn is_served_under(prefix: &str, path: &str) -> bool {
    match path.splitn(5, '/').collect::<Vec<_>>()[..] {
        ["", "pkg", ..] | ["", "app", _, "pkg", _] => true,
        ["", "app", app, ..] => app.parse().is_ok_and(|app| origin::app_prefix(&app) == prefix),
        _ => false,
    }
}

pub fn root_hash() -> [u8; 32] {
    SITE.with_borrow(Site::root_hash)
}

/// Sets the certified data, which the site shares with the audit log's head.
pub fn certify() {
    let audit = neutron_certified::audit::root_hash(&audit::head().to_leaf());
    certified_data_set(neutron_certified::certified_data(audit, root_hash()));
}

/// Checks that `new` files can take the place of those of the apps `replaced`.
pub fn check_room(replaced: &[&AppId], new: usize) -> Result<(), Refusal> {
    let held =
        |id: &&AppId| apps::get(id).map_or(0, |app| release::contents(app.release).files.len());
    let kept = SITE.with_borrow(Site::file_count) - replaced.iter().map(held).sum::<usize>();
    if new > FILES_PER_INSTALL || kept + new > FILES_PER_INSTANCE {
        return Err(Code::LimitReached.because(format!(
            "these are {new} files to serve, beside {kept}: one install takes {FILES_PER_INSTALL}, \
             and an instance {FILES_PER_INSTANCE}"
        )));
    }
    Ok(())
}

pub fn publish(files: &[StoredFile]) {
    for StoredFile { path, offset, outline } in files {
        insert(path, outline.clone(), Source::Stored { offset: *offset });
    }
}

pub fn withdraw(files: &[StoredFile]) {
    SITE.with_borrow_mut(|site| files.iter().for_each(|file| site.remove(&file.path)));
}

/// Ends every change to the site, and so certifies it.
pub fn publish_provenance() {
    let origin = |app: apps::App| (app.id, release::get(app.release).provenance);
    let apps: BTreeMap<_, _> = apps::all().into_iter().map(origin).collect();
    generate("/system/install-provenance.json", &json!({"format": 1, "apps": apps}));
    certify();
}

pub fn rebuild() {
    for app in apps::all() {
        publish(&release::contents(app.release).files);
    }
    generate("/pkg/id.json", &json!({"id": canister_self()}));
    publish_provenance();
}

fn generate(path: &str, json: &Value) {
    let bytes = json.to_string().into_bytes();
    insert(path, Outline::of(&bytes), Source::Generated(bytes));
}

fn insert(path: &str, outline: Outline, source: Source) {
    let content_type =
        mime_guess::from_path(path).first_raw().unwrap_or("application/octet-stream");
    let content_type = match content_type.starts_with("text/") {
        true => format!("{content_type}; charset=utf-8"),
        false => content_type.to_owned(),
    };
    SITE.with_borrow_mut(|site| {
        site.insert(path, File { content_type, headers: HEADERS, outline, source })
    });
}
