//! The tools that the app offers now. It may change them in any write.

use std::{cell::RefCell, collections::BTreeMap, fmt::Display, rc::Rc};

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
    pub is_at_most_once: bool,
    /// Its descriptor as JSON.
    json: String,
}

impl Offered {
    fn of(tool: Tool) -> Result<Self, Refusal> {
        let Tool { mut descriptor, handler, previewer, keeps_to_tables, is_at_most_once } = tool;
        let marks = &mut descriptor.annotations;
        let is_recalled = marks.wire.as_ref().is_none_or(|wire| wire.when.is_some());
        let is_undoable = keeps_to_tables && is_recalled && !marks.read_only;
        let undo = marks.undo.or(is_undoable.then_some(Undo::Undoable));
        marks.undo = undo.filter(|_| !tables::all().is_empty());
        let refuse = |fault| refused(&descriptor.name, fault);
        let descriptor = Descriptor::check(json!(descriptor)).map_err(refuse)?;
        let contract = Contract::compile(&descriptor).map_err(refuse)?;
        let json = serde_json::to_string(&descriptor).expect("a descriptor is JSON");
        Ok(Self { descriptor, contract, handler, previewer, is_at_most_once, json })
    }

    pub fn previewer(&self) -> Result<&Previewer, Refusal> {
        let none = || Code::Conflict.because(format!("{} has no preview", self.descriptor.name));
        self.previewer.as_ref().ok_or_else(none)
    }
}

type ByName = BTreeMap<String, Rc<Offered>>;

#[derive(Default)]
struct Table {
    by_name: ByName,
    /// Worked out at each change, because a query could not keep it.
    digest: Digest,
}

impl Table {
    fn descriptors(&self) -> String {
        format!("[{}]", Vec::from_iter(self.by_name.values().map(|it| it.json.as_str())).join(","))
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

/// Withdraws the tools whose names begin with `prefix`, and offers `new`. Says of each what came of it.
pub fn replace(prefix: &str, new: Vec<Tool>) -> Vec<Result<(), Refusal>> {
    change(|tools| {
        tools.retain(|name, _| !name.starts_with(prefix));
        let mut room = room_beside(tools);
        new.into_iter().map(|tool| insert(tools, tool, &mut room)).collect()
    })
}

/// Whether a tool is fit to be offered, wherever there is room for it.
pub fn check(tool: Tool) -> Result<(), Refusal> {
    Offered::of(tool).map(drop)
}

pub(crate) fn add_all(new: impl IntoIterator<Item = Tool>) -> Result<(), Refusal> {
    change(|tools| {
        let mut room = room_beside(tools);
        new.into_iter().try_for_each(|tool| insert(tools, tool, &mut room))
    })
}

/// The bytes that are left for more descriptors.
fn room_beside(tools: &ByName) -> usize {
    limits::DESCRIPTORS_BYTES - 1 - tools.values().map(|it| it.json.len() + 1).sum::<usize>()
}

fn insert(tools: &mut ByName, tool: Tool, room: &mut usize) -> Result<(), Refusal> {
    let tool = Offered::of(tool)?;
    let name = tool.descriptor.name.clone();
    if tools.contains_key(&name) {
        return Err(refused(&name, "the name is taken"));
    }
    if tools.len() == limits::TOOLS_PER_APP {
        return Err(refused(&name, format!("an app has at most {} tools", limits::TOOLS_PER_APP)));
    }
    let left = room.checked_sub(tool.json.len() + 1);
    *room = left.ok_or_else(|| refused(&name, "the app's descriptors would be too large"))?;
    tools.insert(name, Rc::new(tool));
    Ok(())
}

fn refused(name: &str, fault: impl Display) -> Refusal {
    Code::Refused.because(format!("the tool {name} is refused: {fault}"))
}

fn change<T>(edit: impl FnOnce(&mut ByName) -> T) -> T {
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
