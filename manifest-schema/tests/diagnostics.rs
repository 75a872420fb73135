//! What an author is told about a file, as people really type and save them.

mod common;

use common::{TYPICAL, app, faults, only_fault, parse};
use neutron_manifest::{Context, MOST_BYTES, MOST_FAULTS, Manifest};
use neutron_protocol::{Code, Refusal, text::is_hidden};
use serde_json::{Value, json};

const SMALL: &str =
    "{\n  \"format\": 3,\n  \"id\": \"notes\",\n  \"name\": \"Notes\",\n  \"version\": 100\n}\n";

#[track_caller]
fn check(written: &str, instead: &str, expected: &str) {
    let text = SMALL.replace(written, instead);
    assert_eq!(only_fault(&text).to_string(), expected);
    let from_windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    assert_eq!(only_fault(from_windows).to_string(), expected);
}

#[test]
fn every_fault_comes_at_once_in_the_order_of_the_file() {
    let text = TYPICAL
        .replace("10203", "\"1.2.3\"")
        .replace("\"title\": \"Today\"", "\"titel\": \"Tödäy\", \"path\": 7")
        .replace("\"remove\": { \"type\": \"update\"", "\"remove\": { \"type\": \"Update\"")
        .replace("\"read\", \"save\"]", "\"raed\", \"save\"]");
    let refusal = Refusal::from(Manifest::parse(text.as_bytes(), Context::Source).unwrap_err());
    assert_eq!(refusal.code, Code::InvalidManifest);
    assert_eq!(
        refusal.message.lines().collect::<Vec<_>>(),
        [
            "neutron.json:5:14: /version: a version is one integer, from 100, and not the string `1.2.3`; write 10203, which is 1.2.3",
            "neutron.json:9:22: /tiles/0/titel: `titel` is not a member here; did you mean `title`?",
            "neutron.json:9:48: /tiles/0/path: `7` is not allowed here; write a path below web/ such as `static/icon.png`, of letters, digits, `_`, `.`, `-` and `/`, with no empty, `.` or `..` part (1 to 120 characters)",
            "neutron.json:17:25: /func/remove/type: the string `Update` is not allowed here; did you mean `update`?",
            "neutron.json:24:63: /capabilities/preapproved_self_calls/methods/1: `raed` is not in `func`; did you mean `read`?",
        ]
    );
}

#[test]
fn a_byte_order_mark_and_crlf_read_as_clean() {
    let packaged = |text: &str| {
        Manifest::parse(text.as_bytes(), Context::Source).unwrap().packaged("none", &[])
    };
    assert_eq!(packaged(&format!("\u{FEFF}{}", TYPICAL.replace('\n', "\r\n"))), packaged(TYPICAL));
}

#[test]
fn other_encodings_are_named() {
    for text in [SMALL.to_owned(), format!("\u{FEFF}{SMALL}")] {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<u8> = text.encode_utf16().flat_map(order).collect();
            assert_eq!(only_fault(bytes).to_string(), "1:1: the file is UTF-16; save it as UTF-8");
        }
    }
    let latin1: Vec<u8> = SMALL.replace("Notes", "Café").chars().map(|c| c as u8).collect();
    assert_eq!(only_fault(latin1).to_string(), "4:15: the file is not UTF-8; save it as UTF-8");
}

#[test]
fn an_empty_file_is_named() {
    for text in ["", "\n", " \r\n\t", "\u{FEFF}"] {
        assert_eq!(only_fault(text).message, "the file is empty");
    }
}

#[test]
fn slips_of_syntax_are_named() {
    check("100", "100,", "5:17: JSON allows no trailing comma; remove it");
    check("100", "[100, ]", "5:18: JSON allows no trailing comma; remove it");
    check("3,", "3, // three", "2:16: JSON allows no comments; remove the comment");
    check("{", "/* app */ {", "1:1: JSON allows no comments; remove the comment");
    check("3,", "3", "3:3: a comma is missing before this; add it after the previous value");
    check("\"id\"", "id", "3:3: a key needs quotes; put it between `\"`");
    check(
        "\"notes\"",
        "'notes'",
        "3:9: JSON strings take double quotes; replace each `'` around it with `\"`",
    );
    check(
        "\"Notes\"",
        "Notes",
        "4:11: a word needs quotes, unless it is `true` or `false`; put it between `\"`",
    );
    check(
        "Notes\"",
        "Notes",
        "4:18: a string is still open at the end of the line; close it with `\"`",
    );
    check(
        "Notes",
        "a\\icon",
        "4:14: JSON has no such escape; write `/` in a path, and `\\\\` for a backslash",
    );
    check(
        "3,",
        "\u{A0}3,",
        "2:13: this is the invisible character U+00A0; delete it, or type a plain space",
    );
    check("100", "1.2.3", "5:17: a number has one point at most; write version 1.2.3 as 10203");
    check("}", "}}", "6:2: text follows the closing `}`; remove it");
    assert_eq!(only_fault(&SMALL[..30]).message, "the file ends too early");
}

