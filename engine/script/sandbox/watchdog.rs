//! The last guard, for the few things that Lua does far more slowly than the budget can see.
//!
//! It counts only time beyond what the instructions billed could take on a very slow computer, so
//! it never ends a level that merely does a lot.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// Fifty times the usual cost of an instruction.
const ALLOWED_NANOS: u64 = 500;
const PATIENCE: Duration = Duration::from_secs(4);

pub(super) const COMPLAINT: &str =
    "over the limit of 4 s spent inside Lua itself; is this loop endless?";

pub(super) struct Watchdog {
    pub patience: Cell<Duration>,
    /// When it last looked, and the budget that was left then.
    last: Cell<Option<(Instant, i64)>>,
    unbilled: Cell<Duration>,
}

impl Default for Watchdog {
    fn default() -> Self {
        Self { patience: Cell::new(PATIENCE), last: Cell::new(None), unbilled: Cell::default() }
    }
}

impl Watchdog {
    #[inline]
    pub fn reset(&self) {
        self.look_away();
        self.unbilled.set(Duration::ZERO);
    }

    /// The time until its next look is not Lua's.
    #[inline]
    pub fn look_away(&self) {
        self.last.set(None);
    }

    /// `left` is what remains of the budget.
    pub fn bites(&self, left: i64) -> bool {
        let now = Instant::now();
        if let Some((then, left_then)) = self.last.replace(Some((now, left))) {
            let billed = left_then.saturating_sub(left).max(0) as u64;
            let excess = (now - then)
                .saturating_sub(Duration::from_nanos(billed.saturating_mul(ALLOWED_NANOS)));
            // One pause alone, as of a process that was suspended, is never enough.
            self.unbilled.update(|unbilled| unbilled + excess.min(self.patience.get() * 3 / 4));
        }
        self.unbilled.get() > self.patience.get()
    }
}
