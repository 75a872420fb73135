//! The functions that the prelude wraps or replaces still mean what Lua 5.4 says.

use super::*;

#[track_caller]
fn check(cases: &[(&str, Value)]) {
    for (source, expected) in cases {
        assert_eq!(&value(source), expected, "{source}");
    }
}

#[test]
fn strings() {
    check(&[
        (
            "return {('ab'):rep(3, ', '), ('a'):rep(0, ','), ('a'):rep(-1)}",
            json!(["ab, ab, ab", "", ""]),
        ),
        ("return (''):rep(1 << 50)", json!("")),
        ("return {('a.b.c'):find('.', 3, true)}", json!([4, 4])),
        ("return {('abcabc'):find('bc', -3)}", json!([5, 6])),
        ("return {('abc'):find('', 4)}", json!([4, 3])),
        ("return ('abc'):find('', 5)", json!(null)),
        ("return {('k=v'):find('(%w)=(%w)')}", json!([1, 3, "k", "v"])),
        ("return ('f(a(b))c'):match('%b()')", json!("(a(b))")),
        (
            "return {('a]b'):gsub('[]]', function(s) return s:gsub('.', '%0%0') end)}",
            json!(["a]]b", 1]),
        ),
        (
            "local t = {} for k, v in ('a=1 b=2'):gmatch('(%w)=(%w)') do t[k] = v end return t",
            json!({ "a": "1", "b": "2" }),
        ),
    ]);
}

#[test]
fn a_constant_index_is_the_key_that_a_computed_one_is() {
    let long = format!("'{}'", "k".repeat(50));
    for index in [
        "4294967297",
        "0x100000001",
        "1 << 32",
        "(1 << 62) + 1",
        "-4294967295",
        "-(-4294967297)",
        "~-4294967298",
        "4294967297 // 1.e0 | 0",
        "4294967297.0",
        "far",
        "far + 1",
        "nil or far",
        "'a]' and far",
        " --[=[ ] ]=] far -- [ '\n",
        "({[far] = far})[far]",
        "no",
        "1 > 2",
        "math.maxinteger",
        " [[a]] ",
        &long,
    ] {
        let source = format!(
            "local far <const> = 4294967297
            local no <const> = false
            local key, list, made = {index}, {{'a', 'b'}}, {{[{index}] = 'made'}}
            list[{index}] = 'set'
            local function through_upvalue() return list[{index}] end
            return {{list[1], list[2], rawget(list, key), through_upvalue(), rawget(made, key)}}"
        );
        check(&[(&source, json!(["a", "b", "set", "set", "made"]))]);
    }
}

#[test]
fn mending_an_index_changes_no_text_and_no_line() {
    let source =
        r#"local _ = ({})[1 << 32] return {"[1 << 32]\"[", 'é[1 << 32]', [=[]][1 << 32]]=]}"#;
    check(&[(source, json!(["[1 << 32]\"[", "é[1 << 32]", "]][1 << 32]"]))]);
    assert_eq!(failure("local _ = ({})[1 <<\n32]\nerror('here')"), "line 3: here");
    assert_eq!(failure("local _ = ({})[1 << ]"), "line 1: unexpected symbol near ']'");
}

#[test]
fn a_wrapped_coroutine_that_fails_closes_its_variables() {
    let source = "
        local closed = false
        local _, caught = pcall(coroutine.wrap(function()
            local guard <close> = setmetatable({}, {__close = function() closed = true end})
            error('no', 0)
        end))
        local done = coroutine.wrap(function() end)
        done()
        return {caught, closed, select(2, pcall(done))}";
    check(&[(source, json!(["no", true, "cannot resume dead coroutine"]))]);
}

#[test]
fn random_numbers_fill_their_range() {
    let source = "local seen = {}
        for _ = 1, 200 do
            seen[math.random(3)], seen[math.random(4, 5)] = true, true
            local fraction = math.random()
            assert(0 <= fraction and fraction < 1)
        end
        return seen";
    check(&[(source, json!([true, true, true, true, true]))]);
}

#[test]
fn values_outlive_collections_between_calls() {
    let source = "local kept = {}
        local add = coroutine.wrap(function()
            for i = 1, 40 do
                for j = 1, 300 do local _ = {('x'):rep(500) .. j} end
                kept[i] = c:tool('a', {i = i})
                coroutine.yield()
            end
        end)
        local sum = 0
        for _ = 1, 40 do add() end
        for _, body in ipairs(kept) do sum = sum + body.with.i end
        return sum";
    check(&[(source, json!(820))]);
}
