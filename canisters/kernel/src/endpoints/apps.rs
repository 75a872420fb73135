//! The methods with which owners install apps, and decide what each may do.

use candid::Principal;
use ic_cdk::{query, update};
use neutron_kernel::Identity;
use neutron_protocol::{
    AppId, Digest,
    admin::{AppInfo, Grant},
    history::{ExportPage, ExportRequest},
    install::{Chunk, Confirmation, Offer, Review, Section},
    rule::{NewRule, Rule},
    text::one_line,
};

use super::{Reply, caller, owner_action, person_query, require_owner};
use crate::kernel;

fn listed(items: impl Iterator<Item = impl ToString>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}

#[query]
fn app_list() -> Reply<Vec<AppInfo>> {
    person_query(|it, viewer| viewer.within_reach(it.apps.list(), |app| &app.id))
}

#[query]
fn app_interface(app: AppId) -> Reply<Option<String>> {
    person_query(|it, viewer| viewer.check_reaches(&app).and_then(|()| it.apps.interface(&app)))?
}

#[query]
fn app_plan(app: AppId) -> Reply<Vec<Section>> {
    person_query(|it, viewer| viewer.check_reaches(&app).and_then(|()| it.installed_plan(&app)))?
}

#[update]
async fn package_begin(offer: Offer) -> Reply<()> {
    owner_action("package.upload", offer.sha256, offer, async |_, offer| {
        kernel().uploads.begin(offer)
    })
    .await
}

/// The row of `package_begin` stands for its chunks.
#[update]
fn package_chunk(chunk: Chunk) -> Reply<()> {
    require_owner("package.upload", &chunk.sha256.to_string(), chunk.index)?;
    kernel().uploads.accept(&chunk)
}

#[update]
async fn app_review(packages: Vec<Digest>) -> Reply<Vec<Review>> {
    owner_action("app.review", listed(packages.iter()), packages, async |owner, it| {
        kernel().review(owner, it).await
    })
    .await
}

#[update]
async fn app_install(confirmed: Vec<Confirmation>) -> Reply<Vec<AppInfo>> {
    let apps = listed(confirmed.iter().map(|confirmation| &confirmation.app));
    owner_action("app.install", apps, confirmed, async |owner, it| {
        kernel().install(owner, it).await
    })
    .await
}

#[update]
async fn app_rollback(app: AppId) -> Reply<AppInfo> {
    owner_action("app.rollback", &app, &app, async |owner, it| kernel().rollback(owner, it).await)
        .await
}

#[update]
async fn app_remove(app: AppId) -> Reply<()> {
    owner_action("app.remove", &app, &app, async |_, app| kernel().remove(app).await).await
}

#[update]
async fn app_approve(app: AppId, tools_digest: Digest) -> Reply<()> {
    let approve =
        async |owner: &Identity, digest| kernel().approve_tools(owner, &app, digest).await;
    owner_action("app.approve", &app, tools_digest, approve).await
}

#[update]
async fn app_grant(app: AppId, tool: String) -> Reply<()> {
    owner_action("app.grant", format!("{app} {tool}"), (), async |_, ()| {
        kernel().apps.grant(&app, &tool)
    })
    .await
}

#[update]
async fn app_ungrant(app: AppId, tool: String) -> Reply<()> {
    let target = format!("{app} {tool}");
    owner_action("app.ungrant", target, (), async |_, ()| kernel().apps.ungrant(&app, &tool)).await
}

#[update]
async fn app_set_frame_grant(app: AppId, grant: Grant, granted: bool) -> Reply<()> {
    let action = if granted { "app.grant" } else { "app.ungrant" };
    let target = format!("{app} {} in the frames of {}", grant.tool, grant.app);
    let set = async |_: &Identity, grant| kernel().apps.set_frame_grant(&app, grant, granted);
    owner_action(action, target, grant, set).await
}

#[update]
async fn app_set_cap(app: AppId, daily_cap: u64) -> Reply<()> {
    owner_action("app.cap", &app, daily_cap, async |_, cap| kernel().set_cap(&app, cap).await).await
}

#[update]
async fn app_export(app: AppId, request: ExportRequest) -> Reply<ExportPage> {
    let export =
        async |owner: &Identity, request| kernel().calls.export(owner, &app, request).await;
    owner_action("app.export", &app, request, export).await
}

#[update]
async fn app_run(app: AppId, name: String) -> Reply<()> {
    let run = async |_: &Identity, name| kernel().brokers.run_now(&app, name).await;
    owner_action("app.run", format!("{app} {name}"), name, run).await
}

#[update]
async fn app_share_log(app: AppId, is_shared: bool) -> Reply<Principal> {
    let share = async |owner: &Identity, is_shared: bool| {
        kernel().share_log(&app, is_shared.then_some(owner.signer)).await
    };
    owner_action("app.logs", &app, is_shared, share).await
}

#[query]
fn rule_list() -> Reply<Vec<Rule>> {
    kernel().calls.rules(&caller(None)?)
}

#[update]
async fn rule_set(new: NewRule) -> Reply<Option<Rule>> {
    let target =
        [&new.tool, new.verdict.as_str(), new.when.as_deref().unwrap_or_default()].join(" ");
    let target = one_line(target.trim(), 200);
    owner_action("rule.set", target, new, async |_, new| kernel().apps.set_rule(&new)).await
}
