//! One write: its transaction, and its entry in history.

use std::{future::poll_fn, pin::pin, task::Poll};

use neutron_protocol::descriptor::Undo;
use serde_json::Value;

use crate::{
    Caller,
    history::{self, Call},
    memory, serve,
    store::{
        journal::{self, journaled},
        tables,
    },
    tool::{Handler, Reply},
    tools::Offered,
};

/// What a tool has written stands once it awaits, so each stretch between awaits is a transaction.
pub async fn write(tool: &Offered, caller: &Caller, arguments: Value, row: u64) -> Reply {
    let (name, marks) = (&tool.descriptor.name, &tool.descriptor.annotations);
    let wire = marks.wire.as_ref().filter(|_| tool.contract.wire_mark_covers(&arguments));
    let obstacle = match (wire, marks.undo) {
        (Some(wire), _) => Some(format!("It cannot be recalled: {}.", wire.reason)),
        (_, Some(Undo::Undoable)) => None,
        (_, Some(Undo::Protective)) => Some(
            "It only made things safer, so undo never lifts it. A person can, in the app.".into(),
        ),
        (_, None) => Some("The app cannot undo this.".into()),
    };
    let call = Call {
        caller,
        tool: name,
        row,
        obstacle,
        is_protective: marks.undo == Some(Undo::Protective),
    };
    if marks.undo == Some(Undo::Undoable) {
        history::check_room(caller)?;
    }
    let mut running = pin!(async {
        match &tool.handler {
            Handler::Immediate(run) => run(caller.clone(), arguments),
            Handler::Awaiting(run) => run(caller.clone(), arguments).await,
        }
    });
    poll_fn(|context| {
        let (progress, journal) = journaled(|| {
            let progress = memory::guarded(call.obstacle.is_none() || marks.read_only, || {
                running.as_mut().poll(context)
            });
            if let (Poll::Ready(Ok(_)), false) = (&progress, marks.read_only) {
                journal::begin_side_effects();
                serve::after_write(caller);
            }
            progress
        });
        match (&progress, journal.records().len()) {
            (Poll::Ready(Err(_)), _) => journal.roll_back(),
            (_, 0) => {}
            _ if marks.read_only => {
                let is_working = |memory| tables::get(memory).is_some_and(|it| it.data.is_none());
                let records = journal.records();
                assert!(records.iter().all(|(it, _)| is_working(it.0)), "{name} only reads");
            }
            (_, written) => {
                history::record(&call, &journal, None);
                history::prune(caller, written);
            }
        }
        progress
    })
    .await
}
