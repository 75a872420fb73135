//! What differs between a manifest as written and one in an archive.

use serde_json::Value;

use crate::{
    Context,
    json::Json,
    patterns::{DIGEST, is_relative_path},
    report::{Report, quoted},
};

const SET_BY_PACKING: &str = "is set when the app is packed";

pub fn check_context<'a>(manifest: &'a Value, context: Context, report: &mut Report<'a>) {
    match context {
        Context::Source => {
            check_module_path(&manifest["src"], report);
            report.forbid(manifest, "entry", SET_BY_PACKING);
            report.forbid(manifest, "package_features", SET_BY_PACKING);
        }
        Context::Package => {
            report.require(manifest, "entry", "a packaged manifest");
            if let Some(entry) = manifest.get("entry").filter(|_| manifest.has("src")) {
                DIGEST.check(entry, report);
            }
            let id = &manifest["id"];
            if matches!(id.text(), "constructor" | "prototype") {
                report.fault(
                    id,
                    format!("the id {} is reserved", quoted(id.text())),
                    "choose another",
                );
            }
        }
    }
    for (_, root) in manifest["memory"].members() {
        for (_, schema) in root["schemas"].members() {
            check_module(schema, &["entry", "hash"], context, report);
        }
        for migration in root["migrations"].items() {
            check_module(migration, &["entry"], context, report);
        }
    }
}

fn check_module<'a>(
    module: &'a Value,
    digests: &[&str],
    context: Context,
    report: &mut Report<'a>,
) {
    match context {
        Context::Source => {
            report.require(module, "src", "a schema or migration");
            check_module_path(&module["src"], report);
            digests.iter().for_each(|digest| report.forbid(module, digest, SET_BY_PACKING));
        }
        Context::Package => {
            digests.iter().for_each(|digest| report.require(module, digest, "a packaged module"));
        }
    }
}

fn check_module_path<'a>(src: &'a Value, report: &mut Report<'a>) {
    if src.as_str().is_some_and(|path| !path.ends_with(".mo") || !is_relative_path(path)) {
        let fix = "write a relative path that ends in `.mo`; a Rust app has no `src`";
        report.fault(src, "this is not the path of a Motoko module", fix);
    }
}
