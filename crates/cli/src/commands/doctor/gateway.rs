//! Requests through the HTTP gateway, as a browser or an agent sends them.

use std::{
    net::{Ipv4Addr, SocketAddr},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use candid::Principal;
use http::{Method, StatusCode};
use neutron_protocol::{admin::Status, late, origin};
use reqwest::{Client, RequestBuilder, Response, redirect::Policy};
use serde_json::{Value, json};
use url::Url;

use super::{Check, Finding, fine, note};
use crate::commands::setup::how_to_register;

const PATIENCE: Duration = Duration::from_secs(60);
const ANOTHER_GATEWAY: &str = "name a gateway that serves canisters on subdomains, and verifies \
    their answers: `neutron setup --gateway https://icp0.io`";

pub async fn pages(kernel: Principal, status: &Status) -> Vec<Check> {
    let mut checks = vec![
        Check::of("Certified pages", page(&status.shell_url, "script-src").await, ANOTHER_GATEWAY),
        Check::of("An app's subdomain", app_page(status).await, ANOTHER_GATEWAY),
    ];
    if let Some(origin) = &status.shell_domain {
        checks.push(domain("The shell's domain", origin, kernel).await);
    }
    checks
}

pub async fn agents(proxy: Principal, origin: &str, status: &Status, bearer: &str) -> Vec<Check> {
    let mut checks = Vec::new();
    if !origin.contains(&format!("//{proxy}.")) {
        checks.push(domain("The MCP URL's domain", origin, proxy).await);
    }
    let setup = format!("run `neutron setup`. If that does not help, {ANOTHER_GATEWAY}");
    if !checks.iter().any(Check::has_failed) {
        checks.push(Check::of("MCP call", mcp_call(origin, bearer).await, &setup));
    }
    if checks.iter().any(Check::has_failed) {
        checks.push(Check::of(
            "The other checks of the MCP URL",
            note("not tried until that is mended"),
            "",
        ));
        return checks;
    }
    let longer =
        format!("use a gateway that keeps a silent request open for 25 s. Or {ANOTHER_GATEWAY}");
    checks.extend([
        Check::of("OAuth's metadata", metadata(origin).await, &setup),
        Check::of("The gateway's wait", wait(origin, bearer).await, longer),
        Check::of(
            "The gateway's cache",
            cache(origin).await,
            format!("revoke your tokens, and stop using this gateway or CDN: {ANOTHER_GATEWAY}"),
        ),
    ]);
    if let Some(page) = status.allowed_origins.first() {
        checks.push(Check::of("Calls from pages", preflight(origin, page).await, ANOTHER_GATEWAY));
    }
    checks
}

/// A gateway that verifies gives an error in place of a page that is not certified.
async fn page(url: &str, policy: &str) -> Result<Finding> {
    let response = expect(StatusCode::OK, request(Method::GET, url)?).await?;
    ensure!(!header(&response, "ic-certificate").is_empty(), "{url} came with no certificate");
    let is_confined = header(&response, "content-security-policy").contains(policy);
    ensure!(is_confined, "{url} came without its security policy");
    fine(url)
}

async fn app_page(status: &Status) -> Result<Finding> {
    let Some(app) = status.apps.first() else { return note("not tried: no app is installed") };
    let host = status.shell_url.replacen("//", &format!("//{}--", origin::app_prefix(&app.id)), 1);
    page(&format!("{host}app/{}/pkg/neutron.json", app.id), "sandbox").await
}

async fn domain(name: &'static str, origin: &str, canister: Principal) -> Check {
    let leads_there = async {
        let url = format!("{origin}{}", origin::DOMAINS_PATH);
        let response = expect(StatusCode::OK, request(Method::GET, &url)?).await?;
        let found = header(&response, "x-ic-canister-id");
        ensure!(found == canister.to_text(), "{origin} does not lead to {canister}");
        fine(origin)
    };
    Check::of(name, leads_there.await, how_to_register(origin, canister))
}

async fn mcp_call(origin: &str, bearer: &str) -> Result<Finding> {
    let params = json!({"name": "run", "arguments": {"script": "return 6 * 7"}});
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    let request = request(Method::POST, &format!("{origin}/mcp"))?.bearer_auth(bearer).json(&call);
    let began = Instant::now();
    let answer: Value = expect(StatusCode::OK, request).await?.json().await?;
    ensure!(answer["result"]["structuredContent"]["result"] == 42, "a script gave {answer}");
    fine(format!("a script ran in {:.1} s", began.elapsed().as_secs_f32()))
}

/// Goes the way of a client that has only the URL.
async fn metadata(origin: &str) -> Result<Finding> {
    let stranger = request(Method::POST, &format!("{origin}/mcp"))?;
    let refusal = expect(StatusCode::UNAUTHORIZED, stranger).await?;
    let resource = format!("{origin}/.well-known/oauth-protected-resource/mcp");
    ensure!(
        header(&refusal, "www-authenticate").contains(&resource),
        "a 401 does not name {resource}"
    );
    expect(StatusCode::OK, request(Method::GET, &resource)?).await?;
    let server = request(Method::GET, &format!("{origin}/.well-known/oauth-authorization-server"))?;
    let issuer = expect(StatusCode::OK, server).await?.json::<Value>().await?["issuer"].take();
    ensure!(issuer == origin, "the issuer is {issuer}, and not {origin}");
    fine(format!("the issuer is {origin}"))
}

async fn wait(origin: &str, bearer: &str) -> Result<Finding> {
    let endless = request(Method::GET, &format!("{origin}{}", late::path(late::ENDLESS)))?;
    let began = Instant::now();
    let answer = expect(StatusCode::ACCEPTED, endless.bearer_auth(bearer)).await;
    let seconds = began.elapsed().as_secs();
    answer.with_context(|| format!("it gave up after {seconds} s"))?;
    match seconds < u64::from(late::WAIT_SECONDS / 2) {
        true => note("not measured: this network's rounds are too quick to keep a request waiting"),
        false => fine(format!("it held a silent request for {seconds} s")),
    }
}

/// Follows [`wait`], whose answer a cache would have kept.
async fn cache(origin: &str) -> Result<Finding> {
    let url = format!("{origin}{}", late::path(late::ENDLESS));
    let Ok(answer) = request(Method::GET, &url)?.send().await else {
        return note("not tried: the gateway did not answer");
    };
    ensure!(!answer.status().is_success(), "a stranger was given what a token had just got");
    fine("a token's answer was not given to a stranger")
}

async fn preflight(origin: &str, page: &str) -> Result<Finding> {
    let asking = request(Method::OPTIONS, &format!("{origin}/mcp"))?.header("origin", page);
    let asking = asking.header("access-control-request-method", "POST");
    let response = asking.header("access-control-request-headers", "authorization").send().await?;
    let allowed = header(&response, "access-control-allow-headers").to_lowercase();
    if allowed.contains("authorization") {
        return fine("they may send `Authorization`");
    }
    ensure!(allowed.contains("x-requested-with"), "they may send no header that carries a token");
    note("this gateway forbids `Authorization`, so they send `X-Requested-With: Bearer …`")
}

fn request(method: Method, url: &str) -> Result<RequestBuilder> {
    let url = Url::parse(url)?;
    let mut client = Client::builder().timeout(PATIENCE).redirect(Policy::none());
    // Browsers know where these are, and not every system does.
    if let Some(host) = url.domain().filter(|host| host.ends_with(".localhost")) {
        client = client.no_proxy().resolve(host, SocketAddr::from((Ipv4Addr::LOCALHOST, 0)));
    }
    Ok(client.build()?.request(method, url))
}

async fn expect(status: StatusCode, request: RequestBuilder) -> Result<Response> {
    let response = request.send().await?;
    ensure!(response.status() == status, "{} answered {}", response.url(), response.status());
    Ok(response)
}

fn header<'a>(response: &'a Response, name: &str) -> &'a str {
    response.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}
