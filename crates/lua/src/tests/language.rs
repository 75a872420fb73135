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
fn tables_behave_alike_with_and_without_a_stand_in() {
    for table in ["{3, 1, 2}", "setmetatable({3, 1, 2}, {__index = {}})"] {
        for (source, expected) in [
            ("table.insert(t, 2, 9) table.insert(t, 8) return t", json!([3, 9, 1, 2, 8])),
            ("return {table.remove(t, 1), table.remove(t), t}", json!([3, 2, [1]])),
            ("return {table.move(t, 1, 3, 2) == t, t}", json!([true, [3, 3, 1, 2]])),
            ("return table.move(t, 1, 3, 2, t)", json!([3, 3, 1, 2])),
            ("return table.move(t, 2, 3, 1, {})", json!([1, 2])),
            ("return {table.concat(t, '-', 2), table.unpack(t)}", json!(["1-2", 3, 1, 2])),
            ("table.sort(t) return t", json!([1, 2, 3])),
            ("table.sort(t, math.ult) return t", json!([1, 2, 3])),
            ("table.sort(t, function(a, b) return a > b end) return t", json!([3, 2, 1])),
        ] {
            check(&[(&format!("local t = {table} {source}"), expected)]);
        }
    }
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
