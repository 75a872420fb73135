//! Providers that a package describes: accounts, where their keys go, and renewing a sign-in.

use neutron_broker::outcall::Request;
use neutron_kernel::{Account, Result};
use neutron_protocol::{
    Code,
    broker::{Kind, Method, Outcall, OutcallReply},
    connection::{Client, Connection, FlowRequest, NewCredential, Secret},
    people::Role,
};
use serde_json::{Value, json};

use crate::{
    HOUR,
    app::Draft,
    refusal,
    world::{Heard, World, owner},
};

const KEY: &str = "key-0123456789";

fn acme() -> Value {
    json!({
        "id": "acme", "name": "Acme", "origins": ["https://api.acme.example"],
        "key": {"as": "header", "name": "X-Key", "test_path": "/me"},
    })
}

fn app(provider: Value) -> Draft {
    let endpoint = json!({
        "id": "api", "provider": "acme", "purpose": "Asks.", "path": "/v1", "accounts": 2,
        "methods": ["get"], "request_headers": [], "response_headers": ["link"],
        "max_request_bytes": 8192, "max_response_bytes": 4096, "max_calls_per_day": 100,
    });
    let capabilities = json!({
        "providers": {"api": 1, "providers": [provider]},
        "provider_calls": {"api": 1, "endpoints": [endpoint]},
    });
    Draft::tally().with("capabilities", capabilities)
}

fn account(name: &str) -> Account {
    Account::new(&"tally".parse().unwrap(), "acme", Some(name.into()))
}

fn header<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    request.headers.iter().find(|(it, _)| it == name).map(|(_, value)| value.as_str())
}

impl World {
    fn connect(&self, name: &str, url: Option<&str>, key: &str) -> Result<Connection> {
        let (account, url, key) = (Some(name.into()), url.map(Secret::new), Some(Secret::new(key)));
        self.kernel.brokers.connect(NewCredential {
            account,
            url,
            key,
            ..NewCredential::of(self.app("tally").id, "acme")
        })
    }

    fn begin_fetch(&mut self, name: &str) -> Heard<Result<OutcallReply>> {
        let outcall = Outcall {
            endpoint: "api".into(),
            account: Some(name.into()),
            method: Method::Get,
            path: "items".into(),
            query_params: Vec::new(),
            headers: Vec::new(),
            body: Default::default(),
            idempotency_key: None,
            max_response_bytes: None,
            first_sent_at_ms: None,
        };
        let signer = self.app("tally").canister.unwrap();
        self.begin(async move |it| it.brokers.outcall(signer, Kind::ProviderCalls, outcall).await)
    }

    /// Answers the oldest request, and gives it.
    fn serve(&mut self, reply: OutcallReply) -> Request {
        let (request, answer) = self.network.outcalls.borrow_mut().remove(0);
        answer.send(reply).unwrap();
        self.run(async |_| ());
        request
    }

    fn issue(&mut self, number: u8) -> String {
        let tokens = json!({
            "access_token": format!("access-{number}"), "refresh_token": format!("refresh-{number}"),
            "expires_in": 3600,
        });
        String::from_utf8(self.serve(OutcallReply::new(200, tokens.to_string())).body).unwrap()
    }

    fn flow_request(&mut self, app: &str, provider: &str, account: Option<&str>) -> FlowRequest {
        let link =
            self.run(async |it| it.access.begin_pairing(&owner(it), None).await).unwrap().link;
        FlowRequest {
            app: app.parse().unwrap(),
            provider: provider.into(),
            account: account.map(Into::into),
            callback_base: link.split('#').next().unwrap().to_owned() + "connections/callback.html",
            client: None,
        }
    }

    fn signed_in() -> Self {
        let mut provider = acme();
        provider["oauth"] = json!({
            "authorize_url": "https://id.acme.example/auth?offline=1", "scopes": ["items"],
            "token_url": "https://id.acme.example/token",
        });
        let mut world = Self::with(&[app(provider)]);
        let mut request = world.flow_request("tally", "acme", Some("main"));
        let mut begin =
            |request| world.run(async |it| it.brokers.begin_sign_in(&owner(it), request).await);
        assert_eq!(refusal(begin(request.clone())), Some(Code::NotConnected));
        request.client =
            Some(Client { id: "ours".into(), secret: Some(Secret::new("client-secret")) });
        let flow = begin(request).unwrap();
        let url = flow.authorization_url;
        assert!(url.starts_with(
            "https://id.acme.example/auth?offline=1&response_type=code&client_id=ours"
        ));
        assert!(url.contains("&scope=items&") && !url.contains("client-secret"));
        let done = world.begin(async move |it| {
            it.brokers.complete_sign_in(&owner(it), &flow.flow_id, "code", None).await
        });
        assert!(world.issue(1).ends_with("client_id=ours&client_secret=client-secret"));
        assert_eq!(done.take().unwrap().unwrap().is_signed_in, Some(true));
        world
    }
}

