//! The gateways below which browsers reach this instance.

use std::collections::BTreeSet;

use candid::Principal;

use super::Base;

/// Links use the first, and `icp deploy` prints the second.
const MAINNET: [&str; 2] = ["https://icp0.io", "https://icp.net"];

impl Base {
    /// Never empty.
    pub fn gateways(&self) -> Vec<String> {
        let gateways = self.settings(|settings| settings.gateways.clone());
        if gateways.is_empty() { MAINNET.map(Into::into).into() } else { gateways }
    }

    pub fn shell_url(&self) -> String {
        self.shell_origin(&self.gateways()[0]) + "/"
    }

    pub fn is_shell_origin(&self, origin: &str) -> bool {
        self.gateways().iter().any(|gateway| self.shell_origin(gateway) == origin)
    }

    /// Where clients reach the proxy: at its custom domain, below each gateway, and where it is by default.
    pub fn proxy_origins(&self) -> Vec<String> {
        let Some(proxy) = self.proxy() else { return Vec::new() };
        let mut origins = Vec::from_iter(self.settings(|settings| settings.mcp_domain.clone()));
        for gateway in self.gateways() {
            origins.push(origin_of(proxy, &gateway));
            // Few programs resolve `*.localhost`, so `neutron dev` also serves the proxy on the bare host.
            let more = match parts(&gateway).1.split(':').next() {
                Some("localhost") => vec![gateway.replacen("localhost", "127.0.0.1", 1), gateway],
                _ => vec![origin_of(proxy, MAINNET[0])],
            };
            origins.extend(more);
        }
        let mut seen = BTreeSet::new();
        origins.retain(|origin| seen.insert(origin.clone()));
        origins
    }

    /// The hosts of the shell's custom domain and the proxy's.
    pub fn domains(&self) -> [Option<String>; 2] {
        let host = |origin: &Option<String>| Some(parts(origin.as_ref()?).1.to_owned());
        self.settings(|settings| [&settings.shell_domain, &settings.mcp_domain].map(host))
    }

    /// What a browser would send as `Host` for `prefix`, at each gateway.
    pub fn hosts(&self, prefix: &str) -> Vec<String> {
        let host =
            |gateway: &String| format!("{prefix}--{}.{}", self.platform.id(), parts(gateway).1);
        self.gateways().iter().map(host).collect()
    }

    fn shell_origin(&self, gateway: &str) -> String {
        origin_of(self.platform.id(), gateway)
    }
}

fn origin_of(canister: Principal, gateway: &str) -> String {
    let (scheme, host) = parts(gateway);
    format!("{scheme}://{canister}.{host}")
}

fn parts(gateway: &str) -> (&str, &str) {
    gateway.split_once("://").expect("`configure` takes only origins")
}
