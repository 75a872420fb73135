//! Turning messages away before consensus, since the kernel pays for each that it accepts.
//!
//! This saves cycles and grants nothing: one node runs it, and calls from canisters skip it.

use candid::{DecoderConfig, Principal, utils::decode_args_with_config};
use neutron_protocol::{Code, http::Request, limits};

use super::Kernel;
use crate::Result;

/// The largest arguments, and room for the rest of a request.
const INGRESS_BYTES: usize = limits::ARGUMENT_BYTES + 8 * 1024;

impl Kernel {
    pub fn screen_ingress(&self, signer: Principal, method: &str, arguments: &[u8]) -> Result {
        match method {
            "owner_restore" if self.base.platform.is_controller(signer) => return Ok(()),
            "http_request_update" => {
                let unreadable = || Code::InvalidArguments.because("this is no HTTP request");
                return self
                    .brokers
                    .screen_delivery(&Request::decode(arguments).ok_or_else(unreadable)?);
            }
            "pair_claim" => {
                let mut quota = DecoderConfig::new();
                let claim = decode_args_with_config(arguments, quota.set_decoding_quota(2000));
                let (code, _label): (_, Option<&str>) = claim.unwrap_or_default();
                return self.access.open_link(code).map(drop);
            }
            _ => {}
        }
        let caller = self.access.identify(signer, None)?;
        self.access.check_budget(&caller)?;
        let may_be_bulky = match method {
            "function_call" => caller.require_person().is_ok(),
            _ => {
                caller.is_owner() && (method.starts_with("package_") || method == "runner_install")
            }
        };
        if !may_be_bulky && arguments.len() > INGRESS_BYTES {
            return Err(Code::TooLarge.because(format!(
                "the arguments are larger than {} bytes: send less at a time",
                limits::ARGUMENT_BYTES
            )));
        }
        Ok(())
    }
}
