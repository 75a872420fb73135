//! Draft-07 validation, with faults that a model can act on.

use boon::{CompileError, Compiler, Draft, SchemaIndex, Schemas, ValidationError};
use serde_json::Value;

use crate::text::one_line;

const LOCATION: &str = "urn:neutron:schema";
const FAULTS_SHOWN: usize = 5;

pub struct Schema {
    compiled: Schemas,
    root: SchemaIndex,
}

impl Schema {
    pub fn compile(schema: &Value) -> Result<Self, String> {
        #[cfg(target_arch = "wasm32")]
        super::seed::seed_hash_maps();

        let mut compiler = Compiler::new();
        compiler.set_default_draft(Draft::V7);
        let mut compiled = Schemas::new();
        let invalid = |fault: CompileError| {
            format!("a schema is not valid draft-07: {}", one_line(&format!("{fault:#}"), 300))
        };
        compiler.add_resource(LOCATION, schema.clone()).map_err(invalid)?;
        let root = compiler.compile(LOCATION, &mut compiled).map_err(invalid)?;
        Ok(Self { compiled, root })
    }

    /// On failure, the first few faults, each with its place.
    pub fn validate(&self, value: &Value) -> Result<(), String> {
        self.compiled.validate(value, self.root).map_err(|error| {
            let mut faults = Vec::new();
            collect_leaves(&error, &mut faults);
            faults.join("; ")
        })
    }
}

fn collect_leaves(error: &ValidationError<'_, '_>, faults: &mut Vec<String>) {
    if faults.len() == FAULTS_SHOWN {
        return;
    }
    if error.causes.is_empty() {
        let fault = match error.instance_location.to_string().strip_prefix('/') {
            Some(place) => format!("`{place}`: {}", error.kind),
            None => error.kind.to_string(),
        };
        faults.push(one_line(&fault, 160));
    }
    for cause in &error.causes {
        collect_leaves(cause, faults);
    }
}
