//! Apps' files, through a gateway that verifies every response.

use neutron_protocol::{Digest, limits::MIB};
use neutron_tests::{draft::Draft, instance::Instance, module, noise};
use reqwest::{
    Method,
    blocking::{Client, Response},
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

    fn send(&self, method: Method, prefix: &str, path: &str) -> Response {
        let request = self.client.request(method, format!("{}{path}", self.gateway));
        request.header("host", format!("{prefix}{}.localhost", self.kernel)).send().unwrap()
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
    instance
        .pic
        .upgrade_canister(instance.kernel, module("kernel"), Vec::new(), Some(instance.owner))
        .unwrap();
    instance.pass(HOUR / 60);

    let browser = Browser::at(&mut instance);
    for size in sizes {
        let file = browser.get("apagesa--", &format!("/app/pages/{size}.bin"));
        assert_eq!(file.status(), 200);
        assert!(file.bytes().unwrap() == noise(size), "{size}");
    }
    assert_eq!(browser.get("apagesa--", "/app/pages/old.txt").status(), 404);
}
