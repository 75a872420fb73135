//! The `run` tool: its scope, its record, its budget, and many at once.

use localnet::Chaos;
use neutron_protocol::{
    Code,
    admin::{MintRequest, TokenInfo},
    audit::Outcome,
    identity::Bearer,
};
use neutron_tests::{BILLION, TRILLION, instance::Instance, mcp::rpc};
use serde_bytes::ByteBuf;
use serde_json::{Value, json};

use crate::{READ_WRITE, SCRIPTS, endings, lua, with_client};

fn listed_run(instance: &Instance, bearer: &Bearer) -> Option<Value> {
    let (_, list) =
        instance.finish_mcp(instance.submit_mcp(bearer, &rpc("tools/list", json!({}))).unwrap());
    list["result"]["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == "run").cloned()
}

#[test]
fn without_the_scope_nothing_starts_and_the_refusal_is_a_row() {
    let instance = Instance::start();
    let bearer = instance.token("agent", READ_WRITE);
    let version =
        || instance.pic.canister_status(instance.runner, Some(instance.kernel)).unwrap().version;
    let before = version();
    let refused = instance.mcp_call(&bearer, "run", json!({"script": "return 1"}));
    let sentence = refused["content"][0]["text"].as_str().unwrap();
    assert!(
        sentence.starts_with("this token cannot run scripts") && sentence.contains("token mint")
    );
    assert_eq!(endings(&instance, "run"), [(Outcome::Refused, Some(Code::MissingScope))]);
    assert_eq!(instance.rows().pop().unwrap().subject.action, "procedure.run");
    assert_eq!((version(), listed_run(&instance, &bearer)), (before, None));
}

#[test]
fn the_example_in_its_description_runs_and_prints_reach_the_client() {
    let instance = Instance::start();
    let bearer = instance.token("agent", SCRIPTS);
    instance.run("notes_create", json!({"title": "Milk"}));
    let run = listed_run(&instance, &bearer).unwrap();
    let (says, example) = run["description"].as_str().unwrap().split_once("Example: ").unwrap();
    assert!(says.contains("no shell, no files, no other hosts"));

    let result =
        instance.mcp_call(&bearer, "run", json!({"script": format!("print('hello') {example}")}));
    assert_eq!(result["structuredContent"], json!({"result": 1, "_printed": "hello\n"}));
    assert_eq!(result["content"][1]["text"].as_str().unwrap().trim_end(), "It printed:\nhello");
}

#[test]
fn a_failure_gives_its_line_and_the_writes_that_stand() {
    let instance = Instance::start();
    for (fault, cause) in [("return nothing.here", "nil"), ("while true do end", "instructions")] {
        let script = with_client(&format!(
            "for _ = 1, 2 do c:tool('notes_create', {{title = 'a'}}) end\n{fault}"
        ));
        let refusal = instance.script(instance.owner, &script).unwrap_err();
        assert!(
            refusal.code == Code::ScriptFailed && refusal.message.starts_with("line 2: "),
            "{refusal}"
        );
        assert!(
            refusal.message.contains(cause) && refusal.message.contains("notes_create ×2"),
            "{refusal}"
        );
        let row = instance.rows().pop().unwrap();
        assert_eq!((row.outcome, row.writes.len()), (Outcome::Failed, 2));
    }
    let code_of = |script| instance.script(instance.owner, &with_client(script)).unwrap_err().code;
    assert_eq!(code_of("lib.must(c:tool('notes_get', {id = 99}))"), Code::NotFound);
    assert_eq!(code_of("lib.fail('unauthenticated', 'your token is dead')"), Code::ScriptFailed);
    assert_eq!(
        code_of("c:tool('notes_create', {title = 'b'}) lib.fail('tools_changed', 'again')"),
        Code::ScriptFailed
    );
    assert_eq!(
        instance.run("notes_search", json!({"query": "b"}))["matches"].as_array().unwrap().len(),
        1
    );
    assert_eq!(
        instance.script(instance.owner, &"-".repeat(65_537)).unwrap_err().code,
        Code::TooLarge
    );
}

#[test]
fn a_batch_keeps_its_order_and_its_reads_share_one_hop() {
    let (instance, _) = Instance::with_probe();
    let mixed = "return lib.batch{ {tool = 'count'}, {tool = 'bump'}, {'GET', '/api/notes'}, {tool = 'count'} }";
    assert_eq!(lua(&instance, instance.owner, mixed), json!([0, 1, {"matches": []}, 1]));

    // Each execution pays a base fee of 5 M, whatever it runs.
    let spent = |script: &str| {
        let before = instance.pic.cycle_balance(instance.notes);
        lua(&instance, instance.owner, script);
        before - instance.pic.cycle_balance(instance.notes)
    };
    let together = spent("local r = {'GET', '/api/notes'} c:batch{r, r, r, r, r, r}");
    let apart = spent("for _ = 1, 6 do c:request('GET', '/api/notes') end");
    assert!(together < 10_000_000 && apart > 30_000_000, "{together} {apart}");

    // The app's tools change unseen, so the first dispatch runs nothing and is gated again.
    instance.call_function::<()>("probe", "mark_bump_as_wire", ()).unwrap();
    assert_eq!(
        lua(&instance, instance.owner, "return lib.batch{ {tool = 'count'}, {tool = 'send'} }"),
        json!([1, 2])
    );
}

#[test]
fn a_full_batch_of_reads_that_no_one_message_could_hold_succeeds() {
    let (instance, _) = Instance::with_probe();
    let script = "local calls = {}
        for n = 1, 64 do calls[n] = {tool = 'slow_read', args = {cycles = 100000000 + n}} end
        return lib.batch(calls)";
    let expected = Value::from_iter((1..=64).map(|n| 100_000_000 + n));
    assert_eq!(lua(&instance, instance.owner, script), expected);
}

#[test]
fn a_repeat_under_one_key_repeats_no_write() {
    let instance = Instance::start();
    let create = |key| {
        let arguments = json!({"titles": ["a", "a"]});
        instance
            .finish(instance.submit(instance.owner, "notes_create_many", arguments, Some(key)))
            .unwrap()
    };
    let [first, repeat, other] = ["k", "k", "l"].map(create);
    assert_eq!([first.replayed, repeat.replayed, other.replayed], [false, true, false]);
    assert!(first.json == repeat.json && first.json != other.json);
    assert_eq!(instance.run("notes_search", json!({}))["matches"].as_array().unwrap().len(), 4);
}

#[test]
fn a_run_is_paid_for_first_and_refunded_what_it_did_not_use() {
    let instance = Instance::start();
    let scopes = Some(SCRIPTS.iter().copied().collect());
    let request = MintRequest {
        name: "agent".into(),
        scopes,
        daily_budget: Some(7 * BILLION as u64),
        ..Default::default()
    };
    let agent = instance.holding(&instance.mint(request));
    let spent = || {
        instance.query::<Vec<TokenInfo>>(instance.owner, "token_list", ()).unwrap()[0].spent_today
    };

    instance.script(agent.clone(), "return 1").unwrap();
    assert!((40_000_000..100_000_000).contains(&spent()), "{}", spent());
    instance.script(agent.clone(), "while true do end").unwrap_err();
    assert!(spent() > 4 * BILLION as u64);
    assert_eq!(instance.script(agent.clone(), "return 1").unwrap_err().code, Code::OverBudget);
    assert!(instance.call(agent, "notes_search", json!({})).is_ok());
}

#[test]
fn a_run_that_never_stops_writing_is_ended_and_its_row_lists_every_write() {
    let (instance, _) = Instance::with_probe();
    let refusal =
        instance.script(instance.owner, &with_client("while true do pcall(c.tool, c, 'bump') end"));
    assert!(refusal.unwrap_err().message.contains("bump ×256"));
    assert_eq!(
        (instance.run("count", json!({})), instance.rows_for("run")[0].writes.len()),
        (json!(256), 256)
    );
}

#[test]
fn twenty_runs_interleave_while_one_traps() {
    for seed in 1..=3 {
        println!("seed {seed}");
        let instance = Instance::start_with(Some(Chaos { seed, fault_rate: 0.0 }));
        instance.pic.add_cycles(instance.kernel, 5 * TRILLION);
        let agents = ["one", "two"].map(|name| instance.holding(&instance.token(name, SCRIPTS)));
        let runs = (0..20).map(|number| {
            let script = with_client(&format!(
                "mine = (mine or 0) + {number}
                 local id = lib.must(c:tool('notes_create', {{title = 'run {number}'}})).id
                 if mine == 7 then local s = 'x' while true do s = s .. s end end
                 lib.must(c:tool('notes_update', {{id = id, body = 'of ' .. mine}}))
                 local note = lib.must(c:tool('notes_get', {{id = id}}))
                 return note.title .. ' ' .. note.body"
            ));
            instance.submit(agents[number % 2].clone(), "run", json!({"script": script}), None)
        });
        let runs: Vec<_> = runs.collect();
        let running =
            || instance.rows().iter().filter(|row| row.outcome == Outcome::Running).count();
        instance.tick_until(|| running() == 20);
        for (number, run) in runs.into_iter().enumerate() {
            match instance.finish(run) {
                Err(refusal) => {
                    assert!(number == 7 && refusal.message.contains("memory"), "{refusal}")
                }
                Ok(result) => {
                    assert!(number != 7 && result.json == format!("\"run {number} of {number}\""))
                }
            }
        }
        assert_eq!(instance.rows().iter().map(|row| row.writes.len()).sum::<usize>(), 39);
    }
}

#[test]
fn no_row_log_or_result_holds_a_bearer_or_a_source() {
    let instance = Instance::start();
    let bearer = instance.token("agent", SCRIPTS);
    instance.run("notes_create", json!({"title": "Key", "body": bearer.expose()}));
    let read = "local note = c:tool('notes_get', {id = 1}) -- telltale\n";
    let mut seen = String::new();
    for end in [
        "print(note.body) return {note, env.get('NEUTRON_TOKEN')}",
        "error(note.body)",
        "c:tool('telltale_tool') c:request('GET', '/api/telltale') return 1",
        "while true do end",
        "return +",
    ] {
        let script = with_client(&format!("{read}{end}"));
        seen += &instance.mcp_call(&bearer, "run", json!({"script": script})).to_string();
        let subject = instance.rows().pop().unwrap().subject;
        assert_eq!(
            (subject.arguments_bytes, subject.arguments_sha256),
            (script.len() as u64, None)
        );
    }
    let entries: Vec<ByteBuf> = instance.query(instance.owner, "audit_entries", (0_u64,)).unwrap();
    seen.extend(entries.iter().map(|entry| String::from_utf8_lossy(entry)));
    for (canister, controller) in
        [(instance.runner, instance.kernel), (instance.kernel, instance.owner)]
    {
        let logs = instance.pic.fetch_canister_logs(canister, controller).unwrap();
        seen.extend(logs.iter().map(|log| String::from_utf8_lossy(&log.content)));
    }
    assert!(seen.contains("procedure.run") && seen.contains("\"Key\""), "{seen}");
    assert!(!seen.contains("telltale") && !seen.contains(&bearer.expose()[4..]), "{seen}");
}
