//! Signing in with OAuth: consent, codes, refreshes and revocation.

use std::{collections::BTreeMap, time::Duration};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use neutron_kernel::{Result, platform::Platform};
use neutron_oauth::{
    Client,
    wire::{Consent, ConsentRequest, Exchange, Issued},
};
use neutron_protocol::{
    Code, Digest,
    admin::{Configuration, TokenInfo},
    broker::OutcallReply,
    call::Credential,
    identity::{Bearer, Scope},
    people::{Role, Terms},
    screen::Screen,
};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};
use url::Url;

use crate::{
    HOUR, READ_WRITE, SECOND,
    actor::{Actor, OWNER, named},
    refusal,
    world::{PROXY, World, owner},
};

const DAY: Duration = Duration::from_secs(86_400);
const VERIFIER: &str = "a-verifier-of-at-least-forty-three-characters";
const REDIRECT: &str = "https://client.example/back?from=us";
const DOCUMENT: &str = "https://client.example/client.json";

fn issuer() -> String {
    format!("https://{PROXY}.icp0.io")
}

fn registered(name: &str, redirects: &[&str]) -> String {
    let metadata = json!({"client_name": name, "redirect_uris": redirects});
    Client::register(metadata.to_string().as_bytes()).unwrap().0
}

fn client() -> String {
    registered("My Client", &[REDIRECT])
}

/// A good request, but for `changes`. An empty value leaves a parameter out.
fn link(changes: &[(&str, &str)]) -> String {
    let challenge = BASE64_URL_SAFE_NO_PAD.encode(Digest::of(VERIFIER).0);
    let (client, resource) = (client(), issuer() + "/mcp");
    let mut query = BTreeMap::from([
        ("response_type", "code"),
        ("client_id", &client),
        ("redirect_uri", REDIRECT),
        ("state", "a&b"),
        ("code_challenge", &challenge),
        ("code_challenge_method", "S256"),
        ("resource", &resource),
    ]);
    query.extend(changes.iter().copied());
    Url::parse_with_params(&(issuer() + "/oauth/authorize"), query).unwrap().into()
}

fn consent(url: String) -> Consent {
    let scopes = READ_WRITE.iter().copied().collect();
    Consent { url, scopes, apps: None, daily_budget: None, replaces: None }
}

fn query_of(url: &str) -> BTreeMap<String, String> {
    Url::parse(url).unwrap().query_pairs().into_owned().collect()
}

fn refreshing(token: &Bearer) -> Exchange {
    Exchange { client_id: client(), secret: token.clone(), verifier: None, redirect_uri: None }
}

fn redeeming(code: &Bearer) -> Exchange {
    Exchange {
        verifier: Some(VERIFIER.into()),
        redirect_uri: Some(REDIRECT.into()),
        ..refreshing(code)
    }
}

fn bearing(token: &Bearer) -> Actor {
    Actor { signer: PROXY, credential: Some(Credential::Bearer(token.clone())) }
}

impl World {
    fn review_link(&mut self, person: &Actor, url: String) -> Result<ConsentRequest> {
        let person = self.identity(person);
        self.run(async move |it| it.review_sign_in(&person, &url).await)
    }

    /// Gives the code.
    fn allow(&mut self, person: &Actor, consent: Consent) -> Result<Bearer> {
        let person = self.identity(person);
        let back = self.run(async move |it| it.allow_sign_in(&person, consent).await)?;
        Ok(Bearer::presented(&query_of(&back)["code"]))
    }

    fn exchange(&mut self, request: Exchange) -> Result<Issued> {
        self.run(async |it| it.exchange(PROXY, request).await)
    }

    fn sign_in(&mut self, person: &Actor, consent: Consent) -> Issued {
        let code = self.allow(person, consent).unwrap();
        self.exchange(redeeming(&code)).unwrap()
    }

    fn admits(&self, token: &Bearer) -> bool {
        self.kernel.access.identify(PROXY, bearing(token).credential).is_ok()
    }

    fn token_list(&self) -> Vec<TokenInfo> {
        self.kernel.access.tokens(&owner(&self.kernel))
    }

    fn token_names(&self) -> Vec<String> {
        self.token_list().into_iter().map(|token| token.name).collect()
    }

    /// The last that the proxy was sent.
    fn screen(&self) -> Screen {
        let sent = self.answered.iter().rfind(|(method, _)| method == "set_screen").unwrap();
        candid::decode_one(&sent.1).unwrap()
    }

