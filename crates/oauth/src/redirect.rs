//! Where a browser may be sent back to.

use url::Url;

/// Only the schemes that are known to be harmless: others can run a script, or start a program.
pub fn parse(uri: &str) -> Option<Url> {
    let url = Url::parse(uri).ok()?;
    let is_harmless = matches!(url.scheme(), "https" | "cursor") || is_loopback(&url);
    let is_plain =
        url.username().is_empty() && url.password().is_none() && url.fragment().is_none();
    (is_harmless && is_plain && url.has_host()).then_some(url)
}

/// Exactly, but for the port of a program on the person's own machine (RFC 8252, 7.3).
pub fn is_match(registered: &str, asked: &str) -> bool {
    let without_port = |uri| {
        let mut url = parse(uri).filter(is_loopback)?;
        url.set_port(None).ok().map(|()| url)
    };
    registered == asked
        || without_port(asked).is_some_and(|it| Some(it) == without_port(registered))
}

fn is_loopback(url: &Url) -> bool {
    url.scheme() == "http" && matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"))
}
