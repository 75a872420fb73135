//! People, their roles and devices, and tokens that never exceed them.

use candid::Principal;
use neutron_kernel::Result;
use neutron_protocol::{
    Code,
    admin::MintRequest,
    approval::{Decision, State},
    call::Credential,
    identity::{CallerKind, Scope},
    people::{Role, Terms},
};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::json;

use crate::{
    HOUR, SCRIPTS,
    actor::{Actor, OWNER, confined_to, named, scoped},
    app::Draft,
    person,
    policy::approving,
    refusal,
    world::{PROXY, World, owner, script},
};

fn terms(name: &str, role: Role, apps: &[&str]) -> Terms {
    Terms { name: name.into(), role, apps: apps.iter().map(|app| app.parse().unwrap()).collect() }
}

impl World {
    /// Gives the link's code.
    pub fn invite(&mut self, name: &str, role: Role, apps: &[&str]) -> Result<String> {
        let terms = terms(name, role, apps);
        let link = self.run(async |it| it.access.invite(&owner(it), terms).await)?.link;
        Ok(link.split_once("#pair=").unwrap().1.into())
    }

    pub fn colleague(&mut self, name: &str, role: Role, apps: &[&str]) -> Actor {
        let (code, signer) =
            (self.invite(name, role, apps).unwrap(), Principal::self_authenticating(name));
        self.kernel.access.claim_pairing(&code, signer, Some("Phone")).unwrap();
        Actor { signer, credential: None }
    }

    pub fn id_of(&self, actor: &Actor) -> u64 {
        self.identity(actor).caller.person.unwrap().id
    }

    pub fn mint_as(&mut self, minter: &Actor, request: MintRequest) -> Result<Actor, Code> {
        let minter = self.identity(minter);
        let minted =
            self.run(async move |it| it.mint(&minter, request).await).map_err(|no| no.code)?;
        Ok(Actor { signer: PROXY, credential: minted.bearer.map(Credential::Bearer) })
    }

    fn change(&mut self, editor: &Actor, whom: &Actor, terms: Terms) -> Option<Code> {
        let (editor, id) = (self.identity(editor), self.id_of(whom));
        refusal(self.run(async move |it| it.change_person(&editor, id, terms).await))
    }

    fn remove_person(&mut self, id: u64) -> Option<Code> {
        refusal(self.run(async move |it| it.remove_person(&owner(it), id).await))
    }

    fn page_of(&self, person: &Actor, app: &str) -> Actor {
        Actor { signer: person.signer, ..self.frame_of(app, true) }
    }

    fn refused(&mut self, actor: &Actor, tool: &str) -> Option<Code> {
        self.call_as(actor, tool, json!({})).err()
    }
}

/// With a reviewer and a member of the probe, and notes that neither may use.
fn team() -> (World, Actor, Actor) {
    let mut world = World::with(&[Draft::probe(), Draft::notes()]);
    let rex = world.colleague("Rex", Role::Reviewer, &["probe"]);
    let mia = world.colleague("Mia", Role::Member, &["probe"]);
    (world, rex, mia)
}

#[test]
fn each_role_reaches_its_apps_and_no_further_by_any_door() {
    let (mut world, rex, mia) = team();
    let tools = ["count", "bump", "send", "reset", "notes_search"];
    let [wire, owners, not_theirs] = [Code::NeedsWire, Code::OwnerOnly, Code::NotGranted].map(Some);
    for (who, sending) in [(&rex, None), (&mia, wire)] {
        assert_eq!(
            tools.map(|it| world.refused(who, it)),
            [None, None, sending, owners, not_theirs]
        );
        let page = world.page_of(who, "probe");
        assert_eq!(
            tools.map(|it| world.refused(&page, it)),
            [None, None, wire, owners, not_theirs]
        );
        let in_a_run = tools.map(|it| world.call_as(who, "run", script(it, &json!({}))).err());
        assert_eq!(in_a_run, [None, None, sending, owners, not_theirs]);
        assert_eq!(
            world.refused(&world.page_of(who, "notes"), "notes_search"),
            Some(Code::Unauthenticated)
        );
        assert_eq!(world.ask(who, "notes_create", json!({})).err(), not_theirs);
        for door in [who, &page] {
            assert!(!world.tool_names(door).iter().any(|name| name.starts_with("notes")));
        }
    }
}

#[test]
fn apps_and_the_audit_log_name_the_person() {
    let (mut world, _, mia) = team();
    let (page, agent) =
        (world.page_of(&mia, "probe"), world.mint_as(&mia, named("helper")).unwrap());
    let told = [&mia, &page, &agent].map(|who| world.call_as(who, "whoami", json!({})).unwrap());
    assert_eq!(told.each_ref().map(|it| &it["name"]), ["Mia", "Mia", "helper"]);
    assert!(
        told.iter().all(|it| it["person"] == json!({"id": 3, "name": "Mia", "role": "member"}))
    );
    let rows = world.rows_for("whoami");
    assert_eq!(
        Vec::from_iter(rows.iter().map(|row| (row.subject.actor_kind, row.subject.is_by("mia")))),
        [(CallerKind::Person, true), (CallerKind::Frame, true), (CallerKind::Token, true)]
    );
    assert_ne!(
        world.identity(&page).caller.key(),
        world.identity(&world.page_of(OWNER, "probe")).caller.key()
    );
}

