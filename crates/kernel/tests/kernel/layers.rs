//! Imports run one way.

use std::{fs, path::Path};

use walkdir::WalkDir;

/// The first name of each path that follows `prefix`, as `a` and `c` in `crate::{a::{b}, c}`.
fn named_after<'a>(prefix: &str, source: &'a str) -> Vec<&'a str> {
    let name =
        |text: &'a str| text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next();
    let mut names = Vec::new();
    for rest in source.split(prefix).skip(1) {
        names.extend(name(rest));
        let mut depth = 0;
        for (at, sign) in rest.char_indices() {
            depth += i32::from(sign == '{') - i32::from(sign == '}');
            match (depth, sign) {
                (0, _) => break,
                (1, '{' | ',') => names.extend(name(&rest[at + 1..])),
                _ => {}
            }
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn paths_are_found_in_groups_too() {
    let source = "use crate::{\n a::{b, c},\n d,\n};\nfn f() { crate::e::g(h, i) }";
    assert_eq!(named_after("crate::", source), ["a", "d", "e"]);
}

/// `exports` are the names that the crate's root gives out, each with its layer.
fn assert_layered(source: &str, exports: &[(&str, &str)]) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(source);
    let list = fs::read_to_string(root.join("lib.rs")).unwrap();
    let layers = named_after("mod ", &list);
    let mut seen = 0;
    for file in WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path()) {
        let inside = file.strip_prefix(&root).unwrap().with_extension("");
        let Some(place) = layers.iter().position(|layer| inside.starts_with(layer)) else {
            continue;
        };
        if file.extension().is_some_and(|it| it == "rs") {
            let code = fs::read_to_string(&file).unwrap();
            let code = String::from_iter(code.lines().filter(|it| !it.trim().starts_with("//")));
            let layer_of = |name| exports.iter().find(|it| it.0 == name).map_or(name, |it| it.1);
            let from_root = named_after("crate::", &code).into_iter().map(layer_of);
            for name in from_root.chain(named_after("super::", &code)) {
                assert!(!layers[place + 1..].contains(&name), "{} imports {name}", file.display());
            }
            seen += 1;
        }
    }
    assert!(layers.len() > 5 && seen > 50, "{layers:?} have {seen} files");
}

#[test]
fn no_layer_of_the_kernel_imports_a_later_one() {
    assert_layered("src", &[("Kernel", "ops"), ("Identity", "access")]);
}

#[test]
fn no_layer_of_the_revenue_engine_imports_a_later_one() {
    assert_layered("../../canisters/apps/revenue/src", &[]);
}
