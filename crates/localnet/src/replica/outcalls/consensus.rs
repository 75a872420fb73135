//! From the nodes' attempts to one response: each transforms its own, and a quorum must agree.

use std::collections::BTreeMap;

use ic_management_canister_types::{HttpRequestResult, TransformArgs};

use super::Waiting;
use crate::encoding::{Hash, sha256, to_candid};
use crate::outcall::{
    Attempt, MAX_REJECT_BYTES, Transform, fatal, message_bytes, price, transient,
};
use crate::reject::{Reject, Response, reject, require};
use crate::replica::{MANAGEMENT, Replica};
use crate::wasm::{Entry, Input, MethodKind, Mode};

/// Results and their instructions, by argument. Nodes that saw the same would compute the same.
type Transformed = BTreeMap<Hash, (Response, u64)>;

/// One node's allowance.
struct Purse {
    left: u128,
    spent: u128,
}

impl Purse {
    fn pay(&mut self, fee: u128) -> Result<(), Reject> {
        let paid = fee.min(self.left);
        self.left -= paid;
        self.spent += paid;
        require!(paid == fee, CanisterRejectedMessage, "Insufficient cycles");
        Ok(())
    }
}

impl Replica {
    /// The response, and what it took out of the allowances.
    pub(super) fn agree(&self, waiting: &Waiting, attempts: Vec<Attempt>) -> (Response, u128) {
        let replication = waiting.outcall.replication;
        let mut transformed = Transformed::new();
        let votes = Vec::from_iter(attempts.into_iter().map(|attempt| {
            // Under pricing 1 everything has been paid for.
            let mut purse = Purse { left: waiting.allowance.unwrap_or(u64::MAX.into()), spent: 0 };
            let mut vote = self.vote(waiting, attempt, &mut purse, &mut transformed);
            if let Err(Reject { message, .. }) = &mut vote {
                message.truncate(message.floor_char_boundary(MAX_REJECT_BYTES));
            }
            let forwarding = price::forwarding(replication, content(&vote).1.len() as u64);
            (purse.pay(forwarding).and(vote), purse)
        }));
        let spent = votes.iter().map(|(_, purse)| purse.spent).sum();

        let agreed = votes.iter().find_map(|(candidate, _)| {
            let backers = votes.iter().filter(|(vote, _)| content(vote) == content(candidate));
            let funds = Vec::from_iter(backers.map(|(_, purse)| purse.left));
            (funds.len() >= replication.quorum()).then(|| (candidate, funds.iter().sum::<u128>()))
        });
        let Some((response, funds)) = agreed else {
            return (Err(transient("No consensus could be reached: the responses differ")), spent);
        };
        match price::delivery(content(response).1.len() as u64) {
            fee if fee <= funds => (response.clone(), spent + fee),
            _ => (Err(transient("Out of cycles: too few are left to deliver the response")), spent),
        }
    }

    fn vote(
        &self,
        waiting: &Waiting,
        Attempt { response, milliseconds }: Attempt,
        purse: &mut Purse,
        transformed: &mut Transformed,
    ) -> Response {
        let (outcall, limit) = (&waiting.outcall, waiting.outcall.response_limit());
        let bytes = response.as_ref().map_or(0, |it| message_bytes(&it.headers, &it.body));
        purse.pay(price::download(bytes.min(limit), milliseconds))?;
        let response: HttpRequestResult = response?;
        outcall.check_response(&response)?;
        let Some(Transform { method, context }) = &outcall.transform else {
            return Ok(to_candid(response));
        };

        let arg = to_candid(TransformArgs { response, context: context.clone() }).into_vec();
        let (result, instructions) = transformed.entry(sha256(&arg)).or_insert_with(|| {
            let run = self.transform(waiting, method, arg, price::transform_limit(purse.left));
            run.unwrap_or_else(|reject| (Err(reject), 0))
        });
        purse.pay(price::transform(*instructions))?;
        match result {
            Ok(reply) if reply.len() as u64 > limit => {
                Err(fatal(format!("Transformed http response exceeds limit: {limit}")))
            }
            result => result.clone(),
        }
    }

    /// Runs on the code that is installed now. The outer error means that it could not start.
    fn transform(
        &self,
        waiting: &Waiting,
        method: &str,
        arg: Vec<u8>,
        limit: u64,
    ) -> Result<(Response, u64), Reject> {
        let canister = self.canister(waiting.origin.sender())?;
        canister.afford(0)?;
        if !matches!(canister.open_for_calls()?.method(method)?, MethodKind::Query) {
            return Err(reject!(CanisterMethodNotFound, "`{method}` is not a plain query"));
        }
        let (entry, input) =
            (Entry::Method(MethodKind::Query, method), Input::new(MANAGEMENT, arg));
        let outcome = canister.run(&self.world(), entry, Mode::Transform, limit, input);
        let silence = || Err(reject!(CanisterDidNotReply, "the transform did not reply"));
        let result = outcome.effects.and_then(|effects| effects.response.unwrap_or_else(silence));
        Ok((result, outcome.instructions))
    }
}

/// What the nodes compare and deliver: a reject code or 0, and the bytes.
fn content(response: &Response) -> (u8, &[u8]) {
    match response {
        Ok(reply) => (0, reply),
        Err(reject) => (reject.code(), reject.message.as_bytes()),
    }
}
