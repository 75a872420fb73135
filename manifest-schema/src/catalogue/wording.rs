//! Numbers, lists and claims as an owner reads them. Every amount is exact, so two sentences
//! differ whenever their limits do.

use serde_json::Value;

use crate::json::Json;

/// An app's own words. They end the sentence and cannot close their quotes, so nothing that the
/// app writes can pass for the kernel's statement.
pub fn claim(text: &Value) -> String {
    format!("The app says: “{}”", text.text().replace(['"', '“', '”', '„', '‟', '＂'], "'"))
}

/// `1 call`, `2,000 calls`.
pub fn count(amount: &Value, noun: &str) -> String {
    counted(amount.number(), noun)
}

pub fn bytes(amount: &Value) -> String {
    match in_largest_unit(amount, &[(1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB")]) {
        Some((amount, unit)) => format!("{} {unit}", grouped(amount)),
        None => count(amount, "byte"),
    }
}

pub fn cycles(amount: &Value) -> String {
    let units =
        [(1_000_000_000_000, "trillion"), (1_000_000_000, "billion"), (1_000_000, "million")];
    match in_largest_unit(amount, &units) {
        Some((amount, unit)) => format!("{} {unit} cycles", grouped(amount)),
        None => count(amount, "cycle"),
    }
}

/// What follows "every": `hour`, `90 seconds`.
pub fn interval(seconds: &Value) -> String {
    match in_largest_unit(seconds, &[(86_400, "day"), (3_600, "hour"), (60, "minute")]) {
        Some((1, unit)) => unit.into(),
        Some((amount, unit)) => counted(amount, unit),
        None => count(seconds, "second"),
    }
}

/// The size limits of anything that has `max_request_bytes` and `max_response_bytes`.
pub fn sizes(item: &Value) -> String {
    let (request, reply) = (bytes(&item["max_request_bytes"]), bytes(&item["max_response_bytes"]));
    format!("requests of up to {request} and replies of up to {reply}")
}

/// A sentence, with a space before it, about the headers that the app `does` something with.
pub fn headers(does: &str, names: &Value) -> String {
    match names.items() {
        [] => String::new(),
        [name] => format!(" It {does} the header {}.", name.text()),
        _ => format!(" It {does} the headers {}.", listed(names.texts())),
    }
}

/// A clause, with a comma before it, about the scopes that a sign-in asks for.
pub fn permission(scopes: &Value) -> String {
    match listed(scopes.texts()) {
        none if none.is_empty() => none,
        scopes => format!(", with permission for {scopes}"),
    }
}

pub fn http_methods(methods: &Value) -> String {
    listed(methods.texts().map(str::to_uppercase))
}

/// `a`, `a and b`, `a, b and c`.
pub fn listed(words: impl IntoIterator<Item = impl Into<String>>) -> String {
    let mut words: Vec<String> = words.into_iter().map(Into::into).collect();
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last } else { format!("{} and {last}", words.join(", ")) }
}

fn in_largest_unit(amount: &Value, units: &[(u64, &'static str)]) -> Option<(u64, &'static str)> {
    let amount = amount.number();
    let (size, unit) = units.iter().find(|(size, _)| amount > 0 && amount.is_multiple_of(*size))?;
    Some((amount / size, unit))
}

fn counted(amount: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(amount), if amount == 1 { "" } else { "s" })
}

fn grouped(amount: u64) -> String {
    match amount {
        ..1000 => amount.to_string(),
        _ => format!("{},{:03}", grouped(amount / 1000), amount % 1000),
    }
}
