//! How quickly `neutron dev` starts, and what it takes of the machine.

use std::{
    fmt,
    path::Path,
    time::{Duration, Instant},
};

use neutron_tests::cli::{Dev, neutron, stdout_of};
use serde::Serialize;

#[derive(Serialize)]
pub struct Startup {
    ready_uncompiled_seconds: f64,
    ready_seconds: f64,
    restart_seconds: f64,
    idle_megabytes: u64,
    bytes_written_per_call: u64,
    megabytes_after_backups: u64,
}

pub fn measure() -> Startup {
    let [cache, first, second] = [(); 3].map(|()| tempfile::tempdir().unwrap());
    let start = |folder: &Path| {
        let began = Instant::now();
        let dev = Dev::spawn(
            neutron(folder, &["dev", "--port", "0"]).env("XDG_CACHE_HOME", cache.path()),
        );
        (dev, began.elapsed().as_secs_f64())
    };
    let (_, ready_uncompiled_seconds) = start(first.path());
    let (dev, ready_seconds) = start(second.path());
    std::thread::sleep(Duration::from_secs(3));
    let idle_megabytes = dev.resident_bytes() / 1_000_000;
    let bytes_written_per_call = dev.bytes_written_per_call();
    for name in ["one", "two", "three"] {
        stdout_of(&mut neutron(second.path(), &["backup", name]));
    }
    let megabytes_after_backups = dev.resident_bytes() / 1_000_000;
    drop(dev);
    Startup {
        ready_uncompiled_seconds,
        ready_seconds,
        restart_seconds: start(second.path()).1,
        idle_megabytes,
        bytes_written_per_call,
        megabytes_after_backups,
    }
}

impl fmt::Display for Startup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "neutron dev: ready in {:.1} s ({:.1} s if it must compile the modules, {:.1} s on a \
             restart), then idles at {} MB. A call writes {} bytes. After three backups it holds {} MB",
            self.ready_seconds,
            self.ready_uncompiled_seconds,
            self.restart_seconds,
            self.idle_megabytes,
            self.bytes_written_per_call,
            self.megabytes_after_backups,
        )
    }
}
