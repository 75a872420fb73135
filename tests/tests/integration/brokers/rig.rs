//! An instance with `envoy`, and calls that a test can leave in flight.

use std::{ops::Deref, sync::LazyLock, time::Duration};

use candid::{CandidType, Principal, utils::ArgumentEncoder};
use neutron_protocol::{
    Code,
    admin::{AppInfo, Configuration},
    broker::{Delivery, Kind, Receipt, Resource, ResourceName, TaskRun},
    call::{Frame, FunctionCall},
    connection::{Connection, NewCredential, Secret},
};
use neutron_tests::{
    TRILLION,
    draft::Draft,
    instance::{Instance, Reply, Template},
    raw_app::RawApp,
};
use pocket_ic::common::rest::RawMessageId;
use serde::{Deserialize, de::DeserializeOwned};
use serde_bytes::ByteBuf;
use serde_json::{Value, json};

use crate::{HOUR, SECOND};

pub const KEY: &str = "re_Qx7vTk2mZp9LwB4nHs6dJc8f";
pub const WEBHOOK_SECRET: &str = "whsec_c2lnbnMgdGhlIGVudm95J3MgZXZlbnRz";

pub struct Rig(pub Instance);

impl Deref for Rig {
    type Target = Instance;

    fn deref(&self) -> &Instance {
        &self.0
    }
}

/// Each time that the kernel has called `envoy` since its last upgrade.
#[derive(CandidType, Deserialize)]
pub struct Journal {
    pub runs: Vec<(String, TaskRun)>,
    pub errands: Vec<Result<(), Code>>,
    pub fired: Vec<String>,
    pub deliveries: Vec<Delivery>,
}

#[must_use]
pub struct Pending<'a, T> {
    rig: &'a Rig,
    message: RawMessageId,
    read: fn(&[u8]) -> T,
}

impl<T> Pending<'_, T> {
    #[track_caller]
    pub fn finish(self) -> T {
        (self.read)(&self.rig.pic.await_call(self.message).unwrap())
    }
}

pub trait Decoded: CandidType + DeserializeOwned {}
impl<T: CandidType + DeserializeOwned> Decoded for T {}

impl Rig {
    pub fn start() -> Self {
        static TEMPLATE: LazyLock<Template> = LazyLock::new(|| {
            Template::new(|instance| {
                let gateways = Some(vec!["http://localhost:8000".into()]);
                let settings = Configuration { gateways, ..Configuration::default() };
                instance.admin::<()>("configure", (settings,)).unwrap();
                // Each call in flight holds 42 B, in the kernel and in the app.
                instance.pic.add_cycles(instance.kernel, 2 * TRILLION);
                let envoy = instance.install(&Draft::envoy()).canister.unwrap();
                instance.pic.add_cycles(envoy, TRILLION);
                instance.pass(SECOND);
            })
        });
        Self(TEMPLATE.start())
    }

    /// At the start of a UTC day, so that no hour or day ends in mid-test.
    pub fn at_midnight() -> Self {
        let (rig, day) = (Self::start(), 24 * HOUR.as_millis() as u64);
        rig.pass(Duration::from_millis(day - rig.now() % day));
        rig
    }

