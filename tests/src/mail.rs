//! Debian's Dovecot and Exim, on a loopback address of their own, and a relay's process.

use std::{
    fs,
    net::{Ipv4Addr, TcpStream},
    path::{Path, PathBuf},
    process::{self, Child, Command, Stdio},
    sync::atomic::{AtomicU64, Ordering},
    thread,
    time::{Duration, Instant},
};

use tempfile::TempDir;

use crate::project_path;

pub const PASSWORD: &str = "an app's pass phrase";
pub const IMAPS: u16 = 10993;
pub const SMTPS: u16 = 10465;
/// The mailbox of all mail to others.
pub const WORLD: &str = "world";

/// `refused@` any domain is refused at once. `gone@` and `full@` bounce.
pub struct MailHost {
    pub ip: Ipv4Addr,
    servers: Child,
    folder: TempDir,
}

fn next_number() -> u64 {
    static NUMBERS: AtomicU64 = AtomicU64::new(1);
    NUMBERS.fetch_add(1, Ordering::Relaxed)
}

/// Only a hang ends it.
#[track_caller]
pub fn wait_for(what: &str, mut is_so: impl FnMut() -> bool) {
    let began = Instant::now();
    while !is_so() {
        assert!(began.elapsed() < Duration::from_secs(600), "this never came about: {what}");
        thread::sleep(Duration::from_millis(200));
    }
}

impl MailHost {
    pub fn start() -> Self {
        static HOSTS: AtomicU64 = AtomicU64::new(2);
        let [.., high, low] = process::id().to_be_bytes();
        let ip = Ipv4Addr::new(127, high, low, HOSTS.fetch_add(1, Ordering::Relaxed) as u8);
        let folder = tempfile::tempdir().unwrap();
        let mut serve = Command::new(project_path("tests/mail/serve.sh"));
        serve.arg(folder.path()).arg(ip.to_string()).stdin(Stdio::piped());
        let mut servers = serve.spawn().unwrap();
        wait_for("the mail servers listen", || {
            assert_eq!(servers.try_wait().unwrap(), None, "the mail servers did not start");
            [IMAPS, 10025].iter().all(|port| TcpStream::connect((ip, *port)).is_ok())
        });
        Self { ip, servers, folder }
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    /// Adds or changes one. `settings` are Dovecot's, such as a quota.
    pub fn set_user(&self, address: &str, password: &str, settings: &str) {
        let (draft, file) = (self.path("user"), self.path(&format!("users/{address}")));
        let is_change = file.exists();
        fs::write(&draft, format!("{address}:{{PLAIN}}{password}::::::{settings}\n")).unwrap();
        fs::rename(draft, file).unwrap();
        if is_change {
            // Dovecot looks at the file once in each second of the clock, and goes by its copy meanwhile.
            thread::sleep(Duration::from_millis(1100));
        }
    }

    /// Runs `neutron mail add`, given as `neutron`, with this host's servers unless it names others.
    pub fn adding(&self, mut neutron: Command, address: &str, password: &str) -> Command {
        for (option, port) in [("--imap", IMAPS), ("--smtp", SMTPS)] {
            if neutron.get_args().all(|it| it != option) {
                neutron.args([option, &format!("{}:{port}", self.ip)]);
            }
        }
        let typed = self.path(&format!("typed-{}", next_number()));
        fs::write(&typed, format!("{password}\n")).unwrap();
        neutron.args([address, "--name", "Ann Ash"]).stdin(fs::File::open(typed).unwrap());
        neutron
    }

    /// Makes a mailbox, and connects it.
    pub fn connect(&self, neutron: Command, address: &str) {
        self.set_user(address, PASSWORD, "");
        let mut add = self.adding(neutron, address, PASSWORD);
        crate::cli::stdout_of(add.arg("--ca").arg(self.path("ca.pem")));
    }

    /// A mailbox's folder is written as `ann@firm.test/.Junk`.
    pub fn maildir(&self, folder: &str) -> PathBuf {
        self.path(&format!("mail/{folder}"))
    }

    pub fn deliver(&self, folder: &str, mail: impl AsRef<[u8]>) {
        let [draft, arrived] = ["tmp", "new"].map(|it| self.maildir(folder).join(it));
        [&draft, &arrived].into_iter().try_for_each(fs::create_dir_all).unwrap();
        let name = format!("{}.test", next_number());
        fs::write(draft.join(&name), mail).unwrap();
        fs::rename(draft.join(&name), arrived.join(name)).unwrap();
    }

    pub fn mails(&self, folder: &str) -> Vec<String> {
        let read =
            |it: fs::DirEntry| Some(String::from_utf8_lossy(&fs::read(it.path()).ok()?).into());
        ["new", "cur"]
            .iter()
            .flat_map(|it| files(&self.maildir(folder).join(it)))
            .filter_map(read)
            .collect()
    }

    /// How many IMAP sessions are open.
    pub fn sessions(&self) -> usize {
        let log = fs::read_to_string(self.path("dovecot.log")).unwrap();
        let ended = log.lines().filter(|it| it.contains(" imap(") && it.contains("Disconnected"));
        log.matches("imap-login: Info: Login").count() - ended.count()
    }

    /// Whether Exim has delivered all that it has taken.
    pub fn is_idle(&self) -> bool {
        files(&self.path("spool/input")).next().is_none()
    }
}

fn files(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

impl Drop for MailHost {
    fn drop(&mut self) {
        // This closes their standard input first, which ends them.
        _ = self.servers.wait();
    }
}

/// Of a header that is on one line.
pub fn header<'a>(mail: &'a str, name: &str) -> Option<&'a str> {
    let mut headers =
        mail.lines().take_while(|it| !it.is_empty()).filter_map(|it| it.split_once(": "));
    headers.find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

/// A running `neutron mail run`. Dropping it is `kill -9`.
pub struct Relay(pub Child);

impl Relay {
    pub fn spawn(mut run: Command) -> Self {
        Self(run.stdout(Stdio::null()).spawn().unwrap())
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
