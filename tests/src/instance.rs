//! An instance on a PocketIC server: localnet's, or the one that `POCKET_IC_BIN` names.

use std::{
    sync::LazyLock,
    time::{Duration, SystemTime},
};

use candid::{CandidType, Principal, utils::ArgumentEncoder};
use ic_agent::{Identity, identity::BasicIdentity};
use localnet::{Chaos, Mainnet, Meter, PocketIcConfig, PocketIcServer};
use neutron_author::module_cache;
use neutron_protocol::{
    Code, Refusal,
    admin::{AppInfo, Configuration, MintRequest, Minted, Status},
    audit::{CertifiedHead, Head, Row, RowPage, RowQuery, Verifier},
    call::{CallRequest, CallResult, Catalog, Credential, Frame, Target, ToolsRequest},
    identity::{Bearer, Scope},
    time::{self, Millis},
    vetkeys::MasterKey,
};
use pocket_ic::{
    CreateCanisterParams, PocketIc, PocketIcBuilder, PocketIcState, common::rest::RawMessageId,
};
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;
use serde_json::{Value, json};

use crate::{BILLION, TRILLION, draft::Draft, module, template_folder};

pub type Reply<T> = Result<T, Refusal>;

/// What `icp deploy` gives a canister. PocketIC's own 100 T would hide the platform's reservations.
const DEPLOYED_WITH: u128 = 2 * TRILLION;

/// What an owner adds to the kernel for the runner, which it creates and fills.
const RUNNER_TAKES: u128 = 1800 * BILLION;

/// How far an instance's clock starts behind the wall clock, which it joins by going live.
const HEAD_START: Duration = Duration::from_secs(600);

pub const OWNER_KEY: [u8; 32] = [7; 32];

pub struct Instance {
    pub pic: PocketIc,
    pub owner: Principal,
    pub kernel: Principal,
    pub proxy: Principal,
    pub runner: Principal,
    pub notes: Principal,
    nodes: u32,
    /// Declared last, so that it outlives the client.
    server: Option<PocketIcServer>,
}

/// Who signs a call to the kernel, and what it presents.
#[derive(Clone)]
pub struct Actor {
    pub signer: Principal,
    pub credential: Option<Credential>,
}

impl From<Principal> for Actor {
    fn from(signer: Principal) -> Self {
        Self { signer, credential: None }
    }
}

/// An instance that is set up once, for tests to copy.
pub struct Template(PocketIcState, [Principal; 5]);

impl Template {
    pub fn new(prepare: impl FnOnce(&Instance)) -> Self {
        let state = PocketIcState::new_from_path(template_folder());
        let instance = Instance::set_up(
            PocketIcConfig::default(),
            just_now(),
            PocketIcBuilder::new().with_state(state),
        );
        prepare(&instance);
        let Instance { pic, owner, kernel, proxy, runner, notes, server: _server, .. } = instance;
        Self(pic.drop_and_take_state().unwrap(), [owner, kernel, proxy, runner, notes])
    }

    pub fn start(&self) -> Instance {
        let [owner, kernel, proxy, runner, notes] = self.1;
        let (pic, server) = connect(
            PocketIcConfig::default(),
            PocketIcBuilder::new().with_read_only_state(&self.0),
        );
        Instance { pic, owner, kernel, proxy, runner, notes, nodes: 13, server }
    }
}

impl Instance {
    /// The kernel, the proxy, the runner and `notes`. They are set up once, and each test gets a copy.
    pub fn start() -> Self {
        static TEMPLATE: LazyLock<Template> = LazyLock::new(|| Template::new(|_| ()));
        TEMPLATE.start()
    }

    /// With `chaos` as the scheduler, in mainnet mode. Neither holds if `POCKET_IC_BIN` names the server.
    pub fn start_with(chaos: Option<Chaos>) -> Self {
        Self::start_at(chaos, chaos.map(|_| Mainnet::default()), just_now())
    }

    pub fn like_mainnet(mainnet: Mainnet) -> Self {
        Self::start_at(None, Some(mainnet), just_now())
    }

    pub fn start_at(chaos: Option<Chaos>, mainnet: Option<Mainnet>, time: SystemTime) -> Self {
        let config = PocketIcConfig { chaos, mainnet, module_cache: None };
        Self::set_up(config, time, PocketIcBuilder::new())
    }

