use neutron_protocol::{AppId, Digest};
use serde_json::{Value, json};

#[test]
fn the_conformance_vectors_hold() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("vectors/names.json")).unwrap();
    assert!(!cases.is_empty());
    for case in cases {
        let input = case["input"].as_str().unwrap();
        let actual = match case["fn"].as_str().unwrap() {
            "app_id_valid" => json!(AppId::is_well_formed(input)),
            "sha256" => json!(Digest::of(input)),
            other => panic!("no function for {other}"),
        };
        assert_eq!(actual, case["expect"]["ok"], "{}", case["name"]);
    }
}

#[test]
fn a_physical_name_keeps_the_app_and_the_function_apart() {
    let app: AppId = "my_app".parse().unwrap();
    assert_eq!(app.physical_name("_x__Y"), "app_my_app___x__Y");
}
