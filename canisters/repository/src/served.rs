//! Every resource, certified twice: by its digest for the queries, and as responses for HTTP.

use std::{cell::RefCell, ops::Range};

use candid::Nat;
use ic_certified_map::{
    AsHashTree, Hash, HashTree, RbTree, fork, labeled, labeled_hash, leaf_hash,
};
use neutron_certified::site::{File, Outline, Site};
use neutron_protocol::{
    Code, Digest, Refusal,
    http::{Request, Response},
    install::CHUNK_BYTES,
    repository::{self, Asset, Reply},
};
use serde::Serialize;

use crate::{archives, documents};

const LABEL: &[u8] = b"http_assets";
const CHUNK: u64 = CHUNK_BYTES as u64;

type Headers = &'static [(&'static str, &'static str)];

const DOCUMENT_HEADERS: Headers = &headers(repository::DOCUMENT_CACHE_CONTROL);
const PACKAGE_HEADERS: Headers = &headers(repository::PACKAGE_CACHE_CONTROL);

const fn headers(cache_control: &str) -> [(&str, &str); 3] {
    [
        ("access-control-allow-origin", "*"),
        ("cache-control", cache_control),
        ("x-content-type-options", "nosniff"),
    ]
}

#[derive(Clone)]
enum Source {
    Document { path: String },
    Archive { offset: u64 },
}

#[derive(Clone)]
struct Resource {
    digest: Digest,
    size: u64,
    source: Source,
}

thread_local! {
    static RESOURCES: RefCell<RbTree<String, Resource>> = const { RefCell::new(RbTree::new()) };
    static SITE: RefCell<Site<Source>> = RefCell::default();
}

pub fn add_document(path: &str, document: &[u8]) {
    add(path, Digest::of(document), Outline::of(document), Source::Document { path: path.into() });
}

pub fn add_package(sha256: Digest, offset: u64, outline: Outline) {
    add(&repository::package_path(&sha256), sha256, outline, Source::Archive { offset });
}

fn add(path: &str, digest: Digest, outline: Outline, source: Source) {
    let (content_type, headers) = match source {
        Source::Document { .. } => (repository::DOCUMENT_CONTENT_TYPE.into(), DOCUMENT_HEADERS),
        Source::Archive { .. } => (repository::PACKAGE_CONTENT_TYPE.into(), PACKAGE_HEADERS),
    };
    let resource = Resource { digest, size: outline.size, source: source.clone() };
    let file = File { content_type, headers, outline, source, exceptions: Vec::new() };
    RESOURCES.with_borrow_mut(|resources| resources.insert(path.into(), resource));
    SITE.with_borrow_mut(|site| site.insert(path, file));
}

pub fn remove(path: &str) {
    RESOURCES.with_borrow_mut(|resources| resources.delete(path.as_bytes()));
    SITE.with_borrow_mut(|site| site.remove(path));
}

/// Fills both trees from stable memory.
pub fn rebuild() {
    RESOURCES.set(RbTree::new());
    SITE.set(Site::default());
    documents::serve_all();
    archives::serve_all();
}

pub fn certified_data() -> Hash {
    neutron_certified::certified_data(resources_hash(), SITE.with_borrow(Site::root_hash))
}

pub fn http(request: &Request, certificate: &[u8]) -> Response {
    SITE.with_borrow(|site| {
        site.answer(request, certificate, resources_hash(), |_| true, Source::read)
    })
}

pub fn chunk(path: &str, index: Nat, certificate: Vec<u8>) -> Result<Reply, Refusal> {
    RESOURCES.with_borrow(|resources| {
        let asset = resources.get(path.as_bytes()).map(|found| found.chunk(index)).transpose()?;
        let site = HashTree::Pruned(SITE.with_borrow(Site::root_hash));
        let witness = fork(labeled(LABEL, resources.witness(path.as_bytes())), site);
        Ok(Reply { certificate: certificate.into(), witness: to_cbor(&witness).into(), asset })
    })
}

fn resources_hash() -> Hash {
    labeled_hash(LABEL, &RESOURCES.with_borrow(RbTree::root_hash))
}

fn to_cbor(witness: &HashTree) -> Vec<u8> {
    let mut cbor = serde_cbor::Serializer::new(Vec::new());
    cbor.self_describe().and_then(|()| witness.serialize(&mut cbor)).expect("a tree is CBOR");
    cbor.into_inner()
}

impl Source {
    fn read(&self, Range { start, end }: Range<u64>) -> Vec<u8> {
        match self {
            Self::Document { path } => {
                let document = documents::get(path).expect("what is served is stored");
                document[start as usize..end as usize].to_vec()
            }
            Self::Archive { offset } => archives::read(offset + start..offset + end),
        }
    }
}

impl Resource {
    fn chunk(&self, index: Nat) -> Result<Asset, Refusal> {
        let chunks = self.size.div_ceil(CHUNK);
        let index =
            u64::try_from(index.0).ok().filter(|index| *index < chunks).ok_or_else(|| {
                Code::InvalidArguments.because(format!("ask for a chunk from 0 to {}", chunks - 1))
            })?;
        let content = self.source.read(index * CHUNK..self.size.min((index + 1) * CHUNK));
        Ok(Asset { content: content.into(), chunks: chunks.into() })
    }
}

impl AsHashTree for Resource {
    fn root_hash(&self) -> Hash {
        leaf_hash(&self.digest.0)
    }

    fn as_hash_tree(&self) -> HashTree<'_> {
        self.digest.0.as_hash_tree()
    }
}