    fn set_up(config: PocketIcConfig, time: SystemTime, builder: PocketIcBuilder) -> Self {
        let nodes = config.mainnet.unwrap_or_default().nodes;
        let builder = builder
            .with_nns_subnet()
            .with_test_threshold_keys_subnet()
            .with_application_subnet()
            .with_initial_time(time.into());
        let (pic, server) = connect(config, builder);
        let owner = BasicIdentity::from_raw_key(&OWNER_KEY).sender().unwrap();
        let [kernel, proxy] = ["kernel", "mcp"].map(|name| deploy(&pic, owner, name, nodes));
        let mut instance =
            Self { pic, owner, kernel, proxy, runner: kernel, notes: kernel, nodes, server };
        let introduce = candid::encode_one(kernel).unwrap();
        instance.pic.update_call(proxy, owner, "introduce", introduce).unwrap();
        let configuration = Configuration {
            proxy: Some(proxy),
            vetkd_key: Some(MasterKey::Local),
            ..Configuration::default()
        };
        insist(|| instance.admin::<()>("configure", (&configuration,)));
        instance.pic.add_cycles(kernel, instance.scaled(RUNNER_TAKES));
        insist(|| instance.admin::<()>("runner_install", (ByteBuf::from(module("runner")),)));
        let Status { funding, .. } = instance.admin("status", ()).unwrap();
        instance.runner = funding[2].canister;
        let install = || {
            // A failed attempt costs a canister's fee, which is no part of what is being tested.
            let refund =
                |_: &Refusal| _ = instance.pic.add_cycles(kernel, instance.scaled(600 * BILLION));
            instance.try_install(&Draft::notes()).inspect_err(refund)
        };
        instance.notes = insist(install).canister.unwrap();
        instance
    }

    /// An instance that also has the `probe` app, and the probe's canister.
    pub fn with_probe() -> (Self, Principal) {
        let instance = Self::start();
        let probe = instance.install(&Draft::probe()).canister.unwrap();
        (instance, probe)
    }

    /// Deploys one of Neutron's canisters, with the owner as its controller.
    pub fn deploy(&self, name: &str) -> Principal {
        deploy(&self.pic, self.owner, name, self.nodes)
    }

    /// What `cycles` on 13 nodes are on this subnet.
    pub fn scaled(&self, cycles: u128) -> u128 {
        cycles * u128::from(self.nodes) / 13
    }

    pub fn admin<T: CandidType + DeserializeOwned>(
        &self,
        method: &str,
        arguments: impl ArgumentEncoder,
    ) -> Reply<T> {
        self.update(self.owner, method, arguments)
    }

    pub fn update<T: CandidType + DeserializeOwned>(
        &self,
        signer: Principal,
        method: &str,
        arguments: impl ArgumentEncoder,
    ) -> Reply<T> {
        let arguments = candid::encode_args(arguments).unwrap();
        candid::decode_one(&self.pic.update_call(self.kernel, signer, method, arguments).unwrap())
            .unwrap()
    }

    pub fn query<T: CandidType + DeserializeOwned>(
        &self,
        signer: Principal,
        method: &str,
        arguments: impl ArgumentEncoder,
    ) -> Reply<T> {
        let arguments = candid::encode_args(arguments).unwrap();
        candid::decode_one(&self.pic.query_call(self.kernel, signer, method, arguments).unwrap())
            .unwrap()
    }

    pub fn mint(&self, request: MintRequest) -> Bearer {
        insist(|| self.admin::<Minted>("token_mint", (&request,))).bearer.unwrap()
    }

    pub fn token(&self, name: &str, scopes: &[Scope]) -> Bearer {
        let scopes = Some(scopes.iter().copied().collect());
        self.mint(MintRequest { name: name.into(), scopes, ..MintRequest::default() })
    }

    /// The owner, presenting a bearer.
    pub fn holding(&self, bearer: &Bearer) -> Actor {
        Actor { signer: self.owner, credential: Some(Credential::Bearer(bearer.clone())) }
    }

    /// The owner, naming a frame of `app`.
    pub fn frame_of(&self, app: &str, consented: bool) -> Actor {
        let AppInfo { id: app, release, .. } = self.app(app);
        let credential = Some(Credential::Frame(Frame { app, release, consented }));
        Actor { signer: self.owner, credential }
    }

    pub fn submit(
        &self,
        actor: impl Into<Actor>,
        tool: &str,
        arguments: Value,
        key: Option<&str>,
    ) -> RawMessageId {
        let Actor { signer, credential } = actor.into();
        let request = CallRequest {
            credential,
            idempotency_key: key.map(str::to_owned),
            ..CallRequest::new(Target::Tool(tool.into()), arguments.to_string())
        };
        self.pic
            .submit_call(self.kernel, signer, "call", candid::encode_one(request).unwrap())
            .unwrap()
    }

    pub fn finish(&self, message: RawMessageId) -> Reply<CallResult> {
        candid::decode_one(&self.pic.await_call(message).unwrap()).unwrap()
    }

    /// A tool's result, or the code of the refusal.
    pub fn call(
        &self,
        actor: impl Into<Actor>,
        tool: &str,
        arguments: Value,
    ) -> Result<Value, Code> {
        let output = self.finish(self.submit(actor, tool, arguments, None));
        output
            .map(|output| serde_json::from_str(&output.json).unwrap())
            .map_err(|refusal| refusal.code)
    }

    /// The result of an owner's call that must work.
    #[track_caller]
    pub fn run(&self, tool: &str, arguments: Value) -> Value {
        self.call(self.owner, tool, arguments).unwrap()
    }

    pub fn script(&self, actor: impl Into<Actor>, source: &str) -> Reply<CallResult> {
        self.finish(self.submit(actor, "run", json!({"script": source}), None))
    }

