//! Owners' rules. They only hold calls back: one that a tool's marks refuse stays refused.

use std::{cell::OnceCell, collections::BTreeMap, rc::Rc};

use neutron_protocol::{
    AppId, Code, Digest, Refusal,
    descriptor::{Descriptor, Schema},
    rule::{Condition, NewRule, Rule, Verdict},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Authority, Kind, Tool, condition};

const MOST_RULES: usize = 2000;
static ALWAYS: Condition = Condition { words: None, when: None };

/// As it is stored.
#[derive(Clone, Deserialize, Serialize)]
pub struct OwnersRule {
    app: AppId,
    ask: Option<Condition>,
    off: Option<Condition>,
    /// Of the tool's descriptor. One that asks by itself does so again once it has changed.
    set_for: Digest,
}

struct Held {
    rule: OwnersRule,
    /// Compiled on first use.
    ask: OnceCell<Option<Schema>>,
    off: OnceCell<Option<Schema>>,
}

/// By the name of the tool. A rule outlasts its tool, which may come back.
#[derive(Clone, Default)]
pub struct Rules(BTreeMap<String, Rc<Held>>);

impl Rules {
    /// The rule that `tool` has after this change. A condition on one verdict leaves the other's as it is.
    pub fn draft(
        &self,
        tool: &Tool,
        NewRule { verdict, when, .. }: &NewRule,
    ) -> Result<Option<OwnersRule>, Refusal> {
        if tool.kind == Kind::Script {
            return Err(Code::InvalidArguments
                .because("rules hold inside a script, so give them to the tools that it calls"));
        }
        let when = when.as_deref().filter(|it| !it.trim().is_empty());
        let condition = when.map(|it| condition::read(*verdict, it, &tool.descriptor)).transpose();
        let condition = condition.map_err(|fault| Code::InvalidArguments.because(fault))?;
        if let Some(Condition { when: Some(schema), .. }) = &condition {
            Schema::compile(schema).map_err(|fault| Code::InvalidArguments.because(fault))?;
        }

        let (ask, off) = (self.ask(tool).cloned(), self.off(tool).cloned());
        let (ask, off) = match (verdict, condition) {
            (Verdict::Off, condition) => (ask, Some(condition.unwrap_or_default())),
            (Verdict::Allow, None) => (None, None),
            (_, condition) => {
                (Some(condition.unwrap_or_default()), off.filter(|it| !it.is_always()))
            }
        };
        if off.is_none() && ask.is_none() && tool.descriptor.annotations.ask.is_none() {
            return Ok(None);
        }
        if self.0.len() >= MOST_RULES && !self.0.contains_key(tool.name()) {
            return Err(
                Code::LimitReached.because(format!("there are {MOST_RULES} rules: lift one"))
            );
        }
        Ok(Some(OwnersRule { app: tool.app.clone(), ask, off, set_for: tool.digest() }))
    }

    pub fn put(&mut self, tool: String, rule: Option<OwnersRule>) {
        let (ask, off) = Default::default();
        match rule {
            Some(rule) => self.0.insert(tool, Rc::new(Held { rule, ask, off })),
            None => self.0.remove(&tool),
        };
    }

    /// The tools of `app` that have a rule, whether or not it offers them now.
    pub fn names_of(&self, app: &AppId) -> Vec<String> {
        self.0.iter().filter(|(_, it)| it.rule.app == *app).map(|(name, _)| name.clone()).collect()
    }

    pub fn has(&self, tool: &str) -> bool {
        self.0.contains_key(tool)
    }

    /// Nothing, if every call is allowed and no owner has said so.
    pub fn describe(&self, tool: &Tool) -> Option<Rule> {
        let words = |it: &Condition| it.words().to_owned();
        let (ask, off) = (self.ask(tool).map(words), self.off(tool).map(words));
        let is_owners = self.of(tool).is_some();
        (is_owners || ask.is_some()).then(|| Rule {
            app: tool.app.clone(),
            tool: tool.name().into(),
            ask,
            off,
            is_owners,
        })
    }

    /// The tool's descriptor, with the rule in force.
    pub fn mark(&self, tool: &Tool) -> Descriptor {
        let mut descriptor = tool.descriptor.clone();
        descriptor.annotations.ask = self.ask(tool).cloned();
        descriptor.annotations.off = self.off(tool).cloned();
        descriptor
    }

    pub fn is_off(&self, tool: &Tool) -> bool {
        self.off(tool).is_some_and(Condition::is_always)
    }

    pub fn always_asks(&self, tool: &Tool) -> bool {
        self.ask(tool).is_some_and(Condition::is_always)
    }

    /// `asker` is the caller, unless a person has agreed to this very call.
    pub(crate) fn check(
        &self,
        tool: &Tool,
        arguments: &Value,
        asker: Option<&Authority>,
    ) -> Result<(), Refusal> {
        let (name, held) = (tool.name(), self.of(tool));
        // A condition that no longer compiles holds every call back.
        let covers = |condition: &&Condition, compiled: fn(&Held) -> &OnceCell<Option<Schema>>| {
            let schema = condition.when.as_ref().zip(held).and_then(|(when, held)| {
                compiled(held).get_or_init(|| Schema::compile(when).ok()).as_ref()
            });
            schema.is_none_or(|schema| schema.validate(arguments).is_ok())
        };
        let words =
            |it: &Condition| it.words.as_ref().map(|it| format!(" {it}")).unwrap_or_default();
        if let Some(off) = self.off(tool).filter(|it| covers(it, |held| &held.off)) {
            return Err(Code::NotGranted.because(format!(
                "an owner has switched {name} off{}, and no approval changes that",
                words(off)
            )));
        }
        match (asker, self.ask(tool).filter(|it| covers(it, |held| &held.ask))) {
            (Some(asker), Some(ask)) => {
                Err(asker.must_ask(&format!("{name} waits for a person{}", words(ask))))
            }
            _ => Ok(()),
        }
    }

    fn of(&self, tool: &Tool) -> Option<&Held> {
        self.0.get(tool.name()).map(Rc::as_ref).filter(|held| held.rule.app == tool.app)
    }

    fn off(&self, tool: &Tool) -> Option<&Condition> {
        self.of(tool)?.rule.off.as_ref()
    }

    fn ask(&self, tool: &Tool) -> Option<&Condition> {
        let asks_by_itself = tool.descriptor.annotations.ask.is_some();
        match self.of(tool) {
            Some(Held { rule, .. }) if !asks_by_itself || rule.set_for == tool.digest() => {
                rule.ask.as_ref()
            }
            _ => asks_by_itself.then_some(&ALWAYS),
        }
    }
}
