//! A campaign from a file to its replies, with nothing done by hand but the approvals.

use super::*;

#[test]
fn letters_leave_in_threads_and_what_comes_back_has_its_effect() {
    let team = Team::start();
    let host = &team.host;
    host.connect(team.mail(BESIDE_DEV, &["add"]), ANN);
    let steps = json!([
        {"subject": "Stock counts in {{city}}", "body_text": "Shall we talk?\n.\nAnn"},
        {"subject": "Re:", "body_text": "Still there?", "offset_days": 0},
    ]);
    let leads = ["bob", "cleo", "dan", "gone", "refused"].map(|it| format!("{it}@leads.test"));
    let [bob, cleo, dan, gone, refused] = leads.each_ref().map(String::as_str);
    let rows = leads.each_ref().map(|it| format!("{it},\"Cork\r\nBcc: eve@leads.test\""));
    team.campaign(steps, &rows);
    assert_eq!(team.letters("queued").len(), 5);
    assert_eq!(host.mails(WORLD).len(), 0);

    team.approve_all();
    wait_for("both bad addresses are known as such", || {
        [gone, refused].iter().all(|it| team.person(it)["verdict"] == "INVALID")
    });
    wait_for("the letters arrive", || host.mails(WORLD).len() == 3);
    let [to_bob, to_cleo, to_dan] = [bob, cleo, dan].map(|it| team.received_by(it).remove(0));
    assert_eq!(header(&to_bob, "Subject"), Some("Stock counts in Cork Bcc: eve@leads.test"));
    assert_eq!(header(&to_bob, "Bcc"), None);
    assert!(to_bob.contains("Shall we talk?\n.\nAnn"), "{to_bob}");

    let id_of = |mail| header(mail, "Message-ID").unwrap();
    let answer = |letter, text| format!("In-Reply-To: {}\n\n{text}", id_of(letter));
    host.deliver(ANN, mail_from("doctor@clinic.test", "private", "\nYour results are in."));
    host.deliver(
        ANN,
        mail_from("c.clarke@group.test", "alias", &answer(&to_cleo, "What does it cost?")),
    );
    host.deliver(
        &format!("{ANN}/.Junk"),
        mail_from(dan, "out", &answer(&to_dan, "Please unsubscribe me.")),
    );
    wait_for("the opt-out counts", || team.person(dan)["suppressed"] == true);
    wait_for("the alias is Cleo", || team.touches(cleo, "inbound").len() == 1);

    wait_for(
        "only Bob's follow-up is left",
        || matches!(&team.letters("queued")[..], [only] if only["to"] == bob),
    );
    team.approve_all();
    wait_for("it arrives", || team.received_by(bob).len() == 2);
    let again = team.received_by(bob).into_iter().find(|it| *it != to_bob).unwrap();
    assert_eq!(header(&again, "Subject"), Some("Re: Stock counts in Cork Bcc: eve@leads.test"));
    assert_eq!(
        ["In-Reply-To", "References"].map(|it| header(&again, it)),
        [Some(id_of(&to_bob)); 2]
    );

    let sent = format!("{ANN}/.Sent");
    wait_for("each letter that left has its copy", || host.mails(&sent).len() == 5);
    let own = |to, id| {
        format!("From: {ANN}\nTo: {to}\nMessage-ID: <{id}@firm.test>\n\nIt is 40 a month.\n")
    };
    host.deliver(&sent, own("doctor@clinic.test", "own-1"));
    host.deliver(&sent, own(cleo, "own-2"));
    wait_for("Ann's own answer is a touch", || team.touches(cleo, "outbound").len() == 2);
    assert_eq!(team.touches(bob, "outbound").len(), 2);
    assert_eq!(host.mails(WORLD).len(), 4);

    let results = team.agent("campaigns.results", json!({"id": "c"}));
    assert_eq!(results["mailboxes"][ANN]["replied"], 1, "{results}");
    let mut search = Command::new("grep");
    search.args(["-rlaF", "-e", "clinic.test", "-e", "Your results", "-e", PASSWORD, ".neutron"]);
    let found = search.current_dir(team.folder.path()).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&found.stdout), "");
    let kept = Command::new("grep")
        .args(["-rqaF", "What does it cost?"])
        .arg(team.folder.path().join(".neutron"))
        .status();
    assert!(kept.unwrap().success(), "the search would find what the instance had been told");
}

#[test]
fn a_reply_that_came_while_the_relay_was_off_stops_an_approved_letter() {
    let team = Team::start();
    team.host.connect(team.mail(ELSEWHERE, &["add"]), ANN);
    team.campaign(one_step(), &["bob@leads.test,Cork", "cleo@leads.test,Cork"]);
    team.approve_all();
    let moved = format!("{ANN}/.Archive");
    team.host.deliver(&moved, mail_from("bob@leads.test", "early", "\nNot interested, thanks."));

    let _relay = team.relay(ELSEWHERE);
    wait_for("nothing waits", || {
        team.letters("sent").len() == 1 && team.letters("approved").is_empty()
    });
    wait_for("it has been delivered", || team.host.is_idle());
    assert_eq!(["bob@", "cleo@"].map(|it| team.received_by(it).len()), [0, 1]);
}

#[test]
fn the_guides_command_connects_a_mailbox_and_its_file_imports() {
    use crate::docs::reader::{blocks, page};
    let (team, guide) = (Team::start(), page("guide/first-campaign.md"));
    let [("sh", "neutron dev\n"), ("sh", command), ("csv", leads)] =
        Vec::from_iter(blocks(&guide))[..]
    else {
        panic!("the guide has other blocks than this test runs")
    };
    let (address, _) =
        command.strip_prefix("neutron mail add ").unwrap().split_once(" --name ").unwrap();
    team.host.connect(team.mail(BESIDE_DEV, &["add"]), address);
    assert_eq!(team.mailbox()["address"], address);

    team.agent("campaigns.create", json!({"name": "Spring"}));
    fs::write(team.folder.path().join("leads.csv"), leads).unwrap();
    stdout_of(&mut team.neutron(&["import", "leads.csv", "--campaign", "spring", "--yes"]));
    assert_eq!(team.person("you@elsewhere.com")["fields"], json!({"city": "Denver"}));
}
