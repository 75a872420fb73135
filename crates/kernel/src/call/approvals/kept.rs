//! One call of a request, as it is stored.

use std::cell::Cell;

use neutron_gate::Frozen;
use neutron_protocol::{
    Digest,
    approval::{Call, State},
    call::{CallRequest, Target},
    preview::{Omission, Preview},
    text::one_line,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::call::dispatch::Previewed;

const SUBJECT_CHARACTERS: usize = 160;

#[derive(Clone, Deserialize, Serialize)]
pub struct Kept {
    /// Without its preview.
    pub call: Call,
    /// The app's JSON, byte for byte: the app compares its digest before it acts.
    pub preview: Option<String>,
    /// It named someone who has been erased, so it must never be made.
    pub is_blank: bool,
}

impl From<Frozen> for Kept {
    fn from(Frozen { tool, arguments, wire, .. }: Frozen) -> Self {
        let call = Call {
            title: tool.descriptor.title.clone(),
            description: tool.descriptor.description.clone(),
            writes: !tool.only_reads(),
            wire,
            ..Call::new(tool.app.clone(), tool.name().to_owned(), arguments)
        };
        Self { call, preview: None, is_blank: false }
    }
}

impl Kept {
    pub fn shown(&self) -> Option<Preview> {
        self.preview.as_deref().map(|json| Preview::read(json).expect("it was read when stored"))
    }

    pub fn arguments(&self) -> Value {
        serde_json::from_str(&self.call.arguments).expect("the gate wrote them")
    }

    /// The app's words, or else the first that a person would read.
    pub fn subject(&self) -> Option<String> {
        let Preview { subject, lines, .. } = self.shown().unwrap_or_default();
        let values = || {
            let arguments = self.arguments();
            let values = arguments.as_object().into_iter().flat_map(|it| it.values());
            let plain = values.filter_map(|value| match value {
                Value::String(text) => Some(one_line(text, SUBJECT_CHARACTERS / 3)),
                Value::Number(number) => Some(number.to_string()),
                _ => None,
            });
            Vec::from_iter(plain).join(" · ")
        };
        let first_line = lines.first().map(|line| format!("{}: {}", line.label, line.text));
        let subject = subject.or(first_line).unwrap_or_else(values);
        (!subject.is_empty()).then(|| one_line(&subject, SUBJECT_CHARACTERS))
    }

    fn is_omitted(&self, part: u32) -> bool {
        self.call.omitted.iter().any(|it| it.part == part)
    }

    /// The numbers of the parts that it is made with, if it is a batch.
    pub fn chosen(&self) -> Option<Vec<u32>> {
        let parts = self.shown()?.batch?.parts;
        Some((0..parts.len() as u32).filter(|part| !self.is_omitted(*part)).collect())
    }

    /// The call as it is made: without its omitted parts, and with `wire` only if a person was told.
    pub fn request(&self) -> CallRequest {
        let Call { tool, arguments, wire, .. } = &self.call;
        let narrowed = self.shown().and_then(|it| it.batch).map(|batch| {
            let (mut arguments, mut parts) = (self.arguments(), 0..);
            let items =
                arguments[batch.argument].as_array_mut().expect("it was checked when shown");
            items.retain(|_| parts.next().is_some_and(|part| !self.is_omitted(part)));
            arguments.to_string()
        });
        let arguments = narrowed.unwrap_or_else(|| arguments.clone());
        let request = CallRequest::new(Target::Tool(tool.clone()), arguments);
        CallRequest { withhold_wire: Some(wire.is_none()), ..request }
    }

    pub fn previewed(&self) -> Option<Previewed> {
        let shown = self.shown()?;
        let digest_of = |part: u32| shown.parts()[part as usize].digest;
        Some(Previewed {
            digest: Digest::of(self.preview.as_ref()?),
            parts: self.chosen().map(|chosen| chosen.into_iter().map(digest_of).collect()),
            report: Cell::default(),
        })
    }

    pub fn omit(&mut self, omission: Omission) {
        if let Err(at) = self.call.omitted.binary_search_by_key(&omission.part, |it| it.part) {
            self.call.omitted.insert(at, omission);
        }
    }

    pub fn needs_attention(&self) -> bool {
        let Call { state, outcome, omitted, .. } = &self.call;
        *state == State::Done
            && (outcome.as_ref().is_some_and(|it| it.needs_attention)
                || omitted.iter().any(|it| it.obstacle.is_some()))
    }

    /// All that it holds of people's data.
    pub fn texts(&self) -> impl Iterator<Item = &String> {
        let Call { arguments, unshown, omitted, refusal, outcome, result, .. } = &self.call;
        let lines = outcome.iter().flat_map(|it| &it.lines).flat_map(|it| [&it.label, &it.text]);
        [&self.preview, unshown, result]
            .into_iter()
            .flatten()
            .chain([arguments])
            .chain(omitted.iter().flat_map(|it| &it.obstacle))
            .chain(refusal.iter().map(|it| &it.message))
            .chain(outcome.iter().map(|it| &it.text))
            .chain(lines)
    }

    pub fn blank(self) -> Self {
        let Call { app, tool, title, description, writes, wire, state, .. } = self.call;
        let call =
            Call { title, description, writes, wire, state, ..Call::new(app, tool, "{}".into()) };
        Self { call, preview: None, is_blank: true }
    }
}
