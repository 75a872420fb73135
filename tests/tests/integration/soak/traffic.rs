//! The calls, which stay in flight while the next operations begin.

use std::time::Duration;

use candid::{CandidType, Principal};
use neutron_protocol::{
    Code,
    admin::{MintRequest, Minted, TokenInfo},
    approval::{ApprovalDetail, ApprovalRequest, Decision, State},
    call::{CallRequest, CallResult, Credential, Target},
    http::Response,
    identity::Bearer,
};
use neutron_tests::{instance::Reply, mcp::tool_call};
use pocket_ic::{RejectResponse, common::rest::RawMessageId};
use rand::{
    RngExt,
    seq::{IndexedRandom, IteratorRandom},
};
use serde_json::{Value, json};

use super::{
    Soak,
    ledger::{Fate, Heard, Ledger},
};
use crate::{brokers::sending::resend::Fault, with_client};

type Submitted = Result<RawMessageId, RejectResponse>;
type Landing = Box<dyn FnOnce(&mut Ledger, Heard)>;

pub struct Flight {
    message: RawMessageId,
    read: fn(&[u8]) -> Heard,
    land: Landing,
}

pub fn read_call(reply: &[u8]) -> Heard {
    let reply: Reply<CallResult> = candid::decode_one(reply).unwrap();
    reply.map(|result| serde_json::from_str(&result.json).unwrap()).map_err(|no| no.code)
}

fn read_mcp(reply: &[u8]) -> Heard {
    let Response { status_code, body, .. } = candid::decode_one(reply).unwrap();
    let mut result = serde_json::from_slice::<Value>(&body).unwrap()["result"].take();
    match result["_meta"]["neutron/code"].as_str() {
        Some(code) => Err(code.parse().unwrap()),
        None if status_code == 200 => Ok(result["structuredContent"].take()),
        None => Err(Code::Refused),
    }
}

fn read_approval(reply: &[u8]) -> Heard {
    let reply: Reply<ApprovalDetail> = candid::decode_one(reply).unwrap();
    let ApprovalDetail { approval, result, .. } = reply.map_err(|no| no.code)?;
    match approval.state {
        State::Pending => Ok(approval.id.into()),
        State::Done => Ok(serde_json::from_str(&result.unwrap()).unwrap()),
        State::Unknown => Err(Code::OutcomeUnknown),
        _ => Err(Code::Refused),
    }
}

impl Soak {
    /// A call that is turned away before consensus has done nothing, and does not land.
    pub fn launch(
        &mut self,
        submitted: Submitted,
        read: fn(&[u8]) -> Heard,
        land: impl FnOnce(&mut Ledger, Heard) + 'static,
    ) {
        match submitted {
            Ok(message) => self.flights.push(Flight { message, read, land: Box::new(land) }),
            // It is given no reason, so the worst is assumed.
            Err(_) if self.is_any_budget_spent() => self.ledger.count(Code::OverBudget),
            Err(_) => self.ledger.count("screened"),
        }
    }

    fn is_any_budget_spent(&self) -> bool {
        let it = self.instance();
        let tokens: Vec<TokenInfo> = it.query(it.owner, "token_list", ()).unwrap();
        tokens.iter().any(|token| token.spent_today >= token.daily_budget)
    }

    pub fn land_all(&mut self) {
        for Flight { message, read, land } in std::mem::take(&mut self.flights) {
            let reply = self.instance().pic.await_call(message);
            let heard = reply.map_or(Err(Code::OutcomeUnknown), |reply| read(&reply));
            self.ledger.count(heard.as_ref().map_or_else(|code| code.to_string(), |_| "ok".into()));
            land(&mut self.ledger, heard);
        }
    }

    pub fn submit(&self, method: &str, argument: impl CandidType) -> Submitted {
        self.submit_as(self.instance().owner, method, argument)
    }

    pub fn submit_as(
        &self,
        signer: Principal,
        method: &str,
        argument: impl CandidType,
    ) -> Submitted {
        let (instance, argument) = (self.instance(), candid::encode_one(argument).unwrap());
        instance.pic.submit_call(instance.kernel, signer, method, argument)
    }

    fn call(
        &mut self,
        bearer: Bearer,
        tool: &str,
        arguments: Value,
        land: impl FnOnce(&mut Ledger, Heard) + 'static,
    ) {
        let call = CallRequest::new(Target::Tool(tool.into()), arguments.to_string());
        let credential = Some(Credential::Bearer(bearer));
        self.launch(self.submit("call", CallRequest { credential, ..call }), read_call, land);
    }

    pub fn agent(&mut self) -> Bearer {
        self.agents.choose(&mut self.dice).unwrap().clone()
    }

    pub fn read(&mut self) {
        let (agent, recent) = (self.agent(), self.ledger.fates.iter().rev().take(50));
        let Some((title, &Fate::Once(id))) = recent.choose(&mut self.dice) else {
            return self.call(agent, "count", json!({}), |_, heard| {
                assert!(heard.is_err() || heard == Ok(0.into()), "a trapped write was kept");
            });
        };
        let title = title.clone();
        self.call(agent, "notes_get", json!({"id": id}), move |_, heard| match heard {
            Ok(note) => assert_eq!(note["title"], title),
            Err(code) => assert_ne!(code, Code::NotFound, "the answered write {title} is lost"),
        });
    }

