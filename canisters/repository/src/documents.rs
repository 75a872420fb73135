//! The JSON documents by path, byte for byte as they are served.

use std::cell::RefCell;

use ic_stable_structures::StableBTreeMap;
use neutron_protocol::{
    Refusal,
    repository::{INDEX_PATH, INFO_PATH, Index, Info, Provider},
};

use crate::{
    memory::{Memory, Region},
    served,
};

thread_local! {
    static DOCUMENTS: RefCell<StableBTreeMap<String, Vec<u8>, Memory>> =
        RefCell::new(StableBTreeMap::init(Region::Documents.open()));
}

/// A setup ends at once if it finds no info document.
pub fn set_defaults() {
    let provider = Provider { name: "Unnamed provider".into(), ..Provider::default() };
    let info = Info { name: "Neutron repository".into(), provider, description: None };
    set(INFO_PATH, info.write().into());
    set(INDEX_PATH, Index::default().write().into());
}

pub fn set_info(document: Vec<u8>) -> Result<(), Refusal> {
    Info::parse(&document)?;
    set(INFO_PATH, document);
    Ok(())
}

pub fn get(path: &str) -> Option<Vec<u8>> {
    DOCUMENTS.with_borrow(|documents| documents.get(&path.to_owned()))
}

pub fn set(path: &str, document: Vec<u8>) {
    served::add_document(path, &document);
    DOCUMENTS.with_borrow_mut(|documents| documents.insert(path.to_owned(), document));
}

pub fn remove(path: &str) {
    served::remove(path);
    DOCUMENTS.with_borrow_mut(|documents| documents.remove(&path.to_owned()));
}

pub fn serve_all() {
    DOCUMENTS.with_borrow(|documents| {
        documents.iter().for_each(|entry| served::add_document(entry.key(), &entry.value()));
    });
}
