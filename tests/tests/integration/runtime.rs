//! The runner's limits, which only its real Wasm has. `neutron-lua` tests the rest natively.

use neutron_protocol::{
    Code,
    run::{RUN_INSTRUCTIONS, RUNS_AT_ONCE},
};
use neutron_tests::{TRILLION, instance::Instance};
use serde_json::json;

use crate::{lua, with_client};

/// Funded, so that no top-up hides what a run cost.
fn start() -> Instance {
    let instance = Instance::start();
    instance.pic.add_cycles(instance.runner, 10 * TRILLION);
    instance
}

/// Puts each script on line 3, and expects it to be stopped there for the reason `why`.
fn all_stop(why: &str, scripts: &[&str]) {
    let instance = start();
    for script in scripts {
        let before = instance.pic.cycle_balance(instance.runner);
        let source = with_client(&format!("\n\n{script}\nreturn 'escaped'"));
        let refusal = instance.script(instance.owner, &source).expect_err(script);
        let cycles = before - instance.pic.cycle_balance(instance.runner);

        assert_eq!(refusal.code, Code::ScriptFailed, "{script}: {refusal}");
        assert!(refusal.message.starts_with("line 3: "), "{script}: {refusal}");
        assert!(refusal.message.contains(why), "{script}: {refusal}");
        assert!(cycles < u128::from(RUN_INSTRUCTIONS) * 102 / 100, "{script}: {cycles} cycles");
    }
    assert_eq!(lua(&instance, instance.owner, "return 1"), 1);
}

fn heap_bytes(instance: &Instance) -> u64 {
    let status = instance.pic.canister_status(instance.runner, Some(instance.kernel)).unwrap();
    status.memory_metrics.wasm_memory_size.0.try_into().unwrap()
}

#[test]
fn an_endless_loop_is_stopped_wherever_it_hides() {
    all_stop(
        "instructions",
        &[
            "while true do end",
            "while true do pcall(function() while true do end end) end",
            "while true do pcall(coroutine.wrap(function() while true do end end)) end",
            "xpcall(error, function() while true do end end)",
            "do local _ <close> = setmetatable({}, {__close = function() while true do end end}) end",
            "local function again() return again() end again()",
            "while true do for _ = 1, 3e6 do end c:request('GET', '/api/notes') end",
        ],
    );
}

#[test]
fn a_runaway_string_function_is_stopped() {
    all_stop(
        "instructions",
        &[
            "pcall(string.find, ('a'):rep(40), ('a*'):rep(40) .. 'b')",
            "pcall(string.gsub, ('a'):rep(1e6), '.-b', '')",
            "for _ in ('('):rep(1e6):gmatch('%b()') do end",
            "string.match(('a'):rep(1e6), '(a*)%1b')",
            "string.match(('a'):rep(1e6), '[' .. ('b'):rep(1e5) .. 'a]*')",
            "string.match(('a'):rep(1e3), '[' .. ('%d'):rep(1e3) .. 'a]*b')",
            "string.gsub(('a'):rep(1e6), '', ('%0'):rep(1e5))",
            "local s, t = ('a'):rep(2e6), ('a'):rep(1e6) .. 'b' while true do s:find(t, 1, true) end",
            "while true do string.rep('', 1e9) end",
            "local s = ('\\0'):rep(7e6) while s <= s and s <= s and s <= s do end",
            "local s = ('é'):rep(2e6) while true do utf8.len(s) end",
        ],
    );
}

#[test]
fn a_runaway_table_function_is_stopped() {
    all_stop(
        "instructions",
        &[
            "table.move({}, 1, 1 << 60, 2)",
            "table.insert(setmetatable({}, {__len = function() return 1 << 60 end}), 1, 1)",
            "local t = {} for i = 40, 0, -1 do t[1 << i] = 1 end while true do table.remove(t, 1) end",
            "table.concat(setmetatable({}, {__index = table.concat}), '', 1, 1 << 60)",
            "local t = {} for _ = 1, 1900 do t = setmetatable({}, {__index = t}) end table.unpack(t, 1, 3e5)",
            "local s, t = ('a'):rep(4e6), {} for i = 1, 1e3 do t[i] = s end table.sort(t)",
        ],
    );
}

