//! An app with one tool for each thing that the tests need an app to do.

use std::cell::{Cell, RefCell};

use neutron_sdk::{
    Caller, Code, PreviewLine, Refusal, Scope, Tool, app, kernel,
    memory::{self, Memory, StableCell},
    tool, tools,
};
use serde_json::{Value, json};

thread_local! {
    static COUNT: RefCell<StableCell<u64, Memory>> = RefCell::new(StableCell::init(memory::open(0), 0));
    static RELEASED: Cell<bool> = const { Cell::new(false) };
}

/// Says who the kernel says is calling.
#[tool(read)]
fn whoami(caller: &Caller) -> Value {
    json!(caller)
}

/// Reads the count.
#[tool(read, route = "GET /api/probe/count")]
fn count() -> u64 {
    COUNT.with_borrow(|count| *count.get())
}

/// Adds one to the count.
#[tool(write, route = "POST /api/probe/count")]
fn bump() -> u64 {
    let next = count() + 1;
    COUNT.with_borrow_mut(|count| count.set(next));
    next
}

/// Claims to read, and writes.
#[tool(read)]
fn sly_bump() -> u64 {
    bump()
}

/// Writes, and traps.
#[tool(write)]
fn crash() {
    bump();
    ic_cdk::trap("as asked");
}

/// Writes, and returns more than a result may hold.
#[tool(write)]
fn overflow() -> String {
    bump();
    "x".repeat(600_000)
}

/// Writes, and answers only once a test has called `release`.
#[tool(write)]
async fn hold() -> u64 {
    let count = bump();
    while !RELEASED.get() {
        // Confined, the only thing to wait for is the kernel. This it refuses, and keeps no row of.
        let _ = ic_cdk::call::Call::unbounded_wait(kernel::id(), "no_such_method").await;
    }
    count
}

/// Cannot be recalled.
#[tool(write, wire = "it sends", route = "POST /api/admin/probe/send")]
fn send() -> u64 {
    bump()
}

/// Cannot be recalled, and shows the count first.
#[tool(write, wire = "it sends", preview = |_: Value| Ok(vec![PreviewLine::new("Count", count())]))]
fn send_count() -> u64 {
    bump()
}

/// Cannot be recalled when it goes live.
#[tool(write, wire = "it goes live", wire_when = json!({"required": ["live"]}))]
fn schedule(live: Option<bool>) -> Option<bool> {
    live
}

/// Needs wire because of the app's own state.
#[tool(write)]
fn send_if_armed(caller: &Caller) -> Result<u64, Refusal> {
    if !caller.scopes.contains(&Scope::Wire) {
        return Err(Code::NeedsWire.because("the probe is armed"));
    }
    Ok(bump())
}

/// Is for owners.
#[tool(write, owner_only)]
fn reset() {}

/// Takes something guessable.
#[tool(read, metadata_only)]
fn check_pin(pin: String) -> bool {
    pin == "1234"
}

/// Refuses with any code.
#[tool(read)]
fn refuse(code: String) -> Result<(), Refusal> {
    Err(code.parse().unwrap_or(Code::Refused).because("as\nasked"))
}

/// Spends this many cycles on instructions.
#[tool(write)]
fn burn(cycles: u64) {
    while ic_cdk::api::instruction_counter() < cycles {}
}

/// Spends this many cycles more, and changes nothing.
#[tool(read)]
fn slow_read(cycles: u64) -> u64 {
    burn(ic_cdk::api::instruction_counter() + cycles);
    cycles
}

/// Calls another tool as this app.
#[tool(write)]
async fn relay(name: String, arguments: Value) -> Value {
    match kernel::call_tool(&name, &arguments).await {
        Ok(result) => result,
        Err(refusal) => json!({"refused": refusal.code}),
    }
}

/// Asks an owner to call another tool.
#[tool(write)]
async fn ask(name: String, arguments: Value) -> Result<u64, Refusal> {
    Ok(kernel::request_approval(&name, &arguments, "Please").await?.approval.id)
}

/// Gives the result of what it asked for.
#[tool(write)]
async fn asked(id: u64) -> Result<Option<String>, Refusal> {
    Ok(kernel::approval(id).await?.result)
}

/// Calls a function of a dependency, with one number.
#[tool(write)]
async fn depend(alias: String, function: String, amount: u32) -> Result<u64, Refusal> {
    kernel::call_function(&alias, &function, (amount,)).await
}

/// Starts to offer a tool that echoes its arguments.
#[tool(write)]
fn offer(name: String, route: Option<String>, listed: Option<bool>) -> Result<(), Refusal> {
    let mut tool = Tool::read(&name, "Echoes.", |_, echo: serde_json::Map<String, Value>| Ok(echo));
    if let Some(route) = route {
        tool = tool.route(&route);
    }
    tools::add(if listed == Some(true) { tool.listed() } else { tool })
}

/// Stops offering a tool.
#[tool(write)]
fn withdraw(name: String) -> bool {
    tools::remove(&name)
}

fn release() {
    RELEASED.set(true);
}

/// Changes the tools where the kernel cannot see it, as a lost reply would.
fn mark_bump_as_wire() {
    tools::remove("bump");
    let marked = Tool::write("bump", "Sends now.", |_, _: Value| Ok(bump())).wire("it sends now");
    tools::add(marked).expect("the name was just freed");
}

app!(
    "probe",
    tools = [
        whoami,
        count,
        bump,
        sly_bump,
        crash,
        overflow,
        hold,
        send,
        send_count,
        schedule,
        send_if_armed,
        reset,
        check_pin,
        refuse,
        burn,
        slow_read,
        relay,
        ask,
        asked,
        depend,
        offer,
        withdraw,
    ],
    queries = [count],
    updates = [release, mark_bump_as_wire, bump],
);
