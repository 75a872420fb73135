//! How many calls may be in flight.
//!
//! The platform sets about 42 B cycles aside for each, so the balance bounds them. No app and no
//! caller may hold more slots than remain free: a stuck one gets half, and the rest keep working.

use std::collections::BTreeMap;

use neutron_protocol::{AppId, Code, Refusal};

const PER_APP: u32 = 32;
const PER_CALLER: u32 = 16;

#[derive(Default)]
pub struct Traffic {
    by_app: BTreeMap<AppId, u32>,
    by_caller: BTreeMap<String, u32>,
}

impl Traffic {
    /// Takes a slot, given how many more calls the balance can carry.
    pub fn enter(&mut self, caller: &str, app: &AppId, free: u32) -> Result<(), Refusal> {
        let busy = |who: &str| {
            Err(Code::Busy.because(format!(
                "{who} has too many calls in flight, and nothing was done: retry in a moment"
            )))
        };
        if free == 0 && self.by_app.is_empty() {
            return Err(Code::LowCycles
                .because("the kernel is low on cycles: ask an owner to run `neutron status`"));
        }
        if self.by_app.get(app).copied().unwrap_or(0) >= PER_APP.min(free) {
            return busy(if free == 0 { "the kernel" } else { app.as_str() });
        }
        if self.by_caller.get(caller).copied().unwrap_or(0) >= PER_CALLER.min(free) {
            return busy("this caller");
        }
        *self.by_app.entry(app.clone()).or_default() += 1;
        *self.by_caller.entry(caller.to_owned()).or_default() += 1;
        Ok(())
    }

    pub fn in_flight(&self) -> u32 {
        self.by_app.values().sum()
    }

    pub fn leave(&mut self, caller: &str, app: &AppId) {
        release(&mut self.by_app, app);
        release(&mut self.by_caller, caller);
    }
}

fn release<K: Ord + std::borrow::Borrow<Q>, Q: Ord + ?Sized>(held: &mut BTreeMap<K, u32>, key: &Q) {
    match held.get_mut(key) {
        Some(count) if *count > 1 => *count -= 1,
        _ => drop(held.remove(key)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Takes slots until refused, as a kernel that can carry `capacity` calls would.
    fn fill(traffic: &mut Traffic, caller: &str, app: &str, capacity: u32) -> u32 {
        let app = app.parse().unwrap();
        let free = |traffic: &Traffic| capacity - traffic.in_flight();
        (0..).take_while(|_| traffic.enter(caller, &app, free(traffic)).is_ok()).count() as u32
    }

    #[test]
    fn a_stuck_app_leaves_room_for_others() {
        let mut traffic = Traffic::default();
        assert_eq!(fill(&mut traffic, "a", "stuck", 10), 5);
        assert_eq!(fill(&mut traffic, "b", "stuck", 10), 0);
        assert_eq!(fill(&mut traffic, "b", "notes", 10), 3);
    }

    #[test]
    fn a_rich_kernel_still_caps_each_caller_and_app() {
        let mut traffic = Traffic::default();
        let taken = ["a", "b", "c"].map(|caller| fill(&mut traffic, caller, "notes", 1000));
        assert_eq!(taken, [PER_CALLER, PER_APP - PER_CALLER, 0]);
    }

    #[test]
    fn leaving_frees_everything_and_an_idle_kernel_without_room_says_why() {
        let (mut traffic, app) = (Traffic::default(), "notes".parse().unwrap());
        traffic.enter("a", &app, 1).unwrap();
        assert_eq!(traffic.enter("b", &app, 0).unwrap_err().code, Code::Busy);
        traffic.leave("a", &app);
        assert!(traffic.by_caller.is_empty());
        assert_eq!(traffic.enter("b", &app, 0).unwrap_err().code, Code::LowCycles);
    }
}
