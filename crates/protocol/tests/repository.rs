mod vectors;

use neutron_protocol::{
    Code, Digest,
    repository::{self, Finding, Index, Info, Link, Release, SetupManifest},
};
use serde_json::{Value, json};
use vectors::{Outcome, text};

#[test]
fn the_conformance_vectors_hold() {
    vectors::check(include_str!("vectors/links.json"), run);
}

fn run(function: &str, input: &Value) -> Outcome {
    let link =
        |link: Link| json!({"repo": link.repo, "manifest": link.manifest, "digest": link.digest});
    let written = |text: String| json!({"sha256": Digest::of(&text), "text": text});
    Ok(match function {
        "provider_fragment" => link(Link::from_fragment(text(input))?),
        "internal_fragment" => link(Link::from_internal_fragment(text(input))?),
        "setup_url" => {
            link(Link::from_url(text(&input["url"]), input["allow_loopback_http"] == true)?)
        }
        "append_fragment" => {
            let part = |name: &str| text(&input["reference"][name]);
            let link = Link {
                repo: part("repo").parse().unwrap(),
                manifest: part("manifest").parse().unwrap(),
                digest: part("digest").parse().unwrap(),
            };
            json!(link.append_to(text(&input["url"]))?)
        }
        "manifest_path" => json!(repository::manifest_path(&text(input).parse()?)),
        "release_path" => {
            json!(repository::release_path(&repository::parse_package_id(text(input))?))
        }
        "package_path" => json!(repository::package_path(&repository::parse_digest(text(input))?)),
        "info" => written(Info::parse(text(input).as_bytes())?.write()),
        "setup_manifest" => written(SetupManifest::parse(text(input).as_bytes())?.write()),
        "index" => written(Index::parse(text(input).as_bytes())?.write()),
        "release" => written(Release::parse(text(input).as_bytes())?.write()),
        other => panic!("no function for {other}"),
    })
}

fn starter() -> Value {
    let notes = json!({"id": "notes", "version": 100, "sha256": Digest::of("notes"), "size": 5});
    json!({"protocol": "neutron-repo-v1", "id": "starter", "revision": 1, "name": "Starter", "packages": [notes]})
}

#[test]
fn a_link_pins_first_the_bytes_and_then_the_id() {
    let pinned = |id: &str, linked: &str, served: &str| {
        let repo = "rfde3-eyaaa-aaaal-qaaua-cai".parse().unwrap();
        let link = Link { repo, manifest: id.parse().unwrap(), digest: Digest::of(linked) };
        SetupManifest::pinned_by(&link, served.as_bytes()).map(|it| it.name).map_err(|no| no.code)
    };
    let starter = starter().to_string();
    assert_eq!(pinned("starter", &starter, &starter), Ok("Starter".into()));
    assert_eq!(pinned("starter", &starter, "not JSON"), Err(Code::HashMismatch));
    assert_eq!(pinned("starter", "not JSON", "not JSON"), Err(Code::InvalidSchema));
    assert_eq!(pinned("other", &starter, &starter), Err(Code::InvalidManifestId));
}

#[test]
fn a_document_reads_alike_as_windows_saves_it_or_is_refused_for_its_encoding() {
    let manifest = SetupManifest::parse(starter().to_string().as_bytes()).unwrap();
    let saved = format!("\u{FEFF}{}", manifest.write().replace('\n', "\r\n"));
    assert_eq!(SetupManifest::parse(saved.as_bytes()), Ok(manifest));
    let utf16: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(SetupManifest::parse(&utf16).unwrap_err().message.contains("not UTF-8"));
}

#[test]
fn a_refusal_names_the_member_at_fault() {
    let mut manifest = starter();
    manifest["packages"][0]["version"] = json!("1.2.3");
    assert_eq!(
        SetupManifest::parse(manifest.to_string().as_bytes()).unwrap_err().message,
        "in the setup manifest, $.packages[0].version must be a packed version from 100 up, \
         like 10203 for 1.2.3"
    );
}

#[test]
fn a_release_is_judged_by_its_id_then_its_version_then_its_digest() {
    let (id, version) = ("notes".parse().unwrap(), "1.2.3".parse().unwrap());
    let release = Release { id, version, sha256: Digest::of("published"), size: 9 };
    let judge = |app: &str, installed: &str, package: Option<&str>| {
        let (app, installed) = (app.parse().unwrap(), installed.parse().unwrap());
        release.judge(&app, installed, package.map(Digest::of)).map_err(|no| no.code)
    };
    assert_eq!(judge("chess", "1.2.2", None), Err(Code::InvalidResponse));
    assert_eq!(judge("notes", "1.2.2", None), Ok(Finding::Update));
    assert_eq!(judge("notes", "1.10.0", Some("other")), Ok(Finding::Behind));
    assert_eq!(judge("notes", "1.2.3", Some("published")), Ok(Finding::UpToDate));
    assert_eq!(judge("notes", "1.2.3", Some("other")), Err(Code::HashMismatch));
    assert_eq!(judge("notes", "1.2.3", None), Err(Code::HashMismatch));
}