#[test]
fn each_account_has_its_own_key_and_its_own_room() {
    let mut world = World::with(&[app(acme())]);
    world.connect("slow", None, "slow-0123456789").unwrap();
    world.connect("quick", None, KEY).unwrap();
    assert_eq!(refusal(world.connect("third", None, KEY)), Some(Code::LimitReached));
    assert_eq!(
        refusal(world.connect("quick", Some("https://else.example"), KEY)),
        Some(Code::InvalidArguments)
    );
    assert_eq!(world.begin_fetch("third").take().map(refusal), Some(Some(Code::NotConnected)));

    let heard = world.begin_fetch("quick");
    let slow = Vec::from_iter((0..5).map(|_| world.begin_fetch("slow").take().map(refusal)));
    assert_eq!(slow, [None, None, None, None, Some(Some(Code::Busy))]);
    assert!(world.begin_fetch("quick").take().is_none());
    let headers = [("link", format!("<?key={KEY}>")), ("set-cookie", "session=1".into())];
    let headers = headers.map(|(name, value)| (name.to_owned(), value)).into();
    let request = world.serve(OutcallReply { headers, ..OutcallReply::new(200, KEY) });
    assert_eq!(
        (&*request.url, header(&request, "x-key")),
        ("https://api.acme.example/v1/items", Some(KEY))
    );
    let headers = vec![("link".into(), "<?key=[key]>".into())];
    assert_eq!(
        heard.take().unwrap().unwrap(),
        OutcallReply { headers, ..OutcallReply::new(200, "[key]") }
    );
}

#[test]
fn a_key_is_tried_with_the_harmless_request() {
    let mut world = World::with(&[app(acme())]);
    world.connect("main", None, KEY).unwrap();
    for (status, is_accepted) in [(500, None), (401, Some(false)), (200, Some(true))] {
        let tried = world.begin(async |it| it.brokers.try_key(&account("main")).await);
        assert_eq!(world.serve(OutcallReply::new(status, "")).url, "https://api.acme.example/me");
        assert_eq!(tried.take().unwrap().unwrap().key_accepted, is_accepted);
    }
}

#[test]
fn a_release_that_would_send_a_key_elsewhere_does_not_get_it() {
    let mut world = World::with(&[app(acme())]);
    world.connect("main", None, KEY).unwrap();
    let mut provider = acme();
    provider["name"] = "Acme, Inc.".into();
    world.install(&app(provider.clone()).version(101)).unwrap();
    assert_eq!(world.kernel.brokers.connections(&owner(&world.kernel)).unwrap().len(), 2);
    let carried = world.kernel.brokers.carry_keys();

    provider["origins"] = json!(["https://api.else.example"]);
    world.install(&app(provider).version(102)).unwrap();
    assert_eq!(world.begin_fetch("main").take().map(refusal), Some(Some(Code::NotConnected)));
    world.kernel.brokers.take_keys(&carried);
    assert_eq!(world.begin_fetch("main").take().map(refusal), Some(Some(Code::NotConnected)));
}

