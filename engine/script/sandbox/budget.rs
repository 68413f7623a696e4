//! The count of instructions that stops an endless loop, however it is wrapped.
//!
//! Once a limit is passed, the hook fires at every instruction and raises again, so catching the
//! error gains nothing: the next instruction fails too.

use std::cell::{Cell, RefCell};
use std::ffi::c_int;

use mlua::ffi;

use super::shared::{Shared, State, push_text};
use super::{chunks, coroutines};
use crate::fault::Fault;

/// Instructions between two calls of the hook.
pub(super) const PERIOD: c_int = 500;
/// Bytes that a library function reads, or the allocator hands out, for one instruction.
pub(super) const BYTES_PER_INSTRUCTION: u64 = 8;

/// How much Lua may do before the next refill.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Budget {
    #[default]
    Load,
    Tick,
}

impl Budget {
    fn instructions(self) -> i64 {
        match self {
            Self::Load => 1_000_000_000,
            Self::Tick => 200_000_000,
        }
    }

    fn complaint(self) -> String {
        let span = match self {
            Self::Load => "while loading",
            Self::Tick => "in one tick",
        };
        let millions = self.instructions() / 1_000_000;
        format!("over the limit of {millions} million instructions {span}; is this loop endless?")
    }
}

pub(super) struct Meter {
    pub left: Cell<i64>,
    budget: Cell<Budget>,
    /// What stopped Lua, until the next refill.
    stop: RefCell<Option<Fault>>,
    /// The size of the longest string made so far.
    pub longest_string: Cell<usize>,
}

impl Default for Meter {
    fn default() -> Self {
        Self {
            left: Cell::new(Budget::Load.instructions()),
            budget: Cell::default(),
            stop: RefCell::default(),
            longest_string: Cell::new(0),
        }
    }
}

impl Meter {
    #[inline]
    pub fn refill(&self, budget: Budget) {
        self.left.set(budget.instructions());
        self.budget.set(budget);
        self.stop.take();
    }

    /// Takes instructions off the budget, and tells whether it still holds.
    #[inline]
    pub fn bill(&self, instructions: u64) -> bool {
        self.left.set(self.left.get().saturating_sub_unsigned(instructions));
        self.left.get() >= 0
    }

    /// Gives back part of an estimate that was billed in advance.
    pub fn refund(&self, instructions: u64) {
        if !self.stopped() {
            self.left.set(self.left.get().saturating_add_unsigned(instructions));
        }
    }

    #[inline]
    pub fn stopped(&self) -> bool {
        self.stop.borrow().is_some()
    }

    pub fn reason(&self) -> Option<Fault> {
        self.stop.borrow().clone()
    }

    /// Stops Lua until the next refill. The first reason stands.
    pub fn stop_with(&self, reason: impl FnOnce() -> Fault) -> Fault {
        let fault = self.reason().unwrap_or_else(reason);
        self.stop.replace(Some(fault.clone()));
        self.left.set(i64::MIN);
        fault
    }
}

/// Sets a thread's hook to fire after the usual period, or at once if the budget is spent.
pub(super) unsafe fn arm(l: State, shared: &Shared) {
    let period = if shared.meter.left.get() < 0 { 1 } else { PERIOD };
    // Setting a hook restarts its count and visits every frame, so do it only for a change.
    if ffi::lua_gethookcount(l) != period {
        ffi::lua_sethook(l, Some(hook), ffi::LUA_MASKCOUNT, period);
    }
}

unsafe extern "C-unwind" fn hook(l: State, _: *mut ffi::lua_Debug) {
    let shared = Shared::of(l);
    if !shared.meter.bill(ffi::lua_gethookcount(l) as u64) {
        coroutines::mark_unhooked(l);
        raise_stop(l);
    }
    arm(l, shared);
}

/// Bills an allocation. This covers the instructions whose time follows the size of their result.
#[inline]
pub(super) unsafe fn allocated(shared: &Shared, bytes: usize, is_string: bool) {
    const PER_BLOCK: u64 = 10;
    let meter = &shared.meter;
    let longer = is_string && bytes > meter.longest_string.get();
    if longer {
        meter.longest_string.set(bytes);
    }
    // While the state closes there is no thread to arm, but then nothing is allocated either.
    if (!meter.bill(PER_BLOCK + bytes as u64 / BYTES_PER_INSTRUCTION) || longer)
        && let Some(l) = shared.current()
    {
        arm(l, shared);
    }
}

/// Bills native work, and raises if the budget does not cover it.
#[inline]
pub(super) unsafe fn spend(l: State, instructions: u64) {
    if !Shared::of(l).meter.bill(instructions) {
        raise_stop(l);
    }
}

/// Stops Lua for want of budget, unless it has been stopped already, and returns the reason.
pub(super) unsafe fn stop(l: State, shared: &Shared) -> Fault {
    let meter = &shared.meter;
    let fault = meter.stop_with(|| chunks::origin(l, shared).fault(meter.budget.get().complaint()));
    arm(l, shared);
    fault
}

#[cold]
pub(super) unsafe fn raise_stop(l: State) -> ! {
    let message = stop(l, Shared::of(l)).to_string();
    push_text(l, message);
    ffi::lua_error(l)
}
