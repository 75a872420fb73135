use neutron_certified::{
    FixedAnswers, audit, certified_data,
    site::{Exception, File, Outline, Site, check_path},
};
use neutron_protocol::{
    Code,
    http::{Request, Response},
};

use crate::network::*;

const MIB: usize = 1 << 20;

pub struct Server {
    site: Site<Vec<u8>>,
    certificate: Vec<u8>,
}

impl Server {
    fn new(site: Site<Vec<u8>>) -> Self {
        let data = certified_data(audit::root_hash(b"head"), site.root_hash());
        Self { site, certificate: certificate(data) }
    }

    /// Each file holds its own path.
    pub fn with(paths: &[&str]) -> Self {
        Self::new(site_of(paths))
    }

    fn with_large(content: &[u8]) -> Self {
        let mut site = Site::default();
        site.insert("/large", file(content));
        Self::new(site)
    }

    pub fn answer(&self, request: &Request) -> Response {
        self.site.answer(
            request,
            &self.certificate,
            audit::root_hash(b"head"),
            |path| !path.starts_with("/private/"),
            |bytes, range| bytes[range.start as usize..range.end as usize].to_vec(),
        )
    }

    fn verified(&self, method: &str, url: &str, headers: &[(&str, &str)]) -> Response {
        let request = request(method, url, headers);
        verify(&request, &self.answer(&request)).unwrap_or_else(|why| panic!("{url}: {why}"))
    }

    fn get(&self, url: &str) -> Response {
        self.verified("GET", url, &[])
    }
}

fn file(content: &[u8]) -> File<Vec<u8>> {
    let headers = &[("content-security-policy", "sandbox")];
    let (outline, source) = (Outline::of(content), content.to_vec());
    File { content_type: "text/html".into(), headers, outline, source, exceptions: Vec::new() }
}

fn site_of(paths: &[impl AsRef<str>]) -> Site<Vec<u8>> {
    let mut site = Site::default();
    paths.iter().for_each(|path| site.insert(path.as_ref(), file(path.as_ref().as_bytes())));
    site
}

/// No two chunks are alike.
fn content(size: usize) -> Vec<u8> {
    (0..size).map(|at| (at % 251) as u8).collect()
}

#[test]
fn a_file_arrives_with_its_headers() {
    let response = Server::with(&["/a/index.html"]).get("/a/index.html");
    assert_eq!((response.status_code, &response.body[..]), (200, &b"/a/index.html"[..]));
    assert_eq!(header(&response, "content-type"), Some("text/html"));
    assert_eq!(header(&response, "content-security-policy"), Some("sandbox"));
}

#[test]
fn an_exception_verifies_for_its_own_request_and_for_no_other() {
    let request_headers = vec![("host", "own".into())];
    let exceptions = vec![Exception { request_headers, query: "role=back".into(), headers: &[] }];
    let mut site = Site::default();
    site.insert("/page", File { exceptions, ..file(b"Page") });
    let server = Server::new(site);
    let own = request("GET", "/page?role=back&other=1", &[("Host", "own")]);
    let excepted = server.answer(&own);
    assert_eq!(header(&verify(&own, &excepted).unwrap(), "content-security-policy"), None);

    for (url, host) in [("/page?role=back", "shell"), ("/page?role=tile", "own"), ("/page", "own")]
    {
        let answer = server.verified("GET", url, &[("host", host)]);
        assert_eq!(header(&answer, "content-security-policy"), Some("sandbox"));
        assert!(verify(&request("GET", url, &[("host", host)]), &excepted).is_err());
    }
}

#[test]
fn every_spelling_of_a_path_finds_its_file() {
    let server = Server::with(&["/", "/a", "/a/", "/a/b c", "/a/é+", "/100%", "/http_expr/x"]);
    for (url, path) in [
        ("/", "/"),
        ("//?x", "/"),
        ("/a", "/a"),
        ("/a//", "/a/"),
        ("//a///b%20c?x=/y#z", "/a/b c"),
        ("/%61%2Fb%20c", "/a/b c"),
        ("/a/%C3%a9+", "/a/é+"),
        ("/100%25", "/100%"),
        ("/100%", "/100%"),
        ("https://example.com/a?b", "/a"),
        ("/http_expr/x", "/http_expr/x"),
    ] {
        assert_eq!(server.get(url).body, path.as_bytes(), "{url}");
    }
}

