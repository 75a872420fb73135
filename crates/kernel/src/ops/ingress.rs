//! Turning messages away before consensus, since the kernel pays for each that it accepts.
//!
//! This saves cycles and grants nothing: one node runs it, and calls from canisters skip it.

use candid::{DecoderConfig, Principal};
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
                let code =
                    candid::decode_one_with_config(arguments, quota.set_decoding_quota(1000));
                return self.access.check_pairing(code.unwrap_or_default());
            }
            _ => {}
        }
        let caller = self.access.identify(signer, None)?;
        self.access.check_budget(&caller)?;
        let is_bulky = method.starts_with("package_")
            || method == "runner_install"
            || method == "function_call";
        if !(is_bulky && caller.is_owner()) && arguments.len() > INGRESS_BYTES {
            return Err(Code::TooLarge.because(format!(
                "the arguments are larger than {} bytes: send less at a time",
                limits::ARGUMENT_BYTES
            )));
        }
        Ok(())
    }
}
