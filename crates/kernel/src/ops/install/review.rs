//! Everything that can be known about packages before any of their code runs.

use std::{collections::BTreeSet, rc::Rc};

use neutron_manifest::Plan;
use neutron_package::Package;
use neutron_protocol::{
    AppId, Code, Digest,
    install::{Replaced, Review, Section},
    run::Source,
};

use super::{uploads, words};
use crate::{
    Result,
    apps::{
        MOST_APPS,
        release::{Declared, Release},
    },
    ops::Kernel,
};

const MOST_BACKGROUNDS: usize = 32;

pub struct Candidate {
    pub package: Rc<Package>,
    pub review: Review,
    /// Already confined.
    pub module: Option<Vec<u8>>,
    pub declared: Declared,
    pub interface: Option<String>,
}

impl Kernel {
    pub(super) async fn examine(&self, packages: &[Digest]) -> Result<Vec<Candidate>> {
        if !(1..=uploads::MOST_UPLOADS).contains(&packages.len()) {
            return Err(Code::InvalidArguments
                .because(format!("name 1 to {} packages at a time", uploads::MOST_UPLOADS)));
        }
        let mut candidates = Vec::new();
        for sha256 in packages {
            candidates.push(self.examine_one(*sha256).await?);
            self.base.yield_if_long().await?;
        }
        self.check_together(&candidates)?;
        Ok(candidates)
    }

    async fn examine_one(&self, sha256: Digest) -> Result<Candidate> {
        let (package, claim) = self.uploads.open(sha256)?;
        let (manifest, plan) = (package.manifest(), package.manifest().plan());
        let (id, installed) = (&manifest.id, self.apps.get(&manifest.id).ok());
        let old = match &installed {
            Some(app) => Some((self.apps.releases.get(app.release), self.installed_words(app)?)),
            None => None,
        };
        claim.check(id, manifest.version, old.as_ref().map(|(release, _)| release))?;
        neutron_broker::provided::check(&plan)?;

        self.base.yield_if_long().await?;
        let backend = package.backend()?;
        if backend.is_none() && installed.is_some_and(|app| app.backend.is_some()) {
            return Err(Code::Conflict.because(format!(
                "this release of {id} has no backend, and would lose its data: remove {id} first"
            )));
        }
        self.base.yield_if_long().await?;
        let kernel = self.base.platform.id();
        let module =
            backend.as_ref().map(|backend| backend.confine(manifest, kernel)).transpose()?;
        let (tools, interface) = backend.map_or((None, None), |it| (it.tools, it.interface));
        let (procedures, sources) = (package.procedures()?.into_iter())
            .map(|(procedure, text)| (procedure.clone(), Source { file: procedure.file, text }))
            .unzip();
        self.calls.check_syntax(sources).await?;
        let declared = Declared { tools: tools.unwrap_or_else(|| "[]".into()), procedures };

        let sections =
            words::in_sections(&plan, &declared, module.is_some(), manifest.update_source);
        let allows = words::sentences(&sections);
        let review = Review {
            app: id.clone(),
            name: manifest.name.clone(),
            description: manifest.description.clone(),
            version: manifest.version,
            sha256,
            provenance: claim.provenance,
            plan: plan.canonical_json(),
            fingerprint: plan.fingerprint(),
            replaces: old.map(|(old, was)| compare(old, was, &plan, &allows)).transpose()?,
            allows,
            sections,
        };
        Ok(Candidate { package, review, module, declared, interface })
    }

    fn check_together(&self, candidates: &[Candidate]) -> Result {
        let ids: Vec<&AppId> = candidates.iter().map(|candidate| &candidate.review.app).collect();
        if ids.iter().collect::<BTreeSet<_>>().len() < ids.len() {
            return Err(Code::InvalidArguments.because("two of the packages hold the same app"));
        }
        let new = candidates.iter().filter(|candidate| candidate.review.replaces.is_none());
        if (self.apps.ids().len() + new.count()) as u64 > MOST_APPS {
            return Err(
                Code::LimitReached.because(format!("an instance holds at most {MOST_APPS} apps"))
            );
        }
        let packages = || candidates.iter().map(|candidate| &candidate.package);
        self.check_plans(&ids, packages().map(|package| package.manifest().plan()).collect())?;
        self.site.check_room(&ids, packages().map(|package| package.served().count()).sum())?;
        let tools = candidates.iter().map(|candidate| (&candidate.review.app, &candidate.declared));
        self.apps.index.draft(&tools.collect::<Vec<_>>())?;

        let lacks_canister = |id| self.apps.get(id).ok().and_then(|app| app.canister()).is_none();
        let created =
            candidates.iter().filter(|it| it.module.is_some() && lacks_canister(&it.review.app));
        self.base.afford(self.base.management().price_of_creating() * created.count() as u128)
    }

    /// Checks the instance as it would be with `plans` in place of the apps `replaced`.
    pub(super) fn check_plans(&self, replaced: &[&AppId], mut plans: Vec<Plan>) -> Result {
        self.brokers.check_reservations(&plans)?;
        for app in self.apps.all().into_iter().filter(|app| !replaced.contains(&&app.id)) {
            plans.push(Plan::from_wire(&self.apps.releases.contents(app.release).plan)?);
        }
        let has_background = |plan: &&Plan| plan.entry_ids().any(|id| id == "background_endpoint");
        if plans.iter().filter(has_background).count() > MOST_BACKGROUNDS {
            return Err(Code::LimitReached.because(format!(
                "at most {MOST_BACKGROUNDS} apps have a background: remove one"
            )));
        }
        neutron_broker::declared::check(&plans)?;
        neutron_manifest::check_dependencies(&plans)
    }
}

fn compare(
    old: Release,
    (old_plan, sections): (Plan, Vec<Section>),
    plan: &Plan,
    allows: &[String],
) -> Result<Replaced> {
    let allowed = words::sentences(&sections);
    let only_in = |these: &[String], those: &[String]| {
        let those: BTreeSet<_> = those.iter().collect();
        these.iter().filter(|sentence| !those.contains(sentence)).cloned().collect()
    };
    Ok(Replaced {
        version: old.version,
        provenance: old.provenance,
        comparison: old_plan.compare(plan)?.to_json(),
        added: only_in(allows, &allowed),
        removed: only_in(&allowed, allows),
    })
}
