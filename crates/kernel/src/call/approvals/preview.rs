//! Asking apps what a request's calls would do.

use neutron_gate::Frozen;
use neutron_protocol::{
    Code, Refusal,
    approval::{Call, NOTE_CHARACTERS, PREVIEW_BYTES},
    dispatch::{Invocation, Previewing, request},
    preview::{Batch, Omission, Preview},
    text::one_line,
};
use serde_json::value::RawValue;

use super::{kept::Kept, of_call};
use crate::{
    Result,
    access::Identity,
    apps::{Effect, Endpoint},
    call::{
        Calls,
        dispatch::relay,
        pipeline::{Record, Reply},
    },
};

impl Calls {
    /// Gives each call its app's preview of now. One that its app refuses to show stays unshown if
    /// another comes before it, since that may be what it needs.
    pub(super) async fn preview_all(&self, caller: &Identity, calls: &mut [Kept]) -> Result {
        let (count, upheavals) = (calls.len(), self.approvals.upheavals.get());
        let mut room = PREVIEW_BYTES;
        for (at, kept) in calls.iter_mut().enumerate() {
            (kept.preview, kept.call.unshown) = match self.preview(caller, &kept.call).await {
                Err(Refusal { code: Code::NotFound | Code::Conflict | Code::Refused, message })
                    if at > 0 =>
                {
                    (None, Some(message))
                }
                shown => (shown.map_err(|refusal| of_call(at, count, refusal))?, None),
            };
            room = room.checked_sub(kept.preview.as_ref().map_or(0, String::len)).ok_or_else(
                || Code::TooLarge.because("this is too much to review at once: ask for less"),
            )?;
            take_obstacles(kept)?;
        }
        // An erasure or an upgrade between two previews would have missed the earlier one.
        if count > 1 { self.check_no_upheaval_since(upheavals) } else { Ok(()) }
    }

    /// Asks each app that keeps history whether it really wants `wire` for a call that has no mark.
    /// From the first call that does, the presumption stands: that may change what the rest need.
    pub(super) async fn settle_wire(&self, requester: &Identity, calls: &mut [Frozen]) -> Result {
        let upheavals = self.approvals.upheavals.get();
        for Frozen { tool, arguments, wire, is_wire_presumed } in calls {
            if *is_wire_presumed && tool.descriptor.annotations.undo.is_some() {
                let arguments: &RawValue =
                    serde_json::from_str(arguments).expect("the gate wrote them");
                let trial = (tool.name(), arguments);
                let answer = self.ask_app(requester, &tool.app, request::WANTS_WIRE, &trial, None);
                if let Ok::<Option<String>, _>(reason) = answer.await {
                    *wire = reason.map(|it| one_line(it.trim_end_matches('.'), NOTE_CHARACTERS));
                }
                self.access.recheck(requester)?;
            }
            if wire.is_some() {
                break;
            }
        }
        self.check_no_upheaval_since(upheavals)
    }

    fn check_no_upheaval_since(&self, upheavals: u64) -> Result {
        match upheavals == self.approvals.upheavals.get() {
            true => Ok(()),
            false => Err(Code::Busy.because("an app changed meanwhile: ask again")),
        }
    }

    async fn preview(&self, caller: &Identity, call: &Call) -> Result<Option<String>> {
        let changed = || Code::ToolsChanged.because(format!("{} changed: ask again", call.app));
        let tool = self.apps.index.read().tool(&call.tool).filter(|it| it.app == call.app);
        if !tool.ok_or_else(changed)?.descriptor.annotations.preview {
            return Ok(None);
        }
        let invocation = Invocation {
            preview: Some(Previewing::Show),
            ..Invocation::new(caller.caller.clone(), &call.tool, call.arguments.clone())
        };
        let send = async |(endpoint, _slot): (Endpoint, _), _| {
            let answer = self.invoke(caller, &endpoint, vec![invocation], Effect::Query).await;
            let json = answer.and_then(|answer| match answer.results.into_iter().next() {
                Some(output) if endpoint.is_current() => {
                    Ok(output.map_err(|no| relay(caller, no))?.json)
                }
                _ => Err(changed()),
            });
            Reply::of(json, String::len)
        };
        let admit = || self.reach(caller, &call.app);
        self.pass(caller, Record::Nothing, call.arguments.len(), admit, send).await.map(Some)
    }
}

/// Checks a new preview, and omits the parts that it says cannot be approved.
fn take_obstacles(kept: &mut Kept) -> Result {
    kept.call.omitted.retain(|it| it.obstacle.is_none());
    let Some(json) = &kept.preview else { return Ok(()) };
    let fits = |Batch { argument, parts }: &Batch| {
        kept.arguments()[argument].as_array().is_some_and(|items| items.len() == parts.len())
    };
    let preview = Preview::read(json).ok().filter(|it| it.batch.as_ref().is_none_or(fits));
    let preview = preview.ok_or_else(|| {
        let tool = &kept.call.tool;
        Code::BadResult.because(format!("the preview of {tool} is unreadable: tell an owner"))
    })?;
    for (part, shown) in (0..).zip(preview.parts()).filter(|(_, it)| it.obstacle.is_some()) {
        kept.omit(Omission { part, obstacle: shown.obstacle.clone() });
    }
    Ok(())
}