#[test]
fn one_endless_operation_of_the_vm_is_stopped() {
    all_stop(
        "instructions",
        &[
            "local t = {} for i = 1, 65537 do t[i * 131071] = true end",
            "local t = {} for i = 1, 65537 do rawset(t, i * 131071, true) end",
            "local s = (' '):rep(5e6) while true do string.packsize(s) end",
        ],
    );
}

#[test]
fn a_pattern_is_stopped_only_for_what_it_uses() {
    let instance = start();
    let source = "return select(2, ('(a(b)c) '):rep(2e4):gsub('%b()', ''))";
    assert_eq!(lua(&instance, instance.owner, source), 20_000);
}

#[test]
fn a_memory_bomb_is_stopped() {
    all_stop(
        "16 MiB of memory",
        &[
            "local s = 'a' while true do s = s .. s end",
            "pcall(string.rep, 'a', 1e9)",
            "local t = {} while true do t[#t + 1] = {} end",
            "coroutine.wrap(function() local s = 'a' while true do pcall(function() s = s .. s end) end end)()",
            "local t = {} while true do t[#t + 1] = coroutine.create(print) end",
            "local t = {} for _ = 1, 60 do t = {t, t} end json.encode(t)",
            "json.encode(json.array{[1 << 30] = 1})",
            "string.pack('c2000000000', '')",
            "local function deeper() return 1 + deeper() end deeper()",
            "local t = {} while true do t[#t + 1] = ('a'):rep(3e6) c:request('GET', '/api/notes') end",
        ],
    );
}

#[test]
fn recursion_through_native_code_is_an_error_and_not_a_crash() {
    all_stop(
        "stack overflow",
        &[
            "local function f() string.gsub('a', 'a', f) end f()",
            "local function f() table.sort({1, 2}, f) end f()",
            "local function f() coroutine.wrap(f)() end f()",
            "print(setmetatable({}, {__tostring = print}))",
            "local function f() table.unpack(setmetatable({}, {__len = f})) end f()",
            &format!("local _ = {}", "{".repeat(5_000)),
        ],
    );
}

#[test]
fn garbage_does_not_count_against_a_run() {
    let instance = start();
    let source = "local kept = {}
        for i = 1, 100 do kept[i] = ('a'):rep(1e5) end
        for _ = 1, 300 do local _ = ('b'):rep(1e5) end
        return #kept";
    assert_eq!(lua(&instance, instance.owner, source), 100);
}

#[test]
fn positions_beyond_32_bits_mean_what_they_say() {
    let instance = start();
    for (expression, expected) in [
        ("('abc'):sub(far)", json!("")),
        ("('abc'):sub(far + 2, far + 2)", json!("")),
        ("('abc'):sub(-far, far)", json!("abc")),
        ("('abc'):byte(far + 1)", json!(null)),
        ("('abc'):find('a', far + 1)", json!(null)),
        ("('abc'):match('.', far + 1)", json!(null)),
        ("('abc'):gmatch('.', far + 1)()", json!(null)),
        ("pcall(string.rep, 'a', far + 1)", json!(false)),
        ("pcall(string.unpack, 'b', 'a', far + 1)", json!(false)),
        ("pcall(utf8.codepoint, 'a', far + 1)", json!(false)),
        ("pcall(utf8.len, 'a', far + 1)", json!(false)),
        ("pcall(utf8.offset, 'a', 1, far + 1)", json!(false)),
        ("select(far + 1, 'a')", json!(null)),
        ("({'a'})[far + 1]", json!(null)),
        ("({'a'})[4294967297]", json!(null)),
        ("next{[4294967297] = 'a'} == far + 1", json!(true)),
        ("rawget({'a'}, far + 1)", json!(null)),
        ("table.unpack({'a'}, far + 1, far + 1)", json!(null)),
        ("pcall(table.unpack, {'a'}, 1, far + 1)", json!(false)),
        ("table.concat({'a', [far + 1] = 'b'}, '', far + 1, far + 1)", json!("b")),
        ("table.move({'a'}, 1, 1, far + 2)[2]", json!(null)),
        ("pcall(table.insert, {'a'}, far + 1, 'b')", json!(false)),
        ("pcall(table.remove, {'a'}, far + 1)", json!(false)),
        ("pcall(select, -far - 1, 'a')", json!(false)),
        ("('abc'):byte(1, -far - 1)", json!(null)),
        ("('abc'):sub(1, far + 1)", json!("abc")),
        ("utf8.offset('ab', far + 1)", json!(null)),
    ] {
        let source = format!("local far = 1 << 32 return ({expression})");
        assert_eq!(lua(&instance, instance.owner, &source), expected, "{expression}");
    }
}

