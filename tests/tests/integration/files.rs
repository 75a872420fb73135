//! Apps' files, through a gateway that verifies every response.

use neutron_protocol::{
    Digest,
    admin::Configuration,
    limits::MIB,
    origin::{dedicated_query, nonce_prefix},
    runtime_config,
};
use neutron_tests::{draft::Draft, instance::Instance, noise};
use reqwest::{
    Method,
    blocking::{Client, RequestBuilder, Response},
};
use serde_json::{Value, json};

use crate::HOUR;

struct Browser {
    client: Client,
    gateway: String,
    kernel: String,
}

impl Browser {
    fn at(instance: &mut Instance) -> Self {
        let gateway = instance.pic.make_live(None).as_str().trim_end_matches('/').to_owned();
        let client = Client::builder().no_proxy().build().unwrap();
        Self { client, gateway, kernel: instance.kernel.to_text() }
    }

    fn request(&self, method: Method, prefix: &str, path: &str) -> RequestBuilder {
        let request = self.client.request(method, format!("{}{path}", self.gateway));
        request.header("host", format!("{prefix}{}.localhost", self.kernel))
    }

    fn send(&self, method: Method, prefix: &str, path: &str) -> Response {
        self.request(method, prefix, path).send().unwrap()
    }

    fn get(&self, prefix: &str, path: &str) -> Response {
        self.send(Method::GET, prefix, path)
    }
}

#[test]
fn an_apps_files_are_served_certified_on_its_own_host() {
    let mut instance = Instance::start();
    let pages = Draft::empty("my_pages")
        .file("web/index.html", "<p>Hello")
        .file("web/app.js", "export {}")
        .file("web/empty.txt", "")
        .file("web/café menu 100%.txt", "Tea");
    assert_eq!(instance.install(&pages).canister, None);
    instance.install(&Draft::empty("other").file("web/secret.html", "Theirs"));
    // The audit log's head shares the certified tree, and must not spoil it.
    instance.run("notes_create", json!({"title": "A row"}));
    let browser = Browser::at(&mut instance);
    let get = |path: &str| browser.get("amy-pagesa--", path);

    let page = get("/app/my_pages/index.html?app=my_pages&tile=main");
    for (name, value) in [
        ("content-type", "text/html; charset=utf-8"),
        ("content-security-policy", "sandbox allow-scripts"),
        ("x-content-type-options", "nosniff"),
        ("referrer-policy", "no-referrer"),
        ("permissions-policy", "camera=(), geolocation=(), microphone=()"),
        ("cache-control", "no-cache"),
        ("access-control-allow-origin", "*"),
    ] {
        assert_eq!(page.headers()[name], value);
    }
    assert_eq!(page.text().unwrap(), "<p>Hello");
    assert!(
        get("/app/my_pages/app.js").headers()["content-type"]
            .to_str()
            .unwrap()
            .contains("javascript")
    );
    assert_eq!(get("/app/my_pages/caf%C3%A9%20menu%20100%25.txt").text().unwrap(), "Tea");

    for (path, status) in [
        ("/app/my_pages/empty.txt", 200),
        ("/app/my_pages/missing.html", 404),
        ("/app/my_pages/", 404),
        ("/", 404),
        ("/app/other/secret.html", 404),
        ("/app/other/pkg/neutron.json", 200),
        ("/system/install-provenance.json", 404),
    ] {
        assert_eq!(get(path).status(), status, "{path}");
    }
    assert_eq!(browser.send(Method::POST, "", "/app/my_pages/index.html").status(), 405);
    assert_eq!(get("/pkg/id.json").json::<Value>().unwrap(), json!({"id": instance.kernel}));
    let provenance: Value = browser.get("", "/system/install-provenance.json").json().unwrap();
    assert_eq!(
        provenance["apps"]["my_pages"]["package_digest"],
        json!(Digest::of(pages.archive()))
    );
}

