//! Public, certified files.

use serde_json::Value;

use super::{
    API_2, ID, Kind, each, sole_resource,
    wording::{bytes, count},
};
use crate::{
    json::{Json, pairs},
    patterns::{RESOURCE_ID, is_small, is_url_path},
    report::{Report, quoted},
    shape::{
        Pattern,
        Shape::{self, Object, Ruled, Spelled, Words},
        integer, list, optional, required, span,
    },
};

const MOST_BLOB_BYTES: u64 = 1 << 20;

pub const CERTIFIED_ASSETS: Kind = Kind {
    id: "certified_assets",
    about: "Public, certified files. It needs the backend interface of the same name.",
    shape: Ruled(&ASSETS, check),
    needs_background: false,
    resources: |config| sole_resource(config.clone()),
    describe,
};

const SIZE: Shape = integer(1..=64 << 20);
const ASSETS: Shape = Object(&[
    API_2,
    required("max_entries", &integer(1..=100_000), "The most files."),
    required("max_committed_bytes", &integer(1..=1 << 30), "The size of all files."),
    required("max_object_bytes", &SIZE, "The largest file."),
    required("max_staged_bytes", &SIZE, "The size of an upload in progress."),
    required("max_batch_bytes", &SIZE, "The size of one batch."),
    required("max_pending_stages", &integer(1..=1), "Uploads in progress, which is 1."),
    required("max_batch_operations", &integer(1..=16), "The most changes in one batch."),
    required(
        "max_idempotency_receipts",
        &integer(2..=4_096),
        "The batches remembered for retries.",
    ),
    required("collections", &list(1..=16, &["id"], &COLLECTION), "The groups of files."),
]);
const COLLECTION: Shape = Object(&[
    ID,
    required("mount", &RESOURCE_ID, "It is served below /app/<app id>/_route/<mount>."),
    required(
        "kind",
        &Words(&["publication", "immutable_blob", "mutable_blob"]),
        "How files change.",
    ),
    optional("max_object_bytes", &SIZE, "Its largest file, if smaller. 1 MiB at most for a blob."),
    optional("path_prefix", &PATH_PREFIX, "The folder of a blob collection."),
    optional("exact_path", &EXACT_PATH, "The one file of a mutable blob."),
]);
const PATH_PREFIX: Shape = Spelled(&Pattern {
    wants: "1 to 9 plain segments in small letters, such as `/files/`, with a final `/`",
    length: span(3..=256),
    accepts: |prefix| prefix.strip_suffix('/').is_some_and(|path| is_location(path, 9)),
    regex: "(/[a-z0-9._~-]+){1,9}/",
});
const EXACT_PATH: Shape = Spelled(&Pattern {
    wants: "1 to 10 plain segments in small letters, such as `/feed.json`, with no final `/`",
    length: span(2..=256),
    accepts: |path| is_location(path, 10),
    regex: "(/[a-z0-9._~-]+){1,10}",
});

fn is_location(path: &str, most_segments: usize) -> bool {
    is_small(path, "._~-/") && is_url_path(path, most_segments)
}

fn check<'a>(config: &'a Value, report: &mut Report<'a>) {
    for room in ["max_committed_bytes", "max_staged_bytes", "max_batch_bytes"] {
        report.in_order(config, "max_object_bytes", room);
    }
    report.in_order(config, "max_batch_operations", "max_entries");
    let (collections, entries) = (config["collections"].items(), &config["max_entries"]);
    if entries.as_u64().is_some_and(|entries| entries < collections.len() as u64) {
        let fix = format!("write {} or more", collections.len());
        report.fault(entries, "there are more collections than entries", fix);
    }
    for collection in collections {
        check_location(collection, report);
        check_size(config, collection, report);
    }
    for (earlier, collection) in pairs(collections).filter(|(a, b)| clash(a, b)) {
        let message = format!("this overlaps the collection {}", quoted(earlier["id"].text()));
        report.fault(collection, message, "give it another mount or path");
    }
}

fn check_location<'a>(collection: &'a Value, report: &mut Report<'a>) {
    match collection["kind"].text() {
        kind @ ("publication" | "immutable_blob") => {
            report.only_for(collection, "path_prefix", kind != "publication", "a blob collection");
            report.forbid(collection, "exact_path", "is only for a `mutable_blob`");
        }
        "mutable_blob" if collection.has("path_prefix") == collection.has("exact_path") => {
            let fix = "give it either `path_prefix` or `exact_path`";
            report.fault(collection, "a `mutable_blob` has one location", fix);
        }
        _ => {}
    }
}

fn check_size<'a>(config: &'a Value, collection: &'a Value, report: &mut Report<'a>) {
    let size = largest_file(config, collection);
    if config["max_object_bytes"].as_u64().is_some_and(|shared| size.number() > shared) {
        report.fault(size, "this is more than the shared `max_object_bytes`", "lower it");
    }
    if collection["kind"].text().ends_with("_blob") && size.number() > MOST_BLOB_BYTES {
        let fix = format_args!("give it a `max_object_bytes` of {MOST_BLOB_BYTES} or less");
        report.fault(collection, "a blob has 1 MiB at most", fix);
    }
}

fn largest_file<'a>(config: &'a Value, collection: &'a Value) -> &'a Value {
    collection.get("max_object_bytes").unwrap_or(&config["max_object_bytes"])
}

fn location(collection: &Value) -> &str {
    collection.get("path_prefix").unwrap_or(&collection["exact_path"]).text()
}

fn clash(a: &Value, b: &Value) -> bool {
    let covers = |outer: &Value, inner: &Value| {
        outer["kind"] == "publication"
            || outer["path_prefix"].as_str().is_some_and(|it| location(inner).starts_with(it))
            || outer["exact_path"] == location(inner)
    };
    a["mount"].is_string() && a["mount"] == b["mount"] && (covers(a, b) || covers(b, a))
}

fn describe(config: &Value) -> Vec<String> {
    let mut sentences = vec![format!(
        "Publishes up to {} on the internet, of {} in all.",
        count(&config["max_entries"], "file"),
        bytes(&config["max_committed_bytes"]),
    )];
    sentences.extend(each(&config["collections"], |collection| {
        format!(
            "Publishes its collection {} at {}{}, in files of up to {}{}.",
            collection["id"].text(),
            collection["mount"].text(),
            location(collection),
            bytes(largest_file(config, collection)),
            if collection["kind"] == "mutable_blob" { " that it can replace" } else { "" },
        )
    }));
    sentences
}
