use neutron_protocol::repository::{
    INDEX_MANIFESTS, INDEX_PATH, INFO_PATH, Index, Info, PACKAGE_BYTES, SetupManifest, package_path,
};

use super::*;

fn index() -> Vec<(String, u64)> {
    let index = Index::parse(&read(INDEX_PATH).unwrap()).unwrap();
    index.manifests.iter().map(|summary| (summary.id.to_string(), summary.revision)).collect()
}

#[test]
fn a_version_only_rises_and_old_packages_stay() {
    let (old, new) = (package("notes", 100, 1), package("notes", 200, 1));
    let first = publish(&old).unwrap();
    let second = publish(&new).unwrap();
    assert_eq!(read("/repo/v1/releases/notes.json"), Some(second.write().into()));
    assert_eq!(read(&package_path(&first.sha256)).as_ref(), Some(&old));
    for refused in [old, package("notes", 150, 1), package("notes", 200, 2)] {
        assert_eq!(unchanged(|| publish(&refused)), Err(Code::Conflict));
    }
}

#[test]
fn publishing_again_changes_nothing_with_or_without_the_upload() {
    let archive = package("notes", 100, 1);
    let release = publish(&archive).unwrap();
    assert_eq!(unchanged(|| releases::commit(release.sha256)), Ok(release.write().into()));
    assert_eq!(unchanged(|| publish(&archive)), Ok(release));
}

#[test]
fn a_damaged_package_does_not_use_up_its_version() {
    let archive = package("notes", 100, 1000);
    let mut damaged = archive.clone();
    damaged[archive.len() - 100] ^= 1;
    assert_eq!(unchanged(|| publish(&damaged)), Err(Code::Decompression));
    assert_eq!(unchanged(|| publish(b"not an archive")), Err(Code::InvalidArchive));
    assert!(publish(&archive).is_ok());
}

#[test]
fn uploads_are_bounded_in_size_and_number() {
    let begin = |size| uploads::begin(Announcement { sha256: Digest::default(), size });
    assert_eq!(begin(PACKAGE_BYTES + 1).unwrap_err().code, Code::SizeLimit);
    let versions = (100..).take(uploads::MOST_UPLOADS + 1);
    let sent: Vec<_> = versions.map(|version| upload(&package("notes", version, 1))).collect();
    assert_eq!(releases::commit(sent[0]).unwrap_err().code, Code::NotFound);
    assert!(releases::commit(sent[1]).is_ok());
}

#[test]
fn the_info_document_has_a_default_and_is_replaced_only_by_a_valid_one() {
    documents::set_defaults();
    let default = Info::parse(&read(INFO_PATH).unwrap()).unwrap();
    assert_eq!(
        unchanged(|| documents::set_info(b"{}".into())).unwrap_err().code,
        Code::InvalidSchema
    );
    let saved = format!("\u{FEFF}{}", Info { name: "Shelf".into(), ..default }.write());
    documents::set_info(saved.clone().into()).unwrap();
    assert_eq!(read(INFO_PATH), Some(saved.into()));
}

#[test]
fn a_setup_lists_only_what_is_published() {
    documents::set_defaults();
    let notes = publish(&package("notes", 100, 1)).unwrap();
    let refusal = |listed| unchanged(|| set(&setup("starter", 1, &listed))).unwrap_err();
    assert_eq!(refusal(Release { sha256: Digest::default(), ..notes.clone() }), Code::NotFound);
    assert_eq!(refusal(Release { id: "chess".parse().unwrap(), ..notes.clone() }), Code::Conflict);
    assert_eq!(
        refusal(Release { version: "1.0.0".parse().unwrap(), ..notes.clone() }),
        Code::Conflict
    );
    assert_eq!(refusal(Release { size: 1, ..notes }), Code::Conflict);
}

#[test]
fn a_setup_changes_with_its_revision_and_the_index_follows() {
    documents::set_defaults();
    let notes = publish(&package("notes", 100, 1)).unwrap();
    let work = setup("work", 2, &notes);
    assert_eq!(set(&work), Ok(Digest::of(&work)));
    assert_eq!(unchanged(|| set(&work)), Ok(Digest::of(&work)));
    assert_eq!(read("/repo/v1/manifests/work.json").as_ref(), Some(&work));
    for refused in [setup("work", 1, &notes), [&work[..], b"\n"].concat()] {
        assert_eq!(unchanged(|| set(&refused)), Err(Code::Conflict));
    }
    set(&setup("work", 3, &notes)).unwrap();
    set(&setup("home", 0, &notes)).unwrap();
    assert_eq!(index(), [("home".into(), 0), ("work".into(), 3)]);

    let withdraw = || setups::withdraw(&"work".parse().unwrap()).map_err(|no| no.code);
    assert_eq!(withdraw(), Ok(()));
    assert_eq!(unchanged(withdraw), Err(Code::NotFound));
    assert_eq!(read("/repo/v1/manifests/work.json"), None);
    assert_eq!(index(), [("home".into(), 0)]);
}

#[test]
fn the_index_never_outgrows_what_a_reader_takes() {
    let notes = publish(&package("notes", 100, 1)).unwrap();
    let template = SetupManifest::parse(&setup("any", 0, &notes)).unwrap();
    let fill = |description: Option<String>| {
        documents::set_defaults();
        let manifest = |n: usize| {
            let (id, description) = (n.to_string().parse().unwrap(), description.clone());
            SetupManifest { id, description, ..template.clone() }.write().into_bytes()
        };
        let held = (0..=INDEX_MANIFESTS).take_while(|&n| set(&manifest(n)).is_ok()).count();
        assert_eq!(unchanged(|| set(&manifest(held))), Err(Code::LimitReached));
        assert_eq!(index().len(), held);
        held
    };
    assert!(fill(Some("🚀".repeat(1000))) < INDEX_MANIFESTS);
    assert_eq!(fill(None), INDEX_MANIFESTS);
}
