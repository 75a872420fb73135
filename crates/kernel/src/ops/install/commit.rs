//! The one message in which tried releases take effect.

use candid::Principal;
use neutron_manifest::{FunctionKind, Plan};
use neutron_package::Procedure;
use neutron_protocol::AppId;

use super::review::Candidate;
use crate::{
    Result,
    apps::{
        App, Backend, Previous, Rewind,
        files::StoredFiles,
        release::{Contents, Dependency, Release, ReleaseId, StoredSource},
    },
    base::management::SnapshotId,
    ops::Kernel,
};

/// New code that runs, and has said what tools it has.
pub struct Trial {
    pub canister: Principal,
    /// Of the code and data that it replaced.
    pub snapshot: Option<SnapshotId>,
    pub descriptors: String,
    /// A restore of which this code could not be told either.
    pub rewind: Option<Rewind>,
}

pub struct Change {
    app: AppId,
    target: Target,
    contents: Contents,
    trial: Option<Trial>,
}

enum Target {
    New(Box<Release>),
    Kept(ReleaseId),
}

impl Change {
    pub fn to_new(candidate: Candidate, stored: StoredFiles, trial: Option<Trial>) -> Self {
        let Candidate { package, review, declared, interface, .. } = candidate;
        let manifest = package.manifest();
        let functions = manifest.functions.iter();
        let dependencies = manifest.dependencies.iter().map(|(alias, needed)| {
            let (app, functions) = (needed.app.clone(), needed.functions.clone());
            (alias.clone(), Dependency { app, functions })
        });
        let procedures =
            declared.procedures.iter().map(|Procedure { file, descriptor, .. }| {
                let extent = stored.extents[file].clone();
                (descriptor.name.clone(), StoredSource { file: file.clone(), extent })
            });
        let release = Release {
            name: review.name,
            version: review.version,
            fingerprint: review.fingerprint,
            provenance: review.provenance,
            update_source: manifest.update_source,
            pages: manifest
                .tiles
                .iter()
                .map(|it| format!("/app/{}/{}", review.app, it.path))
                .collect(),
            functions: functions
                .map(|(name, it)| (name.clone(), it.kind != FunctionKind::Internal))
                .collect(),
            dependencies: dependencies.collect(),
            procedures: procedures.collect(),
            extent: stored.extent,
        };
        let contents = Contents { plan: review.plan, declared, interface, files: stored.files };
        Self { app: review.app, target: Target::New(Box::new(release)), contents, trial }
    }

    pub fn to_kept(
        app: AppId,
        release: ReleaseId,
        contents: Contents,
        trial: Option<Trial>,
    ) -> Self {
        Self { app, target: Target::Kept(release), contents, trial }
    }
}

impl Kernel {
    pub(super) fn commit(&self, changes: Vec<Change>) -> Result {
        // Another app may have taken a name meanwhile. This is the last thing that can refuse.
        let declared = changes.iter().map(|change| (&change.app, &change.contents.declared));
        let mut index = self.apps.index.draft(&declared.collect::<Vec<_>>())?;
        for change in changes {
            if let Some(trial) = &change.trial {
                index.observe(&change.app, &trial.descriptors);
            }
            self.take_effect(change);
        }
        index.commit();
        self.site.commit();
        Ok(())
    }

    fn take_effect(&self, Change { app: id, target, contents, trial }: Change) {
        let old = self.apps.get(&id).ok();
        if let Some(old) = &old {
            self.site.withdraw(old);
        }
        self.calls.approvals.void_for_app(&id);
        let plan = Plan::from_wire(&contents.plan).expect("the review read this plan");
        let release = match target {
            Target::New(release) => self.apps.releases.add(*release, contents),
            Target::Kept(release) => release,
        };
        let mut app = old.unwrap_or_else(|| App::new(id, release, self.base.now()));
        let replaced =
            Some(std::mem::replace(&mut app.release, release)).filter(|old| *old != release);
        if let Some(older) = app.previous.take().filter(|older| older.release != release) {
            self.apps.releases.remove(older.release);
        }

        let gains_backend = app.backend.is_none() && trial.is_some();
        let snapshot = trial.and_then(|Trial { canister, snapshot, rewind, .. }| {
            self.apps.discarded.borrow_mut().remove(&canister);
            let ledger = app.backend.take().map(|backend| backend.ledger).unwrap_or_default();
            app.backend = Some(Backend { canister, ledger, pause: None, rewind });
            snapshot
        });
        match replaced {
            // Going back would mean deleting the backend, which is a removal's job.
            Some(replaced) if gains_backend => self.apps.releases.remove(replaced),
            Some(release) => {
                app.previous = Some(Previous { release, snapshot, replaced_at_ms: self.base.now() })
            }
            None => {}
        }
        let id = app.id.clone();
        self.apps.save(app);
        self.brokers.adopt(&plan);
        self.site.publish(&self.apps.get(&id).expect("it has just been saved"));
    }
}