#[test]
fn a_reviewer_decides_for_their_apps_and_leaves_the_rest_to_an_owner() {
    let (mut world, rex, mia) = team();
    let (agent, page) = (world.holder(named("agent")), world.page_of(&mia, "probe"));
    let mut ask = |who, tool| world.ask(who, tool, json!({})).unwrap();
    let [send, reset, note, armed] =
        ["send", "reset", "notes_create", "send_if_armed"].map(|it| ask(&agent, it));
    let hers = ask(&page, "send");
    let waiting =
        |world: &World, who| world.kernel.pulse(&world.identity(who)).unwrap().pending_approvals;
    assert_eq!([&rex, &mia].map(|who| waiting(&world, who)), [vec![send, armed, hers], vec![]]);

    assert_eq!(
        [send, hers].map(|id| world.approve(&mia, id)),
        [Err(Code::NotFound), Err(Code::MissingScope)]
    );
    assert_eq!([send, hers].map(|id| world.approve(&rex, id)), [Ok(State::Done); 2]);
    assert_eq!(world.approval(&page, hers).unwrap().approval.decider.unwrap().to_string(), "Rex");
    assert_eq!(world.approve(&rex, note), Err(Code::NotFound));
    // The app itself says of the second that it takes an owner.
    assert_eq!([reset, armed].map(|id| world.approve(&rex, id)), [Err(Code::OwnerOnly); 2]);
    assert_eq!(waiting(&world, &rex), [0; 0]);
    assert_eq!([reset, armed].map(|id| world.approve(OWNER, id)), [Ok(State::Done); 2]);
}

#[test]
fn a_member_withdraws_their_own_request_and_nobody_elses() {
    let (mut world, rex, mia) = team();
    let pages = [&mia, &rex].map(|who| world.page_of(who, "probe"));
    let asked = pages.map(|page| world.ask(&page, "send", json!({})).unwrap());
    let withdrawn =
        asked.map(|id| world.decide(&mia, Decision { approve: false, ..approving(id) }));
    assert_eq!(
        withdrawn.map(|it| it.map(|it| it.approval.state)),
        [Ok(State::Rejected), Err(Code::NotFound)]
    );
}

#[test]
fn nobody_raises_their_own_role_and_the_last_owner_stays() {
    let (mut world, rex, mia) = team();
    let no = Some(Code::OwnerOnly);
    assert_eq!(world.change(&mia, &mia, terms("Mia", Role::Reviewer, &["probe"])), no);
    assert_eq!(world.change(&mia, &mia, terms("Mia", Role::Member, &["notes", "probe"])), no);
    assert_eq!(world.change(&rex, &mia, terms("Maria", Role::Member, &["probe"])), no);
    assert_eq!(
        world.change(&mia, &mia, terms("rex", Role::Member, &["probe"])),
        Some(Code::Conflict)
    );
    assert_eq!(world.change(&mia, &mia, terms(" Mia  Holm ", Role::Member, &["probe"])), None);
    assert_eq!(world.identity(&mia).caller.name, "Mia Holm");
    let (herself, first) = (world.identity(&mia), world.id_of(OWNER));
    assert_eq!(refusal(world.kernel.access.put_device(&herself, first, person(1), "Mine")), no);
    assert_eq!(
        refusal(world.kernel.access.remove_device(&herself, rex.signer)),
        Some(Code::NotFound)
    );
    assert_eq!(
        refusal(world.run(async move |it| it.access.begin_pairing(&herself, Some(first)).await)),
        no
    );

    // One who has only been invited could not sign.
    world.invite("Olga", Role::Owner, &[]).unwrap();
    let stays = Some(Code::Conflict);
    assert_eq!(world.change(OWNER, OWNER, terms("Owner", Role::Member, &[])), stays);
    assert_eq!(world.remove_person(first), stays);
    assert_eq!(
        refusal(world.kernel.access.remove_device(&owner(&world.kernel), OWNER.signer)),
        stays
    );
    assert_eq!(world.change(OWNER, &rex, terms("Rex", Role::Owner, &[])), None);
    assert_eq!(world.remove_person(first), None);
}

