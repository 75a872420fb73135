//! The Candid interface, and what the platform calls.

use std::marker::PhantomData;

use candid::Principal;
use ic_cdk::{
    api::{
        accept_message, canister_self, cost_call, is_controller, msg_arg_data, msg_caller,
        msg_method_name, msg_reply,
    },
    call::Call,
    init, inspect_message, post_upgrade, pre_upgrade, query, trap, update,
};
use ic_cdk_management_canister::CanisterIdRecord;
use neutron_protocol::{
    Code, Refusal,
    admin::{CanisterStatus, Funds},
    encoding::encode,
    heap::lasting,
    screen::Screen,
    upgrade,
};

use crate::{
    api, fixed,
    http::{Request, Response},
    kernel::Kernel,
    mcp, oauth,
    screen::{self, Door},
};

#[init(hidden = true)]
fn init() {
    lasting(screen::load);
    lasting(fixed::certify_all);
}

#[pre_upgrade]
fn pre_upgrade() {
    upgrade::check().unwrap_or_else(|no| trap(no));
}

#[post_upgrade]
fn post_upgrade() {
    init();
}

/// Free, so everything that can end here does. The gateway repeats the rest as an update, whose
/// answer the whole subnet signs.
#[query]
fn http_request(request: Request) -> Response {
    answer_at_once(&request).map_or_else(Response::upgrade, |it| fixed::prove(&request, it))
}

fn answer_at_once(request: &Request) -> Option<Response> {
    if let Some(admitted) = oauth::admit(request) {
        return admitted.err();
    }
    let fixed = match screen::admit(request) {
        Err(fixed) => fixed,
        Ok((Door::Mcp, _)) => mcp::read(request).err()?,
        Ok((Door::Api, _)) => return None,
    };
    Some(fixed.answer_to(request))
}

#[update(manual_reply = true)]
async fn http_request_update(request: Request) -> PhantomData<Response> {
    msg_reply(encode((answer(request).await,)));
    PhantomData
}

async fn answer(request: Request) -> Response {
    match oauth::admit(&request) {
        Some(Ok(errand)) => return errand.run(&request).await,
        Some(Err(answer)) => return answer,
        None => {}
    }
    let answer = async {
        let (door, bearer) = screen::admit(&request)?;
        let kernel = Kernel::new(bearer, request.size());
        match door {
            Door::Mcp => mcp::answer(&kernel, &request).await,
            Door::Api => api::answer(&kernel, &request).await,
        }
    };
    answer.await.unwrap_or_else(|fixed| fixed.answer_to(&request))
}

#[update]
fn introduce(kernel: Principal) -> Result<(), Refusal> {
    if !is_controller(&msg_caller()) {
        return Err(Code::OwnerOnly.because("only a controller of the proxy may name its kernel"));
    }
    screen::set_kernel(kernel);
    lasting(fixed::certify_all);
    Ok(())
}

#[update]
fn set_screen(screen: Screen) -> Result<(), Refusal> {
    require_kernel()?;
    let has_moved = screen.addresses != screen::addresses();
    screen::replace(screen);
    if has_moved {
        lasting(fixed::certify_all);
    }
    Ok(())
}

#[update]
async fn funds() -> Result<Funds, Refusal> {
    require_kernel()?;
    let own = CanisterIdRecord { canister_id: canister_self() };
    let call =
        Call::bounded_wait(Principal::management_canister(), "canister_status").with_arg(own);
    let reply = upgrade::counted(call).await.ok();
    let status = reply.and_then(|it| it.candid::<CanisterStatus>().ok());
    let funds = Funds::from(
        status.ok_or_else(|| Code::LowCycles.because("the proxy cannot pay for a call"))?,
    );
    // The status was taken while its own call held cycles.
    Ok(Funds { balance: funds.balance + cost_call(0, 0), ..funds })
}

fn require_kernel() -> Result<(), Refusal> {
    if screen::kernel() == Some(msg_caller()) {
        return Ok(());
    }
    Err(Code::Unauthenticated.because("this proxy has another kernel: run `neutron setup`"))
}

/// Anyone can skip the gateway and send the update directly, and the proxy would pay for it.
#[inspect_message]
fn inspect_message() {
    let welcome = match msg_method_name().as_str() {
        "http_request_update" => Request::decode(&msg_arg_data()).is_some_and(|request| {
            oauth::admit(&request).map_or_else(|| screen::admit(&request).is_ok(), |it| it.is_ok())
        }),
        _ => is_controller(&msg_caller()),
    };
    if welcome {
        accept_message();
    }
}

/// Tools read the interface from the module, and check an upgrade against it.
#[allow(unsafe_code)]
#[cfg_attr(target_family = "wasm", unsafe(link_section = "icp:public candid:service"))]
#[used]
static INTERFACE: [u8; include_bytes!("../../../candid/mcp.did").len()] =
    *include_bytes!("../../../candid/mcp.did");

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
