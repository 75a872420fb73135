//! Mail and mailboxes as they really are.

use std::time::{Duration, SystemTime};

use super::*;

const BOB: &str = "bob@leads.test";

#[test]
fn no_reply_is_lost_or_recorded_twice_whatever_its_form_and_its_mailbox() {
    let team = Team::start();
    let host = &team.host;
    // Links to a few files, which are quick to make.
    let (old, long_ago) =
        (host.maildir(ANN).join("cur"), SystemTime::now() - Duration::from_hours(24 * 400));
    fs::create_dir_all(&old).unwrap();
    for number in 0..100_000 {
        let [first, own] =
            [number - number % 10_000, number].map(|it| old.join(format!("{it}.old:2,S")));
        if first == own {
            fs::write(&own, mail_from(BOB, &format!("old-{number}"), "\nFrom long ago.")).unwrap();
            fs::File::open(own).unwrap().set_modified(long_ago).unwrap();
        } else {
            fs::hard_link(first, own).unwrap();
        }
    }
    host.connect(team.mail(ELSEWHERE, &["add"]), ANN);
    team.campaign(one_step(), &[format!("{BOB},Cork")]);

    let html =
        "Content-Type: text/html\n\n<style>p{}</style><p>Tell me <b>more</b> &amp; soon?</p>";
    host.deliver(ANN, mail_from(BOB, "html", html));
    let legacy = mail_from(BOB, "legacy", "Content-Type: text/plain; charset=koi8-r\n");
    host.deliver(ANN, [legacy.as_bytes(), b"\xf0\xd2\xc9\xd7\xc5\xd4?\n"].concat());
    let attachment = format!("{}\n", "QUJD".repeat(19)).repeat(25_000_000 / 57);
    let parts = format!(
        "Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: application/pdf\n\
         Content-Transfer-Encoding: base64\n\n{attachment}--b\nContent-Type: text/plain\n\nIs this plan right?\n--b--"
    );
    host.deliver(ANN, mail_from(BOB, "large", &parts));
    host.deliver(ANN, format!("From: {BOB}\n\nWhere is my id?\n"));
    let texts = || {
        let text = |it: &Value| it["body_text"].as_str().unwrap().to_owned();
        let mut texts = Vec::from_iter(team.touches(BOB, "inbound").iter().map(text));
        texts.sort();
        texts
    };
    let relay = team.relay(ELSEWHERE);
    wait_for("four replies", || texts().len() >= 4);
    let mut expected =
        vec!["Is this plan right?", "Tell me more & soon?", "Where is my id?", "Привет?"];
    assert_eq!(texts(), expected);

    drop(relay);
    // Without its lists, Dovecot numbers the mail anew, under another UIDVALIDITY.
    let validity = || {
        fs::read_to_string(host.maildir(ANN).join("dovecot-uidlist"))
            .unwrap()
            .split(' ')
            .nth(1)
            .unwrap()
            .to_owned()
    };
    let before = validity();
    wait_for("the relay's session has ended", || host.sessions() == 0);
    for entry in fs::read_dir(host.maildir(ANN)).unwrap().flatten() {
        let name = entry.file_name().into_string().unwrap();
        if name.starts_with("dovecot.") || name == "dovecot-uidlist" {
            fs::remove_file(entry.path()).unwrap();
        }
    }
    (0..99_999).for_each(|it| fs::remove_file(old.join(format!("{it}.old:2,S"))).unwrap());
    host.deliver(ANN, mail_from(BOB, "later", "\nAre you there?"));
    let _relay = team.relay(ELSEWHERE);
    // Junk is read after the inbox.
    host.deliver(&format!("{ANN}/.Junk"), mail_from(BOB, "last", "\nAnyone?"));
    wait_for("two more", || texts().starts_with(&["Anyone?".into(), "Are you there?".into()]));
    expected.splice(..0, ["Anyone?", "Are you there?"]);
    assert_eq!(texts(), expected);
    assert_ne!(validity(), before);
}

#[test]
fn a_full_mailbox_is_named_and_condemns_no_address() {
    let team = Team::start();
    let host = &team.host;
    host.connect(team.mail(ELSEWHERE, &["add"]), ANN);
    host.set_user(ANN, PASSWORD, "userdb_quota_rule=*:bytes=100");
    team.campaign(one_step(), &[format!("{BOB},Cork"), "full@leads.test,Cork".into()]);
    team.approve_all();
    let relay = team.relay(ELSEWHERE);
    wait_for("the lead's full mailbox bounces", || {
        team.touches("full@leads.test", "bounce").len() == 1
    });
    let lead = team.person("full@leads.test");
    assert!(lead["verdict"] != "INVALID" && lead["suppressed"] == false, "{lead}");
    wait_for("ours is named", || team.mailbox()["state"] == "failing");
    let trouble = team.mailbox()["trouble"].to_string();
    assert!(
        trouble.contains("cannot be filed under Sent") && trouble.contains("full"),
        "{trouble}"
    );
    assert_eq!(team.received_by(BOB).len(), 1);

    drop(relay);
    host.set_user(ANN, PASSWORD, "userdb_quota_rule=*:bytes=1M");
    let _relay = team.relay(ELSEWHERE);
    wait_for("all is well", || team.mailbox()["state"] == "ready");
    assert_eq!(host.mails(&format!("{ANN}/.Sent")).len(), 2);
    assert_eq!(team.touches(BOB, "outbound").len(), 1);
}
