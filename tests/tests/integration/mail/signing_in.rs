//! Adding and removing a mailbox, and credentials that are wrong or have lapsed.

use std::{
    collections::HashMap,
    io::{BufRead, BufReader},
    process::Stdio,
    sync::{Arc, Mutex},
};

use neutron_tests::outcalls::serve_with_status;
use url::{Url, form_urlencoded};

use super::*;

#[test]
fn nothing_is_stored_until_both_directions_work_over_verified_tls() {
    let team = Team::start();
    let (host, home) = (&team.host, team.folder.path().join(ELSEWHERE));
    host.set_user(ANN, PASSWORD, "");
    let authority = host.path("ca.pem").display().to_string();
    let add = |password, options: &[&str]| {
        host.adding(team.mail(ELSEWHERE, &[&["add"], options].concat()), ANN, password)
    };
    let [imap, smtp, without_tls] = ["imap://{}:10143", "smtp://{}:10587", "smtp://{}:10025"]
        .map(|it| it.replace("{}", &host.ip.to_string()));
    for (password, options, cause) in [
        ("wrong", &["--ca", &authority][..], "the password of ann@firm.test was refused"),
        (PASSWORD, &[], "its certificate is not valid"),
        (PASSWORD, &["--imap", &imap], "its certificate is not valid"),
        (
            PASSWORD,
            &["--ca", &authority, "--smtp", &smtp["smtp://".len()..]],
            "put imap:// or smtp://",
        ),
        (PASSWORD, &["--imap", &format!("{}:10994", host.ip)], "nothing answers there"),
        (PASSWORD, &["--ca", &authority, "--smtp", &without_tls], "STARTTLS"),
    ] {
        let error = error_of(&mut add(password, options)).to_string();
        assert!(error.contains(cause) && error.contains("nothing was stored"), "{error}");
        assert!(!home.exists() && team.mailbox().is_null());
    }

    let options = ["--ca", &authority, "--imap", &imap, "--smtp", &smtp, "--host-files-sent"];
    stdout_of(&mut add(PASSWORD, &options));
    let tokens = || stdout_of(&mut team.neutron(&["token", "list"]));
    assert!(tokens().contains("mail-relay-"));
    team.campaign(one_step(), &["bob@leads.test,Cork"]);
    let stored = fs::read_dir(home.join("neutron/mail")).unwrap().next().unwrap().unwrap().path();
    let mut approve = team.neutron(&[
        "call",
        "--yes",
        "crm.sends.approve",
        r#"{"id": 1, "expected_revision": 1}"#,
    ]);
    let refusal = error_of(approve.arg("--identity").arg(stored.join("relay.pem")));
    assert_eq!(team.letters("queued").len(), 1, "{refusal}");

    host.set_user(ANN, "a new one", "");
    team.approve_all();
    let _relay = team.relay(ELSEWHERE);
    wait_for("the old password is named", || {
        team.mailbox()["trouble"].to_string().contains("was refused")
    });
    assert_eq!(team.letters("approved").len(), 1);
    stdout_of(&mut add("a new one", &[]));
    wait_for("the letter leaves", || host.mails(WORLD).len() == 1);
    let kept = fs::read_to_string(stored.join(format!("{ANN}.json"))).unwrap();
    assert_eq!(serde_json::from_str::<Value>(&kept).unwrap()["host_files_sent"], true);

    stdout_of(&mut team.mail(ELSEWHERE, &["remove", ANN, "--yes"]));
    assert_eq!(team.mailbox()["state"], "not_connected");
    assert!(!stored.join(format!("{ANN}.secret")).exists() && !tokens().contains("mail-relay-"));
}

#[test]
fn a_sign_in_is_renewed_until_it_expires_which_is_then_named() {
    let team = Team::start();
    let host = &team.host;
    host.set_user(ANN, "access-token", "");
    // As Microsoft's, each refresh token is replaced when it is used.
    let current = Arc::new(Mutex::new("code".to_owned()));
    let accepted = current.clone();
    let port = serve_with_status(move |_, body| {
        let form = HashMap::<_, _>::from_iter(form_urlencoded::parse(body));
        let mut accepted = accepted.lock().unwrap();
        if form.get("refresh_token").or(form.get("code")).is_none_or(|it| *it != *accepted) {
            return (400, json!({"error": "invalid_grant"}).to_string());
        }
        accepted.push('+');
        let tokens = json!({"access_token": "access-token", "token_type": "Bearer", "refresh_token": *accepted});
        (200, tokens.to_string())
    });
    let url = format!("http://127.0.0.1:{port}/");
    let options = ["add", "--client-id", "ours", "--authorize-url", &url, "--token-url", &url];
    let mut add = host.adding(team.mail(ELSEWHERE, &options), ANN, "");
    let mut add = add
        .arg("--ca")
        .arg(host.path("ca.pem"))
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut said = BufReader::new(add.stderr.take().unwrap()).lines();
    let link = said.find_map(|it| Url::parse(it.unwrap().trim()).ok()).unwrap();
    let asked = HashMap::<_, _>::from_iter(link.query_pairs());
    assert_eq!(asked["code_challenge_method"], "S256");
    let browser = reqwest::blocking::Client::builder().no_proxy().build().unwrap();
    for (code, state) in [("forged", "another"), ("code", &asked["state"])] {
        browser.get(format!("{}?code={code}&state={state}", asked["redirect_uri"])).send().unwrap();
    }
    assert!(add.wait().unwrap().success(), "{:?}", Vec::from_iter(said));

    team.campaign(one_step(), &["bob@leads.test,Cork"]);
    team.approve_all();
    stdout_of(&mut team.mail(ELSEWHERE, &["check"]));
    let relay = team.relay(ELSEWHERE);
    wait_for("the letter leaves", || host.mails(WORLD).len() == 1);
    assert_eq!(*current.lock().unwrap(), "code+++");
    assert!(fs::read_to_string(host.path("dovecot.log")).unwrap().contains("method=XOAUTH2"));

    drop(relay);
    current.lock().unwrap().clear();
    let _relay = team.relay(ELSEWHERE);
    wait_for("it is named", || {
        team.mailbox()["trouble"].to_string().contains("the sign-in has expired")
    });
}
