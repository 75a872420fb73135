//! The work board, as Wasm behind the kernel.

use neutron_protocol::{Code, identity::Scope};
use neutron_tests::{
    draft::Draft,
    instance::Instance,
    mcp::{Gateway, send},
};
use serde_json::{Value, json};

use crate::{READ_WRITE, SCRIPTS, lua};

const DEMO: &str = include_str!("../../../crates/cli/src/demo/work.lua");

fn with_board() -> Instance {
    let instance = Instance::start();
    instance.install(&Draft::work());
    instance
}

fn with_demo() -> Instance {
    let instance = with_board();
    instance.script(instance.owner, DEMO).unwrap();
    instance
}

fn each(list: &Value, field: &str) -> Vec<Value> {
    list.as_array().unwrap().iter().map(|record| record[field].clone()).collect()
}

#[test]
fn an_item_crosses_the_board_over_http_and_mcp() {
    let mut instance = with_board();
    let [agent, rival] = ["agent", "rival"].map(|name| instance.token(name, READ_WRITE));
    let gateway = Gateway::in_front_of(&mut instance);
    let request = |method: &str, path: &str| {
        gateway.request(method, &format!("/api/work{path}")).bearer_auth(agent.expose())
    };
    let get = |path: &str| send(request("GET", path)).json;
    let post = |path: &str, body: Value| send(request("POST", path).json(&body)).json;
    let as_rival = |path: &str, body: Value| {
        let call = json!({"method": "POST", "path": format!("/api/work{path}"), "body": body});
        gateway.call(&rival, "api_request", call)
    };

    assert_eq!(post("/projects", json!({"name": "Web site"}))["id"], "web-site");
    post("/items", json!({"project_id": "web-site", "title": "Café menu", "status": "ready"}));
    assert_eq!(each(&get("/ready?project=web-site&limit=5")["items"], "id"), [1]);
    assert_eq!(post("/items/1/claim", json!({}))["assignee"], "agent");
    let late = as_rival("/items/1/claim", json!({}));
    assert_eq!(late["isError"], true);
    assert!(late["content"][0]["text"].as_str().unwrap().contains("agent already has item 1"));
    as_rival("/items/1/comments", json!({"body": "All yours"}));

    let edit = json!({"title": "Lost", "expected_revision": 1});
    let stale = send(request("PATCH", "/items/1").json(&edit));
    assert_eq!((stale.status, &stale.json["code"]), (409, &json!("conflict")));
    post("/items/1/move", json!({"to_status": "in_review", "expected_revision": 2}));
    assert_eq!(each(&get("/items?status=in_review&q=CAF%C3%89")["items"], "title"), ["Café menu"]);
    assert_eq!(get("/items/1")["comments"][0]["created"]["by"], "rival");
    assert_eq!(each(&get("/projects/web-site/board")["columns"], "count"), [0, 0, 0, 1, 0, 0]);
}

#[test]
fn work_status_digests_the_demo_for_a_reader() {
    let instance = with_demo();
    let reader = instance.token("reader", &[Scope::Read]);
    let mut result = instance.mcp_call(&reader, "work_status", json!({"project": "demo"}));
    let status = result["structuredContent"].take();
    assert_eq!(
        status["counts"],
        json!({
            "backlog": 2, "ready": 3, "in_progress": 1, "in_review": 2, "done": 2, "cancelled": 1,
        }),
        "{result}"
    );
    assert_eq!(
        status["in_review"],
        json!([
            {"id": 4, "title": "Draft the three-step sequence", "assignee": "agent"},
            {"id": 5, "title": "Collect proof for each claim", "assignee": "marketing"},
        ])
    );
    assert_eq!(each(&status["ready"], "id"), [7, 8, 9]);
    assert_eq!(
        each(&status["plans"], "status"),
        ["completed", "rejected", "accepted", "submitted", "draft"]
    );

    let status_of =
        |project: &str| instance.call(instance.owner, "work_status", json!({"project": project}));
    instance.run("work.projects.create", json!({"name": "Empty"}));
    let empty = status_of("empty").unwrap();
    assert_eq!([&empty["in_review"], &empty["ready"], &empty["plans"]], [&json!([]); 3]);
    assert_eq!(status_of("nowhere"), Err(Code::NotFound));
    assert_eq!(status_of("demo/plans?"), Err(Code::InvalidArguments));
}

#[test]
fn a_scripts_claim_is_its_tokens_and_outlasts_an_upgrade() {
    let instance = with_demo();
    let agent = instance.holding(&instance.token("agent", SCRIPTS));
    let claimed = lua(&instance, agent, "return lib.must(c.work.items:claim(8))");
    assert_eq!(claimed["updated"]["by"], "agent");

    let everything = || {
        [
            instance.run("work.projects.board", json!({"id": "demo"})),
            instance.run("work.projects.plans", json!({"id": "demo"})),
            instance.run("work.plans.get", json!({"id": 1})),
            instance.run("work.items.get", json!({"id": 4})),
        ]
    };
    let before = everything();
    instance.install(&Draft::work().version(201));
    assert_eq!(everything(), before);
    assert_eq!(
        instance.call(instance.owner, "work.items.claim", json!({"id": 8})),
        Err(Code::Conflict)
    );
    let next = json!({"project_id": "demo", "title": "After the upgrade"});
    assert_eq!(instance.run("work.items.create", next)["id"], 12);
}
