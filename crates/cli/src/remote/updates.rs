//! An app's update source: any canister that serves releases and packages over certified HTTP.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use candid::CandidType;
use http_body_util::{BodyExt, Limited};
use ic_http_gateway_protocol::{HttpGatewayClient, HttpGatewayClientArgs, HttpGatewayRequestArgs};
use neutron_author::managed::plain;
use neutron_protocol::{
    AppId, Code,
    http::Response,
    install::{Origin, ReleaseProof},
    repository::{self, Release},
};
use tokio::time::timeout;

use super::{Remote, open_listed, repository::decode};
use crate::install::Upload;

const RELEASE_WAIT: Duration = Duration::from_secs(30);
const PACKAGE_WAIT: Duration = Duration::from_secs(300);

#[derive(CandidType)]
struct Get<'a> {
    method: &'a str,
    url: &'a str,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    certificate_version: Option<u16>,
}

impl Remote {
    /// The newest release of `app`, if one is published.
    pub async fn release(&self, app: &AppId) -> Result<Option<Release>> {
        let response = self.get(&repository::release_path(app)).await?;
        match response.status_code {
            200 => Ok(Some(Release::parse(&response.body)?)),
            404 => Ok(None),
            other => Err(Code::InvalidResponse.because(format!("its source answered {other}")))?,
        }
    }

    pub async fn download(&self, release: &Release) -> Result<Vec<u8>> {
        let Release { ref id, version, sha256, size } = *release;
        let client = HttpGatewayClient::new(HttpGatewayClientArgs { agent: self.agent.clone() });
        let canister_request =
            http::Request::get(repository::package_path(&sha256)).body([][..].into())?;
        let request = HttpGatewayRequestArgs { canister_request, canister_id: self.canister };
        let download = async {
            let response = client.request(request).send().await.canister_response;
            ensure!(response.status() == 200, "its source answered {}", response.status());
            let body = Limited::new(response.into_body(), size as usize).collect().await;
            Ok(Vec::from(body.map_err(|fault| anyhow!(fault))?.to_bytes()))
        };
        let archive = timeout(PACKAGE_WAIT, download).await?;
        let archive = archive.with_context(|| format!("cannot fetch {id} {version}"))?;
        open_listed(release, &archive)?;
        Ok(archive)
    }

    /// Fetches the release again, for the kernel to check its certificate too.
    pub async fn vouch_for(&self, release: &Release, archive: Vec<u8>) -> Result<Upload> {
        let app = release.id.clone();
        let response = self.get(&repository::release_path(&app)).await?;
        if Release::parse(&response.body).ok().as_ref() != Some(release) {
            Err(
                Code::Conflict.because(format!("the release of {app} has just changed: try again"))
            )?;
        }
        Ok(Upload { archive, origin: Origin::UpdateSource(ReleaseProof { app, response }) })
    }

    /// Asks the canister itself, since a gateway need not pass the certificate on.
    async fn get(&self, url: &str) -> Result<Response> {
        let (headers, body) = (Vec::new(), Vec::new());
        let get = Get { method: "GET", url, headers, body, certificate_version: Some(2) };
        let query =
            self.agent.query(&self.canister, "http_request").with_arg(candid::encode_one(get)?);
        let reply = timeout(RELEASE_WAIT, query.call()).await.context("its source is silent")?;
        let response = decode(&reply.map_err(plain)?)?;
        self.trust().check_response(url, &response)?;
        Ok(response)
    }
}
