//! `/api/*`: the apps' routes as plain HTTP.

use neutron_mcp_tools::{call_target, handle_of};
use neutron_protocol::{Code, call::Target, late};

use crate::{
    fixed::Fixed,
    http::{self, Request, Response},
    kernel::Kernel,
};

pub async fn answer(kernel: &Kernel, request: &Request) -> Result<Response, Fixed> {
    let target = Target::Route { method: request.method.clone(), path: own_url(&request.url) };
    let key = request.header("idempotency-key").map(str::to_owned);
    let handle = handle_of(kernel, &target);
    let result = match request.json().map(str::trim) {
        Some("") => call_target(kernel, target, "{}".into(), key).await,
        Some(json) => call_target(kernel, target, json.into(), key).await,
        None => Err(Code::InvalidArguments.because("the body is not UTF-8: send JSON in UTF-8")),
    };
    Ok(match result {
        Ok(output) if output.replayed => {
            http::json(200, output.json).with_header("idempotent-replayed", "true")
        }
        Ok(output) => http::json(200, output.json),
        Err(refusal) if refusal.code == Code::Unauthenticated => return Err(Fixed::BadToken),
        Err(refusal) => {
            let response = http::refusal(refusal.code.http_status(), &refusal);
            match (refusal.code, handle) {
                (Code::Busy, _) => response.with_header("retry-after", "1"),
                (Code::StillRunning, Some(handle)) => {
                    response.with_header("location", &late::path(handle))
                }
                _ => response,
            }
        }
    })
}

/// The URL without `canisterId`, which is addressed to the gateway.
fn own_url(url: &str) -> String {
    let Some((path, query)) = url.split_once('?') else { return url.to_owned() };
    let pairs: Vec<_> = query.split('&').filter(|pair| !pair.starts_with("canisterId=")).collect();
    format!("{path}?{}", pairs.join("&"))
}