#[test]
fn missing_and_withheld_paths_get_a_proven_404() {
    let server = Server::with(&["/b/1", "/b/3", "/b/!", "/d/", "/private/key"]);
    let missing = ["/", "/a", "/b", "/b/", "/b/0", "/b/2", "/b/4", "/b/1/", "/b/1/x", "/d", "/d/x"];
    let odd = ["/z", "/b/../b/1", "/%zz", "/%00", "/http_expr", &"/b".repeat(32)];
    let withheld = ["/private/key", "//private/%6Bey"];
    for url in missing.iter().chain(&odd).chain(&withheld) {
        assert_eq!(server.get(url).status_code, 404, "{url}");
    }
    assert_eq!(server.get(&format!("/{}", "x".repeat(60_000))).status_code, 404);
    assert_eq!(Server::with(&[]).get("/").status_code, 404);
}

#[test]
fn a_url_that_cannot_be_served_gets_a_plain_400() {
    let server = Server::with(&["/a"]);
    let (deep, long) = ("/a".repeat(33), "/".repeat(1 << 20));
    for url in ["", "*", "a", "/a b", "/%ff", "/a/%3C$%3E", "/%3C*%3E", &deep, &long] {
        let response = server.answer(&request("GET", url, &[]));
        assert_eq!((response.status_code, header(&response, "ic-certificate")), (400, None));
    }
}

#[test]
fn a_file_with_an_impossible_path_harms_no_other() {
    let impossible = ["/a/<*>", "/a/<$>/x", &"/a".repeat(2000)];
    for path in impossible {
        assert_eq!(check_path(path).unwrap_err().code, Code::InvalidPath);
    }
    let mut site = site_of(&[&impossible[..], &["/a"]].concat());
    assert_eq!((site.file_count(), site.root_hash()), (4, site_of(&["/a"]).root_hash()));
    impossible.iter().for_each(|path| site.remove(path));
    assert_eq!((site.file_count(), site.root_hash()), (1, site_of(&["/a"]).root_hash()));
}

#[test]
fn head_gets_the_answer_to_get_and_other_methods_are_refused() {
    let server = Server::with(&["/a", "/private/key"]);
    assert_eq!(server.verified("HEAD", "/a", &[]).body, b"/a");
    let refused = server.verified("POST", "/a", &[]);
    assert_eq!((refused.status_code, header(&refused, "allow")), (405, Some("GET, HEAD")));
    assert_eq!(server.verified("PUT", "/b", &[]).status_code, 404);
    assert_eq!(server.verified("OPTIONS", "/private/key", &[]).status_code, 404);
}

#[test]
fn up_to_one_chunk_is_a_200_whatever_the_range() {
    for size in [0, MIB] {
        let server = Server::with_large(&content(size));
        let response = server.verified("GET", "/large", &[("range", "bytes=5-")]);
        assert_eq!(response.status_code, 200);
        assert!(response.body == content(size));
    }
}

#[test]
fn a_large_file_arrives_whole_when_asked_for_as_a_gateway_does() {
    for size in [MIB + 1, 3 * MIB, 64 * MIB] {
        let content = content(size);
        let server = Server::with_large(&content);
        let mut received = Vec::new();
        while received.len() < size {
            let start = received.len();
            let chunk = match start {
                0 => server.get("/large"),
                _ => server.verified("GET", "/large", &[("Range", &format!("bytes={start}-"))]),
            };
            received.extend_from_slice(&chunk.body);
            let range = format!("bytes {start}-{}/{size}", received.len() - 1);
            assert_eq!((chunk.status_code, header(&chunk, "content-range")), (206, Some(&*range)));
        }
        assert!(received == content);
    }
}

#[test]
fn a_clients_range_gets_the_chunk_that_holds_its_first_byte() {
    let server = Server::with_large(&content(2 * MIB + 10));
    for (range, status, answered) in [
        ("bytes=0-1", 206, "0-1048575"),
        ("bytes=1500000-1500009, 0-1", 206, "1048576-2097151"),
        ("bytes=-5", 206, "2097152-2097161"),
        ("bytes=-99999999", 206, "0-1048575"),
        ("pages=7", 206, "0-1048575"),
        ("bytes=2097162-", 416, "*"),
        ("bytes=-0", 416, "*"),
    ] {
        let response = server.verified("GET", "/large", &[("range", range)]);
        assert_eq!(response.status_code, status, "{range}");
        assert_eq!(
            header(&response, "content-range").unwrap(),
            format!("bytes {answered}/2097162")
        );
    }
}

#[test]
fn a_node_cannot_alter_an_answer() {
    let server = Server::with(&["/a", "/b"]);
    let answer = |url| server.answer(&request("GET", url, &[]));
    let mut unconfined = answer("/a");
    unconfined.headers.retain(|(name, _)| name != "content-security-policy");
    for forged in [
        Response { body: b"/b".to_vec().into(), ..answer("/a") },
        Response { body: Default::default(), ..server.answer(&request("HEAD", "/a", &[])) },
        Response { status_code: 302, ..answer("/a") },
        answer("/a").with_header("content-type", "text/plain"),
        unconfined,
        answer("/b"),
        answer("/c"),
    ] {
        assert!(verify(&request("GET", "/a", &[]), &forged).is_err());
    }
    let padded = verify(&request("GET", "/a", &[]), &answer("/a").with_header("refresh", "0"));
    assert_eq!(header(&padded.unwrap(), "refresh"), None);
}