#[test]
fn a_package_cannot_pass_for_a_provider_that_the_kernel_ships() {
    let mut draft = app(acme());
    draft.manifest =
        draft.manifest.to_string().replace(r#""acme""#, r#""resend""#).parse().unwrap();
    assert_eq!(refusal(World::with(&[]).install(&draft)), Some(Code::Unsupported));
}

#[test]
fn an_owners_url_is_public_is_never_shown_and_is_the_accounts_for_good() {
    let mut world = World::with(&[app(json!({"id": "acme", "name": "Acme"}))]);
    for url in [
        "http://example.com",
        "https://localhost/mcp",
        "https://127.0.0.1/",
        "https://[::1]/",
        "https://0x7f.1/",
        "https://10.0.0.1/",
        "https://nas.local/",
        "https://a:b@example.com/",
        "example.com",
    ] {
        assert_eq!(
            refusal(world.connect("main", Some(url), KEY)),
            Some(Code::InvalidArguments),
            "{url}"
        );
    }
    let url = "https://example.com/s/a-secret-in-the-path";
    let shown = world.connect("main", Some(&format!(" {url}\n")), KEY).unwrap();
    assert_eq!(shown.origin.as_deref(), Some("https://example.com"));
    assert_eq!(
        refusal(world.connect("main", Some("https://else.example/"), KEY)),
        Some(Code::Conflict)
    );

    let carried = world.kernel.brokers.carry_keys();
    world.kernel.brokers.take_keys(&carried);
    let heard = world.begin_fetch("main");
    assert_eq!(
        world.serve(OutcallReply::new(404, format!("No {url}"))).url,
        format!("{url}/v1/items")
    );
    let body = String::from_utf8(heard.take().unwrap().unwrap().body.into_vec()).unwrap();
    let seen = format!(
        "{body} {:?} {:?}",
        world.kernel.brokers.connections(&owner(&world.kernel)),
        world.rows()
    );
    assert!(seen.contains("acme main") && !seen.contains("a-secret") && !seen.contains(KEY));
}

#[test]
fn one_renewal_runs_at_a_time_and_its_refresh_token_is_used_once() {
    let mut world = World::signed_in();
    for number in 1..3 {
        world.pass(HOUR);
        let first = world.begin_fetch("main");
        assert_eq!(world.begin_fetch("main").take().map(refusal), Some(Some(Code::Busy)));
        assert!(world.issue(number + 1).contains(&format!("refresh_token=refresh-{number}&")));
        let request = world.serve(OutcallReply::new(200, ""));
        assert_eq!(
            header(&request, "authorization"),
            Some(&*format!("Bearer access-{}", number + 1))
        );
        assert!(first.take().unwrap().is_ok() && world.network.outcalls.borrow().is_empty());
    }
}

#[test]
fn a_renewal_that_fails_keeps_the_grant_and_one_that_is_refused_ends_it() {
    let mut world = World::signed_in();
    world.begin_fetch("main");
    world.serve(OutcallReply::new(401, ""));
    for (reply, code) in [
        (OutcallReply::new(503, ""), Code::ManagementFailure),
        (OutcallReply::new(400, r#"{"error": "invalid_grant"}"#), Code::NotConnected),
    ] {
        let heard = world.begin_fetch("main");
        assert!(String::from_utf8(world.serve(reply).body).unwrap().contains("refresh-1"));
        assert_eq!(heard.take().map(refusal), Some(Some(code)));
    }
}

#[test]
fn a_renewal_brings_back_no_account_and_overwrites_no_new_key() {
    let mut world = World::signed_in();
    world.pass(HOUR);
    world.begin_fetch("main");
    world.connect("main", None, KEY).unwrap();
    world.issue(2);
    assert_eq!(header(&world.serve(OutcallReply::new(200, "")), "x-key"), Some(KEY));

    let mut world = World::signed_in();
    world.pass(HOUR);
    let heard = world.begin_fetch("main");
    world.kernel.brokers.disconnect(&account("main")).unwrap();
    world.issue(2);
    assert_eq!(heard.take().map(refusal), Some(Some(Code::NotConnected)));
    assert_eq!(world.kernel.brokers.connections(&owner(&world.kernel)).unwrap().len(), 1);
}

#[test]
fn a_colleague_is_given_a_key_of_their_own_and_never_the_owners() {
    let given = json!({"connections": {"api": 1, "providers": [{"provider": "openrouter"}]}});
    let mut chat = Draft::empty("chat").with("capabilities", given);
    chat.manifest["background"] = json!({"path": "index.html"});
    chat.files.insert("web/index.html".into(), Vec::new());
    let mut world = World::with(&[chat]);
    let (app, key) = (world.app("chat").id, Some(Secret::new("sk-or-the-owners-key")));
    world
        .kernel
        .brokers
        .connect(NewCredential { key, ..NewCredential::of(app.clone(), "openrouter") })
        .unwrap();
    let mia = world.colleague("Mia", Role::Member, &["chat"]);
    let (mia, asked) = (world.identity(&mia), Account::new(&app, "openrouter", None));
    let hers = world.kernel.brokers.account_for(&mia, asked.clone()).unwrap();
    let acquire = |world: &mut World, account: &Account| {
        let account = account.clone();
        world.run(async move |it| it.brokers.acquire_key(&account).await).ok()
    };
    assert_eq!(acquire(&mut world, &hers), None);
    assert_eq!(world.kernel.brokers.connections(&mia).unwrap()[0].key_at_ms, None);

    let (request, person) = (world.flow_request("chat", "openrouter", None), mia.clone());
    let done = world.begin(async move |it| {
        let flow = it.brokers.begin_sign_in(&person, request).await?;
        it.brokers.complete_sign_in(&person, &flow.flow_id, "code", None).await
    });
    world.settle();
    world.serve(OutcallReply::new(200, r#"{"key": "sk-or-her-own-key"}"#));
    assert_eq!(done.take().unwrap().unwrap().account, None);
    assert_eq!(acquire(&mut world, &hers), Some(Secret::new("sk-or-her-own-key")));
    assert_eq!(acquire(&mut world, &asked), Some(Secret::new("sk-or-the-owners-key")));
    assert!(world.kernel.brokers.account_for(&owner(&world.kernel), hers.clone()).is_err());

    let id = mia.require_person().unwrap().id;
    world.run(async move |it| it.remove_person(&owner(it), id).await).unwrap();
    assert_eq!(acquire(&mut world, &hers), None);
}
