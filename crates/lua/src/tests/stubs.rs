//! The editor stubs name exactly what Neutron adds to Lua.

use std::collections::BTreeSet;

use super::*;

const STUBS: [&str; 4] = [
    include_str!("../../stubs/globals.lua"),
    include_str!("../../stubs/_lib.lua"),
    include_str!("../../stubs/assay/neutron.lua"),
    include_str!("../../stubs/assay/url.lua"),
];

/// The globals that an editor knows already.
const LUAS_OWN: &str = "_G _VERSION assert coroutine error getmetatable ipairs math next os pairs \
    pcall print rawequal rawget rawlen rawset require select setmetatable string table tonumber \
    tostring type utf8 xpcall";

#[test]
fn the_stubs_declare_the_real_api() {
    let source = "local names = {}
        local tables = {env = env, json = json, log = log, lib = lib, Client = c,
            neutron = require('assay.neutron'), url = require('assay.url')}
        for name in pairs(_G) do names[#names + 1] = name end
        for prefix, members in pairs(tables) do
            for name in pairs(members) do names[#names + 1] = prefix .. '.' .. name end
        end
        return names";
    let real: BTreeSet<String> = serde_json::from_value(value(source)).unwrap();

    let declared = STUBS.iter().flat_map(|stub| stub.lines()).filter_map(|line| {
        let function = line.strip_prefix("function ").and_then(|rest| rest.split_once('('));
        let (name, _) = function.or_else(|| line.split_once(" = "))?;
        (!name.contains([' ', '-'])).then(|| name.replace(':', "."))
    });
    assert_eq!(real, declared.chain(LUAS_OWN.split(' ').map(String::from)).collect());
    for stub in STUBS {
        crate::check_syntax("stub", stub).unwrap();
    }
}
