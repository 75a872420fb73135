use super::*;
use crate::check_syntax;

#[test]
fn an_error_names_the_scripts_own_line() {
    for (source, says) in [
        ("local x = = 1", "unexpected symbol near '='"),
        ("return nothing.here", "attempt to index a nil value (global 'nothing')"),
        ("error('plain')", "plain"),
        ("error('bare', 0)", "bare"),
        ("error({why = 1})", r#"{"why":1}"#),
        ("error()", "nil"),
        ("assert(false, 'asserted')", "asserted"),
        ("return ('a'):find('[')", "malformed pattern"),
        ("return ('a'):sub({})", "bad argument #1 to 'sub'"),
        ("table.insert(nil, 1, 1)", "bad argument #1 to 'insert'"),
        ("return c:request('GET')", "to 'request'"),
        ("return c:request('FETCH', '/api/a')", "bad method: expected one of GET"),
        ("return c:tool('a', {1, 2})", "a call's arguments are a table with named fields"),
        ("return c:tool('a', {f = print})", "arguments.f is a function"),
        ("return c:tool('a', {s = ('x'):rep(1 << 20)})", "too many to send at once"),
        ("return c:notes_get(1, 2)", "notes_get takes (id, table), and was given 2"),
        ("return c:notes_get(1.5)", "must be text or an integer"),
        ("return c:batch{'GET', '/api/a'}", "call 1 of the batch must be"),
        ("return c:batch{{'GET', '/api/a'}, nil, {'GET', '/api/b'}}", "call 2 of the batch"),
        ("return json.parse('{')", "bad JSON"),
        ("return json.parse(('['):rep(1000))", "bad JSON: recursion limit"),
        ("require('assay.shell')", "module 'assay.shell' is not available: there are _lib, "),
        ("coroutine.yield()", "attempt to yield from outside a coroutine"),
        ("coroutine.wrap(function() c:tool('a') error('inside') end)()", "inside"),
        ("table.sort({1, 2}, function() c:tool('a') end)", "from inside a callback"),
        ("string.gsub('a', 'a', coroutine.wrap(function() c:tool('a') end))", "inside a callback"),
        ("setmetatable({}, {__gc = print})", "__gc is not available"),
        ("setmetatable({}, {__mode = 'k'})", "__mode is not available"),
        ("getmetatable(json.array()).__gc = print", "attempt to index a string value"),
    ] {
        let message = failure(&format!("\nlocal a = 1\n{source}"));
        assert!(message.starts_with("line 3: ") && message.contains(says), "{source}: {message}");
    }
}

#[test]
fn a_value_that_is_not_json_is_named() {
    for (source, says) in [
        ("local t = {a = {}} t.a[1] = t return t", "result.a[1] is a table that contains itself"),
        ("local t = {} for _ = 1, 200 do t = {t} end return t", "… is nested more than 100 deep"),
        ("return {n = 0 / 0}", "result.n is NaN"),
        ("return {1, 1 / 0}", "result[2] is infinite"),
        ("return print", "result is a function"),
        ("return {s = '\\255'}", "result.s is not valid UTF-8"),
        ("return {[true] = 1}", "result has a boolean as a key"),
        ("return {[2] = 1, ['2'] = 1}", "the same key as a number and as text"),
        ("return json.array{a = 1}", "has a key that is no index"),
    ] {
        let message = failure(&format!("\n{source}"));
        assert!(message.starts_with("line 2: ") && message.contains(says), "{source}: {message}");
    }
    assert_eq!(value("local t = {} return {t, t}"), json!([{}, {}]));
}

#[test]
fn a_procedure_is_named_by_its_file() {
    let request = RunRequest { file: Some("procedures/a.lua".into()), ..request("\nerror('no')") };
    let refusal = finish(start(&runtime(), request)).0.result.unwrap_err();
    assert_eq!(refusal.message, "procedures/a.lua:2: no");
}

#[test]
fn a_line_is_right_far_into_a_script() {
    let source = format!("{}{}error({{}})", "a = 1\n".repeat(500), "\n".repeat(500));
    assert_eq!(failure(&source), "line 1001: {}");
}

#[test]
fn a_runaway_traps_on_its_line_and_cannot_catch_that() {
    for source in [
        "while true do end",
        "while true do pcall(function() while true do end end) end",
        "coroutine.resume(coroutine.create(function() coroutine.wrap(function() ::a:: goto a end)() end))",
    ] {
        let message = trap(&format!("\n{source}\nreturn 1"));
        assert!(message.starts_with("<stopped>line 2: "), "{source}: {message}");
        assert!(message.ends_with("</stopped>"), "{message}");
    }
}

#[test]
fn syntax_is_checked_without_running() {
    assert_eq!(check_syntax("a.lua", "while true do end"), Ok(()));
    assert_eq!(
        check_syntax("a.lua", "\nif x then\nreturn +"),
        Err(Code::InvalidProcedure.because("a.lua:3: unexpected symbol near '+'"))
    );
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    for text in ["\u{feff}\nx = = 1", "\r\nx = = 1\r\n", "\u{feff}#!/usr/bin/env lua\r\nx = = 1"] {
        let message = check_syntax("a.lua", text).unwrap_err().message;
        assert_eq!(message, "a.lua:2: unexpected symbol near '='");
    }
    assert_eq!(value("return [[a\r\nb]]"), "a\nb");
}

#[test]
fn bytecode_and_overlong_or_overdeep_text_are_refused() {
    for (text, says) in [
        ("\x1bLuaT\0".to_owned(), "a.lua:1: this is bytecode"),
        ("\u{feff}\x1bLuaT\0".to_owned(), "a.lua:1: this is bytecode"),
        (" ".repeat(65_537), "a.lua:1: the text has 65537 bytes"),
        (format!("\n\nreturn {}\n\n", "(".repeat(5_000)), "a.lua:3: this is nested too deeply"),
    ] {
        let message = check_syntax("a.lua", &text).unwrap_err().message;
        assert!(message.starts_with(says), "{message}");
    }
}

#[test]
fn a_syntax_error_does_not_repeat_the_source() {
    let message = failure(&format!("return '{}\n", "words ".repeat(100)));
    assert!(message.starts_with("line 1: unfinished string") && message.len() < 70, "{message}");
}
