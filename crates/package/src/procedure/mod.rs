//! A package's procedures: Lua files whose headers make them tools.

mod header;

use neutron_protocol::{
    Code, Refusal, descriptor::Descriptor, limits::MIB, run::SOURCE_BYTES, text::one_line,
};
use serde::{Deserialize, Serialize};

pub const FOLDER: &str = "procedures";
const PRELUDE: &str = r#"require("_lib")"#;
const MOST_PROCEDURES: usize = 64;
/// They travel to the runner in one message, to have their syntax checked.
const ALL_BYTES: usize = MIB;

/// What a procedure's header declares.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Procedure {
    pub file: String,
    /// The line that gives its name.
    line: usize,
    pub descriptor: Descriptor,
}

impl Procedure {
    pub fn is_at(path: &str) -> bool {
        path.split_once('/').is_some_and(|(folder, _)| folder == FOLDER)
            && path.to_ascii_lowercase().ends_with(".lua")
    }

    /// Each file's header with its source. Their Lua is not looked at.
    pub fn read_all(
        files: impl Iterator<Item = Result<(String, Vec<u8>), Refusal>>,
    ) -> Result<Vec<(Self, String)>, Refusal> {
        let (mut procedures, mut bytes) = (Vec::new(), 0);
        for file in files {
            let (file, content) = file?;
            bytes += content.len();
            if procedures.len() == MOST_PROCEDURES || bytes > ALL_BYTES {
                return Err(Code::SizeLimit.because(format!(
                    "an app has at most {MOST_PROCEDURES} procedures, of {ALL_BYTES} bytes together"
                )));
            }
            procedures.push(Self::read(file, content)?);
        }
        Ok(procedures)
    }

    fn read(file: String, content: Vec<u8>) -> Result<(Self, String), Refusal> {
        let refuse = |line, fault: &str| Code::InvalidProcedure.because(at(&file, line, fault));
        if content.len() > SOURCE_BYTES {
            return Err(refuse(1, &format!("a procedure has at most {SOURCE_BYTES} bytes")));
        }
        let source = String::from_utf8(content).map_err(|fault| {
            let sound = &fault.as_bytes()[..fault.utf8_error().valid_up_to()];
            refuse(sound.split(|byte| *byte == b'\n').count(), "this is not UTF-8: save it as that")
        })?;
        let header = header::read(&source).map_err(|(line, fault)| refuse(line, &fault))?;
        if !source.contains(PRELUDE) {
            let advice = format!("start the code with `local lib = {PRELUDE}`, spelt just so");
            return Err(refuse(header.last_line + 1, &advice));
        }
        Ok((Self { line: header.name_line, descriptor: header.descriptor, file }, source))
    }

    /// The refusal of a procedure whose name cannot be had.
    pub fn taken(&self, reason: &str) -> Refusal {
        let fault = format!("it cannot be called {}: {reason}", self.descriptor.name);
        Code::Conflict.because(at(&self.file, self.line, &fault))
    }
}

fn at(file: &str, line: usize, fault: &str) -> String {
    one_line(&format!("{file}:{line}: {fault}"), 800)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const FILE: &str = "\
-- name: shop_restock
-- description: Orders more of each item,
--   and reports: what is on order.
-- mode: mutating
-- wire: it places an order
-- arg: items string[] What to order.
-- arg: speed? slow|fast
--
-- A comment that is no part of the header.
local lib = require(\"_lib\")
";

    fn read(content: impl Into<Vec<u8>>) -> Result<Descriptor, String> {
        let read = Procedure::read("procedures/a.lua".into(), content.into());
        read.map(|(procedure, _)| procedure.descriptor).map_err(|refusal| refusal.message)
    }

    #[test]
    fn a_header_becomes_a_descriptor() {
        let expected = json!({
            "name": "shop_restock",
            "description": "Orders more of each item, and reports: what is on order.",
            "inputSchema": {
                "type": "object",
                "properties": {
                    "items": {"type": "array", "items": {"type": "string"}, "description": "What to order."},
                    "speed": {"type": "string", "enum": ["slow", "fast"]},
                },
                "required": ["items"],
                "additionalProperties": false,
            },
            "annotations": {
                "readOnlyHint": false,
                "neutron:listed": true,
                "neutron:wire": {"reason": "it places an order"},
            },
        });
        assert_eq!(json!(read(FILE).unwrap()), expected);
    }

    #[test]
    fn a_file_as_people_save_or_type_it_reads_as_a_clean_one() {
        for typed in [
            format!("\u{FEFF}{}", FILE.replace('\n', "\r\n")),
            format!("#!/usr/bin/env lua\n\n-- Restocking\n\n{FILE}"),
            FILE.replace("-- name: ", "---Name :\t").replace("mutating", "Mutating  "),
            FILE.replace("-- mode", "\n-- mode").replace("items string[] ", "items   string[]\t"),
        ] {
            assert_eq!(read(&*typed), read(FILE), "{typed}");
        }
    }

    #[test]
    fn each_fault_names_its_file_and_line() {
        for (sound, faulty, line, cause) in [
            ("mutating", "readwrite", 4, "`read-only` or `mutating`"),
            ("mutating", "read-only", 5, "only a mutating"),
            ("-- mode: mutating\n", "", 1, "no `-- mode:"),
            ("-- arg: items", "-- agr: items", 6, "`agr`"),
            ("-- wire", "-- name", 5, "twice"),
            ("string[]", "text", 6, "`text`"),
            ("speed?", "items", 7, "twice"),
            ("shop_restock", "shop restock", 1, "its name"),
            ("require(\"_lib\")", "require '_lib'", 10, "require(\"_lib\")"),
        ] {
            let fault = read(FILE.replace(sound, faulty)).unwrap_err();
            let place = format!("procedures/a.lua:{line}: ");
            assert!(fault.starts_with(&place) && fault.contains(cause), "{fault}");
        }
        assert!(read(*b"-- name: a\n-- caf\xE9").unwrap_err().contains(":2: this is not UTF-8"));
        assert!(read(FILE.repeat(1000)).unwrap_err().contains("at most"));
    }
}
