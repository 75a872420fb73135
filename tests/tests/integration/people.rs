//! A team on real apps: who is named, who can take what back, and what outlives a restore.

use candid::Principal;
use neutron_protocol::{
    Code,
    admin::Pulse,
    approval::{Approval, ApprovalDetail, ApprovalRequest, Decision},
    call::Target,
    history::{Activity, ActivityRequest, Filter, UndoRequest},
    people::{Pairing, Role, Terms},
};
use neutron_tests::{
    cli::{Dev, error_of, json_of, neutron, stdout_of},
    draft::Draft,
    instance::{Actor, Instance},
};
use serde_json::{Value, json};

use crate::READ_WRITE;

/// Gives their device and their id. They are named after their role and their first app.
pub fn colleague(instance: &Instance, role: Role, apps: &[&str]) -> (Principal, u64) {
    let name = format!("{role} of {}", apps[0]);
    let (device, apps) =
        (Principal::self_authenticating(&name), apps.iter().map(|it| it.parse().unwrap()));
    let terms = Terms { name, role, apps: apps.collect() };
    let Pairing { link, person, .. } = instance.admin("person_invite", (terms,)).unwrap();
    instance.update::<()>(device, "pair_claim", (link.split_once("#pair=").unwrap().1,)).unwrap();
    (device, person.unwrap().id)
}

#[test]
fn each_sees_and_undoes_their_own_changes_and_an_owner_everyones() {
    let instance = Instance::start();
    let [(member, _), (reviewer, _)] =
        [Role::Member, Role::Reviewer].map(|role| colleague(&instance, role, &["notes"]));
    let page = |signer| Actor { signer, ..instance.frame_of("notes", false) };
    for writer in [page(member), page(reviewer), instance.owner.into()] {
        instance.call(writer, "notes_create", json!({"title": "Note"})).unwrap();
    }
    // Two people in one app's page are two authors.
    let blind = instance.call(page(reviewer), "notes_update", json!({"id": 1, "body": "Mine"}));
    assert_eq!(blind, Err(Code::Conflict));

    let read = |reader| {
        let request = ActivityRequest { credential: None, filter: Filter::default() };
        instance.update::<Activity>(reader, "activity", (request,)).unwrap().entries
    };
    let actors = |reader| Vec::from_iter(read(reader).into_iter().map(|entry| entry.actor));
    assert_eq!(
        actors(instance.owner),
        ["person:Owner", "person:reviewer of notes", "person:member of notes"]
    );
    assert_eq!(actors(member), ["person:member of notes"]);
    let undone = read(instance.owner).into_iter().map(|entry| {
        let request = UndoRequest {
            filter: Filter { row: Some(entry.row), ..Filter::default() },
            is_trial: false,
        };
        instance.update::<Activity>(member, "undo", (request,)).unwrap().entries.len()
    });
    assert_eq!(Vec::from_iter(undone), [0, 0, 1]);
    assert_eq!(instance.run("notes_search", json!({}))["matches"].as_array().unwrap().len(), 2);
}

#[test]
fn a_persons_calls_stay_theirs_when_names_change() {
    let instance = Instance::start();
    let [ann, bo] =
        [Role::Member, Role::Reviewer].map(|role| colleague(&instance, role, &["notes"]));
    let write_as = |(who, id): (Principal, u64), name: &str| {
        let apps = vec!["notes".parse().unwrap()];
        let terms = Terms { name: name.into(), role: Role::Member, apps };
        instance.admin::<()>("person_change", (id, terms)).unwrap();
        instance.call(who, "notes_create", json!({"title": "Note"})).unwrap();
    };
    [(ann, "Ann"), (ann, "Anna"), (bo, "Ann")].into_iter().for_each(|it| write_as(it.0, it.1));
    let by =
        |actor: &str| Filter { actor: Some(actor.into()), since_ms: Some(0), ..Filter::default() };
    let actors = |actor: &str| {
        let request = ActivityRequest { credential: None, filter: by(actor) };
        let page: Activity = instance.admin("activity", (request,)).unwrap();
        Vec::from_iter(page.entries.into_iter().map(|entry| entry.actor))
    };
    assert_eq!(actors("person:Anna"), ["person:Anna"; 2]);
    assert_eq!(actors("person:Ann"), ["person:Ann"]);

    let request = UndoRequest { filter: by("person:Anna"), is_trial: false };
    instance.admin::<Activity>("undo", (request,)).unwrap();
    assert_eq!(instance.run("notes_search", json!({}))["matches"][0]["id"], 3);
    assert_eq!(instance.run("notes_search", json!({}))["matches"][1], json!(null));

    let removed = format!("removed:Ann#{}", bo.1);
    instance.admin::<()>("person_remove", (bo.1,)).unwrap();
    write_as(ann, "Ann");
    assert_eq!(actors("person:Ann"), ["person:Ann"; 3]);
    assert_eq!(actors(&removed), [removed]);
}

