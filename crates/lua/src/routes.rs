//! From `c.crm.campaigns:overview(id)` to a target.

use neutron_protocol::{call::Target, path::ApiPath, run::Directory};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

pub fn encode(text: &[u8]) -> String {
    percent_encode(text, RESERVED).to_string()
}

/// The route of the tool called `dotted`, with `ids` for its parameters in order.
pub fn resolve(directory: &Directory, dotted: &str, ids: &[String]) -> Result<Target, String> {
    let found = directory.get_key_value(dotted).or_else(|| {
        let (group, verb) = dotted.rsplit_once('.')?;
        directory.get_key_value(&format!("{}_{verb}", group.rsplit('.').next()?))
    });
    // The kernel says best what is wrong with an unknown name.
    let Some((name, tool)) = found else { return Ok(Target::Tool(dotted.to_owned())) };

    let parameters: Vec<&str> = tool.route.iter().flat_map(|route| route.parameters()).collect();
    match &tool.route {
        Some(route) if ids.len() == parameters.len() => {
            let path = parameters.iter().zip(ids).fold(route.path.clone(), |path, (name, id)| {
                path.replacen(&format!("{{{name}}}"), &encode(id.as_bytes()), 1)
            });
            ApiPath::parse(&path).map_err(|_| {
                format!("an id for {name} cannot be part of a path: pass it by name, in the table")
            })?;
            Ok(Target::Route { method: route.method.to_string(), path })
        }
        _ if ids.is_empty() => Ok(Target::Tool(name.clone())),
        _ => {
            let form: String = parameters.iter().flat_map(|name| [name, ", "]).collect();
            Err(format!("{name} takes ({form}table), and was given {} before the table", ids.len()))
        }
    }
}