#[test]
fn a_float_past_the_last_integer_is_a_key_of_its_own() {
    let instance = start();
    let source = "local past, last = 2.0 ^ 63, math.maxinteger
        local t, through = {[last] = 'last'}, setmetatable({[last] = 'last'}, {})
        local before = {t[past], rawget(t, past), through[past]}
        t[past], through[past], t[-past] = 'past', 'past', 'first'
        local kind = math.type(next{[past] = true})
        return {next(before) == nil, t[last], t[past], through[last], t[math.mininteger], kind}";
    let expected = json!([true, "last", "past", "last", "first", "float"]);
    assert_eq!(lua(&instance, instance.owner, source), expected);
}

#[test]
fn runs_that_interleave_each_have_their_own_memory_and_state() {
    let instance = start();
    let script = |number| {
        with_client(&format!(
            "assert(mark == nil and string.mark == nil)
            mark, string.mark = {number}, {number}
            math.randomseed(1)
            local held = {{}}
            for i = 1, 10 do held[i] = ('a'):rep(1e6) end
            for _ = 1, 3 do c:request('GET', '/api/notes') math.random() end
            if mark == 2 then held = ('a'):rep(1e7) end
            return {{mark, ('').mark, math.random(1000)}}"
        ))
    };
    let submit =
        |number| instance.submit(instance.owner, "run", json!({"script": script(number)}), None);
    let replies = [1, 2, 3].map(submit).map(|message| instance.finish(message));
    let drawn = lua(
        &instance,
        instance.owner,
        "math.randomseed(1) for _ = 1, 3 do math.random() end return math.random(1000)",
    );

    let [first, second, third] = replies;
    assert_eq!(first.unwrap().json, format!("[1,1,{drawn}]"));
    assert!(second.unwrap_err().message.starts_with("line 7: the run needs more than"));
    assert_eq!(third.unwrap().json, format!("[3,3,{drawn}]"));
}

#[test]
fn a_trapped_run_gives_back_its_memory_and_its_slot() {
    let instance = start();
    let holding = "local held = ('a'):rep(3e5)
        local waiting = coroutine.wrap(function() coroutine.yield(held) end)
        waiting()
        c:request('GET', '/api/notes')";
    let series = |rounds| {
        for _ in 0..rounds {
            lua(&instance, instance.owner, holding);
            let bomb = with_client(&format!("{holding} string.rep('a', 1e9)"));
            let refusal = instance.script(instance.owner, &bomb).unwrap_err();
            assert!(refusal.message.contains("MiB of memory"), "{refusal}");
        }
        heap_bytes(&instance)
    };
    let warm = series(5);
    assert_eq!(series(2 * RUNS_AT_ONCE), warm);
}

#[test]
fn a_trivial_script_is_cheap() {
    let instance = start();
    lua(&instance, instance.owner, "return 1");
    let before = instance.pic.cycle_balance(instance.runner);
    instance.script(instance.owner, "return 1").unwrap();
    let cycles = before - instance.pic.cycle_balance(instance.runner);
    const EXECUTION_FEE: u128 = 5_000_000;
    assert!(cycles - EXECUTION_FEE < 5_000_000, "{cycles}");
}
