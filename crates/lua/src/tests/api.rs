use super::*;

#[test]
fn a_request_gives_the_body_and_the_status() {
    assert_eq!(
        value("return {c:request('post', '/api/notes?a=b', {title = 'x'})}"),
        json!([{ "to": "POST /api/notes?a=b", "with": { "title": "x" } }, 200])
    );
    assert_eq!(
        value("return {c:request('GET', '/api/missing')}"),
        json!([{ "error": "there is no such thing", "code": "not_found" }, 404])
    );
    assert_eq!(value("return c.tool('notes_get')"), json!({ "to": "notes_get", "with": {} }));
}

#[test]
fn a_batch_is_one_hop() {
    let source = "return c:batch{
        {'GET', '/api/missing'}, {'POST', '/api/notes', {a = 1}}, {tool = 'notes_get', args = {id = 2}},
    }";
    let (outcome, hops) = finish(start(&runtime(), request(source)));
    assert_eq!(hops.iter().map(Vec::len).collect::<Vec<_>>(), [3]);
    assert_eq!(
        serde_json::from_str::<Value>(&outcome.result.unwrap()).unwrap(),
        json!([
            { "status": 404, "body": { "error": "there is no such thing", "code": "not_found" } },
            { "status": 200, "body": { "to": "POST /api/notes", "with": { "a": 1 } } },
            { "status": 200, "body": { "to": "notes_get", "with": { "id": 2 } } },
        ])
    );
}

#[test]
fn a_batch_holds_from_none_to_64_calls() {
    let of = |count| {
        format!(
            "local t = {{}} for i = 1, {count} do t[i] = {{'GET', '/api/a'}} end return #c:batch(t)"
        )
    };
    let (outcome, hops) = finish(start(&runtime(), request(&of(0))));
    assert_eq!((outcome.result.unwrap().as_str(), hops.len()), ("0", 0));
    assert_eq!(value(&of(64)), 64);
    assert_eq!(failure(&of(65)), "line 1: a batch holds at most 64 calls: split it");
}

#[test]
fn dotted_names_reach_routes() {
    for (call, to, with) in [
        (
            "c.crm.campaigns:overview('é b')",
            "GET /api/crm/campaigns/%C3%A9%20b/overview",
            json!({}),
        ),
        ("c.crm.people:import(4 / 2, 'x', {a = 1})", "POST /api/crm/2/people/x", json!({ "a": 1 })),
        ("c:notes_get(1)", "GET /api/notes/1", json!({})),
        ("c.notes.get(1, nil)", "GET /api/notes/1", json!({})),
        ("c:notes_get{id = 1}", "notes_get", json!({ "id": 1 })),
        ("c.work:ready{q = 'a'}", "work.ready", json!({ "q": "a" })),
        ("c.no.such:tool(1)", "no.such.tool", json!({})),
    ] {
        assert_eq!(value(&format!("return {call}")), json!({ "to": to, "with": with }));
    }
}

#[test]
fn an_id_cannot_change_the_route() {
    for id in ["'..'", "'1/../../admin'", "''", "'%2E'"] {
        assert!(failure(&format!("c:notes_get({id})")).contains("cannot be part of a path"));
    }
    assert_eq!(value("return c:notes_get('1?x=2#').to"), "GET /api/notes/1%3Fx%3D2%23");
}

#[test]
fn helpers_unwrap_bodies_and_follow_pages() {
    assert_eq!(value("return lib.args"), json!({ "limit": 2 }));
    assert_eq!(value("return lib.must(lib.client:notes_get(1)).to"), "GET /api/notes/1");
    assert_eq!(value("return lib.batch{{'GET', '/api/a'}, {tool = 'b'}}[2].to"), "b");
    assert_eq!(value("return lib.all('/api/pages', 'items', {q = 'z'})"), json!([1, "z", "z"]));
    assert!(failure("lib.all('/api/circle', 'items')").contains("same `next` twice"));
    assert!(failure("lib.all('/api/pages', 'notes')").contains("no list called 'notes'"));
}

