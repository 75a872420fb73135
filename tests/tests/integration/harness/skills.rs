use std::{collections::BTreeSet, fs};

use neutron_protocol::identity::Bearer;
use neutron_tests::{
    cli::{Dev, json_of},
    mcp::{rpc, send},
    project_path,
};
use serde_json::{Value, json};

use super::{Machine, piped, printed};

const VENDORS: [&str; 5] =
    ["clayinbox", "cold-email-fleet", "primeforge", "salesforge", "warmforge"];

fn skill(name: &str) -> String {
    fs::read_to_string(project_path(&format!("revenue-engine/skills/{name}/SKILL.md"))).unwrap()
}

fn all_skills() -> Vec<(String, String)> {
    let folders = fs::read_dir(project_path("revenue-engine/skills")).unwrap();
    let names = folders.map(|it| it.unwrap().file_name().into_string().unwrap());
    names.map(|name| (name.clone(), skill(&name))).collect()
}

fn section<'a>(text: &'a str, title: &str) -> Option<&'a str> {
    text.split("\n## ").find_map(|section| section.strip_prefix(title))
}

fn first_paragraph(text: &str) -> String {
    text.trim().split("\n\n").next().unwrap().into()
}

#[test]
fn the_seven_skills_have_their_parts() {
    let skills = all_skills();
    assert_eq!(skills.len(), 7);
    for (name, text) in &skills {
        assert!(text.starts_with(&format!("---\nname: {name}\ndescription: ")), "{name}");
        let description = &text.lines().nth(2).unwrap()["description: ".len()..];
        // Either would end a plain YAML value early.
        assert!(!description.contains(": ") && !description.contains(" #"), "{name}");
        assert_eq!(text.lines().nth(3), Some("---"), "{name}");
    }
    let rules =
        BTreeSet::from(VENDORS.map(|it| first_paragraph(section(&skill(it), "The rule").unwrap())));
    assert_eq!(rules.len(), 1, "{rules:?}");
    assert!(VENDORS.iter().all(|it| section(&skill(it), "Unconfirmed").is_some()));
    let playbook = skill("neutron-revenue");
    for journey in 1..=15 {
        let text = section(&playbook, &format!("{journey}. ")).unwrap();
        assert!(text.contains('`') && text.contains("\n> "), "journey {journey}");
    }
}

/// One call for each refusal that a skill quotes, on the demo campaign.
fn mistakes() -> Vec<(&'static str, &'static str, Value)> {
    let (file, step) = ("email\na@b.example", json!({"subject": "{{frist}}", "body_text": "x"}));
    vec![
        ("POST", "../tokens", json!({})),
        ("PATCH", "domains/new.demo.example", json!({"reply_to": "a@b.example"})),
        ("PATCH", "domains/new.demo.example", json!({"daily_cap": 99})),
        ("PUT", "fleet/mailboxes", json!({"address": "sales@new.demo.example", "daily_cap": 99})),
        ("POST", "identities", json!({})),
        ("POST", "claims/1/approve", json!({})),
        ("PUT", "campaigns/demo/setup", json!({"identity_pool": []})),
        ("POST", "people/import", json!({"campaign": "demo", "csv": file, "dry_run": false})),
        ("POST", "people/resolve-email", json!({"email": "a@b.example", "allow_spend": true})),
        ("PUT", "campaigns/demo/sequence", json!({"steps": [step]})),
        ("POST", "campaigns/demo/activate", json!({})),
        ("POST", "campaigns", json!({"name": "empty"})),
        ("POST", "campaigns/empty/enrol", json!({})),
        ("POST", "sends/1/approve", json!({})),
        ("POST", "inbox/touches/2/label", json!({"label": "TO_TRIAGE"})),
        ("POST", "inbox/drafts", json!({"person_id": 10_000_009, "body_text": "x"})),
        ("POST", "deals/10000002/advance", json!({"state": "MEETING"})),
        ("GET", "campaigns/absent/overview", json!({})),
        ("POST", "domains/old.demo.example/resume", json!({})),
        ("POST", "fleet/mailboxes/sales@old.demo.example/resume", json!({})),
    ]
}

#[test]
fn every_tool_route_and_refusal_that_a_skill_names_is_a_live_one() {
    let machine = Machine::new();
    let dev = Dev::start_with(&machine.home, &["--demo"]);
    let (gateway, bearer) = (dev.gateway(), dev.bearer());

    let mut live = BTreeSet::from(["POST /api/admin/tokens".to_owned()]);
    let listed = send(gateway.post_mcp(&bearer).json(&rpc("tools/list", json!({})))).json;
    let all = json_of(&mut machine.neutron(&["tools"]));
    for tool in [&listed["result"], &all].iter().flat_map(|it| it["tools"].as_array().unwrap()) {
        live.insert(tool["name"].as_str().unwrap().into());
        let route = &tool["annotations"]["neutron:route"];
        let route = route["method"].as_str().zip(route["path"].as_str());
        live.extend(route.map(|(method, path)| format!("{method} {path}")));
    }

    let mut heard = String::new();
    for (method, path, body) in mistakes() {
        let path = format!("/api/admin/crm/{path}").replace("crm/../", "");
        let request = json!({"method": method, "path": path, "body": body});
        heard += &gateway.call(&bearer, "admin_request", request)["content"].to_string();
    }
    let reader = Bearer::presented(&machine.mint("reader", &["--scopes", "read"]));
    let write = json!({"method": "POST", "path": "/api/notes", "body": {"title": "x"}});
    heard += &gateway.call(&reader, "api_request", write)["content"].to_string();
    let mut connect = machine.neutron(&["connect", "claude", "--url", dev.field("mcp_url")]);
    heard += &printed(&piped(&mut connect, &format!("nck_{}", "A".repeat(43))));

    let figures = |tool, arguments| json_of(&mut machine.neutron(&["call", tool, arguments]));
    let status = figures("campaign_status", r#"{"campaign": "demo"}"#);
    let overview = figures("crm.campaigns.overview", r#"{"id": "demo"}"#);
    let playbook = skill("neutron-revenue");
    assert_eq!(
        section(&playbook, "14. ").unwrap().contains("`crm.campaigns.overview` adds the letters"),
        status["letters"] != overview["letters"],
        "the skill says where the letters are counted"
    );

    let (mut names, mut refusals) = (0, 0);
    for (name, text) in all_skills() {
        let prose = Vec::from_iter(text.split("```").step_by(2)).concat();
        for span in prose.split('`').skip(1).step_by(2) {
            let is_name = span.bytes().all(|it| it.is_ascii_lowercase() || b"._".contains(&it));
            if is_name || span.contains(" /api/") {
                assert!(live.contains(span), "{name} names {span}");
                names += 1;
            }
        }
        for refusal in prose.lines().filter_map(|line| line.strip_prefix("> ")) {
            assert!(heard.contains(refusal), "{name} quotes {refusal:?}, which is not in {heard}");
            refusals += 1;
        }
    }
    assert!(names > 60 && refusals >= 20, "{names} names, {refusals} refusals");
}
