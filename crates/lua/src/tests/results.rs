use neutron_protocol::run::RESULT_CHARACTERS;

use super::*;

fn characters(outcome: &Outcome) -> usize {
    outcome.result.as_ref().unwrap().chars().count() + outcome.printed.chars().count()
}

#[test]
fn nothing_is_null_and_only_the_first_value_counts() {
    assert_eq!(run("").result.unwrap(), "null");
    assert_eq!(run("return 1, print").result.unwrap(), "1");
}

#[test]
fn a_result_that_just_fits_is_whole() {
    assert_eq!(value("return ('é'):rep(47998)"), "é".repeat(47_998));
}

#[test]
fn an_overlong_result_is_a_string_with_its_true_length() {
    for (source, starts, length) in [
        ("return ('é'):rep(47999)", "éé", 47_999),
        ("return ('\"\\1\\n😀'):rep(20000)", "\"\u{1}\n😀", 80_000),
        ("return {('é'):rep(50000)}", "[\"éé", 50_004),
    ] {
        let outcome = run(source);
        assert!((RESULT_CHARACTERS - 6..=RESULT_CHARACTERS).contains(&characters(&outcome)));
        let text: String = serde_json::from_str(&outcome.result.unwrap()).unwrap();
        assert!(text.starts_with(starts));
        assert!(text.ends_with(&format!("[truncated: the result had {length} characters]")));
    }
}

#[test]
fn prints_get_the_room_that_the_result_leaves() {
    for result in [1, 40_000, 90_000] {
        let outcome =
            run(&format!("for _ = 1, 100 do print(('é'):rep(999)) end return ('a'):rep({result})"));
        assert_eq!(characters(&outcome), RESULT_CHARACTERS);
        assert!(outcome.printed.ends_with("[truncated: what was printed had 100000 characters]"));
        assert_eq!(outcome.result.unwrap().contains("truncated"), result == 90_000);
    }
}

#[test]
fn an_overlong_error_is_cut() {
    let message = failure("error(('é'):rep(1e5))");
    assert!(message.ends_with("had 100000 characters]") && message.chars().count() < 2_100);
}

#[test]
fn secrets_under_keys_are_stripped() {
    let source = "return {password = 1234, list = {{accessToken = 'a', ['X-Api-Key'] = {'b'}}},
        tokens = 5, token_count = 'five', has_password = true, cost_per_token = 2, nck_12ab = 1}";
    assert_eq!(
        value(source),
        json!({
            "password": "[redacted]",
            "list": [{ "accessToken": "[redacted]", "X-Api-Key": "[redacted]" }],
            "tokens": 5, "token_count": "five", "has_password": true, "cost_per_token": 2,
            "[redacted]": 1,
        })
    );
}

#[test]
fn secrets_in_text_are_stripped_from_results_prints_and_errors() {
    for (text, clean) in [
        ("use nck_0123abcd.", "use [redacted]."),
        ("a%20nck_0123abcd", "a%20[redacted]"),
        ("sent Bearer abc.d-é/f= to them", "sent Bearer [redacted] to them"),
        ("Authorization: Bearer abc", "Authorization: Bearer [redacted]"),
        ("authorization: Basic YTpi", "authorization: Basic [redacted]"),
        ("/x?api_key=abc&page=2", "/x?api_key=[redacted]&page=2"),
        ("DB_PASSWORD = hunter now", "DB_PASSWORD = [redacted] now"),
        ("password: hunter2 is wrong", "password: [redacted] is wrong"),
        (r#"{"secret":"a \" b","n":1}"#, r#"{"secret":"[redacted]","n":1}"#),
        ("token='é b' left", "token='[redacted]' left"),
    ] {
        assert_eq!(value(&format!("return [[{text}]]")), clean);
        assert_eq!(run(&format!("print([[{text}]])")).printed, format!("{clean}\n"));
        assert_eq!(failure(&format!("error([[{text}]])")), format!("line 1: {clean}"));
    }
}

#[test]
fn a_text_that_a_call_returned_loses_only_our_own_bearers() {
    let source = "local text = c:tool('notes_get', {body = 'password: sun1 nck_12ab'}).with.body
        return {text, text .. ' too'}";
    assert_eq!(
        value(source),
        json!(["password: sun1 [redacted]", "password: [redacted] [redacted] too"])
    );
    let batch = "local call = {tool = 'notes_get', args = {body = 'password: sun1'}}
        return require('_lib').batch({call})[1].with.body";
    assert_eq!(value(batch), "password: sun1");
}

#[test]
fn harmless_text_is_left_alone() {
    for text in [
        "tokens=5, max_tokens: 7",
        "no such token: mint one",
        "the bearer of bad news",
        "a bearer starts with nck_",
        r#"{"has_password":true}"#,
        "the secretary: Zoë, token:",
    ] {
        assert_eq!(value(&format!("return [[{text}]]")), text);
    }
}

#[test]
fn a_secret_is_stripped_before_it_could_be_cut_in_two() {
    let result = run("return ('nck_0123456789abcdef '):rep(5000)").result.unwrap();
    assert!(result.contains("truncated") && !result.contains("nck"));
}
