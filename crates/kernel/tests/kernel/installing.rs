//! An owner's steps with packages.

use neutron_kernel::{Kernel, Result};
use neutron_protocol::{
    Digest,
    admin::AppInfo,
    install::{Chunk, Offer, Origin, Review},
};

use crate::{
    app::{Backend, Draft},
    world::{Heard, World, owner},
};

pub fn upload(kernel: &Kernel, draft: &Draft) -> Digest {
    let archive = draft.archive();
    let (sha256, size) = (Digest::of(&archive), archive.len() as u64);
    kernel.uploads.begin(Offer { sha256, size, origin: Origin::File }).unwrap();
    kernel.uploads.accept(&Chunk { sha256, index: 0, content: archive.into() }).unwrap();
    sha256
}

impl World {
    pub fn with_probe() -> Self {
        Self::with(&[Draft::notes(), Draft::probe()])
    }

    /// An app that is installed already goes on answering as it did.
    pub fn upload(&mut self, draft: &Draft) -> Digest {
        if let Some(backend) = &draft.backend {
            self.backends.entry(draft.id().into()).or_insert_with(|| backend.clone());
        }
        upload(&self.kernel, draft)
    }

    pub fn review(&mut self, packages: &[Digest]) -> Result<Vec<Review>> {
        let packages = packages.to_vec();
        self.run(async |it| it.review(&owner(it), packages).await)
    }

    pub fn begin_install(&mut self, reviews: &[Review]) -> Heard<Result<Vec<AppInfo>>> {
        let confirmed = reviews.iter().map(Review::confirmation).collect();
        self.begin(async |it| it.install(&owner(it), confirmed).await)
    }

    pub fn install_uploaded(&mut self, packages: &[Digest]) -> Result<Vec<AppInfo>> {
        let reviews = self.review(packages)?;
        let heard = self.begin_install(&reviews);
        self.settle();
        heard.take().unwrap()
    }

    pub fn install(&mut self, draft: &Draft) -> Result<AppInfo> {
        let package = self.upload(draft);
        Ok(self.install_uploaded(&[package])?.remove(0))
    }

    pub fn remove(&mut self, app: &str) -> Result {
        let app = app.parse().unwrap();
        self.run(async move |it| it.remove(&app).await)
    }

    pub fn app(&self, id: &str) -> AppInfo {
        self.kernel.apps.list().into_iter().find(|app| app.id.as_str() == id).unwrap()
    }

    /// What is changed here, the kernel is not told of.
    pub fn backend(&mut self, id: &str) -> &mut Backend {
        self.backends.get_mut(id).unwrap()
    }
}