#[test]
fn removing_a_person_ends_their_devices_tokens_links_and_requests() {
    let (mut world, rex, _) = team();
    let (agent, himself) = (world.mint_as(&rex, named("agent")).unwrap(), world.identity(&rex));
    let link =
        world.run(async move |it| it.access.begin_pairing(&himself, None).await).unwrap().link;
    let asked = [&agent, &rex].map(|who| world.ask(who, "reset", json!({})).unwrap());
    assert_eq!(world.remove_person(world.id_of(&rex)), None);
    assert_eq!(
        [&agent, &rex].map(|who| world.refused(who, "count")),
        [Some(Code::Unauthenticated); 2]
    );
    assert!(world.kernel.access.open_link(link.split_once("#pair=").unwrap().1).is_err());
    assert_eq!(asked.map(|id| world.approval(OWNER, id).unwrap().approval.state), [State::Void; 2]);
}

#[test]
fn an_invitation_lasts_a_week_and_an_upgrade_and_is_not_used_up_by_the_wrong_person() {
    let (mut world, rex, _) = team();
    let [ann, bo] = ["Ann", "Bo"].map(|name| world.invite(name, Role::Member, &[]).unwrap());
    world.upgrade_kernel();
    world.pass(HOUR * 167);
    let claim =
        |world: &World, code, who| refusal(world.kernel.access.claim_pairing(code, who, None));
    assert_eq!(
        [rex.signer, person(1)].map(|who| claim(&world, &ann, who)),
        [Some(Code::Conflict), None]
    );
    world.pass(HOUR);
    assert_eq!(
        [&ann, &bo].map(|code| claim(&world, code, person(2))),
        [Some(Code::Unauthenticated); 2]
    );
}

#[test]
fn a_token_is_minted_within_its_person_who_alone_with_the_owners_manages_it() {
    let (mut world, rex, mia) = team();
    let dear = MintRequest { daily_budget: Some(u64::MAX), ..named("a") };
    let requests = [scoped("a", &[Scope::Wire]), confined_to("notes", "a"), dear, named("Rex")];
    let codes = [Code::MissingScope, Code::NotGranted, Code::OwnerOnly, Code::Conflict];
    assert_eq!(requests.map(|request| world.mint_as(&mia, request).err()), codes.map(Some));

    let agent = world.mint_as(&mia, named("agent")).unwrap();
    assert_eq!(
        ["bump", "notes_search"].map(|it| world.refused(&agent, it)),
        [None, Some(Code::NotGranted)]
    );
    let seen =
        [OWNER, &rex, &mia].map(|who| world.kernel.access.tokens(&world.identity(who)).len());
    assert_eq!(seen, [1, 0, 1]);
    let borrowed = Actor { credential: Some(Credential::TokenName("agent".into())), ..rex };
    assert_eq!(world.refused(&borrowed, "count"), Some(Code::Unauthenticated));
    let revoke = |who| refusal(world.kernel.access.revoke(&world.identity(who), "agent"));
    assert_eq!([&rex, &mia].map(revoke), [Some(Code::NotFound), None]);
}

#[test]
fn patterns_narrow_a_token_at_every_door() {
    let (mut world, ..) = team();
    let narrowed = |patterns: &[&str]| MintRequest {
        tools: Some(patterns.iter().map(|it| it.to_string()).collect()),
        ..scoped("agent", SCRIPTS)
    };
    assert_eq!(refusal(world.try_mint(narrowed(&["note_*"]))), Some(Code::InvalidArguments));
    let agent = world.holder(narrowed(&["notes_*", "count"]));
    assert_eq!(
        world.tool_names(&agent),
        ["run", "notes_create", "notes_delete", "notes_search", "count"]
    );
    let no = Some(Code::NotGranted);
    assert_eq!(["count", "bump"].map(|it| world.refused(&agent, it)), [None, no]);
    assert_eq!(world.call_as(&agent, "run", script("bump", &json!({}))).err(), no);
    assert_eq!(world.ask(&agent, "send", json!({})).err(), no);
}

#[test]
fn through_any_changes_a_token_does_nothing_that_its_person_could_not() {
    let (mut world, rex, _) = team();
    let (mut random, mut tokens, mut passed) = (StdRng::seed_from_u64(18), Vec::new(), 0);
    for turn in 0..24 {
        let apps =
            Vec::from_iter(["notes", "probe"].into_iter().filter(|_| random.random_bool(0.7)));
        let role = *Role::ALL.choose(&mut random).unwrap();
        assert_eq!(world.change(OWNER, &rex, terms("Rex", role, &apps)), None);
        let scopes = Vec::from_iter(Scope::ALL.iter().copied().filter(|_| random.random_bool(0.8)));
        tokens.extend(world.mint_as(&rex, scoped(&format!("t{turn}"), &scopes)));
        for tool in ["count", "bump", "send", "send_if_armed", "notes_create"] {
            let may = world.refused(&rex, tool).is_none();
            for token in tokens.iter().rev().take(4) {
                let does = world.refused(token, tool).is_none();
                assert!(
                    may || !does,
                    "at turn {turn}, a token of a {role} of {apps:?} called {tool}"
                );
                passed += u32::from(does);
            }
        }
    }
    assert!(passed > 50, "only {passed} calls passed");
}