fn ask(instance: &Instance, actor: &Actor, tool: &str, arguments: Value) -> Approval {
    let (target, arguments) = (Target::Tool(tool.into()), arguments.to_string());
    let credential = actor.credential.clone();
    let request = ApprovalRequest { credential, target, arguments, note: None, then: None };
    instance
        .update::<ApprovalDetail>(actor.signer, "approval_request", (request,))
        .unwrap()
        .approval
}

#[test]
fn a_request_cannot_be_recalled_only_if_its_app_says_so() {
    let instance = Instance::start();
    instance.install(&Draft::revenue());
    instance.run("crm.domains.add", json!({"domain": "a.example"}));
    let agent = instance.holding(&instance.token("agent", READ_WRITE));
    let [lower, higher] = [1, 31].map(|cap| {
        ask(
            &instance,
            &agent,
            "crm.domains.update",
            json!({"domain": "a.example", "daily_cap": cap}),
        )
    });
    assert_eq!(
        (lower.wire, higher.wire.unwrap()),
        (None, "a higher cap lets more letters leave".into())
    );
    let cap = || instance.run("crm.domains.list", json!({}))["domains"][0]["daily_cap"].take();
    assert_eq!(cap(), 30, "trying wrote nothing");
    for (id, expected) in [(lower.id, 1), (higher.id, 31)] {
        let decision =
            Decision { credential: None, id, approve: true, reason: None, left_out: None };
        instance.admin::<ApprovalDetail>("approval_decide", (decision,)).unwrap();
        assert_eq!(cap(), expected);
    }
}

#[test]
fn only_an_owner_waives_review() {
    let instance = Instance::start();
    instance.install(&Draft::revenue());
    let (reviewer, _) = colleague(&instance, Role::Reviewer, &["revenue"]);
    instance.run("crm.campaigns.create", json!({"name": "c"}));
    let set = |who: Principal, policy| {
        let setup = json!({"id": "c", "review_policy": policy, "confirm_no_human_review": true});
        instance.call(who, "crm.campaigns.setup_put", setup).err()
    };
    assert_eq!([set(reviewer, "none"), set(instance.owner, "none")], [Some(Code::OwnerOnly), None]);

    // A reviewer is never offered it.
    let agent = instance.holding(&instance.token("agent", READ_WRITE));
    let offered = ["none", "every_letter"].map(|policy| {
        let setup = json!({"id": "c", "review_policy": policy, "confirm_no_human_review": true});
        let id = ask(&instance, &agent, "crm.campaigns.setup_put", setup).id;
        let pulse: Pulse = instance.query(reviewer, "pulse", ()).unwrap();
        pulse.pending_approvals.contains(&id)
    });
    assert_eq!(offered, [false, true]);

    // Nor by taking back their own return to review.
    assert_eq!(set(reviewer, "every_letter"), None);
    let filter = Filter { row: instance.rows().last().map(|row| row.id), ..Filter::default() };
    let undone: Activity =
        instance.update(reviewer, "undo", (UndoRequest { filter, is_trial: false },)).unwrap();
    assert!(undone.entries[0].obstacle.is_some());
}

#[test]
fn an_owner_manages_people_at_the_terminal_and_a_restore_keeps_the_present_ones() {
    let folder = tempfile::tempdir().unwrap();
    let _dev = Dev::start(folder.path());
    let command = |line: &str| neutron(folder.path(), &Vec::from_iter(line.split(' ')));
    let run = |line: &str| json_of(&mut command(line));
    let refusal = |line: &str| error_of(&mut command(line))["error"].to_string();
    let people = || stdout_of(&mut command("people list"));

    assert!(people().contains("Terminal key"));
    run("people change owner --rename Olga");
    assert!(stdout_of(&mut command("token list")).contains("Olga"));
    assert!(run("people invite Ann --role reviewer --apps revenue")["link"].is_string());
    assert!(refusal("people invite ann --role member --apps notes").contains("already named"));
    assert!(
        !command("people invite Bo --role reveiwer --apps notes")
            .output()
            .unwrap()
            .status
            .success()
    );
    assert!(refusal("people remove Olga").contains("Tokens: dev."));
    assert!(refusal("people remove Olga --yes").contains("last owner"));
    run("token mint narrow --tools notes_s*,fleet_health");
    assert_eq!(run("tools --as narrow")["tools"].as_array().unwrap().len(), 2);
    assert!(run("call fleet_health --as narrow").is_object());
    assert!(refusal("call crm.fleet.get --as narrow").contains("narrowed"));
    run(r#"call notes_create {"title":"Hers"}"#);
    assert_eq!(
        ["me", "olga"].map(|it| run(&format!("activity --actor {it}"))[0]["actor"].take()),
        ["person:Olga"; 2]
    );
    assert!(refusal("undo --actor olag --since 1h --yes").contains("nobody is named olag"));

    run("backup monday");
    run("people remove Ann --yes");
    run("people invite Bo --role member --apps notes");
    run("restore monday --yes");
    assert_eq!(["Olga", "Ann", "Bo"].map(|name| people().contains(name)), [true, false, true]);
    assert_eq!(run("people invite Cy --role owner")["person"]["id"], 4);
}
