//! An upgrade or a backup that is interrupted, killed, or cannot go back.

use std::process::{Child, Stdio};

use neutron_protocol::{Code, Digest};
use neutron_tests::{
    TRILLION,
    cli::{Terminal, error_of, json_of, program, stdout_of},
    instance::Instance,
    module,
};
use serde_json::json;

use super::{
    custody,
    upgrade::{first_note, hashes, outdated},
};
use crate::{READ_WRITE, SECOND};

/// A command that is frozen in mid-course.
struct Frozen(Child);

impl Frozen {
    fn once(terminal: &Terminal, line: &str, reached: impl Fn() -> bool) -> Self {
        let mut command = terminal.neutron(line);
        let mut this = Self(command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap());
        while !reached() {
            assert_eq!(this.0.try_wait().unwrap(), None, "it ended first");
        }
        this.signal("STOP");
        this
    }

    fn signal(&self, name: &str) {
        let line = format!("kill -{name} {}", self.0.id());
        stdout_of(program("sh", ".".as_ref()).args(["-c", &line]));
    }

    /// Gives the error.
    fn interrupt(self, signal: &str) -> String {
        [signal, "CONT"].into_iter().for_each(|name| self.signal(name));
        let output = self.0.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        String::from_utf8(output.stderr).unwrap()
    }

    /// Closes the terminal, and says whether the command succeeded.
    fn hang_up(mut self) -> bool {
        drop((self.0.stdout.take(), self.0.stderr.take()));
        ["HUP", "CONT"].into_iter().for_each(|name| self.signal(name));
        self.0.wait().unwrap().success()
    }

    fn kill(mut self) {
        self.0.kill().unwrap();
        self.0.wait().unwrap();
    }
}

/// Once the kernel is replaced, with the other three still to come.
fn mid_upgrade(instance: &Instance, terminal: &Terminal) -> Frozen {
    let new = Digest::of(module("kernel")).0;
    let status = || instance.pic.canister_status(instance.kernel, Some(instance.owner)).unwrap();
    Frozen::once(terminal, "upgrade", || status().module_hash.unwrap() == new)
}

fn assert_tidy(instance: &Instance) {
    assert_eq!(custody(instance, instance.runner), (vec![instance.kernel], 0));
    assert_eq!([instance.kernel, instance.proxy].map(|it| custody(instance, it).1), [0, 0]);
    instance.run("notes_create", json!({"title": "Open"}));
}

#[test]
fn a_signal_takes_an_upgrade_back_and_a_killed_one_is_finished_by_the_next() {
    let (mut instance, bearer) = outdated();
    let (terminal, before) = (Terminal::at(&mut instance), hashes(&instance));
    let note = first_note(&terminal, &bearer);

    let error = mid_upgrade(&instance, &terminal).interrupt("TERM");
    assert!(error.contains("the instance is as it was: interrupted"), "{error}");
    assert_eq!(hashes(&instance), before);
    assert_tidy(&instance);

    mid_upgrade(&instance, &terminal).kill();
    let status = terminal.neutron("status").output().unwrap();
    let said = String::from_utf8([status.stdout, status.stderr].concat()).unwrap();
    assert!(said.contains("`neutron upgrade`") && said.contains("runs it again"), "{said}");
    json_of(&mut terminal.neutron("upgrade"));
    assert!(hashes(&instance).iter().zip(&before).all(|(new, old)| new != old));
    assert_eq!(first_note(&terminal, &bearer), note);
    assert_tidy(&instance);
}

#[test]
fn an_upgrade_that_cannot_go_back_stays_closed_until_the_next_finishes_it() {
    let (mut instance, bearer) = outdated();
    let owner = Some(instance.owner);
    let owners_own = instance.pic.take_canister_snapshot(instance.proxy, owner, None).unwrap();
    let terminal = Terminal::at(&mut instance);
    let (note, Instance { pic, kernel, .. }) = (first_note(&terminal, &bearer), &instance);

    let upgrade = mid_upgrade(&instance, &terminal);
    let snapshot = pic.list_canister_snapshots(*kernel, owner).unwrap().remove(0);
    pic.delete_canister_snapshot(*kernel, owner, snapshot.id).unwrap();
    let error = upgrade.interrupt("INT");
    assert!(error.contains("going back failed too"), "{error}");
    let write = instance.call(instance.owner, "notes_create", json!({"title": "Closed"}));
    assert_eq!((write, custody(&instance, instance.proxy).1), (Err(Code::Busy), 2));
    let closed = json_of(&mut terminal.neutron("status"))["closed"].to_string();
    assert!(closed.contains("`neutron upgrade` is at work"), "{closed}");
    pic.stop_canister(*kernel, owner).unwrap();
    let error = error_of(&mut terminal.neutron("token list"))["error"].to_string();
    assert!(error.contains("runs it again"), "{error}");

    let has_snapshot = || custody(&instance, *kernel).1 == 1;
    assert!(Frozen::once(&terminal, "upgrade", has_snapshot).hang_up());
    assert_eq!(first_note(&terminal, &bearer), note);
    pic.delete_canister_snapshot(instance.proxy, owner, owners_own.id).unwrap();
    assert_tidy(&instance);
}

#[test]
fn a_backup_ends_at_a_signal_and_outlasts_its_terminal() {
    let mut instance = Instance::start();
    instance.pic.add_cycles(instance.kernel, TRILLION);
    let terminal = Terminal::at(&mut instance);
    let has_snapshot = || custody(&instance, instance.kernel).1 == 1;

    for signal in ["INT", "TERM", "QUIT", "USR1"] {
        let error = Frozen::once(&terminal, "backup monday", has_snapshot).interrupt(signal);
        assert!(error.contains("interrupted"), "{error}");
        assert_tidy(&instance);
    }
    assert!(Frozen::once(&terminal, "backup monday", has_snapshot).hang_up());
    assert!(terminal.folder.path().join("monday/backup.json").exists());
    assert_tidy(&instance);
}

#[test]
fn an_instance_resumes_by_itself_when_a_backup_is_killed() {
    let mut instance = Instance::start();
    instance.pic.add_cycles(instance.kernel, TRILLION);
    let (bearer, terminal) = (instance.token("agent", READ_WRITE), Terminal::at(&mut instance));
    let Instance { pic, kernel, notes, .. } = &instance;
    let has_stopped = || {
        // The snapshot outlasts the stop, which a slow look could miss.
        json!(pic.canister_status(*notes, Some(*kernel)).unwrap().status) == "stopped"
            || custody(&instance, *kernel).1 == 1
    };

    Frozen::once(&terminal, "backup monday", has_stopped).kill();
    instance.pass(SECOND);
    instance.pass(35 * SECOND);
    let note = terminal.gateway.call(&bearer, "notes_create", json!({"title": "Open"}));
    assert_eq!(note["structuredContent"]["id"], 1, "{note}");

    let drafts = || {
        let names = std::fs::read_dir(&terminal.folder).unwrap().map(|it| it.unwrap().file_name());
        names.filter(|name| name.to_string_lossy().starts_with(".unfinished")).count()
    };
    assert_eq!(drafts(), 1);
    stdout_of(&mut terminal.neutron("backup monday"));
    assert_eq!(drafts(), 0);
}
