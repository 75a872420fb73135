use neutron_package::{
    Archive, Limits,
    sections::{self, CERTIFICATE_VERSIONS},
};
use neutron_protocol::Refusal;
use serde_json::{Value, json};

fn run(function: &str, input: &Value) -> Result<Value, Refusal> {
    let bytes = |hex: &Value| hex::decode(hex.as_str().unwrap()).unwrap();
    match function {
        "archive" => {
            let archive = Archive::open(bytes(input), Limits::REMOTE)?;
            archive.files().map(|(path, _)| Ok((path, hex::encode(archive.read(path)?)))).collect()
        }
        "wasm_sections" => {
            let module = bytes(&input["wasm"]);
            let payloads = sections::find(&module, input["name"].as_str().unwrap())?;
            Ok(payloads.into_iter().map(hex::encode).collect())
        }
        "wasm_ensure" => {
            let mut module = bytes(input);
            sections::ensure(&mut module, CERTIFICATE_VERSIONS, b"2")?;
            Ok(hex::encode(module).into())
        }
        "wasm_assert" => {
            sections::assert(&bytes(input), CERTIFICATE_VERSIONS, b"2").map(|()| json!(true))
        }
        _ => panic!("no function is called {function}"),
    }
}

#[test]
fn every_case_passes() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("../vectors/packages.json")).unwrap();
    assert_eq!(cases.len(), 38);
    for case in cases {
        let outcome = match run(case["fn"].as_str().unwrap(), &case["input"]) {
            Ok(value) => json!({"ok": value}),
            Err(_) => json!({"error": "rejected"}),
        };
        assert_eq!(outcome, case["expect"], "{}: {}", case["name"], case["why"]);
    }
}
