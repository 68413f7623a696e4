//! The last guard, for the few things that Lua does far more slowly than the budget can see.
//!
//! It counts only time beyond what the instructions billed could take on a very slow computer, so
//! it never ends a level that merely does a lot.

use std::cell::Cell;

use web_time::{Duration, Instant};

/// Fifty times the usual cost of an instruction.
const ALLOWED_NANOS: u64 = 500;
const BILLED_BETWEEN_LOOKS: i64 = 4000;
const PATIENCE: Duration = Duration::from_secs(4);

pub(super) const COMPLAINT: &str =
    "over the limit of 4 s spent inside Lua itself; is this loop endless?";

pub(super) struct Watchdog {
    pub patience: Cell<Duration>,
    /// When it last looked, and the budget that was left then.
    last: Cell<Option<(Instant, i64)>>,
    unbilled: Cell<Duration>,
    /// The budget left at which native work makes it look.
    looks_at: Cell<i64>,
}

impl Default for Watchdog {
    fn default() -> Self {
        Self {
            patience: Cell::new(PATIENCE),
            last: Cell::new(None),
            unbilled: Cell::default(),
            looks_at: Cell::new(0),
        }
    }
}

impl Watchdog {
    #[inline]
    pub fn reset(&self, left: i64) {
        self.put_off(left);
        self.look_away();
        self.unbilled.set(Duration::ZERO);
    }

    /// The time until its next look is not Lua's.
    #[inline]
    pub fn look_away(&self) {
        self.last.set(None);
    }

    /// Whether it has looked since the present call from Rust began.
    #[inline]
    pub fn is_timing(&self) -> bool {
        self.last.get().is_some()
    }

    /// Whether so much has been billed that it should look, though no hook has fired.
    #[inline]
    pub fn is_due(&self, left: i64) -> bool {
        left < self.looks_at.get()
    }

    pub fn put_off(&self, left: i64) {
        self.looks_at.set(left.saturating_sub(BILLED_BETWEEN_LOOKS));
    }

    /// `left` is what remains of the budget. Of the work since its last look, `prepaid`
    /// instructions were billed before that.
    pub fn bites(&self, left: i64, prepaid: u64) -> bool {
        self.bites_at(Instant::now(), left, prepaid)
    }

    fn bites_at(&self, now: Instant, left: i64, prepaid: u64) -> bool {
        self.put_off(left);
        if let Some((then, left_then)) = self.last.replace(Some((now, left))) {
            let billed = left_then.saturating_sub(left).max(0) as u64 + prepaid;
            let allowed = Duration::from_nanos(billed.saturating_mul(ALLOWED_NANOS));
            // One pause alone, as of a process that was suspended, is never enough.
            let taken = (now - then).min(allowed + self.patience.get() * 3 / 4);
            // Quick work makes up for the many short waits on a busy computer.
            self.unbilled.update(|unbilled| (unbilled + taken).saturating_sub(allowed));
        }
        self.unbilled.get() > self.patience.get()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The look at which it bites, if 500 instructions take so many microseconds before each.
    fn bite(micros: impl Fn(i64) -> u64) -> Option<i64> {
        let (watchdog, mut now) = (Watchdog::default(), Instant::now());
        (0..1_000_000).find(|&look| {
            now += Duration::from_micros(micros(look));
            watchdog.bites_at(now, -500 * look, 0)
        })
    }

    #[test]
    fn it_bites_slow_work_but_not_a_busy_or_suspended_computer() {
        assert_eq!(bite(|_| 1250), Some(4001));
        assert_eq!(bite(|look| if look % 500 == 0 { 30_000 } else { 5 }), None);
        assert_eq!(bite(|look| if look % 100_000 == 0 { 60_000_000 } else { 5 }), None);
    }
}
