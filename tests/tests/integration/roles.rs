//! Every role against every method of the kernel's Candid file, and every bundled tool.

use std::fs;

use candid::{
    IDLArgs, IDLValue, Principal, TypeEnv,
    types::{
        Type, TypeInner,
        value::{IDLField, VariantValue},
    },
};
use candid_parser::utils::CandidSource;
use neutron_protocol::{Code, Refusal, admin::MintRequest, people::Role};
use neutron_tests::{TRILLION, draft::Draft, instance::Instance, project_path};
use serde_json::json;

use crate::{people::colleague, person};

const EVERYONE: &[&str] = &["stranger", "token", "member", "reviewer", "owner"];

/// Who the file says that a method is for, by the heading above it. The owner here is no controller.
fn audience(interface: &str, method: &str) -> &'static [&'static str] {
    let above = interface.split_once(&format!("\n  {method} : (")).unwrap().0;
    let heading =
        above.lines().rfind(|it| it.starts_with("  // For ") || it.starts_with("  // The rest"));
    let from = [
        ("For anyone", 0),
        ("For people, tokens and apps", 1),
        ("For people", 2),
        ("The rest is for owners", 4),
        ("For apps", 5),
        ("For whoever holds", 5),
        ("For the proxy", 5),
        ("For the runner", 5),
        ("For a controller", 5),
        ("For an owner who is a controller", 5),
    ];
    let found = from.iter().find(|(words, _)| heading.unwrap()[5..].starts_with(words));
    &EVERYONE[found.unwrap_or_else(|| panic!("{method} is under {heading:?}")).1..]
}

/// Arguments that decode, and with which a method that admits its caller changes nothing.
struct Arguments<'a> {
    types: &'a TypeEnv,
    method: &'a str,
    own_id: u64,
    /// The app whose frame asks, and its release.
    frame: (&'a str, u64),
}

impl Arguments<'_> {
    /// `place` is the path of labels, from the argument's position.
    fn value(&self, kind: &Type, place: &str) -> IDLValue {
        let field = |it: &candid::types::Field| IDLField {
            id: (*it.id).clone(),
            val: self.value(&it.ty, &format!("{place}.{}", it.id)),
        };
        let name = place.rsplit('.').next().unwrap();
        match self.types.trace_type(kind).unwrap().as_ref() {
            TypeInner::Null => IDLValue::Null,
            TypeInner::Opt(_) => IDLValue::None,
            TypeInner::Bool => IDLValue::Bool(false),
            TypeInner::Vec(_) => IDLValue::Vec(Vec::new()),
            TypeInner::Principal => IDLValue::Principal(Principal::management_canister()),
            TypeInner::Record(fields) => IDLValue::Record(fields.iter().map(field).collect()),
            TypeInner::Variant(cases) => {
                IDLValue::Variant(VariantValue(field(&cases[0]).into(), 0))
            }
            TypeInner::Text => IDLValue::Text(self.text(place, name)),
            _ => IDLValue::Number(match (self.method, name) {
                ("person_change" | "device_put", _) => self.own_id.to_string(),
                (_, "release") => self.frame.1.to_string(),
                _ => "0".into(),
            }),
        }
    }

    fn text(&self, place: &str, name: &str) -> String {
        match (self.method, name) {
            (_, "sha256") | ("app_approve", "1") => return "0".repeat(64),
            ("connection_acquire" | "vetkey_derive", "app") => self.frame.0,
            ("connection_acquire", "1") => "openrouter",
            ("call_query", _) if place.contains("target") => "notes_search",
            (_, "arguments") => "{}",
            (_, "kind") => "webhooks",
            (_, "job") => "backup",
            (_, "verdict") => "ask",
            ("broker_https" | "broker_provider", "method") => "get",
            (_, "name") => "",
            _ => "absent",
        }
        .into()
    }
}

fn is_turned_away(method: &str, reply: Result<Vec<u8>, String>) -> bool {
    let codes = [Code::Unauthenticated, Code::OwnerOnly, Code::NotAQuery];
    match reply {
        Ok(reply) => matches!(
            candid::decode_one::<Result<candid::Reserved, Refusal>>(&reply),
            Ok(Err(refusal)) if codes.contains(&refusal.code)
        ),
        // The ingress filter refuses by trapping. It knows no webhook of this name.
        Err(trap) if codes.iter().any(|code| trap.contains(code.as_str())) => true,
        Err(_) if method == "http_request_update" => false,
        Err(trap) => panic!("{method} failed: {trap}"),
    }
}

