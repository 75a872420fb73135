//! The changes that the proxy must hear of. It screens to save cycles; the gate still decides.

use std::time::Duration;

use neutron_protocol::{
    Code, Refusal,
    admin::{Configuration, Funds},
    heap::lasting,
    screen::{Addresses, Screen},
};

use super::Kernel;
use crate::{
    Result,
    platform::{Alarm, Failure, RejectCode},
};

const WAIT_SECONDS: Option<u32> = Some(20);
const MOST_ORIGINS: usize = 32;
const FIRST_RETRY: Duration = Duration::from_secs(2);
const LONGEST_RETRY: Duration = Duration::from_secs(600);

#[derive(Clone, Copy)]
pub enum Silence {
    Frozen,
    Stopped,
}

impl Kernel {
    pub async fn configure(&self, configuration: Configuration) -> Result {
        let Configuration { proxy, allowed_origins, gateways, vetkd_key, shell_domain, mcp_domain } =
            configuration;
        if let Some(proxy) = proxy.filter(|proxy| Some(*proxy) != self.base.proxy()) {
            self.access.check_unclaimed(proxy)?;
        }
        let is_faulty = |origins: &Vec<String>| {
            origins.len() > MOST_ORIGINS || !origins.iter().all(|origin| is_origin(origin))
        };
        let kept = self.base.settings(|it| (it.shell_domain.clone(), it.mcp_domain.clone()));
        let [shell_domain, mcp_domain] = [shell_domain.or(kept.0), mcp_domain.or(kept.1)]
            .map(|domain| domain.filter(|domain| !domain.is_empty()));
        if shell_domain.is_some() && shell_domain == mcp_domain {
            return Err(Code::InvalidArguments
                .because("a domain leads to one canister: give the shell and MCP one each"));
        }
        let domains = Vec::from_iter(shell_domain.iter().chain(&mcp_domain).cloned());
        if allowed_origins.iter().chain(&gateways).chain([&domains]).any(is_faulty) {
            return Err(Code::InvalidArguments.because(format!(
                "give at most {MOST_ORIGINS} origins, each like https://example.com, with no path"
            )));
        }
        self.base.change_settings(|settings| {
            settings.proxy = proxy.or(settings.proxy);
            settings.vetkd_key = vetkd_key.or(settings.vetkd_key);
            (settings.shell_domain, settings.mcp_domain) = (shell_domain, mcp_domain);
            if let Some(origins) = allowed_origins {
                settings.allowed_origins = origins;
            }
        });
        gateways.into_iter().for_each(|gateways| self.site.set_gateways(gateways));
        lasting(|| self.site.commit());
        self.update_proxy().await
    }

    /// Sends the live bearers' hashes, and keeps trying by itself if that fails.
    pub(super) async fn update_proxy(&self) -> Result {
        let Some(proxy) = self.base.proxy() else {
            return Err(
                Code::NotFound.because("the kernel knows no proxy yet: run `neutron setup`")
            );
        };
        let allowed_origins = self.base.settings(|settings| settings.allowed_origins.clone());
        let (origins, shell_url) = (self.base.proxy_origins(), self.base.shell_url());
        let [_, domain] = self.base.domains();
        let screen = Screen {
            passes: self.access.passes(),
            allowed_origins,
            redeemable: Some(self.access.redeemable()),
            addresses: Some(Addresses { origins, shell_url, domain }),
        };
        if let Ok(Ok(())) =
            self.base.call::<Result>(proxy, "set_screen", (screen,), WAIT_SECONDS).await
        {
            self.proxy_failures.set(0);
            return Ok(());
        }
        let delay = FIRST_RETRY.saturating_mul(2_u32.saturating_pow(self.proxy_failures.get()));
        self.proxy_failures.update(|failures| failures + 1);
        self.base.platform.set_alarm(Alarm::UpdateProxy, delay.min(LONGEST_RETRY));
        Err(Code::Busy.because(
            "the proxy has not heard of this change, and the kernel will keep trying: if that \
             lasts, run `neutron status`",
        ))
    }

    /// The kernel does not control the proxy, so it has to ask.
    pub(super) async fn proxy_funds(&self) -> Result<Funds, Silence> {
        let proxy = self.base.proxy().ok_or(Silence::Stopped)?;
        match self.base.call::<Result<Funds>>(proxy, "funds", (), WAIT_SECONDS).await {
            Ok(Ok(funds)) => Ok(funds),
            Ok(Err(Refusal { code: Code::LowCycles, .. }))
            | Err(Failure::Rejected(RejectCode::SysTransient, _)) => Err(Silence::Frozen),
            _ => Err(Silence::Stopped),
        }
    }
}

/// Whether a browser could send `text` as its `Origin` header.
fn is_origin(text: &str) -> bool {
    let is_host_byte =
        |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-' | b':' | b'[' | b']');
    let host = text.strip_prefix("https://").or_else(|| text.strip_prefix("http://"));
    host.is_some_and(|host| (1..=260).contains(&host.len()) && host.bytes().all(is_host_byte))
}
