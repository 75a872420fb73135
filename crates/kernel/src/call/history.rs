//! Activity, undo and export. Each app keeps its own history, and the kernel joins their answers.

use std::cmp::Reverse;

use candid::Principal;
use futures::{StreamExt, stream};
use neutron_gate::{Kind, Tool, budget as tariff};
use neutron_protocol::{
    AppId, Code,
    audit::{Outcome, Row, RowQuery},
    call::Unavailable,
    dispatch::{Invocation, request},
    history::{
        Activity, ActivityRequest, ENTRIES_IN_A_PAGE, Entry, ExportPage, ExportRequest, Filter,
        POSITIONS_IN_A_MS, UndoRequest,
    },
    identity::Scope,
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::json;

use super::{
    Calls,
    pipeline::{Record, Reply},
};
use crate::{Result, access::Identity, apps::Effect};

const APPS_AT_ONCE: usize = 8;
/// Within a reply, with room for one more entry.
const PAGE_BYTES: usize = 900_000;

impl Calls {
    /// An owner reads everyone's, another person theirs and their tokens', and any other caller its own.
    pub async fn activity(&self, signer: Principal, request: ActivityRequest) -> Result<Activity> {
        let (caller, mut filter) =
            (self.access.identify(signer, request.credential)?, request.filter);
        filter.actor = match caller.require_person() {
            Ok(_) => filter.actor.map(|actor| self.access.numbered_actor(actor)),
            Err(_) => Some(caller.caller.actor()),
        };
        let admit = || match caller.caller.scopes.contains(&Scope::Read) {
            true => self.check_app_exists(&filter),
            false => Err(Code::NotGranted
                .because("activity shows stored values, so it needs the read scope")),
        };
        let send = async |(), _| {
            self.access.charge(&caller, tariff::request_fee(0));
            let all = self.ask_apps(&caller, &filter, request::ACTIVITY, &filter, None).await;
            Reply::of(Ok(first_page(all)), |page| page.entries.iter().map(Entry::bytes).sum())
        };
        self.pass(&caller, Record::Nothing, 0, admit, send).await
    }

    /// A person's act, on the calls that they can see. With a `next`, there is more: ask again, `before` it.
    pub async fn undo(&self, signer: Principal, mut request: UndoRequest) -> Result<Activity> {
        let (caller, filter) = (self.access.identify(signer, None)?, &mut request.filter);
        let target = filter.row.map(|row| format!("row {row}")).or(filter.actor.clone());
        filter.actor = filter.actor.take().map(|actor| self.access.numbered_actor(actor));
        let filter = &request.filter;
        let action = if request.is_trial { "undo.trial" } else { "undo" };
        let subject = caller.subject(
            action,
            target.as_deref().unwrap_or_default(),
            json!(request).to_string().as_bytes(),
        );
        let admit = || {
            caller.require_person()?;
            if filter.row.is_none() && (filter.actor.is_none() || filter.since_ms.is_none()) {
                return Err(
                    Code::InvalidArguments.because("name a call's row, or an actor and a time")
                );
            }
            self.check_app_exists(filter)
        };
        let send = async |(), row| {
            let mut all = self.ask_apps(&caller, filter, request::UNDO, &request, row).await;
            // The next page meets these again.
            let is_premature = |it: &Entry| {
                it.obstacle.is_some() && all.next.is_some_and(|next| it.position < next)
            };
            all.entries.retain(|entry| request.is_trial || !is_premature(entry));
            let fitting = fitting(&all.entries);
            all.entries[fitting..].iter_mut().for_each(|entry| entry.changes.clear());
            Reply::of(Ok(all), |_| 0)
        };
        self.pass(&caller, Record::Row(subject), 0, admit, send).await
    }

    pub async fn export(
        &self,
        owner: &Identity,
        app: &AppId,
        request: ExportRequest,
    ) -> Result<ExportPage> {
        let page = self.ask_app(owner, app, request::EXPORT, &request, None).await;
        self.access.recheck(owner).and(page)
    }

    fn check_app_exists(&self, filter: &Filter) -> Result {
        filter.app.iter().try_for_each(|app| self.apps.get(app).map(drop))
    }

    /// A request with a `row` may write.
    pub(super) async fn ask_app<T: DeserializeOwned>(
        &self,
        caller: &Identity,
        app: &AppId,
        name: &str,
        arguments: &impl Serialize,
        row: Option<u64>,
    ) -> Result<T> {
        // A person gets past the daily cap, since it may be a runaway agent that has spent it.
        let (endpoint, _slot) = match caller.require_person().is_ok() {
            true => (self.apps.endpoint(&self.apps.get(app)?)?, self.take_slot(caller, app)?),
            false => self.reach(caller, app)?,
        };
        self.access.charge(caller, tariff::DISPATCH_FEE);
        let invocation = Invocation {
            row,
            ..Invocation::new(caller.caller.clone(), name, json!(arguments).to_string())
        };
        let effect = row.map_or(Effect::Query, |_| Effect::Write);
        self.invoke(caller, &endpoint, vec![invocation], effect).await?.result()
    }

    /// Newest first. Every app has given all that it has from `next` on.
    async fn ask_apps(
        &self,
        caller: &Identity,
        filter: &Filter,
        name: &str,
        arguments: &impl Serialize,
        row: Option<u64>,
    ) -> Activity {
        let mut apps = self.apps.ids();
        apps.retain(|app| {
            filter.app.as_ref().is_none_or(|only| only == app) && caller.authority.reaches(app)
        });
        let having = |is_meant: fn(&Tool) -> bool| {
            let index = self.apps.index.read();
            Vec::from_iter(apps.iter().filter(|app| index.tools_of(app).any(&is_meant)).cloned())
        };
        let answers: Vec<(AppId, Result<Activity>)> =
            stream::iter(having(|tool| tool.descriptor.annotations.undo.is_some()))
                .map(async |app| {
                    (app.clone(), self.ask_app(caller, &app, name, arguments, row).await)
                })
                .buffer_unordered(APPS_AT_ONCE)
                .collect()
                .await;
        let mut all = Activity::default();
        for (app, answer) in answers {
            match answer {
                Ok(Activity { entries, next, .. }) => {
                    all.entries.extend(
                        entries.into_iter().map(|it| Entry { apps: vec![app.clone()], ..it }),
                    );
                    all.next = all.next.max(next);
                }
                Err(refusal) => all.unavailable.push(Unavailable { app, reason: refusal.message }),
            }
        }
        let unguarded = having(is_unguarded);
        if caller.is_owner() && !unguarded.is_empty() {
            let is_new = |it: &Entry| {
                all.entries.iter().all(|known| (known.row, &known.apps) != (it.row, &it.apps))
            };
            let more = Vec::from_iter(self.unguarded_writes(filter, &unguarded).filter(is_new));
            all.entries.extend(more);
        }
        for Entry { actor, in_the_way, .. } in &mut all.entries {
            let actors = in_the_way.iter_mut().map(|later| &mut later.actor).chain([actor]);
            actors.for_each(|actor| *actor = self.access.named_actor(actor));
        }
        all.entries.sort_by_key(|entry| Reverse(entry.position));
        all
    }

    /// Of these no app keeps a history, so the newest page of the audit log is all that there is.
    fn unguarded_writes(&self, filter: &Filter, apps: &[AppId]) -> impl Iterator<Item = Entry> {
        let query = RowQuery {
            before: filter.row.map(|row| row.saturating_add(1)),
            limit: Some(if filter.row.is_some() { 1 } else { u32::MAX }),
            ..RowQuery::default()
        };
        let entry = move |Row { id, at_ms, subject, outcome, writes, .. }| {
            let actor = self.access.actor_of(&subject);
            let own = (subject.action == "tool.call").then_some((subject.target, outcome));
            let calls =
                own.into_iter().chain(writes.into_iter().map(|step| (step.tool, step.outcome)));
            let mut made =
                calls.filter(|(_, outcome)| matches!(outcome, Outcome::Ok | Outcome::Unknown));
            let index = self.apps.index.read();
            let (tool, outcome) = made.find_map(|(name, outcome)| {
                let tool = index.tool(&name)?;
                (is_unguarded(&tool) && apps.contains(&tool.app)).then_some((tool, outcome))
            })?;
            let doubt = if outcome == Outcome::Ok { "" } else { " Nobody knows whether it ran." };
            Some(Entry {
                position: at_ms * POSITIONS_IN_A_MS,
                row: id,
                at_ms,
                actor,
                apps: vec![tool.app.clone()],
                tools: vec![tool.name().into()],
                summary: format!("Called {}.{doubt}", tool.name()),
                obstacle: Some("The app keeps no history of this.".into()),
                ..Entry::default()
            })
        };
        self.audit
            .rows(&query)
            .rows
            .into_iter()
            .filter_map(entry)
            .filter(|entry| filter.passes(entry))
    }
}

fn is_unguarded(tool: &Tool) -> bool {
    tool.kind == Kind::InApp && !tool.only_reads() && tool.descriptor.annotations.undo.is_none()
}

/// How many of these a reply has room for.
fn fitting(entries: &[Entry]) -> usize {
    let totals = entries.iter().scan(0, |total, entry| {
        *total += entry.bytes();
        Some(*total)
    });
    totals.take_while(|total| *total <= PAGE_BYTES).count()
}

/// A run that wrote to several apps becomes one entry.
fn first_page(Activity { entries: all, next, unavailable }: Activity) -> Activity {
    let count = fitting(&all).clamp(1, ENTRIES_IN_A_PAGE);
    // Apps can give the same position, and a page has all of those or none.
    let next = next.max(all.get(count).map(|_| all[count - 1].position));
    let mut entries: Vec<Entry> = Vec::new();
    for entry in all.into_iter().take_while(|entry| next.is_none_or(|next| entry.position >= next))
    {
        match entries.iter_mut().find(|it| (it.row, &it.actor) == (entry.row, &entry.actor)) {
            Some(later) => later.join(entry),
            None => entries.push(entry),
        }
    }
    Activity { entries, next, unavailable }
}
