//! The shape of a manifest. The shapes of its capabilities are in the catalogue.

use neutron_protocol::limits::JSON_INTEGER;

use crate::{
    catalogue::{CAPABILITIES, INTERFACES},
    patterns::{
        ALIAS, APP_ID, CANISTER, DIGEST, SYMBOL, SYMBOL_PATTERN, TILE_ID, is_plain,
        is_relative_path,
    },
    shape::{
        Member, Order, Pattern,
        Shape::{self, Array, Boolean, BooleanOr, Map, Object, Spelled, Text, Version, Words},
        integer, optional, required, sequence, set, span,
    },
};

pub const DEFAULT_PAGE: &str = "index.html";

pub static MANIFEST: Shape = Object(&[
    required("format", &integer(3..=3), "The manifest format, which is 3."),
    required("id", &APP_ID, "The app's permanent id, such as my_app."),
    required("name", &NAME, "The name that the owner sees."),
    required("version", &Version, "major × 10000 + minor × 100 + patch, so 0.1.0 is 100."),
    DESCRIPTION,
    optional("update_source", &CANISTER, "The canister that publishes new releases."),
    optional("tiles", &TILES, "The pages that the owner can open."),
    optional("background", &BACKGROUND, "A page that runs unseen while Neutron is open."),
    optional("tray", &TRAY, "A page behind an icon in the tray. It needs a background."),
    optional("func", &FUNCTIONS, "The backend's functions, by name."),
    optional("dependencies", &DEPENDENCIES, "The apps that the backend calls, by alias."),
    optional("backend", &BACKEND, "The broker interfaces that the backend is given."),
    optional("memory", &MEMORY, "Motoko only: the roots of stable memory."),
    optional("capabilities", &CAPABILITIES, "What the app asks the owner to allow."),
    optional("src", &Spelled(&any_text(2, 30)), "Motoko only: the main module."),
    optional("entry", &ENTRY, "Set by packing: the module's digest, or none."),
    optional("init_arg", &sequence(0..=64, &INIT_ARGUMENT), "Only for the Motoko kernel."),
    optional("package_features", &set(1..=1, &FEATURE), "Set by packing."),
]);

const DESCRIPTION: Member = optional("description", &Text(280), "What it is for.");
const TITLE: Member = required("title", &Text(40), "The title that the owner sees.");
const PAGE: Member = required("path", &ASSET_PATH, "The page, as a path below web/.");

const TILES: Shape = Array(&TILE, span(0..=32), Order::Written(&["id"]));
const TILE: Shape = Object(&[
    required("id", &Spelled(&TILE_ID), "Names the tile within the app."),
    TITLE,
    optional("path", &ASSET_PATH, "The page, below web/. By default index.html."),
    optional("icon", &ASSET_PATH, "The icon, below web/. By default static/icon.png, if any."),
    DESCRIPTION,
]);
const BACKGROUND: Shape = Object(&[PAGE, DESCRIPTION]);
const TRAY: Shape =
    Object(&[TITLE, PAGE, required("icon", &ASSET_PATH, "The icon, as a path below web/.")]);

pub const FUNCTION_TYPE: Shape = Words(&["query", "update", "internal"]);
const FUNCTIONS: Shape = Map(&SYMBOL_PATTERN, &FUNCTION, span(0..=256));
const FUNCTION: Shape = Object(&[
    optional("type", &FUNCTION_TYPE, "By default update. An internal one has no endpoint."),
    optional("async", &BooleanOr("async*"), "Whether the function awaits."),
    optional("expose", &Words(&["apps"]), "Lets dependent apps call an internal function."),
    optional("allow", &Words(&["unauthorized"]), "Only for the Motoko kernel."),
    optional(
        "arg",
        &sequence(0..=16, &Spelled(&any_text(1, 135))),
        "Motoko only: injected values.",
    ),
]);

pub const CALLED_FUNCTIONS: Shape = set(1..=64, &SYMBOL);
const DEPENDENCIES: Shape = Map(&ALIAS, &DEPENDENCY, span(1..=32));
const DEPENDENCY: Shape = Object(&[
    required("app", &APP_ID, "The id of the app that is called."),
    required("min_version", &Version, "Its oldest version that will do."),
    required("functions", &CALLED_FUNCTIONS, "The functions called, which it must expose."),
]);

const BACKEND: Shape =
    Object(&[required("capabilities", &INTERFACES, "Each interface, with its api number.")]);

pub const COUNTER: Shape = integer(1..=JSON_INTEGER);
const MODULE: Member = optional("src", &Spelled(&any_text(1, 240)), "The module's source.");
const PACKAGED_MODULE: Member = optional("entry", &DIGEST, "Set by packing.");
const MEMORY: Shape = Map(&SYMBOL_PATTERN, &ROOT, span(0..=64));
const ROOT: Shape = Object(&[
    required("version", &COUNTER, "The current schema."),
    required("schemas", &Map(&SCHEMA_NUMBER, &SCHEMA, span(1..=64)), "The schemas, by number."),
    optional("migrations", &MIGRATIONS, "The steps from one schema to a later one."),
    optional("retired", &Boolean, "Whether the root is no longer used."),
]);
const SCHEMA: Shape =
    Object(&[MODULE, PACKAGED_MODULE, optional("hash", &DIGEST, "Set by packing.")]);
const MIGRATIONS: Shape = Array(&MIGRATION, span(0..=128), Order::Written(&["from", "to"]));
const MIGRATION: Shape = Object(&[
    required("from", &COUNTER, "The schema that it reads."),
    required("to", &COUNTER, "The schema that it writes."),
    optional("consume", &sequence(0..=16, &SYMBOL), "The retired roots that it takes in."),
    MODULE,
    PACKAGED_MODULE,
]);

const FEATURE: Shape = Words(&["archive-only-legal-v1"]);
const NAME: Shape = Spelled(&Pattern {
    wants: "ASCII letters, digits and spaces",
    length: span(3..=20),
    accepts: |name| is_plain(name, " "),
    regex: "[A-Za-z0-9 ]+",
});
pub const ASSET_PATH: Shape = Spelled(&Pattern {
    wants: "a path below web/ such as `static/icon.png`, of letters, digits, `_`, `.`, `-` and \
            `/`, with no empty, `.` or `..` part",
    length: span(1..=120),
    accepts: |path| is_plain(path, "_./-") && is_relative_path(path),
    regex: "[A-Za-z0-9_.-]+(/[A-Za-z0-9_.-]+)*",
});
const ENTRY: Shape = Spelled(&Pattern {
    wants: "the module's digest, or `none`",
    length: span(1..=crate::MOST_BYTES as u64),
    accepts: |entry| is_plain(entry, ""),
    regex: "[A-Za-z0-9]+",
});
const INIT_ARGUMENT: Shape = Spelled(&Pattern {
    wants: "letters, digits, `_` and `.`",
    length: span(0..=crate::MOST_BYTES as u64),
    accepts: |argument| is_plain(argument, "_."),
    regex: "[A-Za-z0-9_.]*",
});
const SCHEMA_NUMBER: Pattern = Pattern {
    wants: "a positive number with no leading zero",
    length: span(1..=16),
    accepts: |number| !number.starts_with('0') && number.bytes().all(|it| it.is_ascii_digit()),
    regex: "[1-9][0-9]*",
};

const fn any_text(shortest: u64, longest: u64) -> Pattern {
    Pattern {
        wants: "a string",
        length: span(shortest..=longest),
        accepts: |_| true,
        regex: r"[\s\S]*",
    }
}
