//! The last guard, for the few things that Lua does far more slowly than the budget can see.
//!
//! It counts only time beyond what the instructions billed could take on a very slow computer, so
//! it never ends a level that merely does a lot.

use std::cell::Cell;
use std::time::{Duration, Instant};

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
        let now = Instant::now();
        self.put_off(left);
        if let Some((then, left_then)) = self.last.replace(Some((now, left))) {
            let billed = left_then.saturating_sub(left).max(0) as u64 + prepaid;
            let excess = (now - then)
                .saturating_sub(Duration::from_nanos(billed.saturating_mul(ALLOWED_NANOS)));
            // One pause alone, as of a process that was suspended, is never enough.
            self.unbilled.update(|unbilled| unbilled + excess.min(self.patience.get() * 3 / 4));
        }
        self.unbilled.get() > self.patience.get()
    }
}
