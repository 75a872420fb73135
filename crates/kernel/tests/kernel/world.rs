//! A kernel with a proxy, a runner and apps, all played by the test.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc, time::Duration};

use candid::{CandidType, Nat, Principal, decode_one, encode_one};
use futures::{executor::LocalPool, task::LocalSpawnExt};
use ic_management_canister_types::{CanisterIdRecord, ChunkHash, Snapshot};
use ic_stable_structures::{DefaultMemoryImpl, memory_manager::MemoryManager};
use neutron_kernel::{
    Identity, Kernel, Result,
    platform::{Failure, Platform, RejectCode},
};
use neutron_protocol::{
    Code, Digest,
    admin::{AppInfo, Configuration, MintRequest},
    audit::{Row, RowQuery, Verifier},
    call::{CallRequest, Credential, Target},
    dispatch::{Dispatch, Invocation},
    identity::Scope,
    names::{TOOLS_QUERY, TOOLS_UPDATE},
    run::{LeaseCall, LeaseRequest, RunReply, RunRequest},
};
use serde_json::{Value, json};

use crate::{
    app::{Backend, Draft},
    installing::upload,
    network::{BILLION, CONTROLLER as OWNER, Message, Network},
};

pub const PROXY: Principal = Principal::from_slice(b"proxy");

/// What a message to the kernel came to. An upgrade of the kernel leaves it empty for good.
pub type Heard<T> = Rc<RefCell<Option<T>>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Answered,
    NeverArrives,
    ReplyIsLost,
}

pub struct World {
    pub network: Rc<Network>,
    pub kernel: Rc<Kernel>,
    pub backends: BTreeMap<String, Backend>,
    /// The method and arguments of each call. Its place here is the id of whatever it made.
    pub answered: Vec<(String, Vec<u8>)>,
    /// Every write that an app has made.
    pub written: Vec<Invocation>,
    memory: DefaultMemoryImpl,
    pool: LocalPool,
}

pub fn owner(kernel: &Kernel) -> Identity {
    kernel.access.identify(OWNER, None).unwrap()
}

pub async fn install(kernel: &Kernel, version: u64) -> Result<Vec<AppInfo>> {
    let packages = vec![upload(kernel, &Draft::tally().version(version))];
    let review = kernel.review(&owner(kernel), packages).await?.remove(0);
    kernel.install(&owner(kernel), vec![review.confirmation()]).await
}

/// A call as the token of this name.
pub fn request(token: &str, tool: &str, arguments: &Value) -> CallRequest {
    let credential = Some(Credential::TokenName(token.into()));
    CallRequest { credential, ..CallRequest::new(Target::Tool(tool.into()), arguments.to_string()) }
}

/// Each line of a script is a tool and its arguments.
pub fn script(tool: &str, arguments: &Value) -> Value {
    json!({"script": format!("{tool} {arguments}")})
}

pub fn token(name: &str) -> MintRequest {
    let scopes = Some([Scope::Read, Scope::Write, Scope::Scripts].into());
    MintRequest { name: name.into(), scopes, ..MintRequest::default() }
}

impl World {
    pub fn new() -> Self {
        Self::with(&[Draft::tally()])
    }

    pub fn with(apps: &[Draft]) -> Self {
        let (network, memory) = (Rc::new(Network::default()), DefaultMemoryImpl::default());
        network.time.set(Duration::from_secs(20_000 * 86_400));
        network.balance.set(10_000 * BILLION);
        let kernel = Self::open(&network, &memory);
        kernel.start_new(OWNER);
        let mut world = Self {
            network,
            kernel,
            backends: BTreeMap::new(),
            answered: Vec::new(),
            written: Vec::new(),
            memory,
            pool: LocalPool::new(),
        };
        let proxy = Some(PROXY);
        world
            .run(async move |it| it.configure(Configuration { proxy, ..Default::default() }).await)
            .unwrap();
        world.run(async |it| it.install_runner(Vec::new()).await).unwrap();
        apps.iter().for_each(|app| _ = world.install(app).unwrap());
        world
    }

    fn open(network: &Rc<Network>, memory: &DefaultMemoryImpl) -> Rc<Kernel> {
        Kernel::open(
            network.clone(),
            MemoryManager::init_with_bucket_size(memory.clone(), 1),
            &[],
            &[],
        )
        .into()
    }

    /// Without stopping it first, so calls in flight still arrive, and their replies go nowhere.
    pub fn upgrade_kernel(&mut self) {
        // An upgrade runs no destructor.
        std::mem::forget(std::mem::take(&mut self.pool));
        self.network.alarms.take();
        self.kernel = Self::open(&self.network, &self.memory);
        self.kernel.start_upgraded(OWNER, None).unwrap();
    }

