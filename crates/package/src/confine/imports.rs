//! What an app may do with each system call.

use super::Fault;
use crate::quoted;

pub enum Policy {
    Allowed,
    OnlyToKernel,
    /// Traps when it is called. Libraries link these without using them, so they are not refused.
    SpendsCycles,
}

/// None of these names another canister or gives cycles away.
const ALLOWED: &str = "
    accept_message debug_print trap time performance_counter global_timer_set
    in_replicated_execution is_controller
    msg_arg_data_size msg_arg_data_copy msg_caller_size msg_caller_copy
    msg_caller_info_data_size msg_caller_info_data_copy
    msg_caller_info_signer_size msg_caller_info_signer_copy
    msg_method_name_size msg_method_name_copy msg_deadline
    msg_reject_code msg_reject_msg_size msg_reject_msg_copy
    msg_reply_data_append msg_reply msg_reject
    msg_cycles_available msg_cycles_available128 msg_cycles_refunded msg_cycles_refunded128
    msg_cycles_accept msg_cycles_accept128
    call_on_cleanup call_data_append call_with_best_effort_response call_perform
    canister_self_size canister_self_copy canister_status canister_version
    canister_cycle_balance canister_cycle_balance128 canister_liquid_cycle_balance128
    subnet_self_size subnet_self_copy subnet_self_node_count root_key_size root_key_copy
    stable_size stable_grow stable_read stable_write
    stable64_size stable64_grow stable64_read stable64_write
    certified_data_set data_certificate_present data_certificate_size data_certificate_copy
    env_var_count env_var_name_size env_var_name_copy env_var_name_exists
    env_var_value_size env_var_value_copy
    cost_call cost_create_canister cost_http_request cost_http_request_v2
    cost_sign_with_ecdsa cost_sign_with_schnorr cost_vetkd_derive_key
";

/// An unknown name is refused, so that a system call added to the platform opens no way out.
pub fn policy(name: &str) -> Result<Policy, Fault> {
    match name {
        "call_new" => Ok(Policy::OnlyToKernel),
        // Even cycles sent to the kernel are lost if a bounded wait times out.
        "cycles_burn128" | "call_cycles_add" | "call_cycles_add128" => Ok(Policy::SpendsCycles),
        _ if ALLOWED.split_ascii_whitespace().any(|allowed| allowed == name) => Ok(Policy::Allowed),
        _ => Err(Fault::module(format!(
            "imports the system call {}, which this kernel does not know: \
             do without it, or upgrade the kernel",
            quoted(name)
        ))),
    }
}