#[test]
fn a_raised_refusal_is_the_runs_own() {
    for source in [
        "lib.must(c:request('GET', '/api/missing'))",
        "lib.batch{{'GET', '/api/a'}, {'GET', '/api/missing'}}",
        "lib.all('/api/missing', 'items')",
        "lib.fail('not_found', 'there is no such thing')",
        "local _, caught = pcall(lib.batch, {{'GET', '/api/missing'}}) error(caught)",
    ] {
        assert_eq!(run(source).result, Err(Code::NotFound.because("there is no such thing")));
    }
}

#[test]
fn no_script_can_claim_that_it_never_ran() {
    assert_eq!(failure("lib.fail('tools_changed', 'again')"), "again");
}

#[test]
fn the_kernels_refusal_of_the_run_cannot_be_caught() {
    let run = suspended(request("print('before') pcall(c.tool, 'a') print('after')"));
    let revoked = Code::Unauthenticated.because("it was revoked");
    let (outcome, _) = finish(run.resume(&Err(revoked.clone())));
    assert_eq!((outcome.result, outcome.printed.as_str()), (Err(revoked), "before\n"));
}

#[test]
fn a_late_answer_ends_the_run_on_the_line_that_waited() {
    let run = suspended(request("\n\npcall(c.tool, 'a')\nreturn 1"));
    NOW_MS.set(START_MS + 60_000);
    let message = finish(run.resume(&Ok(vec![Ok("1".into())]))).0.result.unwrap_err().message;
    assert!(message.starts_with("line 3: the run passed its 60 seconds"), "{message}");
}

#[test]
fn calls_pass_through_coroutines_and_pcall() {
    let source = "
        local seen = {}
        local inner = coroutine.wrap(function()
            for i = 1, 2 do coroutine.yield(select(2, pcall(c.tool, 't' .. i)).to) end
        end)
        local outer = coroutine.create(function(first)
            seen[1] = first .. inner()
            seen[2] = coroutine.yield(c:tool('u').to) .. inner()
            return 'end'
        end)
        return {{coroutine.resume(outer, 'a')}, {coroutine.resume(outer, 'b')}, seen}";
    assert_eq!(value(source), json!([[true, "u"], [true, "end"], ["at1", "bt2"]]));
}

#[test]
fn json_keeps_lists_and_integers() {
    assert_eq!(value("return {a = json.null, b = {json.null}}"), json!({ "a": null, "b": [null] }));
    let text = r#"{"a":[],"b":{},"c":[1,null,2.5],"d":9007199254740993,"e":"é"}"#;
    assert_eq!(value(&format!("return json.encode(json.parse([[{text}]]))")), text);
    assert_eq!(
        value("return {{}, json.array(), json.object{7}, {[2] = 1}, json.parse('null') == nil}"),
        json!([{}, [], { "1": 7 }, { "2": 1 }, true])
    );
}

#[test]
fn urls_are_encoded_and_decoded() {
    let source = "local url = require('assay.url')
        return {url.encode('a b/é-_.~'), url.decode('a+b%2B%c3%A9'), url.encode_form{b = 'x y', a = 1}}";
    assert_eq!(value(source), json!(["a%20b%2F%C3%A9-_.~", "a b+é", "a=1&b=x%20y"]));
}

#[test]
fn the_clock_is_the_platforms() {
    assert_eq!(
        value("return {time(), os.time(), os.date('%F %T')}"),
        json!([1_700_000_000.5, 1_700_000_000, "2023-11-14 22:13:20"])
    );
}

#[test]
fn prints_and_logs_are_lines() {
    let printed = run("print(1, nil, 'a') log.info('b') log.warn('c') log.error('d\\255')").printed;
    assert_eq!(printed, "1\tnil\ta\ninfo: b\nwarn: c\nerror: d\u{fffd}\n");
}

#[test]
fn runs_that_interleave_share_nothing() {
    let drawing = "math.randomseed(1) c:tool('a') return {math.random(0), ('a'):upper(), mark}";
    let alone = run(drawing).result;
    let waiting = suspended(request(drawing));
    value("math.randomseed(2) math.random() mark = 1 getmetatable('').__index.upper = nil");
    assert_eq!(finish(waiting.resume(&Ok(vec![Ok("1".into())]))).0.result, alone);

    let draw = |lease| {
        finish(start(&runtime(), RunRequest { lease, ..request("return math.random(0)") })).0.result
    };
    assert_ne!(draw(1), draw(2));
}