    /// Runs a message as far as its first call.
    pub fn begin<T: 'static>(
        &mut self,
        message: impl AsyncFnOnce(&Kernel) -> T + 'static,
    ) -> Heard<T> {
        let (kernel, heard) = (self.kernel.clone(), Heard::default());
        let ear = heard.clone();
        self.pool
            .spawner()
            .spawn_local(async move { _ = ear.replace(Some(message(&kernel).await)) })
            .unwrap();
        self.pool.run_until_stalled();
        heard
    }

    pub fn run<T: 'static>(&mut self, message: impl AsyncFnOnce(&Kernel) -> T + 'static) -> T {
        let heard = self.begin(message);
        self.settle();
        heard.take().unwrap()
    }

    pub fn mint(&mut self, request: MintRequest) {
        self.run(async |it| it.mint(&owner(it), request).await).unwrap();
    }

    pub fn call(&mut self, token: &str, tool: &str, arguments: Value) -> Result<(), Code> {
        let request = request(token, tool, &arguments);
        self.run(async |it| it.calls.call(OWNER, request).await).map(drop).map_err(|no| no.code)
    }

    /// Answers calls, oldest first, until `done`.
    pub fn deliver_until(&mut self, done: impl Fn(&Self) -> bool) {
        while !done(self) {
            self.deliver(0, Fate::Answered);
        }
    }

    /// Answers every call, and rings every alarm that is due.
    pub fn settle(&mut self) {
        while self.in_flight() > 0 || self.ring() {
            if self.in_flight() > 0 {
                self.deliver(0, Fate::Answered);
            }
        }
    }

    pub fn pass(&mut self, time: Duration) {
        self.network.time.update(|now| now + time);
        self.settle();
    }

    pub fn in_flight(&self) -> usize {
        self.network.in_flight.borrow().len()
    }

    /// Says whether an alarm was due.
    pub fn ring(&mut self) -> bool {
        let now = self.network.time.get();
        let due = self.network.alarms.borrow_mut().extract_if(.., |_, (at, _)| *at <= now).next();
        let Some((alarm, (_, delay))) = due else { return false };
        if alarm.repeats() {
            self.network.set_alarm(alarm.clone(), delay);
        }
        self.begin(async |kernel| kernel.ring(alarm).await);
        true
    }

    pub fn deliver(&mut self, which: usize, fate: Fate) {
        let message = self.network.in_flight.borrow_mut().remove(which);
        let fate = if message.is_bounded { fate } else { Fate::Answered };
        let lost = |code| Err(Failure::Rejected(code, "lost".into()));
        if message.method == "run" && fate != Fate::NeverArrives {
            return self.play_run(message, fate == Fate::ReplyIsLost);
        }
        let reply = match fate {
            Fate::Answered => Ok(self.answer(&message)),
            Fate::NeverArrives => lost(RejectCode::SysTransient),
            Fate::ReplyIsLost => (self.answer(&message), lost(RejectCode::SysUnknown)).1,
        };
        _ = message.reply.send(reply);
        self.pool.run_until_stalled();
    }

    fn play_run(&mut self, Message { to: runner, arguments, reply, .. }: Message, is_lost: bool) {
        let RunRequest { lease, source, .. } = decode_one(&arguments).unwrap();
        let mut reply = Some(reply);
        if is_lost {
            _ = reply
                .take()
                .unwrap()
                .send(Err(Failure::Rejected(RejectCode::SysUnknown, "lost".into())));
        }
        self.begin(async move |kernel| {
            let calls = async {
                let mut last = Err(Code::ScriptFailed.because("the script is empty"));
                for (tool, arguments) in source.lines().map(|it| it.split_once(' ').unwrap()) {
                    let (target, arguments) = (Target::Tool(tool.into()), arguments.into());
                    let calls = vec![LeaseCall { target, arguments }];
                    let request = LeaseRequest { lease, calls };
                    last = Ok(kernel.calls.call_on_lease(runner, request).await?.remove(0)?);
                }
                last
            };
            let result = calls.await;
            let report = RunReply { result, printed: String::new(), instructions: 1_000_000 };
            reply.map(|reply| reply.send(Ok(encode_one(report).unwrap())))
        });
    }

    fn answer(&mut self, Message { method, arguments, .. }: &Message) -> Vec<u8> {
        #[derive(CandidType)]
        struct Status {
            cycles: Nat,
            reserved_cycles: Nat,
            idle_cycles_burned_per_day: Nat,
            settings: Threshold,
        }
        #[derive(CandidType)]
        struct Threshold {
            freezing_threshold: Nat,
        }
        let id = self.answered.len().to_be_bytes().to_vec();
        self.answered.push((method.clone(), arguments.clone()));
        match method.as_str() {
            "raw_rand" => encode_one(Digest::of(id).0.to_vec()),
            "create_canister" => {
                encode_one(CanisterIdRecord { canister_id: Principal::from_slice(&id) })
            }
            "upload_chunk" => encode_one(ChunkHash { hash: id }),
            "take_canister_snapshot" => {
                encode_one(Snapshot { id, taken_at_timestamp: 0, total_size: 0 })
            }
            "list_canister_snapshots" => encode_one(Vec::<Snapshot>::new()),
            "canister_status" => encode_one(Status {
                cycles: (2000 * BILLION).into(),
                reserved_cycles: Nat::default(),
                idle_cycles_burned_per_day: Nat::default(),
                settings: Threshold { freezing_threshold: Nat::default() },
            }),
            "set_screen" => encode_one(Result::<()>::Ok(())),
            _ => match method.strip_prefix("app_").and_then(|it| it.rsplit_once("__")) {
                Some((app, export @ (TOOLS_QUERY | TOOLS_UPDATE))) => {
                    let dispatch: Dispatch = decode_one(arguments).unwrap();
                    let answer = self.backends[app].answer(&dispatch);
                    if export == TOOLS_UPDATE && !answer.results.is_empty() {
                        self.written.extend(dispatch.calls);
                    }
                    encode_one(answer)
                }
                _ => encode_one(()),
            },
        }
        .unwrap()
    }

    /// Checks the chain too. Newest first.
    pub fn rows(&self) -> Vec<Row> {
        let audit = &self.kernel.audit;
        let mut verifier = Verifier::new(audit.head());
        while let Some(from) = verifier.wanted() {
            audit.entries(from).iter().for_each(|entry| verifier.accept(entry).unwrap());
        }
        let page = audit.rows(&RowQuery { limit: Some(1000), ..RowQuery::default() });
        assert_eq!(page.next, None);
        page.rows
    }
}