    pub fn submit_as<T: Decoded>(
        &self,
        signer: Principal,
        method: &str,
        arguments: impl ArgumentEncoder,
    ) -> Pending<'_, T> {
        let arguments = candid::encode_args(arguments).unwrap();
        let message = self.pic.submit_call(self.kernel, signer, method, arguments).unwrap();
        let read = |reply: &[u8]| candid::decode_one(reply).unwrap();
        Pending { rig: self, message, read }
    }

    /// Starts a function of an app, as the owner.
    pub fn begin<T: Decoded>(
        &self,
        app: &str,
        function: &str,
        arguments: impl ArgumentEncoder,
    ) -> Pending<'_, T> {
        let call = FunctionCall::new(app, function, candid::encode_args(arguments).unwrap());
        let read = |reply: &[u8]| {
            let reply: Reply<ByteBuf> = candid::decode_one(reply).unwrap();
            candid::decode_one(&reply.unwrap()).unwrap()
        };
        Pending { read, ..self.submit_as::<T>(self.owner, "function_call", (call,)) }
    }

    #[track_caller]
    pub fn envoy<T: Decoded>(&self, function: &str, arguments: impl ArgumentEncoder) -> T {
        self.begin("envoy", function, arguments).finish()
    }

    /// Has `envoy`'s backend call a method of the kernel, past the SDK.
    #[track_caller]
    pub fn as_backend<T: Decoded>(
        &self,
        method: &str,
        arguments: impl ArgumentEncoder,
    ) -> Reply<T> {
        let arguments = ByteBuf::from(candid::encode_args(arguments).unwrap());
        candid::decode_one(&self.envoy::<ByteBuf>("ask_kernel", (method, arguments))).unwrap()
    }

    pub fn frame(&self, app: &str) -> Frame {
        let AppInfo { id: app, release, .. } = self.app(app);
        Frame { app, release, consented: false }
    }

    pub fn journal(&self) -> Journal {
        self.envoy("journal", ())
    }

    pub fn resources(&self) -> Vec<Resource> {
        self.query(self.owner, "resource_list", ()).unwrap()
    }

    #[track_caller]
    pub fn resource(&self, kind: Kind, id: &str) -> Resource {
        self.resources().into_iter().find(|it| it.name == name(kind, id)).unwrap()
    }

    /// A resource's calls, its failures and the last of them.
    #[track_caller]
    pub fn counts(&self, kind: Kind, id: &str) -> (u64, u64, Option<Code>) {
        let usage = self.resource(kind, id).usage;
        (usage.calls, usage.failures, usage.last_failure)
    }

    #[track_caller]
    pub fn switch(&self, kind: Kind, id: &str, enabled: bool) {
        self.admin::<()>("resource_switch", (name(kind, id), enabled)).unwrap();
    }

    #[track_caller]
    pub fn switch_off_and_on(&self, kind: Kind, id: &str) {
        [false, true].into_iter().for_each(|enabled| self.switch(kind, id, enabled));
    }

    pub fn store(
        &self,
        provider: &str,
        key: Option<&str>,
        secret: Option<&str>,
    ) -> Reply<Connection> {
        let (key, webhook_secret) = (key.map(Secret::new), secret.map(Secret::new));
        let app = "envoy".parse().unwrap();
        let credential = NewCredential { key, webhook_secret, ..NewCredential::of(app, provider) };
        self.admin("connection_add", (credential,))
    }

    #[track_caller]
    pub fn connect_resend(&self) {
        self.store("resend", Some(KEY), Some(WEBHOOK_SECRET)).unwrap();
    }

    /// Installs the next version of `envoy`, with `change` made to the first one's capabilities.
    #[track_caller]
    pub fn upgrade_envoy(&self, change: impl FnOnce(&mut Value)) {
        let mut next = Draft::envoy().version(self.app("envoy").version.packed() + 1);
        change(&mut next.manifest["capabilities"]);
        self.install(&next);
    }

    #[track_caller]
    pub fn reinstall_envoy(&self) {
        self.admin::<()>("app_remove", ("envoy",)).unwrap();
        self.install(&Draft::envoy());
    }

    pub fn upgrade_kernel(&self) {
        self.upgrade(self.kernel, "kernel");
        self.pass(SECOND);
    }

    /// An app with some of `envoy`'s capabilities, whose functions pass a call on to the kernel's
    /// method of the same name. Its internal functions, named as `envoy`'s are, take any delivery.
    pub fn relay(&self, id: &str, kinds: &[&str]) -> Draft {
        let mut app = RawApp::new(id, json!([]));
        let (kernel, callbacks) = (app.data(self.kernel.as_slice()), "(i32.const 0)".repeat(4));
        for method in RELAYED {
            let name = app.data(method.as_bytes());
            let body = format!(
                "(call $arg_copy (i32.const 900000) (i32.const 0) (call $arg_size))
                 (call $call_new {kernel} {name} {callbacks})
                 (call $call_append (i32.const 900000) (call $arg_size))
                 (drop (call $call_perform))"
            );
            app = app.function(method, &body);
        }
        let receipt = Receipt { status: 202, body: String::new() };
        let receipt = app.data(&candid::encode_one(receipt).unwrap());
        let woken = || WOKEN.into_iter().filter(|(_, kind)| kinds.contains(kind));
        for (function, _) in woken() {
            app = app.function(function, &format!("(call $append {receipt}) (call $reply)"));
        }
        let envoy = Draft::envoy().manifest;
        let some = |all: &Value| {
            let mut all = all.as_object().unwrap().clone();
            all.retain(|kind, _| kinds.contains(&kind.as_str()));
            all
        };
        let (mut draft, declared) = (app.draft(), some(&envoy["capabilities"]));
        if !declared.is_empty() {
            draft = draft.with("capabilities", declared.into());
        }
        for (function, _) in woken() {
            draft.manifest["func"][function] = json!({"type": "internal"});
        }
        let selected = some(&envoy["backend"]["capabilities"]);
        if !selected.is_empty() {
            draft = draft.with("backend", json!({"capabilities": selected}));
        }
        draft
    }
}

const WOKEN: [(&str, &str); 4] = [
    ("daily", "scheduled_tasks"),
    ("often", "scheduled_tasks"),
    ("fired", "deferred_timers"),
    ("hook", "webhooks"),
];
const RELAYED: [&str; 8] = [
    "broker_call",
    "broker_https",
    "broker_provider",
    "broker_random",
    "broker_timer_arm",
    "resource_list",
    "vetkey_list",
    "vetkey_public",
];

pub fn name(kind: Kind, id: &str) -> ResourceName {
    ResourceName { app: "envoy".parse().unwrap(), kind, id: id.into() }
}

/// The item of one of a capability's lists, such as `endpoints`, that has this id.
pub fn item<'a>(list: &'a mut Value, id: &str) -> &'a mut Value {
    list.as_array_mut().unwrap().iter_mut().find(|item| item["id"] == id).unwrap()
}

pub fn drop_item(list: &mut Value, id: &str) {
    list.as_array_mut().unwrap().retain(|item| item["id"] != id);
}

#[track_caller]
pub fn code<T>(reply: Reply<T>) -> Code {
    reply.err().expect("a refusal").code
}