#[test]
fn large_files_arrive_whole_after_upgrades_of_the_app_and_the_kernel() {
    let mut instance = Instance::start();
    let sizes = [MIB, MIB + 1, 3 * MIB + 17];
    let pages = sizes.iter().fold(Draft::empty("pages"), |pages, size| {
        pages.file(&format!("web/{size}.bin"), noise(*size))
    });
    instance.install(&Draft::empty("pages").file("web/old.txt", "Old"));
    instance.install(&pages.version(101));
    instance.upgrade(instance.kernel, "kernel");
    instance.pass(HOUR / 60);

    let browser = Browser::at(&mut instance);
    for size in sizes {
        let file = browser.get("apagesa--", &format!("/app/pages/{size}.bin"));
        assert_eq!(file.status(), 200);
        assert!(file.bytes().unwrap() == noise(size), "{size}");
    }
    assert_eq!(browser.get("apagesa--", "/app/pages/old.txt").status(), 404);
}

#[test]
fn the_shell_is_served_on_the_kernels_own_host_and_cannot_be_framed() {
    let mut instance = Instance::start();
    let browser = Browser::at(&mut instance);
    let page = browser.get("", "/");
    assert_eq!(page.status(), 200);
    let policy = page.headers()["content-security-policy"].to_str().unwrap();
    assert!(policy.contains("frame-ancestors 'none'") && !policy.contains("'unsafe-eval'"));
    assert_eq!(browser.get("anotesa--", "/").status(), 404);

    let config: Value = browser.get("anotesa--", runtime_config::PATH).json().unwrap();
    assert_eq!(config["canister_id"], instance.kernel.to_text());
    let gateways: Value = browser.get("anotesa--", "/system/gateways.json").json().unwrap();
    assert_eq!(gateways["gateways"], json!(["https://icp0.io", "https://icp.net"]));
}

#[test]
fn a_dedicated_background_leaves_the_sandbox_only_as_a_frame_on_its_own_host() {
    let mut instance = Instance::start();
    let storage = json!({"persistent_browser_storage": {"api": 1, "surface": "background"}});
    let keeper = Draft::empty("keeper")
        .with("background", json!({"path": "back.html"}))
        .with("capabilities", storage)
        .file("web/back.html", "<p>Back")
        .file("web/other.html", "<p>Other");
    let first = instance.install(&keeper).nonce;
    instance.admin::<()>("app_remove", ("keeper",)).unwrap();
    let app = instance.install(&keeper);
    assert_ne!(app.nonce, first);
    let gateways = Some(vec!["http://localhost".into()]);
    instance.admin::<()>("configure", (Configuration { gateways, ..Default::default() },)).unwrap();

    let mode = "persistent_dedicated_v1";
    let query = dedicated_query(&app.id, app.installation, mode, &app.nonce);
    let own = nonce_prefix(&app.nonce) + "--";
    let browser = Browser::at(&mut instance);
    let is_sandboxed = |prefix: &str, page: &str, query: &str, destination: &str| {
        let request = browser.request(Method::GET, prefix, &format!("/app/keeper/{page}?{query}"));
        let response = request.header("sec-fetch-dest", destination).send().unwrap();
        assert_eq!(response.status(), 200);
        response.headers().contains_key("content-security-policy")
    };
    assert!(!is_sandboxed(&own, "back.html", &query, "iframe"));
    assert!(is_sandboxed("", "back.html", &query, "iframe"));
    assert!(is_sandboxed("akeepera--", "back.html", &query, "iframe"));
    assert!(is_sandboxed(&own, "other.html", &query, "iframe"));
    assert!(is_sandboxed(&own, "back.html", "app=keeper", "iframe"));
    assert!(is_sandboxed(&own, "back.html", &query, "document"));
    assert_eq!(browser.get(&own, "/app/notes/index.html").status(), 404);
    let stale = nonce_prefix(&first) + "--";
    assert_eq!(browser.get(&stale, "/app/keeper/back.html").status(), 404);
}