    fn review_document(&mut self, status: u16, document: Value) -> Result<ConsentRequest> {
        let url = link(&[("client_id", DOCUMENT)]);
        let heard = self.begin(async move |it| it.review_sign_in(&owner(it), &url).await);
        let reply = OutcallReply::new(status, document.to_string());
        self.network.outcalls.take().pop().unwrap().1.send(reply).unwrap();
        // Any message lets the one that waits go on.
        self.run(async |_| ());
        heard.take().unwrap()
    }
}

#[test]
fn a_sign_in_gives_an_ordinary_token_with_what_the_person_chose() {
    let mut world = World::with_probe();
    let asked = world.review_link(OWNER, link(&[("scope", "openid wire read")])).unwrap();
    assert_eq!(
        (&*asked.client, asked.scopes, asked.problem),
        ("My Client", [Scope::Read].into(), None)
    );
    let no = query_of(&asked.refusal_url);
    let answer = ["from", "error", "state", "iss"].map(|name| no[name].clone());
    assert_eq!(answer, ["us", "access_denied", "a&b", &issuer()]);
    assert_eq!(world.token_list(), []);

    let (apps, scopes) = (Some(vec!["notes".parse().unwrap()]), [Scope::Read].into());
    let chosen = Consent { apps, scopes, daily_budget: Some(7 << 30), ..consent(link(&[])) };
    let issued = world.sign_in(OWNER, chosen);
    let token = world.token_list().remove(0);
    assert_eq!((&*token.name, token.client.as_deref()), ("my-client", Some("My Client")));
    assert_eq!((token.daily_budget, token.scopes), (7 << 30, issued.scopes));
    assert_eq!(world.tool_names(&bearing(&issued.access_token)), ["notes_search"]);
    assert_eq!(world.rows_for("My Client")[0].subject.person.as_deref(), Some("Owner"));

    world.upgrade_kernel();
    assert!(world.admits(&issued.access_token));
    world.revoke("my-client");
    assert!(!world.admits(&issued.access_token));
    assert_eq!(
        refusal(world.exchange(refreshing(&issued.refresh_token))),
        Some(Code::Unauthenticated)
    );
    assert!(world.screen().passes.is_empty() && world.screen().redeemable.unwrap().is_empty());
}

#[test]
fn a_sign_in_never_gives_wire_or_more_than_its_person_has() {
    let mut world = World::with_probe();
    let mia = world.colleague("Mia", Role::Member, &["notes"]);
    let plain = || consent(link(&[]));
    for scope in [Scope::Wire, Scope::Approvals] {
        let greedy = Consent { scopes: [Scope::Read, scope].into(), ..plain() };
        assert_eq!(refusal(world.allow(OWNER, greedy)), Some(Code::MissingScope));
    }
    let apps = Some(vec!["probe".parse().unwrap()]);
    assert_eq!(refusal(world.allow(&mia, Consent { apps, ..plain() })), Some(Code::NotGranted));
    let daily_budget = Some(u64::MAX);
    assert_eq!(
        refusal(world.allow(&mia, Consent { daily_budget, ..plain() })),
        Some(Code::OwnerOnly)
    );
    let agent = world.holder(named("agent"));
    assert_eq!(refusal(world.allow(&agent, plain())), Some(Code::OwnerOnly));
    assert_eq!(world.token_names(), ["agent"]);

    // What she loses between her consent and the exchange, the token loses too.
    let (code, id) = (world.allow(&mia, plain()).unwrap(), world.id_of(&mia));
    let terms = Terms { name: "Mia".into(), role: Role::Member, apps: Vec::new() };
    world.run(async move |it| it.change_person(&owner(it), id, terms).await).unwrap();
    let issued = world.exchange(redeeming(&code)).unwrap();
    assert_eq!(world.tool_names(&bearing(&issued.access_token)), [""; 0]);

    let code = world.allow(&mia, plain()).unwrap();
    world.run(async move |it| it.remove_person(&owner(it), id).await).unwrap();
    assert!(!world.admits(&issued.access_token));
    for request in [redeeming(&code), refreshing(&issued.refresh_token)] {
        assert_eq!(refusal(world.exchange(request)), Some(Code::Unauthenticated));
    }
}

