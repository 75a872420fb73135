//! Showing a call to the person who decides it, and holding the call to what they saw.

use neutron_protocol::preview::{Batch, Omission, Part, Report};
use serde_json::{Value, json};

use crate::{Code, Digest, Outcome, Preview, Refusal, Result};

const CHANGED: &str = "it has changed since it was asked for";

type Show = Box<dyn Fn(Value) -> Result<Preview>>;
/// Takes the call's result, as JSON.
type Tell = Box<dyn Fn(&str) -> Option<Outcome>>;

pub(crate) struct Previewer {
    pub show: Show,
    /// The argument whose items can be approved apart.
    pub batch: Option<String>,
    pub tell: Option<Tell>,
}

impl Previewer {
    pub fn preview(&self, arguments: &Value) -> Result<Preview> {
        let Some((argument, shown)) = self.each_part(arguments) else {
            return (self.show)(arguments.clone());
        };
        let needs_owner = shown.iter().flatten().any(|it| it.needs_owner);
        let mut possible = shown.iter().flatten();
        let Some(first) = possible.next() else { return shown[0].clone() };
        let subject = first.subject.as_ref().map(|first| match possible.count() {
            0 => first.clone(),
            others => format!("{first}, and {others} more"),
        });
        let part = |shown: Result<Preview>| match shown {
            Ok(it) => {
                Part { digest: digest(&it), subject: it.subject, lines: it.lines, obstacle: None }
            }
            Err(refusal) => Part { obstacle: Some(refusal.message), ..Part::default() },
        };
        let parts = shown.into_iter().map(part).collect();
        let batch = Some(Batch { argument: argument.to_owned(), parts });
        Ok(Preview { subject, lines: Vec::new(), batch, needs_owner })
    }

    /// For a batch that has items, the preview of a call with each one alone.
    fn each_part(&self, arguments: &Value) -> Option<(&str, Vec<Result<Preview>>)> {
        let (argument, mut rest) = (self.batch.as_deref()?, arguments.clone());
        let Value::Array(items) = rest.get_mut(argument)?.take() else { return None };
        let alone = |item| {
            rest[argument] = json!([item]);
            (self.show)(rest.clone())
        };
        (!items.is_empty()).then(|| (argument, items.into_iter().map(alone).collect()))
    }

    /// Refuses a call whose preview is not the `approved` one. A batch only loses the parts that differ.
    pub fn hold_to(
        &self,
        arguments: &mut Value,
        approved: Digest,
        parts: Option<&[Digest]>,
    ) -> Result<Vec<Omission>> {
        let Some((approved, (argument, shown))) = parts.zip(self.each_part(arguments)) else {
            let is_same = digest(&self.preview(arguments)?) == approved;
            return is_same.then(Vec::new).ok_or_else(changed);
        };
        let obstacle = |(at, shown): (usize, Result<Preview>)| match shown {
            Ok(it) => (approved.get(at) != Some(&digest(&it))).then(|| CHANGED.to_owned()),
            Err(refusal) => Some(refusal.message),
        };
        let obstacles = Vec::from_iter(shown.into_iter().enumerate().map(obstacle));
        let (items, mut each) = (arguments[argument].as_array_mut(), obstacles.iter());
        let items = items.expect("it has parts");
        items.retain(|_| each.next() == Some(&None));
        if items.is_empty() {
            return Err(changed());
        }
        let omissions = (0..).zip(obstacles).map(|(part, obstacle)| Omission { part, obstacle });
        Ok(omissions.filter(|it| it.obstacle.is_some()).collect())
    }

    pub fn report(&self, result: &str, omitted: Vec<Omission>) -> Report {
        Report { outcome: self.tell.as_ref().and_then(|tell| tell(result)), omitted }
    }
}

/// The very bytes that the kernel keeps.
pub(crate) fn to_json(preview: &Preview) -> String {
    serde_json::to_string(preview).expect("a preview is JSON")
}

pub(crate) fn digest(preview: &Preview) -> Digest {
    Digest::of(to_json(preview))
}

fn changed() -> Refusal {
    Code::Conflict.because("what was shown for approval has changed, so nothing was done")
}
