//! Collects faults. A check names the value at fault by reference, and its place in the file is
//! worked out afterwards, so a valid manifest pays nothing for diagnostics.

use std::{fmt::Display, ptr};

use neutron_protocol::text::one_line;
use serde_json::Value;

use crate::{
    Fault, Faults, MOST_FAULTS,
    json::Json,
    read::{key_before, offset_of},
};

/// How much of an author's text a message repeats.
const SHOWN_CHARACTERS: usize = 64;

#[derive(Default)]
pub struct Report<'a> {
    findings: Vec<Finding<'a>>,
}

struct Finding<'a> {
    value: &'a Value,
    is_about_key: bool,
    message: String,
    fix: String,
}

impl<'a> Report<'a> {
    pub fn fault(&mut self, value: &'a Value, message: impl Display, fix: impl Display) {
        self.add(value, false, &message, &fix);
    }

    /// A fault in the name of the member that holds `value`, or in its being there at all.
    pub fn key_fault(&mut self, value: &'a Value, message: impl Display, fix: impl Display) {
        self.add(value, true, &message, &fix);
    }

    fn add(&mut self, value: &'a Value, is_about_key: bool, what: &dyn Display, fix: &dyn Display) {
        // A second fault in one word or number would only follow from the first.
        let is_scalar = !value.is_object() && !value.is_array();
        let is_known = || self.findings.iter().any(|finding| ptr::eq(finding.value, value));
        if self.is_full() || (is_scalar && is_known()) {
            return;
        }
        let (message, fix) = (what.to_string(), fix.to_string());
        self.findings.push(Finding { value, is_about_key, message, fix });
    }

    pub fn is_full(&self) -> bool {
        self.findings.len() == MOST_FAULTS
    }

    /// The known name that `written` is probably a slip for.
    pub fn nearest<'k>(
        &self,
        written: &str,
        known: impl IntoIterator<Item = &'k str>,
    ) -> Option<&'k str> {
        if self.is_full() || written.len() > SHOWN_CHARACTERS {
            return None;
        }
        let (written, slips) = (written.to_lowercase(), written.len().div_ceil(3).min(4));
        (known.into_iter())
            .filter(|name| name.len().abs_diff(written.len()) <= slips)
            .map(|name| (strsim::osa_distance(&written, &name.to_lowercase()), name))
            .filter(|(distance, _)| *distance <= slips)
            .min()
            .map(|(_, name)| name)
    }

    /// Refuses `member` of `object`, if it is there.
    pub fn forbid(&mut self, object: &'a Value, member: &str, why: &str) {
        if let Some(value) = object.get(member) {
            self.key_fault(value, format_args!("`{member}` {why}"), "remove it");
        }
    }

    pub fn require(&mut self, object: &'a Value, member: &str, whose: &str) {
        if object.is_object() && !object.has(member) {
            self.fault(object, format_args!("{whose} needs `{member}`"), "add it");
        }
    }

    /// `member` must be there if `applies`, and otherwise may not be.
    pub fn only_for(&mut self, object: &'a Value, member: &str, applies: bool, whose: &str) {
        if applies {
            self.require(object, member, whose);
        } else if object.has(member) {
            self.forbid(object, member, &format!("is only for {whose}"));
        }
    }

    /// Member `small` of `object` may not exceed member `large`.
    pub fn in_order(&mut self, object: &'a Value, small: &str, large: &str) {
        if let Some(most) = object[large].as_u64()
            && object[small].number() > most
        {
            let message = format_args!("`{small}` is more than `{large}`, which is {most}");
            self.fault(&object[small], message, format_args!("lower it, or raise `{large}`"));
        }
    }

    /// The product of the members `factors`, summed over `list`, may not exceed `most`.
    pub fn sum_at_most(&mut self, list: &'a Value, factors: &[&str], most: u64) {
        let product = |item: &Value| {
            factors.iter().map(|factor| item[factor].number()).fold(1, u64::saturating_mul)
        };
        let sum = list.items().iter().map(product).fold(0, u64::saturating_add);
        if sum > most {
            let message = format!("`{}` adds up to {sum}", factors.join("` × `"));
            self.fault(list, message, format_args!("keep the total at {most} or less"));
        }
    }

    /// The first message, for a document that has no file.
    pub fn into_first_message(self) -> Option<String> {
        self.findings.into_iter().next().map(|finding| finding.message)
    }

    /// Places each fault in `text`, from which `root` was read.
    pub fn finish(self, root: &Value, text: &str) -> Result<(), Faults> {
        let mut faults: Vec<Fault> =
            self.findings.iter().map(|finding| finding.place(root, text)).collect();
        faults.sort_by_key(|fault| (fault.line, fault.column));
        if faults.is_empty() { Ok(()) } else { Err(Faults(faults)) }
    }
}

impl Finding<'_> {
    fn place(&self, root: &Value, text: &str) -> Fault {
        let path = path_to(root, self.value).unwrap_or_default();
        let offset = offset_of(text, &path);
        let offset = if self.is_about_key { key_before(text, offset) } else { offset };
        let escaped = |step: &String| {
            format!("/{}", one_line(step, 256).replace('~', "~0").replace('/', "~1"))
        };
        let pointer = path.iter().map(escaped).collect();
        Fault { pointer, ..Fault::at(text, offset, &self.message, &self.fix) }
    }
}

fn path_to(from: &Value, target: &Value) -> Option<Vec<String>> {
    let through = |step: &dyn Display, child| {
        let mut path = path_to(child, target)?;
        path.insert(0, step.to_string());
        Some(path)
    };
    match from {
        _ if ptr::eq(from, target) => Some(Vec::new()),
        Value::Array(items) => items.iter().enumerate().find_map(|(at, item)| through(&at, item)),
        Value::Object(members) => members.iter().find_map(|(name, value)| through(name, value)),
        _ => None,
    }
}

/// An author's text as a message may repeat it.
pub fn quoted(text: &str) -> String {
    format!("`{}`", one_line(text, SHOWN_CHARACTERS))
}

/// The fix for a name: the one that was probably meant, or else `otherwise`.
pub fn suggest(nearest: Option<&str>, otherwise: impl Display) -> String {
    nearest.map_or_else(|| otherwise.to_string(), |name| format!("did you mean {}?", quoted(name)))
}
