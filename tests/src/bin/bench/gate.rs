//! What a call costs the kernel of an old and crowded instance, beside a new one's.

use std::{cell::RefCell, fmt, rc::Rc};

use ic_stable_structures::{
    StableLog,
    memory_manager::{MemoryId, MemoryManager},
    writer::Writer,
};
use neutron_protocol::{
    Digest,
    audit::{Entry, Event},
    identity::{Bearer, Scope},
};
use neutron_tests::{TRILLION, instance::Instance, mcp::Gateway, raw_app::RawApp};
use pocket_ic::common::rest::BlobCompression;
use serde::Serialize;
use serde_json::{Value, json};

use crate::calls;

pub const APPS: usize = 50;
const TOOLS_EACH: usize = 20;
const TOKENS: usize = 1000;
const ROWS: u64 = 1_000_000;
/// The audit log's index, data and links, as `crates/kernel/src/base/memory.rs` numbers them.
const AUDIT_REGIONS: [u8; 3] = [7, 8, 11];

#[derive(Serialize)]
pub struct Gate {
    new_instructions: u64,
    crowded_instructions: u64,
}

impl Gate {
    pub fn growth(&self) -> f64 {
        self.crowded_instructions as f64 / self.new_instructions as f64
    }
}

pub fn measure() -> Gate {
    let (new, bearer) = start();
    let new_instructions = kernel_instructions(new, &bearer);

    let (crowded, bearer) = start();
    lengthen_audit(&crowded);
    crowded.pic.add_cycles(crowded.kernel, 5 * TRILLION);
    add_apps(&crowded, 1);
    for token in 1..TOKENS {
        crowded.token(&format!("agent{token}"), &[Scope::Read]);
    }
    Gate { new_instructions, crowded_instructions: kernel_instructions(crowded, &bearer) }
}

fn start() -> (Instance, Bearer) {
    let instance = Instance::start();
    let bearer = instance.token("agent", &[Scope::Read]);
    instance.run("notes_create", json!({"title": "Groceries"}));
    instance.mcp_call(&bearer, "notes_get", json!({"id": 1}));
    (instance, bearer)
}

/// To an instance that has `installed` apps.
pub fn add_apps(instance: &Instance, installed: usize) {
    for app in installed..APPS {
        instance.install(&RawApp::new(&format!("app{app}"), tools(app)).draft());
    }
}

fn tools(app: usize) -> Value {
    let tool = |number| {
        let route = json!({"method": "POST", "path": format!("/api/app{app}/{number}/{{id}}")});
        let schema =
            json!({"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]});
        let name = format!("app{app}.tool{number}");
        json!({"name": name, "inputSchema": schema, "annotations": {"neutron:route": route}})
    };
    (0..TOOLS_EACH).map(tool).collect()
}

/// A million real calls would take hours, so the last call's two entries are chained on again.
fn lengthen_audit(instance: &Instance) {
    let memory = Rc::new(RefCell::new(instance.pic.get_stable_memory(instance.kernel)));
    let manager = MemoryManager::init(memory.clone());
    let [index, data, mut links] = AUDIT_REGIONS.map(|region| manager.get(MemoryId::new(region)));
    let log = StableLog::<Vec<u8>, _, _>::init(index, data);
    let read = |back| serde_json::from_slice(&log.get(log.len() - back).unwrap()).unwrap();
    let mut entries: [Entry; 2] = [read(2), read(1)];
    let (mut previous, mut seq) = (Digest::of(log.last().unwrap()), log.len());
    for _ in 0..ROWS {
        Writer::new(&mut links, seq * 8).write(&(seq + 1).to_le_bytes()).unwrap();
        for entry in &mut entries {
            (entry.seq, entry.previous) = (seq, previous);
            if let Event::Closed { row, .. } = &mut entry.event {
                *row = seq - 1;
            }
            let bytes = serde_json::to_vec(entry).unwrap();
            (previous, seq) = (Digest::of(&bytes), log.append(&bytes).unwrap() + 1);
        }
    }
    instance.pic.add_cycles(instance.kernel, 2 * TRILLION);
    instance.pic.set_stable_memory(instance.kernel, memory.take(), BlobCompression::NoCompression);
    instance.upgrade(instance.kernel, "kernel");
    let status: neutron_protocol::admin::Status = instance.admin("status", ()).unwrap();
    assert!(status.audit_entries > 2 * ROWS);
}

fn kernel_instructions(mut instance: Instance, bearer: &Bearer) -> u64 {
    let gateway = Gateway::in_front_of(&mut instance);
    let meters = || [instance.proxy, instance.kernel, instance.notes].map(|id| instance.meter(id));
    calls::through(&gateway, bearer, meters, "notes_get", &json!({"id": 1})).kernel_instructions()
}

impl fmt::Display for Gate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [new, crowded] =
            [self.new_instructions, self.crowded_instructions].map(|it| it as f64 / 1e6);
        write!(
            f,
            "A read in the kernel: {new:.2} M instructions when new, and {crowded:.2} M with {APPS} \
             apps, {TOKENS} tokens and {ROWS} audit rows"
        )
    }
}
