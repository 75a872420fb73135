//! What the kernel serves over HTTP: the shell, the apps' files, and facts about the instance.

mod dedicated;
mod documents;
mod hooks;
mod shell;

use std::{borrow::Cow, cell::RefCell, ops::Range, rc::Rc};

use neutron_certified::site::{self, File, Outline};
use neutron_protocol::{
    AppId, Code,
    heap::lasting,
    http::{Request, Response},
    origin, runtime_config,
};

pub use self::shell::ShellFiles;
use crate::{
    Result,
    apps::{App, Apps, files::StoredFile},
    base::{Base, Roots},
    brokers::Brokers,
};

/// One message certifies an install's files, and one upgrade of the kernel all of them.
const FILES_PER_INSTALL: usize = 4096;
const FILES_PER_INSTANCE: usize = 32_768;

type Headers = &'static [(&'static str, &'static str)];

const HEADERS: Headers = &[
    // Whatever host a page is loaded from, its origin is opaque.
    ("content-security-policy", "sandbox allow-scripts"),
    ("access-control-allow-origin", "*"),
    ("cache-control", "no-cache"),
    ("permissions-policy", "camera=(), geolocation=(), microphone=()"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
];
const UNSANDBOXED: Headers = HEADERS.split_at(1).1;

enum Source {
    Stored { offset: u64 },
    Held(Cow<'static, [u8]>),
}

pub struct Site {
    base: Rc<Base>,
    apps: Rc<Apps>,
    brokers: Rc<Brokers>,
    tree: RefCell<site::Site<Source>>,
}

impl Site {
    pub fn new(base: &Rc<Base>, apps: &Rc<Apps>, brokers: &Rc<Brokers>, shell: ShellFiles) -> Self {
        let site = Self {
            base: base.clone(),
            apps: apps.clone(),
            brokers: brokers.clone(),
            tree: RefCell::default(),
        };
        site.publish_shell(shell);
        site.publish_per_gateway();
        site
    }

    pub fn answer(&self, request: &Request) -> Response {
        if self.brokers.route_of(request).is_some() {
            return self.screen_webhook(request);
        }
        let host = request.header("host").unwrap_or_default().to_ascii_lowercase();
        let label = host.split('.').next().unwrap_or_default();
        let prefix = label.rsplit_once("--").map(|(prefix, _)| prefix);
        let certificate = self.base.platform.certificate().unwrap_or_default();
        let read = |source: &Source, range: Range<u64>| match source {
            Source::Stored { offset } => {
                self.apps.read_file(offset + range.start..offset + range.end)
            }
            Source::Held(bytes) => bytes[range.start as usize..range.end as usize].to_vec(),
        };
        let is_served = |path: &str| prefix.is_none_or(|prefix| self.is_served_under(prefix, path));
        self.tree.borrow().answer(request, &certificate, self.base.roots().audit, is_served, read)
    }

    /// An app's hosts serve its own files, and every package's public facts.
    fn is_served_under(&self, prefix: &str, path: &str) -> bool {
        match path.splitn(5, '/').collect::<Vec<_>>()[..] {
            ["", "pkg", ..] | ["", "app", _, "pkg", _] => true,
            ["", "app", app, ..] => app.parse().is_ok_and(|app| {
                origin::app_prefix(&app) == prefix
                    || self
                        .apps
                        .get(&app)
                        .is_ok_and(|app| origin::nonce_prefix(&app.nonce()) == prefix)
            }),
            _ => [documents::GATEWAYS, runtime_config::PATH].contains(&path),
        }
    }

    /// Checks that `new` files can take the place of those of the apps `replaced`.
    pub fn check_room(&self, replaced: &[&AppId], new: usize) -> Result {
        let held = |id: &&AppId| {
            self.apps.get(id).map_or(0, |app| self.apps.releases.contents(app.release).files.len())
        };
        let kept = self.tree.borrow().file_count() - replaced.iter().map(held).sum::<usize>();
        if new > FILES_PER_INSTALL || kept + new > FILES_PER_INSTANCE {
            return Err(Code::LimitReached.because(format!(
                "these are {new} files to serve, beside {kept}: one install takes \
                 {FILES_PER_INSTALL}, and an instance {FILES_PER_INSTANCE}"
            )));
        }
        Ok(())
    }

    /// Serves the app's files and webhooks, from the next [`Site::commit`] on.
    pub fn publish(&self, app: &App) {
        let contents = self.apps.releases.contents(app.release);
        let mut dedicated = dedicated::page(&self.base, app, &contents.plan);
        for StoredFile { path, offset, outline } in contents.files {
            let exceptions = dedicated.take_if(|(page, _)| *page == path).unwrap_or_default().1;
            let (content_type, source) = (content_type(&path), Source::Stored { offset });
            let file = File { content_type, headers: HEADERS, outline, source, exceptions };
            self.tree.borrow_mut().insert(&path, file);
        }
        for (path, route) in self.brokers.routes(&app.id) {
            self.publish_webhook(&path, &route);
        }
    }

    pub fn withdraw(&self, app: &App) {
        let files =
            self.apps.releases.contents(app.release).files.into_iter().map(|file| file.path);
        let routes = self.brokers.routes(&app.id).into_iter().map(|(path, _)| path);
        files.chain(routes).for_each(|path| self.tree.borrow_mut().remove(&path));
    }

    /// Ends every change to the site, and certifies it.
    pub fn commit(&self) {
        self.publish_documents();
        self.base.certify(Roots { site: self.tree.borrow().root_hash(), ..self.base.roots() });
    }

    pub fn set_gateways(&self, new: Vec<String>) {
        if self.base.settings(|settings| settings.gateways != new) {
            self.base.change_settings(|settings| settings.gateways = new);
            lasting(|| self.publish_per_gateway());
        }
    }

    fn publish_per_gateway(&self) {
        self.apps.all().iter().for_each(|app| self.publish(app));
        self.commit();
    }
}

fn file_of(name: &str, headers: Headers, bytes: Cow<'static, [u8]>) -> File<Source> {
    let (content_type, outline) = (content_type(name), Outline::of(&bytes));
    File { content_type, headers, outline, source: Source::Held(bytes), exceptions: Vec::new() }
}

fn content_type(name: &str) -> String {
    match mime_guess::from_path(name).first_raw().unwrap_or("application/octet-stream") {
        text if text.starts_with("text/") => format!("{text}; charset=utf-8"),
        other => other.to_owned(),
    }
}
