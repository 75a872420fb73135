use base64::prelude::*;
use neutron_protocol::{
    http::{Request, Response},
    repository::{self, package_path},
};

use super::*;

/// A response whose witness leads to the certified data.
fn get(url: &str, from: usize) -> Response {
    let headers = vec![("range".into(), format!("bytes={from}-"))];
    let request =
        Request { method: "GET".into(), url: url.into(), headers, body: Default::default() };
    let response = served::http(&request, &[]);
    let proof = header(&response, "ic-certificate").split_once("tree=:").unwrap().1;
    let witness = BASE64_STANDARD.decode(proof.split_once(':').unwrap().0).unwrap();
    let witness: HashTree = serde_cbor::from_slice(&witness).unwrap();
    assert_eq!(witness.digest(), served::certified_data());
    response
}

fn header<'a>(response: &'a Response, name: &str) -> &'a str {
    &response.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).unwrap().1
}

#[test]
fn a_large_package_comes_in_chunks_both_ways_after_an_upgrade() {
    publish(&package("chess", 100, 10)).unwrap();
    let archive = package("notes", 100, 2 * CHUNK_BYTES);
    let path = package_path(&publish(&archive).unwrap().sha256);
    served::rebuild();

    assert!(read(&path).unwrap() == archive);
    assert_eq!(served::chunk(&path, 3_u8.into(), vec![]).unwrap_err().code, Code::InvalidArguments);
    let parts = [0, 1, 2].map(|index| get(&path, index * CHUNK_BYTES));
    assert_eq!(header(&parts[0], "content-type"), repository::PACKAGE_CONTENT_TYPE);
    assert_eq!(header(&parts[0], "cache-control"), repository::PACKAGE_CACHE_CONTROL);
    assert!(parts.map(|part| part.body.into_vec()).concat() == archive);
}

#[test]
fn a_release_is_a_404_until_it_is_published() {
    documents::set_defaults();
    let path = "/repo/v1/releases/notes.json";
    assert_eq!(get(path, 0).status_code, 404);
    let release = publish(&package("notes", 100, 1)).unwrap();
    let response = get(path, 0);
    assert_eq!(response.status_code, 200);
    assert_eq!(header(&response, "content-type"), repository::DOCUMENT_CONTENT_TYPE);
    assert_eq!(header(&response, "cache-control"), repository::DOCUMENT_CACHE_CONTROL);
    assert_eq!(Release::parse(&response.body), Ok(release));
}

#[test]
fn absence_is_proven_between_any_two_resources() {
    documents::set_defaults();
    let notes = publish(&package("notes", 100, 1)).unwrap();
    (0..30).for_each(|n| assert!(set(&setup(&n.to_string(), 0, &notes)).is_ok()));
    for n in (0..30).step_by(2) {
        setups::withdraw(&n.to_string().parse().unwrap()).unwrap();
    }
    for n in 0..30 {
        let path = format!("/repo/v1/manifests/{n}.json");
        let expected = if n % 2 == 0 { (false, 404) } else { (true, 200) };
        assert_eq!((read(&path).is_some(), get(&path, 0).status_code), expected, "{path}");
    }
}
