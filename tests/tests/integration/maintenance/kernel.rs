use neutron_protocol::{
    Code,
    maintenance::{Job, JobRequest, Member},
};
use neutron_tests::{TRILLION, draft::Draft, instance::Instance};
use serde_json::json;

use super::custody;
use crate::{HOUR, READ_WRITE, SECOND, person};

fn begin(instance: &Instance, signer: candid::Principal, job: Job) -> Result<usize, Code> {
    instance.pic.add_cycles(instance.kernel, TRILLION);
    let request = JobRequest { job, uploads: Vec::new() };
    let lent = instance.update::<Vec<Member>>(signer, "maintenance_begin", (request,));
    lent.map(|members| members.len()).map_err(|refusal| refusal.code)
}

#[test]
fn a_backup_leaves_the_instance_open_and_lapses_after_a_day() {
    let instance = Instance::start();
    let (owner, agent) = (instance.owner, instance.holding(&instance.token("agent", READ_WRITE)));
    instance.admin::<()>("owner_add", (person(1),)).unwrap();
    assert_eq!(begin(&instance, person(1), Job::Backup), Err(Code::OwnerOnly));
    assert_eq!(begin(&instance, owner, Job::Restore), Err(Code::Conflict));

    assert_eq!(begin(&instance, owner, Job::Backup), Ok(2));
    instance.pic.take_canister_snapshot(instance.notes, Some(owner), None).unwrap();
    instance.call(agent, "notes_create", json!({"title": "Meanwhile"})).unwrap();
    assert_eq!(instance.try_install(&Draft::empty("later")).unwrap_err().code, Code::Busy);
    instance.pass(23 * HOUR);
    assert_eq!(custody(&instance, instance.notes).0.len(), 2);

    instance.pass(HOUR * 2);
    instance.tick_until(|| custody(&instance, instance.notes) == (vec![instance.kernel], 0));
    instance.pass(HOUR / 60);
    instance.install(&Draft::empty("later"));
}

#[test]
fn a_backups_pause_ends_by_itself_and_the_backup_learns_of_it() {
    let instance = Instance::start();
    let bearer = instance.token("agent", READ_WRITE);
    let ask = |method| instance.admin::<()>(method, ()).map_err(|refusal| refusal.code);
    let write = || instance.mcp_call(&bearer, "notes_create", json!({"title": "Note"}));
    assert_eq!(ask("maintenance_pause"), Err(Code::Conflict));

    begin(&instance, instance.owner, Job::Backup).unwrap();
    ask("maintenance_pause").unwrap();
    // Two of them for the runner, and two for the app.
    instance.assert_lasts(34 * SECOND, || write()["_meta"]["neutron/code"] == "busy");
    assert_eq!(write()["structuredContent"]["id"], 2);
    assert_eq!(ask("maintenance_resume"), Err(Code::Conflict));
}

#[test]
fn an_upgrade_closes_the_instance_to_all_but_controllers_until_it_is_ended() {
    let instance = Instance::start();
    let (owner, bearer) = (instance.owner, instance.token("agent", READ_WRITE));
    instance.admin::<()>("owner_add", (person(1),)).unwrap();
    let write = || instance.mcp_call(&bearer, "notes_create", json!({"title": "Note"}));

    begin(&instance, owner, Job::Upgrade).unwrap();
    instance.pass(48 * HOUR);
    assert_eq!(write()["_meta"]["neutron/code"], "busy");
    assert_eq!(instance.call(owner, "notes_create", json!({"title": "Note"})), Err(Code::Busy));
    let owners = instance.query::<Vec<candid::Principal>>(person(1), "owner_list", ());
    assert!(owners.unwrap_err().message.contains("`neutron upgrade` is at work"));
    assert_eq!(begin(&instance, owner, Job::Backup), Err(Code::Conflict));

    assert_eq!(begin(&instance, owner, Job::Upgrade), Ok(2));
    instance.admin::<()>("maintenance_end", ()).unwrap();
    assert_eq!(write()["structuredContent"]["id"], 1);
}