#[test]
fn a_node_cannot_pass_anything_else_off_as_a_chunk() {
    let server = Server::with_large(&content(3 * MIB));
    let second = request("GET", "/large", &[("range", "bytes=1048576-")]);
    let third = server.answer(&request("GET", "/large", &[("range", "bytes=2097152-")]));
    assert!(verify(&second, &Response { body: third.body, ..server.answer(&second) }).is_err());

    let refusal = server.answer(&request("POST", "/large", &[]));
    assert!(verify(&second, &refusal).is_ok());
    let range = format!("bytes {MIB}-{}/{}", MIB + refusal.body.len() - 1, 3 * MIB);
    assert!(verify(&second, &refusal.with_header("Content-Range", &range)).is_err());
}

#[test]
fn replacing_and_removing_leave_no_trace() {
    let mut site = site_of(&["/c/d/e", "/b", "/a/x", "/a"]);
    site.insert("/b", file(&content(2 * MIB)));
    let with_more = site.root_hash();
    site.insert("/b", file(b"/b"));
    ["/c/d/e", "/a", "/never"].iter().for_each(|path| site.remove(path));
    assert_eq!((site.file_count(), site.root_hash()), (2, site_of(&["/a/x", "/b"]).root_hash()));
    assert_ne!(site.root_hash(), with_more);
    assert_eq!(Server::new(site).get("/c/d/e").status_code, 404);
}

#[test]
fn every_file_and_gap_of_a_directory_has_a_proof() {
    for count in 1..=9 {
        let paths = Vec::from_iter((0..count).map(|at| format!("/d/{:02}", 2 * at + 1)));
        let server = Server::new(site_of(&paths));
        for name in 0..=2 * count {
            let status = if name % 2 == 1 { 200 } else { 404 };
            assert_eq!(server.get(&format!("/d/{name:02}")).status_code, status);
        }
    }
}

#[test]
fn proofs_stay_small_in_a_full_instance() {
    let paths = Vec::from_iter((0..32_768).map(|at| format!("/app/{}/{at}.js", at % 8)));
    let server = Server::new(site_of(&paths));
    for (url, status) in [("/app/7/32767.js", 200), ("/app/3/2.js", 404)] {
        let response = server.get(url);
        assert_eq!(response.status_code, status);
        assert!(header(&response, "ic-certificate").unwrap().len() < 4096);
    }
}

#[test]
fn fixed_answers_verify_for_any_request() {
    let known = [Response::new(204, &[("vary", "*")], []), Response::new(401, &[], "who?")];
    let fixed = FixedAnswers::new(&known);
    let signed = certificate(fixed.certified_data());
    for asked in [request("POST", "/mcp", &[]), request("OPTIONS", "/", &[])] {
        let verdict = |it: &Response| verify(&asked, &fixed.prove(&asked.url, it.clone(), &signed));
        assert_eq!(header(&verdict(&known[0]).unwrap(), "vary"), Some("*"));
        assert_eq!(verdict(&known[1]).unwrap().body, b"who?");
        assert!(verdict(&Response::new(200, &[], "who?")).is_err());
    }
}

#[test]
fn a_fixed_answer_for_one_path_verifies_nowhere_else() {
    let [refusal, document, forged] = [401, 200, 201].map(|it| Response::new(it, &[], "text"));
    let mut fixed = FixedAnswers::new(std::slice::from_ref(&refusal));
    fixed.insert("/a/document", std::slice::from_ref(&document));
    fixed.waive("/a/open");
    let signed = certificate(fixed.certified_data());
    let verdicts = |asked: &str, proven: &str| {
        let prove = |it: &Response| fixed.prove(proven, it.clone(), &signed);
        [&refusal, &document, &forged]
            .map(|it| verify_unless_waived(&request("GET", asked, &[]), &prove(it)).is_ok())
    };
    for url in ["/a/document", "/a//%64ocument?b=c"] {
        assert_eq!(verdicts(url, url), [true, true, false], "{url}");
    }
    assert_eq!(verdicts("/a/open", "/a/open"), [true; 3]);
    for url in ["/", "/a", "/a/", "/a/document/", "/a/open/b", "/z"] {
        assert_eq!(verdicts(url, url), [true, false, false], "{url}");
        assert_eq!([verdicts(url, "/a/document"), verdicts(url, "/a/open")], [[false; 3]; 2]);
    }
}
