//! Two relays on one mailbox, which are killed at random, behind a connection that is cut.

use std::{
    collections::BTreeSet,
    io::{Read, Write},
    net::{Ipv4Addr, Shutdown, TcpListener, TcpStream},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    thread,
    time::Duration,
};

use neutron_tests::mail::SMTPS;
use rand::{RngExt, SeedableRng, rngs::StdRng};

use super::*;

const LETTERS: usize = 500;
/// Within TLS, only the greeting and a letter's text are this long.
const LONG: usize = 700;

/// Passes SMTP on, and gives its port. Now and then a letter's text is lost, or the answer to it.
fn cutting(ip: Ipv4Addr) -> u16 {
    let listener = TcpListener::bind((ip, 0)).unwrap();
    let port = listener.local_addr().unwrap().port();
    let random = Arc::new(Mutex::new(StdRng::seed_from_u64(20)));
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let Ok(server) = TcpStream::connect((ip, SMTPS)) else { return };
            let (random, is_mute) = (random.clone(), Arc::new(AtomicBool::new(false)));
            let (mutes, mut is_greeting) = (is_mute.clone(), true);
            pass(&client, &server, move |length| {
                let is_text = length >= LONG && !std::mem::take(&mut is_greeting);
                let lot = if is_text { random.lock().unwrap().random_range(0..40) } else { 2 };
                mutes.fetch_or(lot == 0, SeqCst);
                lot != 1
            });
            pass(&server, &client, move |_| !is_mute.load(SeqCst));
        }
    });
    port
}

fn pass(from: &TcpStream, to: &TcpStream, mut allows: impl FnMut(usize) -> bool + Send + 'static) {
    let [mut from, mut to] = [from, to].map(|it| it.try_clone().unwrap());
    to.set_nodelay(true).unwrap();
    thread::spawn(move || {
        let mut bytes = [0; 1 << 16];
        while let Ok(length @ 1..) = from.read(&mut bytes)
            && allows(length)
            && to.write_all(&bytes[..length]).is_ok()
        {}
        _ = [from, to].map(|it| it.shutdown(Shutdown::Both));
    });
}

#[test]
fn five_hundred_letters_each_arrive_at_most_once() {
    let team = Team::start();
    let (host, machines) = (&team.host, [ELSEWHERE, "a colleague's"]);
    let smtp = format!("{}:{}", host.ip, cutting(host.ip));
    for machine in machines {
        host.connect(team.mail(machine, &["add", "--smtp", &smtp]), ANN);
    }
    team.campaign(
        one_step(),
        &Vec::from_iter((0..LETTERS).map(|it| format!("p{it}@leads.test,Cork"))),
    );
    team.approve_all();

    let (mut random, mut kills) = (StdRng::seed_from_u64(20), 0);
    let arrived = || fs::read_dir(host.maildir(WORLD).join("new")).map_or(0, Iterator::count);
    let mut relays = machines.map(|it| team.relay(it));
    let outbox = || team.owner("sends.outbox", json!({}));
    let mut is_done = || {
        let before = arrived();
        // A kill is worth most while letters are moving.
        for _ in 0..40 {
            thread::sleep(Duration::from_millis(random.random_range(0..100)));
            if arrived() >= before + 8 {
                break;
            }
        }
        // Connecting ends the rest that a mailbox takes after a cut.
        team.owner("fleet.mailbox_connect", json!({"address": ANN}));
        let outbox = outbox();
        if outbox["waiting"] != 0 {
            thread::sleep(Duration::from_millis(random.random_range(0..100)));
            let at = random.random_range(0..2);
            relays[at].0.kill().unwrap();
            relays[at].0.wait().unwrap();
            relays[at] = team.relay(machines[at]);
            kills += 1;
        }
        outbox["waiting"] == 0 && outbox["sending"] == 0 && host.is_idle()
    };
    let mut has_ended = false;
    while !has_ended {
        let seen = arrived();
        wait_for("letters move", || {
            has_ended = is_done();
            has_ended || arrived() > seen
        });
    }

    let mails = host.mails(WORLD);
    let received = BTreeSet::from_iter(
        mails.iter().map(|it| header(it, "To").unwrap().trim_matches(['<', '>']).to_owned()),
    );
    let [sent, unknown] = ["sent", "unknown"].map(|it| {
        BTreeSet::from_iter(team.letters(it).iter().map(|it| it["to"].as_str().unwrap().to_owned()))
    });
    println!(
        "{kills} kills; {} sent, {} in doubt, {} arrived",
        sent.len(),
        unknown.len(),
        mails.len()
    );
    assert_eq!(received.len(), mails.len(), "someone has had a letter twice");
    assert_eq!(sent.len() + unknown.len(), LETTERS);
    assert!(sent.is_subset(&received));
    // Some that are in doubt have arrived, and some have not.
    assert!(kills > 0 && sent.len() < received.len() && received.len() < LETTERS);
}