#[test]
fn each_method_admits_those_whom_the_interface_says_it_is_for() {
    let instance = Instance::start();
    instance.install(&Draft::agent());
    let agent = MintRequest {
        name: "agent".into(),
        scopes: Some(Role::Owner.scopes()),
        principal: Some(person(1)),
        ..MintRequest::default()
    };
    instance.admin::<candid::Reserved>("token_mint", (agent,)).unwrap();
    let people = [Role::Member, Role::Reviewer, Role::Owner]
        .map(|role| colleague(&instance, role, &["agent", "notes"]));
    let callers = Vec::from_iter([(person(2), 0), (person(1), 0)].into_iter().chain(people));

    let interface = fs::read_to_string(project_path("candid/kernel.did")).unwrap();
    let (types, service) = CandidSource::Text(&interface).load().unwrap();
    let service = service.unwrap();
    for (method, signature) in types.as_service(&service).unwrap() {
        let function = types.as_func(signature).unwrap();
        let app = if method == "connection_acquire" { "agent" } else { "notes" };
        let frame = (app, instance.app(app).release);
        let admits = |(signer, own_id): (Principal, u64)| {
            let making = Arguments { types: &types, method, own_id, frame };
            let values =
                function.args.iter().enumerate().map(|(at, it)| making.value(it, &at.to_string()));
            let arguments = IDLArgs::new(&Vec::from_iter(values));
            let arguments = arguments.to_bytes_with_types(&types, &function.args).unwrap();
            let (pic, kernel) = (&instance.pic, instance.kernel);
            let reply = match function.is_query() {
                true => pic.query_call(kernel, signer, method, arguments),
                false => pic.submit_call(kernel, signer, method, arguments).and_then(|call| {
                    pic.await_call(
                        instance.serve_until_done(call, |_| neutron_tests::outcalls::unreachable()),
                    )
                }),
            };
            !is_turned_away(method, reply.map_err(|no| no.reject_message))
        };
        let admitted = EVERYONE.iter().zip(&callers).filter(|(_, caller)| admits(**caller));
        assert_eq!(
            Vec::from_iter(admitted.map(|it| *it.0)),
            audience(&interface, method),
            "{method}"
        );
    }
}

#[test]
fn each_tool_is_open_to_the_roles_that_its_marks_and_their_apps_allow() {
    let instance = Instance::start();
    instance.pic.add_cycles(instance.kernel, 5 * TRILLION);
    instance.install_together(&[&Draft::revenue(), &Draft::work()]).unwrap();
    let teams = [&["revenue"][..], &["notes", "work"]];
    let people = teams.map(|apps| {
        [Role::Member, Role::Reviewer].map(|role| (role, apps, colleague(&instance, role, apps).0))
    });
    let gates =
        [Code::UnknownTool, Code::NotGranted, Code::OwnerOnly, Code::NeedsWire, Code::MissingScope];
    let mut seen = Vec::new();
    for (app, tool) in
        instance.catalog(instance.owner).descriptors().filter(|(_, tool)| tool.name != "run")
    {
        let marks = &tool.annotations;
        let calls = people
            .as_flattened()
            .iter()
            .map(|it| (it, instance.submit(it.2, &tool.name, json!({}), None)));
        for (&(role, apps, _), call) in Vec::from_iter(calls) {
            let expected = match apps.contains(&app.as_str()) {
                false if marks.visibility.is_some() => Some(Code::UnknownTool),
                false => Some(Code::NotGranted),
                true if marks.owner_only => Some(Code::OwnerOnly),
                true if role == Role::Member
                    && marks.wire.as_ref().is_some_and(|it| it.when.is_none()) =>
                {
                    Some(Code::NeedsWire)
                }
                true => None,
            };
            let refusal =
                instance.finish(call).err().map(|no| no.code).filter(|it| gates.contains(it));
            assert_eq!(refusal, expected, "a {role} of {apps:?} called {}", tool.name);
            seen.push(expected);
        }
    }
    assert!(
        [None, Some(Code::NotGranted), Some(Code::OwnerOnly), Some(Code::NeedsWire)]
            .iter()
            .all(|it| seen.contains(it))
    );
}
