//! Listing tools. Any app whose own may have changed is asked first.

use std::collections::BTreeMap;

use candid::Principal;
use futures::{StreamExt, stream};
use neutron_gate::{Authority, Registry, Tool, budget as tariff};
use neutron_protocol::{
    AppId, Code, Digest, Refusal,
    call::{Catalog, CatalogEntry, ToolsRequest, Unavailable},
    rule::Rule,
    run::RUN,
    search::{self, Query},
};
use serde_json::json;

use super::{Calls, dispatch::IN_A_QUERY};
use crate::{Result, access::Identity, apps::App};

const MOST_AT_ONCE: u32 = 16;
/// Within the 2 MiB of a reply.
const CATALOG_BYTES: usize = 1_800_000;
const MOST_MATCHES: usize = 200;

impl Calls {
    pub async fn tools(&self, signer: Principal, request: ToolsRequest) -> Result<Catalog> {
        let caller = self.access.identify(signer, request.credential.clone())?;
        self.access
            .check_budget(&caller)
            .map_err(|refusal| self.audit.refuse(caller.subject("tools.list", "", &[]), refusal))?;
        let mut apps = self.apps.all();
        let is_wanted = |app: &AppId| request.app.as_ref().is_none_or(|only| only == app);
        apps.retain(|app| is_wanted(&app.id) && caller.authority.reaches(&app.id));
        self.access.charge(&caller, tariff::request_fee(0));

        let at_once = (self.base.free_slots(caller.is_owner()) / 2).clamp(1, MOST_AT_ONCE);
        let answers: BTreeMap<AppId, Result> = stream::iter(apps)
            .map(async |app| (app.id.clone(), self.refresh(&caller, &app).await))
            .buffer_unordered(at_once as usize)
            .collect()
            .await;

        let caller = self.access.recheck(&caller)?;
        let version = self.version(&caller.authority, &answers, &request);
        let catalog = match request.known.iter().flatten().any(|it| Some(*it) == version) {
            true => Catalog::default(),
            false => catalog(&self.apps.index.read(), &caller.authority, answers, &request),
        };
        let entries = catalog.tools.iter().chain(catalog.askable.iter().flatten());
        let bytes = entries.map(|tool| tool.descriptor.len()).sum();
        let instructions = self.base.platform.request_instructions();
        self.access.charge(&caller, tariff::reply_fee(bytes) + instructions);
        Ok(Catalog { version, ..catalog })
    }

    /// Of all that a token's catalog is made from.
    fn version(
        &self,
        authority: &Authority,
        answers: &BTreeMap<AppId, Result>,
        ToolsRequest { listed_only, app, words, .. }: &ToolsRequest,
    ) -> Option<Digest> {
        let Authority::Token { scopes, apps, tools } = authority else { return None };
        let revision = self.apps.index.revision();
        Some(Digest::of(
            json!([revision, scopes, apps, tools, answers, listed_only, app, words]).to_string(),
        ))
    }

    /// An app sees the rules on its own tools, and a person those of their apps.
    pub fn rules(&self, viewer: &Identity) -> Result<Vec<Rule>> {
        let apps = match viewer.sole_app()? {
            Some(app) => vec![app.clone()],
            None => viewer.within_reach(self.apps.ids(), |app| app),
        };
        Ok(apps.iter().flat_map(|app| self.apps.index.rules_of(app)).collect())
    }

    async fn refresh(&self, caller: &Identity, app: &App) -> Result {
        // Its procedures, if it has any, cannot change.
        if app.backend.is_none() {
            return Ok(());
        }
        if self.apps.freshness.is_fresh(&app.id) {
            return self.apps.endpoint(app).and_then(|_| app.check_cap(self.base.now()));
        }
        let (endpoint, _slot) = self.reach(caller, &app.id)?;
        self.access.charge(caller, tariff::DISPATCH_FEE);
        let ask =
            async { self.take_answer(caller, &endpoint, endpoint.discover().await, IN_A_QUERY) };
        self.apps.freshness.renew(&app.id, ask).await.map(drop)
    }
}

