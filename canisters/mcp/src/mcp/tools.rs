//! `tools/list` and `tools/call`, as JSON-RPC.

use neutron_mcp_tools::elicitation;
use neutron_protocol::{Code, Refusal};
use serde_json::{Map, Value, json};

use super::{
    envelope::{CAPABILITIES_KEY, Era},
    rpc::{self, Fault},
};
use crate::kernel::Kernel;

pub async fn list(kernel: &Kernel, params: &Map<String, Value>) -> Result<Value, Fault> {
    if params.get("cursor").is_some_and(|cursor| !cursor.is_null()) {
        return Err(Fault::new(rpc::INVALID_PARAMS, "the list has one page: send no cursor"));
    }
    neutron_mcp_tools::list(kernel).await.map_err(|refusal| fault(rpc::INTERNAL_ERROR, refusal))
}

pub async fn call(
    kernel: &Kernel,
    era: Era,
    mut params: Map<String, Value>,
) -> Result<Value, Fault> {
    let (name, arguments) = match (params.remove("name"), params.remove("arguments")) {
        (Some(Value::String(name)), Some(Value::Object(arguments))) => (name, arguments),
        (Some(Value::String(name)), None | Some(Value::Null)) => (name, Map::new()),
        _ => {
            let shape = "tools/call takes a name, and optionally an object of arguments";
            return Err(Fault::new(rpc::INVALID_PARAMS, shape));
        }
    };
    let params = if era == Era::Modern { params.into() } else { Value::Null };
    let (state, capabilities) =
        (params["requestState"].as_str(), &params["_meta"][CAPABILITIES_KEY]);
    let call = |name, arguments| neutron_mcp_tools::call(kernel, name, arguments);
    let result = elicitation::around(name, arguments, state, capabilities, call).await;
    result.map_err(|refusal| fault(rpc::INVALID_PARAMS, refusal))
}

fn fault(rpc_code: i32, refusal: Refusal) -> Fault {
    let status = if refusal.code == Code::Unauthenticated { 401 } else { 200 };
    Fault::new(rpc_code, refusal.message)
        .with_data(json!({"code": refusal.code}))
        .with_status(status)
}
