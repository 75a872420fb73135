//! The gateways below which browsers reach this instance.

use super::Base;

const MAINNET: &str = "https://icp0.io";

impl Base {
    /// Never empty.
    pub fn gateways(&self) -> Vec<String> {
        let gateways = self.settings(|settings| settings.gateways.clone());
        if gateways.is_empty() { vec![MAINNET.into()] } else { gateways }
    }

    pub fn shell_url(&self) -> String {
        self.shell_origin(&self.gateways()[0]) + "/"
    }

    pub fn is_shell_origin(&self, origin: &str) -> bool {
        self.gateways().iter().any(|gateway| self.shell_origin(gateway) == origin)
    }

    /// What a browser would send as `Host` for `prefix`, at each gateway.
    pub fn hosts(&self, prefix: &str) -> Vec<String> {
        let host =
            |gateway: &String| format!("{prefix}--{}.{}", self.platform.id(), parts(gateway).1);
        self.gateways().iter().map(host).collect()
    }

    fn shell_origin(&self, gateway: &str) -> String {
        let (scheme, host) = parts(gateway);
        format!("{scheme}://{}.{host}", self.platform.id())
    }
}

fn parts(gateway: &str) -> (&str, &str) {
    gateway.split_once("://").expect("`configure` takes only origins")
}
