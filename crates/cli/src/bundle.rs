//! The modules and packages that this program carries.

use std::sync::OnceLock;

type File = &'static [u8];

pub struct Bundle {
    pub kernel: File,
    pub proxy: File,
    pub runner: File,
    pub repository: File,
    pub apps: &'static [File],
    pub browser_sdk: neutron_author::BrowserSdk,
    /// The bundled apps' marks, for the hooks.
    pub marks: &'static str,
}

static BUNDLE: OnceLock<&Bundle> = OnceLock::new();

pub fn set(bundle: &'static Bundle) {
    BUNDLE.get_or_init(|| bundle);
}

pub fn bundle() -> &'static Bundle {
    BUNDLE.get().expect("`run` has set it")
}
