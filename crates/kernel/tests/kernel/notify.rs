//! Who is told what, how often, and what becomes of a target.

use std::time::Duration;

use neutron_kernel::platform::Alarm;
use neutron_protocol::{
    Code,
    broker::OutcallReply,
    connection::Secret,
    maintenance::{Job, JobRequest, Restored},
    notify::{NewTarget, TargetInfo},
    people::Role,
};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};

use crate::{
    HOUR, SECOND,
    actor::{Actor, OWNER, named},
    app::Draft,
    network::BILLION,
    refusal,
    world::{World, owner},
};

const MINUTE: Duration = Duration::from_secs(60);
const HOOKS: &str = "https://hooks.example/";

impl World {
    fn listen(&mut self, who: &Actor, path: &str) -> Result<u64, Code> {
        let new = NewTarget { url: Secret::new(format!("{HOOKS}{path}")), service: None };
        self.kernel.notifier.add(&self.identity(who), new).map(|it| it.id).map_err(|no| no.code)
    }

    fn targets(&self, viewer: &Actor) -> Vec<TargetInfo> {
        self.kernel.notifier.list(&self.identity(viewer)).unwrap()
    }

    /// Answers every message, and gives each with the path that it went `to`.
    fn answer_messages(&mut self, status: u16) -> Vec<Value> {
        let mut messages = Vec::new();
        while !self.network.outcalls.borrow().is_empty() {
            for (request, reply) in self.network.outcalls.take() {
                assert!(!request.is_replicated);
                let mut message: Value = serde_json::from_slice(&request.body).unwrap();
                message["to"] = request.url.strip_prefix(HOOKS).unwrap().into();
                messages.push(message);
                _ = reply.send(OutcallReply::new(status, request.url));
            }
            self.run(async |_| ());
        }
        messages
    }

    fn messages_after(&mut self, time: Duration) -> Vec<Value> {
        self.pass(time);
        self.answer_messages(200)
    }

    fn told_after(&mut self, time: Duration) -> Vec<String> {
        let line = |it: Value| format!("{} {}", it["to"], it["title"]).replace(['"'], "");
        self.messages_after(time)
            .into_iter()
            .map(line)
            .map(|it| it.replace(" Neutron", ""))
            .collect()
    }
}

/// The owner listens, at the path `owner`.
fn with_agent() -> (World, Actor) {
    let mut world = World::with_probe();
    let agent = world.holder(named("agent"));
    world.listen(OWNER, "owner").unwrap();
    (world, agent)
}

const NOTHING: [&str; 0] = [];
const ONE_WAITS: [&str; 1] = ["owner: A request waits for you"];

#[test]
fn a_message_says_who_asks_and_where_and_leaves_once_after_the_call() {
    let (mut world, agent) = with_agent();
    let id = world.ask(&agent, "send", json!({"to": "Ada"})).unwrap();
    assert_eq!(world.told_after(30 * SECOND - SECOND), NOTHING);
    let link = world.approval(OWNER, id).unwrap().approval.link;
    let message = json!({
        "to": "owner", "event": "waiting", "title": "Neutron: A request waits for you",
        "message": "From token agent.", "link": link,
    });
    assert_eq!(world.messages_after(11 * SECOND), [message]);
    assert_eq!(world.told_after(2 * HOUR), NOTHING);
}

#[test]
fn each_person_hears_only_of_what_they_may_decide() {
    let (mut world, agent) = with_agent();
    for (name, role, app) in [
        ("rex", Role::Reviewer, "probe"),
        ("nia", Role::Reviewer, "notes"),
        ("mia", Role::Member, "probe"),
    ] {
        let person = world.colleague(name, role, &[app]);
        world.listen(&person, name).unwrap();
    }
    ["send", "reset"].into_iter().for_each(|tool| _ = world.ask(&agent, tool, json!({})).unwrap());
    let messages = world.messages_after(MINUTE);
    let heard =
        Value::from_iter(messages.iter().map(|it| json!([it["to"], it["title"], it["message"]])));
    let expected = json!([
        ["owner", "Neutron: 2 requests wait for you", "From token agent."],
        ["rex", "Neutron: A request waits for you", "From token agent."],
    ]);
    assert_eq!(heard, expected);
    assert!(messages[0]["link"].as_str().unwrap().ends_with("/#approvals"));
}

#[test]
fn a_request_that_is_decided_in_moments_makes_no_message_and_a_page_has_longer() {
    let (mut world, agent) = with_agent();
    let page = world.frame_of("probe", true);
    for (asker, reading) in [(&agent, 29 * SECOND), (&page, 299 * SECOND)] {
        let id = world.ask(asker, "send", json!({})).unwrap();
        assert_eq!(world.told_after(reading), NOTHING);
        world.approve(OWNER, id).unwrap();
        assert_eq!(world.told_after(10 * MINUTE), NOTHING);
    }
    world.ask(&page, "send", json!({})).unwrap();
    assert_eq!(world.told_after(310 * SECOND), ONE_WAITS);
}

