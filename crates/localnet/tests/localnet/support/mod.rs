//! Builds test modules, and drives them through the `pocket-ic` client.

pub mod customer;
pub mod live;
pub mod proxy;
pub mod snapshots;

use std::ops::Deref;

use candid::Principal;
use localnet::{Chaos, Mainnet, PocketIcConfig, PocketIcServer};
use pocket_ic::common::rest::RawMessageId;
use pocket_ic::{CreateCanisterParams, ErrorCode, PocketIc, PocketIcBuilder, RejectResponse};

pub const USER: Principal = Principal::anonymous();
pub const STRANGER: Principal = Principal::from_slice(&[7]);
pub const BILLION: u128 = 1_000_000_000;
pub const TRILLION: u128 = 1_000 * BILLION;

/// A reply as a little-endian number, or the code of a reject.
pub type Answer = Result<u64, ErrorCode>;

/// `prelude.wat` followed by `body`. `'text'` stands for the address and length of that text.
pub fn module(body: &str) -> Vec<u8> {
    let prelude = include_str!("prelude.wat").lines().filter(|line| !line.starts_with(";;"));
    let source: String = prelude.chain([body]).collect();
    let (mut code, mut strings) = (String::new(), String::new());
    for (index, part) in source.split('\'').enumerate() {
        if index % 2 == 0 {
            code += part;
        } else {
            code += &format!("(i32.const {}) (i32.const {})", 1024 + strings.len(), part.len());
            strings += part;
        }
    }
    wat::parse_str(format!(r#"(module {code} (data (i32.const 1024) "{strings}"))"#)).unwrap()
}

/// An update method called `go`.
pub fn go(body: &str) -> String {
    format!(r#"(func (export "canister_update go") {body})"#)
}

/// Bytes as the inside of a WAT string.
pub fn escaped(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("\\{byte:02x}")).collect()
}

pub fn number(reply: Vec<u8>) -> u64 {
    u64::from_le_bytes(reply.try_into().expect("a reply of eight bytes"))
}

pub fn code<T>(result: Result<T, RejectResponse>) -> Result<T, ErrorCode> {
    result.map_err(|reject| reject.error_code)
}

/// One instance on a server of its own.
pub struct Ic {
    pub pic: PocketIc,
    _server: PocketIcServer,
}

impl Deref for Ic {
    type Target = PocketIc;

    fn deref(&self) -> &PocketIc {
        &self.pic
    }
}

impl Ic {
    pub fn new() -> Self {
        Self::with(None, PocketIcBuilder::new())
    }

    pub fn with(chaos: Option<Chaos>, builder: PocketIcBuilder) -> Self {
        Self::on(PocketIcConfig { chaos, ..Default::default() }, builder)
    }

    pub fn like_mainnet(nodes: u32) -> Self {
        let mainnet = Some(Mainnet { nodes, ..Mainnet::default() });
        Self::on(PocketIcConfig { mainnet, ..Default::default() }, PocketIcBuilder::new())
    }

    fn on(config: PocketIcConfig, builder: PocketIcBuilder) -> Self {
        let server = PocketIcServer::start(config).unwrap();
        let url = server.url().parse().unwrap();
        Self {
            pic: builder.with_server_url(url).with_application_subnet().build(),
            _server: server,
        }
    }

    /// Saves an instance that was built with a state, and opens that again.
    pub fn reopened(self) -> Self {
        Self::with(None, PocketIcBuilder::new().with_state(self.pic.drop_and_take_state().unwrap()))
    }

    pub fn deploy(&self, body: &str) -> Principal {
        self.deploy_with_cycles(body, 100 * TRILLION)
    }

    pub fn deploy_with_cycles(&self, body: &str, cycles: u128) -> Principal {
        let params = CreateCanisterParams { cycles: Some(cycles), ..Default::default() };
        let canister = self.create_canister_with_params(None, params).unwrap();
        self.install_canister(canister, module(body), vec![], None);
        canister
    }

    pub fn update(&self, canister: Principal, method: &str) -> Answer {
        self.update_via(canister, method, canister)
    }

    /// Calls a method that is to call `callee`.
    pub fn update_via(&self, canister: Principal, method: &str, callee: Principal) -> Answer {
        code(self.update_call(canister, USER, method, callee.as_slice().to_vec())).map(number)
    }

    pub fn query(&self, canister: Principal, method: &str) -> Answer {
        self.query_via(canister, method, canister)
    }

    pub fn query_via(&self, canister: Principal, method: &str, callee: Principal) -> Answer {
        code(self.query_call(canister, USER, method, callee.as_slice().to_vec())).map(number)
    }

    pub fn count(&self, canister: Principal) -> u64 {
        self.query(canister, "count").unwrap()
    }

    /// Submits a call, and runs enough rounds for it to get as far as it can.
    pub fn start(&self, canister: Principal, method: &str, callee: Principal) -> RawMessageId {
        let call = self.submit_call(canister, USER, method, callee.as_slice().to_vec()).unwrap();
        self.ticks(4);
        call
    }

    pub fn finish(&self, call: RawMessageId) -> Answer {
        code(self.await_call(call)).map(number)
    }

    pub fn ticks(&self, rounds: usize) {
        (0..rounds).for_each(|_| self.tick());
    }
}
