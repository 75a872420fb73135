//! The first bound: a call that may write dies here, unless the policy admits it.

use std::fmt;

use neutron_protocol::{
    call::Target,
    path::{ApiPath, Method},
    run::Directory,
    text::one_line,
};

use crate::policy::Targets;

/// A well-formed target.
#[derive(Clone, Copy, Debug)]
pub enum Call<'a> {
    Route { method: Method, path: &'a str },
    Tool { name: &'a str, reads: bool },
}

impl<'a> Call<'a> {
    pub fn parse(target: &'a Target, directory: &Directory) -> Result<Self, String> {
        Ok(match target {
            Target::Route { method, path } => Self::Route {
                method: method.parse().map_err(|fault| format!("bad method: {fault}"))?,
                path: ApiPath::parse(path).map_err(|refusal| refusal.message)?.path(),
            },
            Target::Tool(name) => {
                Self::Tool { name, reads: directory.get(name).is_some_and(|tool| tool.reads) }
            }
        })
    }

    /// The path or the name.
    pub fn text(self) -> &'a str {
        let (Self::Route { path: text, .. } | Self::Tool { name: text, .. }) = self;
        text
    }

    fn may_write(self) -> bool {
        match self {
            Self::Route { method, .. } => method != Method::Get,
            Self::Tool { reads, .. } => !reads,
        }
    }
}

impl fmt::Display for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Route { method, path } => write!(f, "{method} {path}"),
            Self::Tool { name, .. } => f.write_str(&one_line(name, 128)),
        }
    }
}

pub type Gate = fn(Call, &Targets) -> Result<(), String>;

pub fn read_only(call: Call, targets: &Targets) -> Result<(), String> {
    if call.may_write() && !(targets.passes_gate && targets.include(call)) {
        return Err(format!(
            "this run is read-only and {call} is not known to only read, so it was not sent: \
             write from a mutating procedure"
        ));
    }
    Ok(())
}
