//! Asking apps what a request's calls would do.

use neutron_protocol::{
    Code, Refusal,
    approval::{Call, PREVIEW_BYTES},
    dispatch::{Invocation, Previewing},
    preview::{Batch, Omission, Preview},
};

use super::{kept::Kept, of_call};
use crate::{
    Result,
    access::Identity,
    apps::Endpoint,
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
        match count > 1 && upheavals != self.approvals.upheavals.get() {
            true => Err(Code::Busy.because("an app changed meanwhile: ask again")),
            false => Ok(()),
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
            let answer = self.invoke(caller, &endpoint, vec![invocation], true).await;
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