#[test]
fn a_reminder_comes_once_in_the_last_day() {
    let (mut world, agent) = with_agent();
    let id = world.ask(&agent, "send", json!({})).unwrap();
    assert_eq!(world.told_after(HOUR), ONE_WAITS);
    let expiry = Duration::from_millis(world.approval(OWNER, id).unwrap().approval.expires_at_ms);
    assert_eq!(world.told_after(expiry - world.network.time.get() - 25 * HOUR), NOTHING);
    assert_eq!(world.told_after(HOUR), ["owner: A request expires within a day"]);
    assert_eq!([22 * HOUR, 3 * HOUR].map(|time| world.told_after(time)), [NOTHING; 2]);
}

#[test]
fn a_day_of_requests_makes_few_messages_and_the_last_is_still_told() {
    let (mut world, agent) = with_agent();
    let (mut random, mut times, mut open) = (StdRng::seed_from_u64(4), Vec::new(), Vec::new());
    let midnight = world.network.time.get() + 23 * HOUR + 50 * MINUTE;
    while world.network.time.get() < midnight {
        open.push(world.ask(&agent, "send", json!({"n": random.random::<u32>()})).unwrap());
        if open.len() > 2 {
            world.approve(OWNER, open.remove(0)).unwrap();
        }
        let sent = world.messages_after(random.random_range(1..600) * SECOND);
        times.extend(sent.iter().map(|_| world.network.time.get()));
        let alarms = world.network.alarms.borrow();
        assert!(alarms.keys().filter(|it| matches!(it, Alarm::Notify(_))).count() <= 4);
    }
    assert!((36..=47).contains(&times.len()), "{} messages", times.len());
    let least_gap = |times: &[Duration]| times.windows(2).map(|it| it[1] - it[0]).min().unwrap();
    assert!(least_gap(&times) >= 5 * MINUTE && least_gap(&times[24..]) >= HOUR);

    world.ask(&agent, "bump", json!({})).unwrap();
    assert_eq!(world.told_after(HOUR + MINUTE).len(), 1);
}

#[test]
fn steady_asking_does_not_put_the_message_off() {
    let (mut world, agent) = with_agent();
    let told = Vec::from_iter((0..30).flat_map(|n| {
        world.ask(&agent, "send", json!({"n": n})).unwrap();
        world.told_after(5 * SECOND)
    }));
    assert_eq!(told, ["owner: 6 requests wait for you"]);
    let rest = world.messages_after(5 * MINUTE);
    assert_eq!(rest[0]["message"], "From token agent. In all, 30 are waiting.");
}

#[test]
fn only_owners_hear_of_low_cycles_once_a_day_and_from_a_starved_kernel_too() {
    let (mut world, _) = with_agent();
    let rex = world.colleague("rex", Role::Reviewer, &["probe"]);
    world.listen(&rex, "rex").unwrap();
    assert_eq!(world.told_after(HOUR), NOTHING);
    world.network.balance.set(200 * BILLION);
    let low = vec!["owner: Cycles are low"];
    assert_eq!([HOUR, 23 * HOUR, HOUR].map(|it| world.told_after(it)), [low.clone(), vec![], low]);
    world.network.balance.set(10_000 * BILLION);
    assert_eq!(world.told_after(25 * HOUR), NOTHING);
}

#[test]
fn what_is_due_outlasts_an_upgrade_and_what_has_left_is_not_repeated() {
    let (mut world, agent) = with_agent();
    world.ask(&agent, "send", json!({})).unwrap();
    let job = JobRequest { job: Job::Upgrade, uploads: Vec::new() };
    world.run(async |it| it.begin_job(OWNER.signer, job).await).unwrap();
    world.upgrade_kernel();
    assert_eq!(world.told_after(MINUTE), NOTHING, "the upgrade may yet go back");
    world.run(async |it| it.end_job().await).unwrap();
    world.upgrade_kernel();
    world.pass(10 * SECOND);
    assert_eq!(world.network.outcalls.borrow().len(), 1);

    world.upgrade_kernel();
    assert_eq!(world.answer_messages(200).len(), 1);
    assert_eq!(world.told_after(2 * HOUR), NOTHING);
}

#[test]
fn a_silent_target_holds_up_nobody_and_a_failure_shows_without_the_url() {
    let (mut world, agent) = with_agent();
    world.listen(OWNER, "s3cr3t").unwrap();
    world.ask(&agent, "send", json!({})).unwrap();
    world.pass(MINUTE);
    assert_eq!(world.network.outcalls.borrow().len(), 2);
    assert_eq!(world.call_as(&agent, "bump", json!({})), Ok(json!({})));
    let test = async |it: &neutron_kernel::Kernel| it.notifier.test(&owner(it), 1).await;
    assert_eq!(refusal(world.run(test)), Some(Code::Busy));

    world.answer_messages(404);
    let listed = json!(world.targets(OWNER)).to_string();
    assert!(listed.contains("status 404") && !listed.contains("s3cr3t"), "{listed}");
    assert_eq!(world.told_after(2 * HOUR), NOTHING);

    let heard = world.begin(test);
    assert_eq!(world.answer_messages(204)[0]["event"], "test");
    assert_eq!(heard.take().unwrap().unwrap().last_delivery.unwrap().failure, None);
}

