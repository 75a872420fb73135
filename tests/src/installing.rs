//! An owner's steps with packages, and calls of their functions.

use candid::{CandidType, utils::ArgumentEncoder};
use neutron_protocol::{
    Digest,
    admin::AppInfo,
    call::FunctionCall,
    install::{CHUNK_BYTES, Chunk, Offer, Origin, Review},
};
use pocket_ic::common::rest::RawMessageId;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

use crate::{
    TRILLION,
    draft::Draft,
    instance::{Instance, Reply},
};

impl Instance {
    /// Gives the kernel what one more app takes, and installs it.
    #[track_caller]
    pub fn install(&self, draft: &Draft) -> AppInfo {
        self.pic.add_cycles(self.kernel, self.scaled(TRILLION));
        self.try_install(draft).unwrap()
    }

    pub fn try_install(&self, draft: &Draft) -> Reply<AppInfo> {
        Ok(self.install_together(&[draft])?.remove(0))
    }

    pub fn install_together(&self, drafts: &[&Draft]) -> Reply<Vec<AppInfo>> {
        let uploads = drafts.iter().map(|draft| self.upload(&draft.archive(), Origin::File));
        self.confirm(
            &self.admin::<Vec<Review>>("app_review", (uploads.collect::<Reply<Vec<_>>>()?,))?,
        )
    }

    pub fn upload(&self, archive: &[u8], origin: Origin) -> Reply<Digest> {
        let sha256 = Digest::of(archive);
        self.admin::<()>("package_begin", (Offer { sha256, size: archive.len() as u64, origin },))?;
        chunks(archive).try_for_each(|chunk| self.admin("package_chunk", (chunk,)))?;
        Ok(sha256)
    }

    pub fn review(&self, archive: &[u8], origin: Origin) -> Reply<Review> {
        let packages = vec![self.upload(archive, origin)?];
        Ok(self.admin::<Vec<Review>>("app_review", (packages,))?.remove(0))
    }

    pub fn confirm(&self, reviews: &[Review]) -> Reply<Vec<AppInfo>> {
        candid::decode_one(&self.pic.await_call(self.submit_confirmation(reviews)).unwrap())
            .unwrap()
    }

    pub fn submit_confirmation(&self, reviews: &[Review]) -> RawMessageId {
        let confirmed: Vec<_> = reviews.iter().map(Review::confirmation).collect();
        let confirmed = candid::encode_one(confirmed).unwrap();
        self.pic.submit_call(self.kernel, self.owner, "app_install", confirmed).unwrap()
    }

    pub fn apps(&self) -> Vec<AppInfo> {
        self.query(self.owner, "app_list", ()).unwrap()
    }

    #[track_caller]
    pub fn app(&self, id: &str) -> AppInfo {
        self.apps().into_iter().find(|app| app.id.as_str() == id).unwrap()
    }

    pub fn app_ids(&self) -> Vec<String> {
        self.apps().iter().map(|app| app.id.to_string()).collect()
    }

    /// As the owner.
    pub fn call_function<T: CandidType + DeserializeOwned>(
        &self,
        app: &str,
        function: &str,
        arguments: impl ArgumentEncoder,
    ) -> Reply<T> {
        let arguments = candid::encode_args(arguments).unwrap();
        let call = FunctionCall::new(app, function, arguments);
        Ok(candid::decode_one(&self.admin::<ByteBuf>("function_call", (call,))?).unwrap())
    }
}

pub fn chunks(archive: &[u8]) -> impl Iterator<Item = Chunk> {
    let sha256 = Digest::of(archive);
    let pieces = (0..).zip(archive.chunks(CHUNK_BYTES));
    pieces.map(move |(index, content)| Chunk { sha256, index, content: content.to_vec().into() })
}
