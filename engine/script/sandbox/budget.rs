//! The count of instructions that stops an endless loop, however it is wrapped.
//!
//! Once a limit is passed, the hook fires at every instruction and raises again, so catching the
//! error gains nothing: the next instruction fails too.

use std::cell::{Cell, RefCell};
use std::ffi::c_int;

use mlua::ffi;

use super::chunks;
use super::shared::{Shared, State, bytes_at, push_text};
use super::stdlib::coroutines;
use super::vm::{self, Work};
use super::watchdog::{self, Watchdog};
use crate::fault::Fault;

/// Instructions between two calls of the hook. It is prime, so that over the turns of a loop the
/// hook meets each of its instructions.
pub(super) const PERIOD: c_int = 499;
/// The size up to which reading a string costs no more than any other instruction.
pub(super) const SHORT_STRING: usize = 128;
/// Bytes that a library function reads, or the allocator hands out, for one instruction.
pub(super) const BYTES_PER_INSTRUCTION: u64 = 8;
pub(super) const PER_COMPILED_BYTE: u64 = 6;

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
            Self::Load => 500_000_000,
            Self::Tick => 100_000_000,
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
    pub watchdog: Watchdog,
    budget: Cell<Budget>,
    /// Memory has been refused since the last refill. The collections that follow use up the budget.
    pub starved: Cell<bool>,
    /// What stopped Lua, until the next refill.
    stop: RefCell<Option<Fault>>,
    /// The size of the longest string made so far.
    pub longest_string: Cell<usize>,
    /// The size of the longest text compiled so far, which no string constant passes.
    longest_chunk: Cell<usize>,
}

impl Default for Meter {
    fn default() -> Self {
        Self {
            left: Cell::new(Budget::Load.instructions()),
            watchdog: Watchdog::default(),
            budget: Cell::default(),
            starved: Cell::new(false),
            stop: RefCell::default(),
            longest_string: Cell::new(0),
            longest_chunk: Cell::new(0),
        }
    }
}

impl Meter {
    #[inline]
    pub fn refill(&self, budget: Budget) {
        self.left.set(budget.instructions());
        self.budget.set(budget);
        self.starved.set(false);
        self.stop.take();
        self.watchdog.reset(self.left.get());
    }

    /// Takes instructions off the budget, and tells whether it still holds.
    #[inline]
    pub fn bill(&self, instructions: u64) -> bool {
        self.left.set(self.left.get().saturating_sub_unsigned(instructions));
        self.left.get() >= 0
    }