#[test]
fn curly_quotes_are_named_wherever_they_stand() {
    let curly = |place| format!("{place}: this is a curly quote; type a straight `\"` instead");
    check("\"id\"", "“id”", &curly("3:3"));
    check("\"Notes\"", "“Notes”", &curly("4:11"));
    check("Notes\"", "Notes”", &curly("4:17"));
    check("id\"", "id”", &curly("3:6"));
    let quoting = app(json!({ "description": "Keeps “notes”" }));
    assert_eq!(parse(&quoting).description.unwrap(), "Keeps “notes”");
}

#[test]
fn a_missing_or_unknown_member_says_what_belongs_there() {
    check(
        "\"format\": 3,",
        "",
        "1:1: `format` is missing; add it. The manifest format, which is 3.",
    );
    check(
        "3,",
        "3, \"$schema\": \"x\",",
        "2:16: /$schema: `$schema` is not a member here; remove it, and name the schema in your editor's settings",
    );
    let fault = only_fault(app(json!({ "background": { "path": "a", "zzz": 1 } })).to_string());
    assert_eq!(fault.fix, "remove it; the members are `path`, `description`");
    let fault = only_fault(app(json!({ "updateSource": "aaaaa-aa" })).to_string());
    assert_eq!(fault.fix, "did you mean `update_source`?");
}

#[test]
fn of_a_repeated_key_the_last_is_at_fault() {
    let fault = only_fault(SMALL.replace("100", "100,\n  \"i\\u0064\": \"No\""));
    assert_eq!((fault.line, fault.column, fault.pointer.as_str()), (6, 14, "/id"));
}

#[test]
fn what_javascript_would_let_through_is_refused() {
    for name in ["constructor", "toString", "__proto__", "hasOwnProperty"] {
        assert_eq!(only_fault(app(json!({ name: {} })).to_string()).pointer, format!("/{name}"));
        let route = json!({
            "protocol": "feed", "id": "post", "handler": name, "mode": "update",
            "caller": "authenticated", "max_request_bytes": 1, "max_response_bytes": 1,
            "max_calls_per_hour": 1,
        });
        let mut manifest = app(json!({ "func": {}, "capabilities": {
            "preapproved_self_calls": { "api": 1, "methods": [name] },
            "public_ingress": { "api": 1, "routes": [route] },
        } }));
        let messages: Vec<_> =
            faults(manifest.to_string()).into_iter().map(|it| it.message).collect();
        assert_eq!(messages, vec![format!("`{name}` is not in `func`"); 2]);
        manifest["func"][name] = json!({});
        assert!(parse(&manifest).functions.contains_key(name));
    }
    for half in [r"\ud83d", r"\ude00", r"\ud83d x", r"\ud83d\u0041"] {
        let fault = only_fault(SMALL.replace("3,", &format!("3, \"description\": \"{half}\",")));
        assert_eq!(fault.message, "this escape is half of a surrogate pair");
    }
}

#[test]
fn no_key_has_a_private_meaning() {
    let wrapped = json!({ "$serde_json::private::RawValue": SMALL }).to_string();
    assert!(faults(wrapped).iter().any(|fault| fault.message == "`format` is missing"));
}

#[test]
fn size_depth_and_the_number_of_faults_are_bounded() {
    let padded = |size: usize| SMALL.to_owned() + &" ".repeat(size - SMALL.len());
    assert!(Manifest::parse(padded(MOST_BYTES).as_bytes(), Context::Source).is_ok());
    assert_eq!(only_fault(padded(MOST_BYTES + 1)).fix, "keep it within 262144");
    assert_eq!(only_fault("[".repeat(100_000)).message, "the JSON nests deeper than 16 levels");

    let crowded = app(json!({ "tiles": vec![json!({}); 50_000] })).to_string();
    let faults = Manifest::parse(crowded.as_bytes(), Context::Source).unwrap_err();
    assert_eq!(faults.iter().count(), MOST_FAULTS);
    assert!(faults.to_string().ends_with("checking stopped after 50 faults"));
}

#[test]
fn an_authors_text_stays_one_short_visible_line() {
    let nasty = format!("a/~\"\n\u{1b}[2J\u{202E}{}", "x".repeat(5000));
    let mut manifest = app(json!({ "id": nasty, "func": { &nasty: { "arg": [&nasty[..20]] } } }));
    manifest[&nasty] = Value::Null;
    let faults = faults(manifest.to_string());
    assert_eq!(faults.len(), 4);
    assert!(faults[0].pointer.starts_with("/a~1~0\"  [2J x"), "{}", faults[0]);
    for line in faults.iter().map(ToString::to_string) {
        assert!(line.len() < 700 && !line.chars().any(is_hidden), "{line}");
    }
}

#[test]
fn a_file_cut_anywhere_is_refused_at_a_place_inside_it() {
    let text = TYPICAL.replace("Today", "Tödäy").trim_end().as_bytes().to_vec();
    for cut in (0..text.len()).map(|end| &text[..end]) {
        assert!(only_fault(cut).line <= cut.split(|byte| *byte == b'\n').count());
    }
}