    pub fn write(&mut self) {
        let (agent, title) = (self.agent(), self.ledger.new_title());
        self.call(agent, "notes_create", json!({"title": title}), move |ledger, heard| {
            ledger.note_write(&title, &heard);
        });
    }

    pub fn write_over_mcp(&mut self) {
        let (agent, title) = (self.agent(), self.ledger.new_title());
        self.keyed_write(agent, title);
    }

    /// Sends it twice at once, as an impatient client would.
    pub fn retry(&mut self) {
        let (agent, title) =
            self.ledger.doubts.pop().unwrap_or_else(|| (self.agent(), self.ledger.new_title()));
        self.keyed_write(agent.clone(), title.clone());
        self.keyed_write(agent, title);
    }

    pub fn keyed_write(&mut self, agent: Bearer, title: String) {
        let call = tool_call("notes_create", json!({"title": title, "idempotency_key": title}));
        self.launch(self.instance().submit_mcp(&agent, &call), read_mcp, move |ledger, heard| {
            ledger.note_write(&title, &heard);
            if heard.is_err() {
                ledger.doubts.push((agent, title));
            }
        });
    }

    /// The probe counts, and then traps.
    pub fn crash(&mut self) {
        let agent = self.agent();
        self.call(agent, "crash", json!({}), |_, heard| assert!(heard.is_err()));
    }

    pub fn run(&mut self) {
        let (agent, title) = (self.agent(), self.ledger.new_title());
        let end = match self.dice.random_ratio(1, 10) {
            true => "local s = ('x'):rep(2e7) return #s",
            false => "return note",
        };
        let code =
            format!("local note = lib.must(c:tool('notes_create', {{title = '{title}'}})) {end}");
        self.call(agent, "run", json!({"script": with_client(&code)}), move |ledger, heard| {
            ledger.note_write(&title, &heard);
        });
    }

    pub fn ask(&mut self) {
        let title = self.ledger.new_title();
        let request = ApprovalRequest {
            credential: Some(Credential::Bearer(self.asker.clone())),
            target: Target::Tool("notes_create".into()),
            arguments: json!({"title": title}).to_string(),
            note: None,
            then: None,
        };
        self.launch(self.submit("approval_request", request), read_approval, |ledger, heard| {
            ledger.requests.extend(heard.ok().map(|id| (id.as_u64().unwrap(), title)));
        });
    }

    /// Twice at once, as by two people.
    pub fn decide(&mut self) {
        let Some((id, title)) = self.ledger.requests.pop() else { return self.ask() };
        for title in [title.clone(), title] {
            let approve = self.dice.random_ratio(4, 5);
            let decision = Decision { credential: None, id, approve, reason: None, left_out: None };
            self.launch(
                self.submit("approval_decide", decision),
                read_approval,
                move |it, heard| {
                    it.note_write(&title, &heard);
                    it.count(if heard.is_ok() { "approved" } else { "not approved" });
                },
            );
        }
    }

    pub fn call_as_guest(&mut self) {
        let Some((guest, is_revoked)) = self.ledger.guest.clone() else {
            return self.mint_or_revoke();
        };
        let title = self.ledger.new_title();
        self.call(guest, "notes_create", json!({"title": title}), move |ledger, heard| {
            match is_revoked {
                true => assert!(heard.is_err(), "a revoked token wrote {title}"),
                false => ledger.note_write(&title, &heard),
            }
        });
    }

    pub fn mint_or_revoke(&mut self) {
        let instance = &self.engine.rig;
        if let Some((_, is_revoked @ false)) = &mut self.ledger.guest {
            instance.admin::<()>("token_revoke", ("guest",)).unwrap();
            return *is_revoked = true;
        }
        let request = MintRequest { name: "guest".into(), ..MintRequest::default() };
        let minted: Minted = instance.admin("token_mint", (request,)).unwrap();
        self.ledger.guest = Some((minted.bearer.unwrap(), false));
    }

    pub fn wait(&mut self) {
        let seconds = *[1, 11, 11, 30, 90, 900].choose(&mut self.dice).unwrap();
        // The platform forgets an answer after five minutes.
        if seconds > 100 {
            self.land_all();
        }
        // Calls that have begun then run out of time.
        self.instance().pic.tick();
        self.engine.wait(Duration::from_secs(seconds));
        self.land_all();
    }

    pub fn import_and_send(&mut self) {
        use Fault::*;
        let faults = [SentThenSilent, TooManyRequests, SentThenHtml, ServerError, Unreachable];
        let fault = faults.choose(&mut self.dice).filter(|_| self.dice.random_ratio(1, 3));
        self.engine.resend.borrow_mut().faults.push_back(fault.copied());
        self.engine.enrol(self.ledger.people..self.ledger.people + 2);
        self.ledger.people += 2;
        self.engine.approve_all();
    }
}