    /// What compiling a text of this size costs.
    pub fn compiling(&self, bytes: usize) -> u64 {
        self.longest_chunk.set(self.longest_chunk.get().max(bytes));
        200 + PER_COMPILED_BYTE * bytes as u64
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
    // One instruction can read a whole string, so with long ones about, look more often.
    let period = match shared.meter.longest_string.get() >> 20 {
        _ if shared.meter.left.get() < 0 => 1,
        0..2 => PERIOD,
        2..8 => 127,
        8..32 => 31,
        _ => 7,
    };
    // Setting a hook restarts its count and visits every frame, so do it only for a change.
    if ffi::lua_gethookcount(l) != period {
        ffi::lua_sethook(l, Some(hook), ffi::LUA_MASKCOUNT, period);
    }
}

unsafe extern "C-unwind" fn hook(l: State, frame: *mut ffi::lua_Debug) {
    let shared = Shared::of(l);
    let count = ffi::lua_gethookcount(l) as u64;
    look(l, shared, 0);
    if !shared.meter.bill(4 + count * weight(l, frame, &shared.meter)) {
        coroutines::mark_unhooked(l);
        raise_stop(l);
    }
    arm(l, shared);
}

/// Lets the watchdog look, and stop Lua.
unsafe fn look(l: State, shared: &Shared, prepaid: u64) {
    if shared.meter.watchdog.bites(shared.meter.left.get(), prepaid) {
        stop_as_stuck(l, shared);
    }
}

#[cold]
pub(super) unsafe fn stop_as_stuck(l: State, shared: &Shared) {
    shared.meter.stop_with(|| chunks::origin(l, shared).fault(watchdog::COMPLAINT));
}

/// Ends a call from Rust. Without this look, many short calls would never be timed.
#[inline]
pub(super) unsafe fn end_call(l: State, shared: &Shared) {
    if shared.meter.watchdog.is_timing() {
        look(l, shared, 0);
    }
}

/// What the instruction that the hook has met costs. It stands for all since the last, so on
/// average a loop pays for the long strings that it compares and the many values that it passes.
unsafe fn weight(l: State, frame: *mut ffi::lua_Debug, meter: &Meter) -> u64 {
    const REGISTERS: u64 = 256;
    const COMPARED_PER_INSTRUCTION: usize = 32;
    let plain = 1 + (ffi::lua_gettop(l) as u64).saturating_sub(REGISTERS) / 2;
    // Within a hook, the stack is the interrupted function's registers.
    let text = |register: c_int| match ffi::lua_type(l, register + 1) {
        ffi::LUA_TSTRING => bytes_at(l, register + 1),
        _ => &[],
    };
    let bytes = match vm::work(frame) {
        None => 0,
        Some(Work::Call | Work::Iterate) => return plain + 3,
        // It may have numbers to spell.
        Some(Work::Concatenate) => return plain + 30,
        Some(Work::Key(key)) => text(key).len(),
        Some(Work::Equal(a, b)) if text(a).len() != text(b).len() => 0,
        Some(Work::Equal(a, _)) => text(a).len(),
        Some(Work::EqualToConstant(a)) => text(a).len().min(meter.longest_chunk.get()),
        Some(Work::Count(a)) => (a..a + 3).map(|register| 8 * text(register).len()).sum(),
        Some(Work::Order(a, b)) => {
            // Lua starts a new comparison after each zero byte.
            let same = text(a).iter().zip(text(b)).take_while(|(a, b)| a == b);
            same.map(|(&byte, _)| if byte == 0 { 2 * COMPARED_PER_INSTRUCTION } else { 1 }).sum()
        }
    };
    plain + (bytes / COMPARED_PER_INSTRUCTION) as u64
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
    // Lua allows a hook to be set at any moment, even while a stack is moving.
    if (!meter.bill(PER_BLOCK + bytes as u64 / BYTES_PER_INSTRUCTION) || longer)
        && let Some(l) = shared.current()
    {
        arm(l, shared);
    }
}

/// Whether to refuse a large block more room. One instruction that runs on and on, and the
/// compiler, call no hook, but they keep growing a stack or an array.
#[cold]
pub(super) fn is_overdue(shared: &Shared) -> bool {
    let is_first = !shared.meter.stopped();
    let overdue = shared.meter.watchdog.bites(shared.meter.left.get(), 0);
    if overdue && is_first {
        // Frames cannot be read while their stack moves.
        shared.meter.stop_with(|| shared.nowhere().fault(watchdog::COMPLAINT));
    }
    overdue
}

/// Bills native work, and tells whether Lua may go on.
#[inline]
pub(super) unsafe fn pay(l: State, instructions: u64) -> bool {
    #[cold]
    unsafe fn look_if_in_lua(l: State, shared: &Shared) {
        shared.meter.watchdog.put_off(shared.meter.left.get());
        // Between calls, the time is the physics'.
        if ffi::lua_getstack(l, 0, &mut std::mem::zeroed()) != 0 {
            look(l, shared, 0);
        }
    }
    let shared = Shared::of(l);
    if shared.meter.bill(instructions) && shared.meter.watchdog.is_due(shared.meter.left.get()) {
        look_if_in_lua(l, shared);
    }
    shared.meter.left.get() >= 0
}

/// Bills native work, and raises if the budget does not cover it.
#[inline]
pub(super) unsafe fn spend(l: State, instructions: u64) {
    if !pay(l, instructions) {
        raise_stop(l);
    }
}

/// For each turn of a loop that has been paid for, but whose reads and writes can each pass through
/// 2,000 metatables.
#[inline]
pub(super) unsafe fn keep_watch(l: State, turn: i64) {
    if turn & 1023 == 1023 {
        look(l, Shared::of(l), 3 * 1024);
        spend(l, 0);
    }
}

/// Stops Lua for want of budget, unless it has been stopped already, and returns the reason.
pub(super) unsafe fn stop(l: State, shared: &Shared) -> Fault {
    let meter = &shared.meter;
    let complaint = || match meter.starved.get() {
        true => super::memory::COMPLAINT.into(),
        false => meter.budget.get().complaint(),
    };
    let fault = meter.stop_with(|| chunks::origin(l, shared).fault(complaint()));
    arm(l, shared);
    fault
}

#[cold]
pub(super) unsafe fn raise_stop(l: State) -> ! {
    let message = stop(l, Shared::of(l)).to_string();
    push_text(l, message);
    ffi::lua_error(l)
}
