//! Paths, read as a gateway's verifier reads them.

use ic_http_certification::{
    HttpRequest,
    utils::{EXACT_PATH_TERMINATOR, WILDCARD_PATH_TERMINATOR},
};
use neutron_protocol::{Code, Refusal, text::one_line};

/// Each segment deepens the tree, which is walked by recursion here and in the gateway.
const MOST_SEGMENTS: usize = 32;

/// Whether a file at `path` can be served.
pub fn check_path(path: &str) -> Result<(), Refusal> {
    let why = if segments(path).count() > MOST_SEGMENTS {
        format!("it has more than {MOST_SEGMENTS} segments")
    } else if segments(path).any(|it| it == EXACT_PATH_TERMINATOR || it == WILDCARD_PATH_TERMINATOR)
    {
        format!(
            "certification reserves the names {EXACT_PATH_TERMINATOR} and {WILDCARD_PATH_TERMINATOR}"
        )
    } else {
        return Ok(());
    };
    Err(Code::InvalidPath.because(format!("{} cannot be served: {why}", one_line(path, 160))))
}

/// The path that `url` asks for, with its escapes decoded.
pub fn requested(url: &str) -> Result<String, Refusal> {
    let path = HttpRequest::get(url).build().get_path().ok().filter(|path| path.starts_with('/'));
    let path =
        path.ok_or_else(|| Code::InvalidUrl.because("this is not a URL with a UTF-8 path"))?;
    check_path(&path)?;
    Ok(normalise(&path))
}

/// Doubled slashes count as one, and a trailing slash makes another path.
pub fn normalise(path: &str) -> String {
    let trailing = path.ends_with('/').then_some("");
    segments(path).chain(trailing).flat_map(|segment| ["/", segment]).collect()
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('/').filter(|segment| !segment.is_empty())
}