#[test]
fn targets_are_their_persons_and_the_owners_to_manage_and_end_with_their_person() {
    let (mut world, agent) = with_agent();
    let [rex, olga] = [("rex", Role::Reviewer), ("olga", Role::Owner)]
        .map(|(name, role)| world.colleague(name, role, &["probe"]));
    let added = ["a", "b", "c", "d", "a", "e"].map(|path| world.listen(&rex, path));
    assert_eq!(added, [Ok(2), Ok(3), Ok(4), Ok(5), Ok(2), Err(Code::LimitReached)]);
    assert_eq!(world.listen(&agent, "a"), Err(Code::OwnerOnly));
    world.listen(&olga, "olga").unwrap();
    assert_eq!([OWNER, &rex].map(|who| world.targets(who).len()), [6, 4]);
    let remove = |(who, id)| refusal(world.kernel.notifier.remove(&world.identity(who), id));
    assert_eq!([(&rex, 1), (&rex, 2), (OWNER, 3)].map(remove), [Some(Code::NotFound), None, None]);

    world.ask(&agent, "send", json!({})).unwrap();
    let id = world.id_of(&rex);
    world.run(async move |it| it.remove_person(&owner(it), id).await).unwrap();
    world.run(async move |it| it.remove_owner(&owner(it), olga.signer).await).unwrap();
    assert_eq!(world.targets(OWNER).len(), 1);
    assert_eq!(world.told_after(MINUTE), ONE_WAITS);
}

#[test]
fn a_colleagues_tests_are_paid_from_their_budget() {
    let mut world = World::with_probe();
    let mia = world.colleague("mia", Role::Member, &["probe"]);
    let (id, herself) = (world.listen(&mia, "mia").unwrap(), world.identity(&mia));
    let mut tests = 0;
    while world.kernel.access.check_budget(&herself).is_ok() && tests < 99 {
        let herself = herself.clone();
        world.begin(async move |it| it.notifier.test(&herself, id).await);
        tests += world.answer_messages(200).len();
    }
    assert_eq!(tests, 12, "of 42 B each");
}

#[test]
fn a_restore_keeps_the_targets_of_just_before_it_and_gives_none_to_a_stranger() {
    for knows_people in [true, false] {
        let (mut world, _) = with_agent();
        let keys = Some(world.kernel.carry_secrets());
        let people = knows_people.then(|| world.kernel.access.people(&owner(&world.kernel)));
        world.listen(OWNER, "only-in-the-backup").unwrap();
        let restored = Restored { people, owners: vec![OWNER.signer], canisters: Vec::new(), keys };
        world.kernel.start_upgraded(OWNER.signer, Some(restored)).unwrap();
        let ids = Vec::from_iter(world.targets(OWNER).iter().map(|it| it.id));
        assert_eq!(ids, if knows_people { vec![1] } else { vec![] });
    }
}

#[test]
fn an_app_that_asks_for_attention_is_named_to_its_people_at_most_once_in_six_hours() {
    let timers = json!({"capabilities": {"deferred_timers": {"api": 1}}});
    let mut world = World::with(&[Draft::tally().with("backend", timers), Draft::notes()]);
    world.listen(OWNER, "owner").unwrap();
    for (name, app) in [("mia", "tally"), ("nia", "notes")] {
        let person = world.colleague(name, Role::Member, &[app]);
        world.listen(&person, name).unwrap();
    }
    let run_job = |world: &mut World, needs_attention: bool| {
        world.backend("tally").jobs = Some(vec![("watch", 0)]);
        world.call_as(OWNER, "bump", json!({})).unwrap();
        world.backend("tally").jobs = Some(Vec::new());
        world.backend("tally").result = json!({"needs_attention": needs_attention}).to_string();
        world.pass(10 * SECOND);
        let messages = world.messages_after(MINUTE);
        Value::from_iter(messages.iter().map(|it| json!([it["to"], it["event"], it["message"]])))
    };
    assert_eq!(run_job(&mut world, false), json!([]));
    let told = ["owner", "mia"].map(|to| [to, "attention", "Open Test to see why."]);
    assert_eq!(run_job(&mut world, true), json!(told));
    assert_eq!(run_job(&mut world, true), json!([]));
    assert_eq!([5, 2, 24].map(|hours| world.told_after(hours * HOUR).len()), [0, 2, 0]);
}