    pub fn catalog(&self, actor: impl Into<Actor>) -> Catalog {
        let Actor { signer, credential } = actor.into();
        self.update(signer, "tools", (ToolsRequest { credential, ..ToolsRequest::default() },))
            .unwrap()
    }

    pub fn tool_names(&self, actor: impl Into<Actor>) -> Vec<String> {
        self.catalog(actor).descriptors().map(|(_, tool)| tool.name).collect()
    }

    /// Every audit row, oldest first.
    pub fn rows(&self) -> Vec<Row> {
        let (mut rows, mut query) =
            (Vec::new(), RowQuery { limit: Some(200), ..RowQuery::default() });
        loop {
            let page: RowPage = self.query(self.owner, "audit_rows", (&query,)).unwrap();
            rows.extend(page.rows);
            query.before = page.next;
            if page.next.is_none() {
                return rows.into_iter().rev().collect();
            }
        }
    }

    pub fn rows_for(&self, target: &str) -> Vec<Row> {
        self.rows().into_iter().filter(|row| row.subject.target == target).collect()
    }

    /// For benchmarks, which need localnet.
    pub fn meter(&self, canister: Principal) -> Meter {
        let server = self.server.as_ref().expect("only localnet has meters");
        server.meter(self.pic.instance_id(), canister).unwrap()
    }

    /// Stops the kernel or the proxy, upgrades it to this build, and starts it.
    pub fn upgrade(&self, canister: Principal, name: &str) {
        let (pic, owner) = (&self.pic, Some(self.owner));
        pic.stop_canister(canister, owner).unwrap();
        pic.upgrade_canister(canister, module(name), Vec::new(), owner).unwrap();
        pic.start_canister(canister, owner).unwrap();
    }

    /// Checks the whole chain against the head, and gives the head.
    pub fn verify_audit(&self) -> Head {
        let CertifiedHead { head, .. } = self.query(self.owner, "audit_head", ()).unwrap();
        let mut verifier = Verifier::new(head);
        while let Some(from) = verifier.wanted() {
            let entries: Vec<ByteBuf> = self.query(self.owner, "audit_entries", (from,)).unwrap();
            assert!(!entries.is_empty(), "audit entry {from} is missing");
            entries.iter().for_each(|entry| verifier.accept(entry).unwrap());
        }
        head
    }

    pub fn now(&self) -> Millis {
        time::from_nanos(self.pic.get_time().as_nanos_since_unix_epoch())
    }

    /// How many rounds pass until the call is answered. Only a test of localnet's mainnet mode may count.
    pub fn rounds_for(&self, message: &RawMessageId) -> usize {
        let unanswered = |_: &usize| self.pic.ingress_status(message.clone()).is_none();
        (0..).take_while(unanswered).inspect(|_| self.pic.tick()).count()
    }

    /// Round counts differ between servers, so tests wait for a condition and never count.
    #[track_caller]
    pub fn tick_until(&self, done: impl Fn() -> bool) {
        for _ in 0..200 {
            if done() {
                return;
            }
            self.pic.tick();
        }
        panic!("the condition did not come true in 200 rounds");
    }

    /// Moves the clock, and lets timers and what they start run their course.
    pub fn pass(&self, time: Duration) {
        self.pic.advance_time(time);
        (0..40).for_each(|_| self.pic.tick());
    }

    /// Checks that something holds a second before `time` has passed, and not a second after.
    #[track_caller]
    pub fn assert_lasts(&self, time: Duration, mut holds: impl FnMut() -> bool) {
        let second = Duration::from_secs(1);
        self.pass(time - second);
        assert!(holds(), "it ended before {time:?}");
        self.pass(2 * second);
        assert!(!holds(), "it outlasted {time:?}");
    }
}

/// The clock would start in 2021, and going live would then charge years of rent.
fn just_now() -> SystemTime {
    SystemTime::now() - HEAD_START
}

fn connect(config: PocketIcConfig, builder: PocketIcBuilder) -> (PocketIc, Option<PocketIcServer>) {
    if std::env::var_os("POCKET_IC_BIN").is_some() {
        return (builder.build(), None);
    }
    let server = PocketIcServer::start(PocketIcConfig { module_cache: module_cache(), ..config });
    let server = server.unwrap();
    (builder.with_server_url(server.url().parse().unwrap()).build(), Some(server))
}

fn deploy(pic: &PocketIc, controller: Principal, name: &str, nodes: u32) -> Principal {
    let cycles = DEPLOYED_WITH * u128::from(nodes) / 13;
    let params = CreateCanisterParams { cycles: Some(cycles), ..Default::default() };
    let id = pic.create_canister_with_params(Some(controller), params).unwrap();
    pic.install_canister(id, module(name), Vec::new(), Some(controller));
    id
}

/// Repeats a setup step that an injected fault may have hit.
#[track_caller]
pub fn insist<T>(step: impl Fn() -> Reply<T>) -> T {
    let transient = [Code::Busy, Code::OutcomeUnknown, Code::AppFailed];
    let mut attempts = std::iter::repeat_with(&step).take(10);
    let settled = attempts.find(|reply| !matches!(reply, Err(no) if transient.contains(&no.code)));
    settled.unwrap_or_else(step).unwrap()
}
