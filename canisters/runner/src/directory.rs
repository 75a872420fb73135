//! The kernel's latest list of tools. A run keeps the one that it started with.

use std::{cell::RefCell, rc::Rc};

use neutron_protocol::{Code, Digest, Refusal, run::Directory};

thread_local! {
    static LATEST: RefCell<Option<(Digest, Rc<Directory>)>> = const { RefCell::new(None) };
}

/// The directory with this digest. `json` is that directory, if the kernel sent it along.
pub fn named(digest: Digest, json: Option<String>) -> Result<Rc<Directory>, Refusal> {
    if let Some((_, directory)) = LATEST.with_borrow(Clone::clone).filter(|held| held.0 == digest) {
        return Ok(directory);
    }
    let json = json.ok_or_else(|| {
        Code::ToolsChanged.because("the runner lacks this list of tools: send it along")
    })?;
    let directory = serde_json::from_str(&json).map(Rc::new).map_err(|fault| {
        Code::InvalidArguments.because(format!("the list of tools is unreadable: {fault}"))
    })?;
    LATEST.set(Some((digest, Rc::clone(&directory))));
    Ok(directory)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_latest_directory_is_kept() {
        let (old, new) = ("{}", r#"{"notes_get":{"reads":true,"route":null}}"#);
        let lacks = |json| named(Digest::of(json), None).unwrap_err().code == Code::ToolsChanged;
        assert!(lacks(old));
        named(Digest::of(old), Some(old.into())).unwrap();
        named(Digest::of(new), Some(new.into())).unwrap();
        assert!(named(Digest::of(new), None).unwrap()["notes_get"].reads);
        assert!(lacks(old));
    }
}