fn catalog(
    index: &Registry,
    authority: &Authority,
    answers: BTreeMap<AppId, Result>,
    request: &ToolsRequest,
) -> Catalog {
    let listed_only = request.listed_only == Some(true);
    let query = request.words.as_deref().map(Query::new);
    let visible = |name| index.tool(name).filter(|tool| authority.sees(tool));
    let is_name = |part| search::is_name(part) || visible(part).is_some();
    let names = query.as_ref().filter(|query| query.names().all(is_name));
    let named = names.map(|query| Vec::from_iter(query.names().filter_map(visible)));
    let named = named.filter(|tools| !tools.is_empty());
    // Only the tools that mention the most words match.
    let most = query.as_ref().filter(|_| named.is_none()).map_or(0, |query| {
        let all = answers.keys().flat_map(|app| index.tools_of(app));
        let open = all.filter(|tool| authority.may_use(tool) || authority.may_ask_for(tool));
        let open = open.filter(|tool| !index.rules.is_off(tool));
        let mentions = open.map(|tool| query.mentions(&tool.app, &tool.descriptor));
        mentions.fold(query.fewest_mentions(), usize::max)
    });
    let is_wanted = |tool: &&Tool| match (&named, &query) {
        _ if listed_only && !tool.descriptor.annotations.listed => false,
        _ if index.rules.is_off(tool) => false,
        (Some(named), _) => named.iter().any(|named| named.name() == tool.name()),
        (_, query) => {
            query.as_ref().is_none_or(|it| it.mentions(&tool.app, &tool.descriptor) >= most)
        }
    };
    let entry = |tool: &Tool| {
        let mut descriptor = index.rules.mark(tool);
        descriptor.output_schema.take_if(|_| listed_only);
        CatalogEntry::new(tool.app.clone(), &descriptor)
    };

    let mut catalog = Catalog::default();
    let (mut bytes, mut room) =
        (CATALOG_BYTES, if query.is_some() { MOST_MATCHES } else { usize::MAX });
    let run = index.tool(RUN).filter(|it| request.app.as_ref().is_none_or(|app| *app == it.app));
    catalog
        .tools
        .extend(run.as_deref().filter(|it| is_wanted(it) && authority.may_use(it)).map(entry));
    let mut found = Vec::from_iter(answers.into_iter().map(|(app, answer)| {
        let tools = index.tools_of(&app).filter(is_wanted).filter_map(|tool| {
            let may_ask = !listed_only && authority.may_ask_for(tool);
            let waits = may_ask
                && matches!(authority, Authority::Token { .. })
                && index.rules.always_asks(tool);
            let is_usable = authority.may_use(tool) && !waits;
            (is_usable || may_ask).then_some((tool, is_usable))
        });
        let tools = answer.map(|()| Vec::from_iter(tools));
        (app, tools)
    }));
    // The apps with the most matches are the ones that are cut short.
    let mut by_size = Vec::from_iter(found.iter_mut().flat_map(|(_, tools)| tools));
    by_size.sort_by_key(|tools| tools.len());
    for tools in by_size {
        let left_out = tools.drain(room.min(tools.len())..).count();
        room -= tools.len();
        *catalog.left_out.get_or_insert_default() += left_out as u64;
    }
    for (app, tools) in found {
        let entries = tools.and_then(|tools| {
            let entries =
                Vec::from_iter(tools.into_iter().map(|(tool, is_usable)| (entry(tool), is_usable)));
            let size = entries.iter().map(|(entry, _)| entry.descriptor.len()).sum();
            bytes = bytes.checked_sub(size).ok_or_else(|| {
                Code::TooLarge
                    .because("its tools do not fit this list: use a token with fewer apps")
            })?;
            Ok(entries)
        });
        match entries {
            Ok(entries) => {
                let askable = catalog.askable.get_or_insert_default();
                for (entry, is_usable) in entries {
                    if is_usable { &mut catalog.tools } else { &mut *askable }.push(entry);
                }
            }
            Err(Refusal { code: Code::OutcomeUnknown, .. }) => {
                catalog.unavailable.push(Unavailable { app, reason: "it did not answer".into() });
            }
            Err(refusal) => catalog.unavailable.push(Unavailable { app, reason: refusal.message }),
        }
    }
    catalog
}
