//! What an app's pages may do in the owner's browser.

use neutron_protocol::names::is_tool_name;
use serde_json::Value;

use super::{API, Kind, Resource, each, no_resources, wording::listed};
use crate::{
    json::Json,
    layout::COUNTER,
    patterns::SYMBOL,
    report::Report,
    shape::{
        Member, Pattern,
        Shape::{self, Object, Ruled, Spelled, Words},
        list, required, set, span,
    },
};

pub const PREAPPROVED_SELF_CALLS: Kind = Kind {
    id: "preapproved_self_calls",
    about: "The app's own functions that its pages call without a dialog.",
    shape: Object(&[
        API,
        required("methods", &set(1..=32, &SYMBOL), "Queries and updates in func."),
    ]),
    needs_background: false,
    resources: no_resources,
    describe: |config| {
        each(&config["methods"], |it| {
            let verb = if it["mode"] == "query" { "read" } else { "change" };
            let name = it["method"].text();
            format!("Lets its pages {verb} its own data with {name}, without asking you.")
        })
    },
};

/// The one declaration that a plan rewrites: each name gains its function's mode.
pub const PREAPPROVED_IN_PLAN: Shape =
    Object(&[API, required("methods", &list(1..=32, &["method"], &METHOD_WITH_MODE), "")]);
const METHOD_WITH_MODE: Shape =
    Object(&[required("method", &SYMBOL, ""), required("mode", &Words(&["query", "update"]), "")]);

pub const AGENT_ENTRYPOINTS: Kind = Kind {
    id: "agent_entrypoints",
    about: "Tools of the background that may act as an agent.",
    shape: Object(&[API, required("entrypoints", &set(1..=4, &TOOL), "The tools' names.")]),
    needs_background: true,
    resources: no_resources,
    describe: |config| {
        each(&config["entrypoints"], |tool| {
            format!("May ask to act for you as an agent, through its tool {}.", tool.text())
        })
    },
};

const TOOL: Shape = Spelled(&Pattern {
    wants: "letters, digits, `_`, `.` and `-`",
    length: span(1..=128),
    accepts: is_tool_name,
    regex: "[A-Za-z0-9_.-]+",
});

pub const BACKGROUND_UI_REQUESTS: Kind = Kind {
    id: "background_ui_requests",
    about: "The dialogs that the background may open.",
    shape: Object(&[API, required("categories", &set(1..=4, &CATEGORY), "The kinds of dialog.")]),
    needs_background: true,
    resources: no_resources,
    describe: |config| each(&config["categories"], describe_category),
};

const CATEGORY: Shape =
    Words(&["backend_access", "connection", "frontend_tool", "signed_canister_call"]);

fn describe_category(category: &Value) -> String {
    let request = match category.text() {
        "backend_access" => "let it reach another canister",
        "connection" => "connect an outside account",
        "frontend_tool" => "let it use another app's tool",
        _ => "sign a call to a canister as yourself",
    };
    format!("May interrupt you from the background, asking you to {request}.")
}

pub const ETHEREUM_PROVIDER: Kind = Kind {
    id: "ethereum_provider",
    about: "Requests to the owner's Ethereum wallet.",
    shape: Object(&[
        API,
        required("chains", &set(1..=8, &COUNTER), "The chain ids."),
        required("methods", &Ruled(&set(1..=8, &WALLET_METHOD), check_wallet), "The requests."),
    ]),
    needs_background: false,
    resources: no_resources,
    describe: |config| vec![describe_wallet(config)],
};

const WALLET_METHOD: Shape = Words(&[
    "eth_accounts",
    "eth_call",
    "eth_chainId",
    "eth_getCode",
    "eth_getTransactionReceipt",
    "eth_requestAccounts",
    "eth_sendTransaction",
    "wallet_switchEthereumChain",
]);

fn check_wallet<'a>(methods: &'a Value, report: &mut Report<'a>) {
    if methods.lists("eth_sendTransaction") && !methods.lists("eth_requestAccounts") {
        report.fault(methods, "`eth_sendTransaction` needs `eth_requestAccounts`", "add it");
    }
}

fn describe_wallet(config: &Value) -> String {
    let uses = config["methods"].texts().map(|method| match method {
        "eth_accounts" => "see your connected addresses",
        "eth_call" => "read from contracts",
        "eth_chainId" => "see which chain is chosen",
        "eth_getCode" => "read contracts' code",
        "eth_getTransactionReceipt" => "read receipts",
        "eth_requestAccounts" => "ask for your addresses",
        "eth_sendTransaction" => "propose transactions that can spend your funds",
        _ => "switch chains",
    });
    let chains = listed(each(&config["chains"], |chain| format!("chain {chain}")));
    format!("Uses your Ethereum wallet on {chains}, to {}.", listed(uses))
}

const SURFACE: Member = required("surface", &Words(&["background"]), "Always background.");

pub const PERSISTENT_BROWSER_STORAGE: Kind = Kind {
    id: "persistent_browser_storage",
    about: "An origin for the background whose browser storage lasts.",
    shape: Object(&[API, SURFACE]),
    needs_background: true,
    resources: |config| own_origin(config, PERSISTENT_FRAME),
    describe: |_| vec!["Keeps data in your browser between visits.".into()],
};

pub const DEDICATED_RESIDENT_ORIGIN: Kind = Kind {
    id: "dedicated_resident_origin",
    about: "An origin for the background whose browser storage does not last.",
    shape: Object(&[
        API,
        SURFACE,
        required("mode", &Words(&["credentialless_ephemeral_v1"]), "The only mode."),
    ]),
    needs_background: true,
    resources: |config| own_origin(config, EPHEMERAL_FRAME),
    describe: |_| vec!["Keeps data in your browser until you close the page.".into()],
};

pub const PERSISTENT_FRAME: &str = "persistent_dedicated_v1";
pub const EPHEMERAL_FRAME: &str = "credentialless_ephemeral_dedicated_v1";
pub const OPAQUE_FRAME: &str = "credentialless_opaque_v1";

fn own_origin(config: &Value, frame_security: &str) -> Vec<Resource> {
    let mut authority = config.clone();
    authority["frame_security"] = frame_security.into();
    vec![("background".into(), authority)]
}
