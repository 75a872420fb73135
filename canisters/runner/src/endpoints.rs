//! The Candid interface.

use ic_cdk::{api::call_context_instruction_counter, update};
use neutron_lua::{Outcome, check_syntax};
use neutron_protocol::{
    Refusal,
    run::{RunReply, RunRequest, Source},
};

use crate::{kernel, runs};

#[update]
async fn run(request: RunRequest) -> RunReply {
    let outcome = async {
        kernel::require_caller()?;
        runs::run(request).await
    };
    let refused = |refusal| Outcome { result: Err(refusal), printed: String::new() };
    let Outcome { result, printed } = outcome.await.unwrap_or_else(refused);
    RunReply { result, printed, instructions: call_context_instruction_counter() }
}

#[update]
fn check(sources: Vec<Source>) -> Result<(), Refusal> {
    kernel::require_caller()?;
    sources.iter().try_for_each(|source| check_syntax(&source.file, &source.text))
}

/// Tools read the interface from the module.
#[allow(unsafe_code)]
#[cfg_attr(target_family = "wasm", unsafe(link_section = "icp:public candid:service"))]
#[used]
static INTERFACE: [u8; include_bytes!("../../../candid/runner.did").len()] =
    *include_bytes!("../../../candid/runner.did");

#[cfg(test)]
mod tests {
    use candid_parser::utils::{CandidSource, service_equal};

    use super::*;

    #[test]
    fn the_committed_interface_is_the_exported_one() {
        candid::export_service!();
        let committed = CandidSource::Text(str::from_utf8(&INTERFACE).unwrap());
        service_equal(CandidSource::Text(&__export_service()), committed).unwrap();
    }
}
