//! Listing tools, by asking the live apps.

use std::collections::BTreeMap;

use candid::Principal;
use futures::{StreamExt, stream};
use neutron_gate::{Registry, Tool, budget as tariff};
use neutron_protocol::{
    AppId, Code, Refusal,
    call::{Catalog, CatalogEntry, ToolsRequest, Unavailable},
    run::RUN,
};

use super::{Calls, dispatch::IN_A_QUERY};
use crate::{Result, access::Identity, apps::App};

const MOST_AT_ONCE: u32 = 16;
/// Within the 2 MiB of a reply.
const CATALOG_BYTES: usize = 1_500_000;

impl Calls {
    pub async fn tools(&self, signer: Principal, request: ToolsRequest) -> Result<Catalog> {
        let caller = self.access.identify(signer, request.credential)?;
        self.access
            .check_budget(&caller)
            .map_err(|refusal| self.audit.refuse(caller.subject("tools.list", "", &[]), refusal))?;
        let mut apps = self.apps.all();
        let is_wanted = |app: &AppId| request.app.as_ref().is_none_or(|only| only == app);
        apps.retain(|app| is_wanted(&app.id) && caller.authority.reaches(&app.id));
        self.access
            .charge(&caller, tariff::request_fee(0) + tariff::DISPATCH_FEE * apps.len() as u64);

        let at_once = (self.base.free_slots(caller.is_owner()) / 2).clamp(1, MOST_AT_ONCE);
        let answers: BTreeMap<AppId, Result> = stream::iter(apps)
            .map(async |app| (app.id.clone(), self.refresh(&caller, &app).await))
            .buffer_unordered(at_once as usize)
            .collect()
            .await;

        let caller = self.access.recheck(&caller)?;
        let listed_only = request.listed_only == Some(true);
        let mut catalog = catalog(&self.apps.index.read(), &caller, answers, listed_only);
        catalog.tools.retain(|tool| is_wanted(&tool.app));
        let entries = catalog.tools.iter().chain(catalog.askable.iter().flatten());
        let bytes = entries.map(|tool| tool.descriptor.len()).sum();
        let instructions = self.base.platform.request_instructions();
        self.access.charge(&caller, tariff::reply_fee(bytes) + instructions);
        Ok(catalog)
    }

    async fn refresh(&self, caller: &Identity, app: &App) -> Result {
        // Its procedures, if it has any, cannot change.
        if app.backend.is_none() {
            return Ok(());
        }
        let (endpoint, _slot) = self.reach(caller, &app.id)?;
        self.take_answer(caller, &endpoint, endpoint.discover().await, IN_A_QUERY).map(drop)
    }
}

fn catalog(
    index: &Registry,
    Identity { authority, .. }: &Identity,
    answers: BTreeMap<AppId, Result>,
    listed_only: bool,
) -> Catalog {
    let (mut catalog, mut room) = (Catalog::default(), CATALOG_BYTES);
    if let Some(run) = index.tool(RUN).filter(|run| authority.may_use(run)) {
        catalog.tools.push(CatalogEntry::new(run.app.clone(), &run.descriptor));
    }
    for (app, answer) in answers {
        let entries = answer.and_then(|()| {
            let entries = |is_wanted: &dyn Fn(&Tool) -> bool| {
                let tools = index.tools_of(&app).filter(|tool| is_wanted(tool));
                Vec::from_iter(tools.map(|tool| CatalogEntry::new(app.clone(), &tool.descriptor)))
            };
            let usable = entries(&|tool| {
                (tool.descriptor.annotations.listed || !listed_only) && authority.may_use(tool)
            });
            let askable = entries(&|tool| {
                !listed_only && !authority.may_use(tool) && authority.may_ask_for(tool)
            });
            let bytes = usable.iter().chain(&askable).map(|entry| entry.descriptor.len()).sum();
            room = room.checked_sub(bytes).ok_or_else(|| {
                Code::TooLarge
                    .because("its tools do not fit this list: use a token with fewer apps")
            })?;
            Ok((usable, askable))
        });
        match entries {
            Ok((usable, askable)) => {
                catalog.tools.extend(usable);
                catalog.askable.get_or_insert_default().extend(askable);
            }
            Err(Refusal { code: Code::OutcomeUnknown, .. }) => {
                catalog.unavailable.push(Unavailable { app, reason: "it did not answer".into() });
            }
            Err(refusal) => catalog.unavailable.push(Unavailable { app, reason: refusal.message }),
        }
    }
    catalog
}
