//! The tools that the app offers now. It may change them in any write.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

use neutron_protocol::{
    Digest,
    descriptor::{Contract, Descriptor, Undo},
    limits,
};
use serde_json::json;

use crate::{Code, Refusal, Tool, preview::Previewer, store::tables, tool::Handler};

pub(crate) struct Offered {
    pub descriptor: Descriptor,
    pub contract: Contract,
    pub handler: Handler,
    pub previewer: Option<Previewer>,
}

impl Offered {
    pub fn previewer(&self) -> Result<&Previewer, Refusal> {
        let none = || Code::Conflict.because(format!("{} has no preview", self.descriptor.name));
        self.previewer.as_ref().ok_or_else(none)
    }
}

#[derive(Default)]
struct Table {
    by_name: BTreeMap<String, Rc<Offered>>,
    /// Worked out at each change, because a query could not keep it.
    digest: Digest,
}

impl Table {
    fn descriptors(&self) -> String {
        let descriptors: Vec<_> = self.by_name.values().map(|tool| &tool.descriptor).collect();
        serde_json::to_string(&descriptors).expect("descriptors are JSON")
    }
}

thread_local! {
    static TABLE: RefCell<Table> = RefCell::default();
}

/// Offers a tool. A new route prefix, listing or wire mark takes effect once an owner approves it.
pub fn add(tool: Tool) -> Result<(), Refusal> {
    add_all([tool])
}

/// Withdraws a tool, and says whether it was offered.
pub fn remove(name: &str) -> bool {
    change(|tools| tools.remove(name).is_some())
}

pub(crate) fn add_all(new: impl IntoIterator<Item = Tool>) -> Result<(), Refusal> {
    let has_tables = !tables::all().is_empty();
    change(|tools| {
        new.into_iter().try_for_each(
            |Tool { mut descriptor, handler, previewer, keeps_to_tables }| {
                let marks = &mut descriptor.annotations;
                let is_recalled = marks.wire.as_ref().is_none_or(|wire| wire.when.is_some());
                let is_undoable = keeps_to_tables && is_recalled && !marks.read_only;
                marks.undo =
                    marks.undo.or(is_undoable.then_some(Undo::Undoable)).filter(|_| has_tables);
                let name = descriptor.name.clone();
                let refuse =
                    |fault| Code::Refused.because(format!("the tool {name} is refused: {fault}"));
                let descriptor = Descriptor::check(json!(descriptor)).map_err(refuse)?;
                let contract = Contract::compile(&descriptor).map_err(refuse)?;
                if tools.contains_key(&name) {
                    return Err(refuse("the name is taken".into()));
                }
                if tools.len() == limits::TOOLS_PER_APP {
                    return Err(refuse(format!(
                        "an app has at most {} tools",
                        limits::TOOLS_PER_APP
                    )));
                }
                tools.insert(name, Rc::new(Offered { descriptor, contract, handler, previewer }));
                Ok(())
            },
        )
    })
}

fn change<T>(edit: impl FnOnce(&mut BTreeMap<String, Rc<Offered>>) -> T) -> T {
    TABLE.with_borrow_mut(|table| {
        let outcome = edit(&mut table.by_name);
        table.digest = Digest::of(table.descriptors());
        outcome
    })
}

#[cfg(not(target_family = "wasm"))]
pub(crate) fn descriptors() -> Vec<Descriptor> {
    TABLE.with_borrow(|table| table.by_name.values().map(|tool| tool.descriptor.clone()).collect())
}

pub(crate) fn get(name: &str) -> Option<Rc<Offered>> {
    TABLE.with_borrow(|table| table.by_name.get(name).cloned())
}

/// The descriptors, unless they are the ones that have `known` as their digest.
pub(crate) fn descriptors_unless(known: Digest) -> Option<String> {
    TABLE.with_borrow(|table| (table.digest != known).then(|| table.descriptors()))
}