#[test]
fn only_a_registered_redirect_is_ever_answered() {
    let mut world = World::new();
    let listed = [REDIRECT, "http://localhost/cb", "http://127.0.0.1:9/cb", "javascript:alert(1)"];
    let client = registered("Many", &listed);
    for (redirect, is_good) in [
        (REDIRECT, true),
        ("http://localhost:4711/cb", true),
        ("http://127.0.0.1:4711/cb", true),
        ("", false),
        ("javascript:alert(1)", false),
        ("https://client.example/back", false),
        ("https://client.example:444/back?from=us", false),
        ("https://client.example/back?from=us#", false),
        ("https://client.example.evil.example/back?from=us", false),
        ("http://localhost:4711/cb/more", false),
        ("http://localhost:1@evil.example/cb", false),
        ("http://[::1]/cb", false),
    ] {
        let url = link(&[("client_id", &client), ("redirect_uri", redirect)]);
        let expected = (!is_good).then_some(Code::InvalidUrl);
        assert_eq!(refusal(world.review_link(OWNER, url.clone())), expected, "{redirect}");
        assert_eq!(refusal(world.allow(OWNER, consent(url))), expected, "{redirect}");
    }

    let forged = BASE64_URL_SAFE_NO_PAD.encode(r#"{"redirect_uris": ["javascript:alert(1)"]}"#);
    for (url, code) in [
        (link(&[("client_id", &forged), ("redirect_uri", "")]), Code::InvalidArguments),
        (link(&[("client_id", "nobody")]), Code::InvalidArguments),
        (link(&[]) + "&redirect_uri=https://evil.example/", Code::InvalidArguments),
        (link(&[]).replace("icp0.io/oauth", "evil.example/oauth"), Code::InvalidUrl),
    ] {
        assert_eq!(refusal(world.review_link(OWNER, url.clone())), Some(code), "{url}");
    }
}

#[test]
fn a_bad_request_goes_back_with_its_standard_error() {
    let mut world = World::new();
    for (change, error) in [
        (("response_type", "token"), "unsupported_response_type"),
        (("code_challenge", ""), "invalid_request"),
        (("code_challenge", "c2hvcnQ"), "invalid_request"),
        (("code_challenge_method", "plain"), "invalid_request"),
        (("code_challenge_method", ""), "invalid_request"),
        (("resource", "https://other.example/mcp"), "invalid_target"),
        (("resource", &(issuer() + "/other")), "invalid_target"),
    ] {
        let asked = world.review_link(OWNER, link(&[change])).unwrap();
        let back = query_of(&asked.refusal_url);
        assert_eq!((&*back["error"], &back["iss"]), (error, &issuer()), "{change:?}");
        assert_eq!(asked.problem.as_ref(), Some(&back["error_description"]));
        assert!(world.allow(OWNER, consent(link(&[change]))).is_err());
    }
    assert_eq!(world.token_list(), []);
}

#[test]
fn a_code_gets_one_try_and_no_secret_stands_in_for_another() {
    let mut world = World::new();
    let spoilers: [fn(&mut Exchange); 3] = [
        |it| it.verifier = Some(VERIFIER.to_uppercase()),
        |it| it.client_id = registered("Another", &[REDIRECT]),
        |it| it.redirect_uri = Some("https://client.example/".into()),
    ];
    for spoil in spoilers {
        let good = redeeming(&world.allow(OWNER, consent(link(&[]))).unwrap());
        let mut bad = good.clone();
        spoil(&mut bad);
        assert_eq!(
            [bad, good].map(|it| refusal(world.exchange(it))),
            [Some(Code::Unauthenticated); 2]
        );
        assert_eq!(world.token_list(), []);
    }

    let code = world.allow(OWNER, consent(link(&[]))).unwrap();
    assert!(!world.admits(&code) && world.exchange(refreshing(&code)).is_err());
    let stranger = redeeming(&code);
    assert!(world.run(async |it| it.exchange(OWNER.signer, stranger).await).is_err());
    let twice = [redeeming(&code), redeeming(&code)];
    let heard = twice.map(|request| world.begin(async |it| it.exchange(PROXY, request).await));
    world.settle();
    let [first, second] = heard.map(|it| it.take().unwrap());
    assert_eq!(refusal(second), Some(Code::Unauthenticated));

    let Issued { access_token, refresh_token, .. } = first.unwrap();
    let of_another = Exchange { client_id: DOCUMENT.into(), ..refreshing(&refresh_token) };
    for request in [refreshing(&access_token), redeeming(&refresh_token), of_another] {
        assert_eq!(refusal(world.exchange(request)), Some(Code::Unauthenticated));
    }
    assert!(world.admits(&access_token) && !world.admits(&refresh_token));
}

#[test]
fn each_secret_lasts_for_its_time_and_no_sign_in_for_ever() {
    let mut world = World::new();
    let codes = [(); 2].map(|()| world.allow(OWNER, consent(link(&[]))).unwrap());
    world.pass(600 * SECOND - SECOND);
    let first = world.exchange(redeeming(&codes[0])).unwrap();
    world.pass(SECOND);
    assert!(world.exchange(redeeming(&codes[1])).is_err());

    world.pass(HOUR - 2 * SECOND);
    assert!(world.admits(&first.access_token));
    assert_eq!(world.token_names(), ["my-client"], "the abandoned one is gone");
    world.pass(SECOND);
    assert!(!world.admits(&first.access_token));

    let second = world.exchange(refreshing(&first.refresh_token)).unwrap();
    world.pass(DAY - SECOND);
    world.exchange(refreshing(&first.refresh_token)).unwrap();
    world.pass(SECOND);
    assert!(world.exchange(refreshing(&first.refresh_token)).is_err());

    world.pass(89 * DAY - SECOND);
    let last = world.exchange(refreshing(&second.refresh_token)).unwrap();
    world.pass(90 * DAY);
    assert!(world.exchange(refreshing(&last.refresh_token)).is_err());
    world.pass(7 * DAY);
    assert_eq!(world.token_list(), []);
}

/// They begin with one refresh token, and then each keeps what it gets or takes another's.
#[test]
fn processes_that_share_a_sign_in_all_stay_signed_in() {
    for seed in 0..4 {
        let (mut world, mut random) = (World::new(), StdRng::seed_from_u64(seed));
        let mut held = vec![world.sign_in(OWNER, consent(link(&[]))); 5];
        for _ in 0..30 {
            for process in 0..held.len() {
                world.pass(random.random_range(0..3600) * SECOND);
                if random.random_bool(0.2) {
                    held[process] = held[random.random_range(0..held.len())].clone();
                }
                let renewed = world.exchange(refreshing(&held[process].refresh_token));
                let renewed = renewed.unwrap_or_else(|no| panic!("seed {seed}: {no}"));
                assert_ne!(renewed.refresh_token, held[process].refresh_token);
                let digest = renewed.access_token.digest();
                assert!(world.screen().passes.iter().any(|pass| pass.digest == digest));
                assert!(world.admits(&renewed.access_token));
                held[process] = renewed;
            }
        }
        assert_eq!(world.token_names(), ["my-client"]);
    }
}

#[test]
fn refreshes_and_what_they_leave_are_bounded() {
    let mut world = World::new();
    let mut issued = vec![world.sign_in(OWNER, consent(link(&[])))];
    for _ in 0..500 {
        issued.push(world.exchange(refreshing(&issued.last().unwrap().refresh_token)).unwrap());
    }
    let again = refreshing(&issued[500].refresh_token);
    assert_eq!(refusal(world.exchange(again.clone())), Some(Code::RateLimited));
    let Screen { passes, redeemable, .. } = world.screen();
    let paused = redeemable.iter().flatten().filter(|it| it.paused_until_ms.is_some());
    assert_eq!((passes.len(), paused.count()), (16, 1 + 24));
    assert_eq!([484, 485].map(|at| world.admits(&issued[at].access_token)), [false, true]);
    assert!(world.token_list()[0].spent_today > 0);

    world.pass(DAY);
    (0..17).for_each(|_| _ = world.exchange(again.clone()).unwrap());
    assert_eq!(world.screen().redeemable.unwrap().len(), 16 + 1);
}

#[test]
fn there_are_at_most_256_sign_ins() {
    let mut world = World::new();
    (0..256).for_each(|_| _ = world.allow(OWNER, consent(link(&[]))).unwrap());
    assert_eq!(refusal(world.allow(OWNER, consent(link(&[])))), Some(Code::LimitReached));
    world.pass(600 * SECOND);
    world.allow(OWNER, consent(link(&[]))).unwrap();
}

#[test]
fn signing_in_again_replaces_the_chosen_token_once_the_code_is_redeemed() {
    let mut world = World::new();
    let mia = world.colleague("my-client", Role::Member, &["tally"]);
    let [laptop, desktop, hers] =
        [OWNER, OWNER, &mia].map(|it| world.sign_in(it, consent(link(&[]))));
    world.pass(SECOND);
    world.exchange(refreshing(&laptop.refresh_token)).unwrap();
    let registered_again = registered("My Client", &[REDIRECT, "http://localhost/cb"]);
    let asked = world.review_link(OWNER, link(&[("client_id", &registered_again)])).unwrap();
    assert_eq!(asked.earlier, ["my-client-3", "my-client-2"]);

    let replacing = |name: &str| Consent { replaces: Some(name.into()), ..consent(link(&[])) };
    let code = world.allow(OWNER, replacing("my-client-3")).unwrap();
    assert!(world.admits(&desktop.access_token));
    world.exchange(redeeming(&code)).unwrap();
    assert_eq!(world.token_names(), ["my-client-2", "my-client-4", "my-client-3"]);

    world.sign_in(&mia, replacing("my-client-2"));
    assert_eq!(
        [laptop, desktop, hers].map(|it| world.admits(&it.access_token)),
        [true, false, true]
    );
}

#[test]
fn a_client_revokes_its_own_sign_in_and_nothing_else() {
    let mut world = World::new();
    let minted = world.try_mint(named("minted")).unwrap().bearer.unwrap();
    let [first, second] = [(); 2].map(|()| world.sign_in(OWNER, consent(link(&[]))));
    let guessed =
        Bearer::presented(&format!("{}{}", &first.access_token.expose()[..32], "0".repeat(64)));
    for (secret, left) in
        [(minted, 3), (guessed, 3), (first.refresh_token, 2), (second.access_token, 1)]
    {
        world.run(async |it| it.sign_out(PROXY, secret).await).unwrap();
        assert_eq!((world.token_list().len(), world.screen().passes.len()), (left, left));
    }
}

#[test]
fn a_metadata_url_that_is_not_public_is_never_fetched() {
    let mut world = World::new();
    for id in [
        "http://client.example/client.json",
        "https://localhost/client.json",
        "https://printer.local/client.json",
        "https://db.internal./client.json",
        "https://intranet/client.json",
        "https://10.0.0.1/client.json",
        "https://2130706433/client.json",
        "https://[::1]/client.json",
        "https://client.example:8443/client.json",
        "https://user@client.example/client.json",
        "https://client.example/a/../client.json",
        "https://client.example/client.json#a",
        "https://client.example/",
        "file:///client.json",
    ] {
        let refused = refusal(world.review_link(OWNER, link(&[("client_id", id)])));
        assert_eq!(refused, Some(Code::InvalidUrl), "{id}");
    }
    assert!(world.network.outcalls.borrow().is_empty());
}

#[test]
fn a_metadata_document_must_be_the_clients_own_and_is_fetched_once() {
    let mut world = World::new();
    let document =
        |id| json!({"client_id": id, "client_name": "A\u{202E}B", "redirect_uris": [REDIRECT]});
    for (status, document, code) in [
        (302, document(DOCUMENT), Code::ManagementFailure),
        (200, document("https://other.example/client.json"), Code::InvalidArguments),
        (200, json!({"client_id": DOCUMENT}), Code::InvalidArguments),
        (200, json!("<html>"), Code::InvalidArguments),
    ] {
        assert_eq!(refusal(world.review_document(status, document)), Some(code));
    }
    let asked = world.review_document(200, document(DOCUMENT)).unwrap();
    assert_eq!((&*asked.client, asked.publisher.as_deref()), ("A B", Some("client.example")));
    let code = world.allow(OWNER, consent(link(&[("client_id", DOCUMENT)]))).unwrap();
    world.exchange(Exchange { client_id: DOCUMENT.into(), ..redeeming(&code) }).unwrap();
    assert!(world.network.outcalls.borrow().is_empty());

    // A server that keeps one person waiting holds up only that person's other lookups.
    world.pass(HOUR);
    let url = link(&[("client_id", DOCUMENT)]);
    world.begin(async move |it| it.review_sign_in(&owner(it), &url).await);
    let other = link(&[("client_id", "https://other.example/client.json")]);
    assert_eq!(refusal(world.review_link(OWNER, other)), Some(Code::Busy));
    world.sign_in(OWNER, consent(link(&[])));
}

#[test]
fn the_proxy_is_an_issuer_at_each_of_its_addresses() {
    let mut world = World::new();
    let kernel = world.network.id();
    let usual = [issuer(), format!("https://{PROXY}.icp.net")];
    assert_eq!(world.screen().addresses.unwrap().origins, usual);
    for (gateway, shell, origins) in [
        (
            "https://gate.example",
            format!("https://{kernel}.gate.example/"),
            vec![format!("https://{PROXY}.gate.example"), issuer()],
        ),
        (
            "http://localhost:8000",
            format!("http://{kernel}.localhost:8000/"),
            vec![
                format!("http://{PROXY}.localhost:8000"),
                "http://127.0.0.1:8000".into(),
                "http://localhost:8000".into(),
            ],
        ),
    ] {
        let settings = Configuration { gateways: Some(vec![gateway.into()]), ..Default::default() };
        world.run(async |it| it.configure(settings).await).unwrap();
        let addresses = world.screen().addresses.unwrap();
        assert_eq!((addresses.shell_url, addresses.origins), (shell, origins));
    }
}
