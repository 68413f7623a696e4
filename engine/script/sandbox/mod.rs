//! A Lua state that a level cannot escape, hang or make differ from one run to the next.
//!
//! # Safety
//!
//! The library that levels see is written against Lua's C API, for speed and so that its errors
//! are plain Lua errors. Every `unsafe fn` in this module shares one contract, unless it says
//! otherwise: `l` is a live thread of a sandbox's state, running under a protected call, with the
//! free stack slots that Lua grants a C function. Lua raises errors by `longjmp`, so such a
//! function holds nothing that needs dropping across a call that can raise.
#![allow(unsafe_op_in_unsafe_fn, reason = "the contract above covers each body as a whole")]

mod budget;
mod calls;
mod chunks;
mod errors;
mod memory;
mod modules;
mod names;
mod reader;
mod shared;
mod stdlib;
#[cfg(test)]
mod tests;
mod traceback;
mod vm;
mod watchdog;

use std::cell::RefCell;
use std::rc::Rc;

use mlua::{FromLuaMulti, Function, IntoLuaMulti, Lua, Table, Thread, Value};

use crate::fault::{Fault, Origin};
use crate::sources::{File, Sources};
pub(crate) use budget::Budget;
pub(crate) use chunks::bundled_upvalue;
pub(crate) use errors::call_pushed;
use shared::Shared;
pub(crate) use shared::bytes_at;
pub(crate) use vm::{PowScope, push_user_value};

/// What the standard library needs from the machine.
pub(crate) struct Host {
    /// Takes one line of `print`, without its newline and with control characters spelt out.
    pub print: Box<dyn Fn(&str)>,
    /// Draws from the current random stream.
    pub random: Box<dyn Fn() -> u64>,
    /// Serves `math.randomseed(n)`.
    pub reseed: Box<dyn Fn(u64)>,
    /// Tells the simulated time in seconds.
    pub clock: Box<dyn Fn() -> f64>,
}

/// The Lua state of one level. It starts with a full [`Budget::Load`].
///
/// `__mode` has no effect in this state, even on tables made from Rust. In a table that Lua may
/// have traversed, add keys with `raw_set`, not `raw_seti` or `raw_push`, which `pairs` cannot see.
pub(crate) struct Sandbox {
    pub lua: Lua,
    shared: Rc<Shared>,
}

impl Sandbox {
    pub fn new(sources: Rc<RefCell<Sources>>, host: Host) -> mlua::Result<Self> {
        vm::check_release()?;
        let lua = Lua::new_with(mlua::StdLib::NONE, mlua::LuaOptions::new())?;
        let shared = Rc::new(Shared::new(sources, host, lua.state()));
        memory::install(&lua, &shared)?;
        errors::install(&lua)?;
        calls::install(&lua)?;
        stdlib::install(&lua)?;
        modules::install(&lua)?;
        shared.meter.refill(Budget::Load);
        // SAFETY: the main thread is live, and setting its hook cannot raise.
        unsafe { budget::arm(lua.state(), &shared) };
        Ok(Self { lua, shared })
    }

    /// Runs the level's own file.
    pub fn run_level(&self) -> Result<(), Fault> {
        let file = self.shared.sources.borrow_mut().level()?;
        self.run_file(&file, None)
    }

    /// Runs a mod's file, by its place among the mods.
    pub fn run_mod(&self, index: usize) -> Result<(), Fault> {
        let file = self.shared.sources.borrow_mut().mod_file(index)?;
        let environment = modules::environment_of_mod(&self.lua, index);
        self.run_file(&file, Some(&environment.map_err(|error| fault(&self.lua, &error))?))
    }

    pub fn run_file<R: FromLuaMulti>(
        &self,
        file: &File,
        environment: Option<&Table>,
    ) -> Result<R, Fault> {
        let chunk = modules::compile(&self.lua, file, environment);
        let chunk = chunk.map_err(|error| fault(&self.lua, &error))?;
        memory::thriftily(&self.lua, || try_call(&self.lua, &chunk, ()))
    }

    /// Starts a new budget, and lets Lua run again if a limit had stopped it.
    #[inline]
    pub fn refill(&self, budget: Budget) {
        self.shared.meter.refill(budget);
    }

    /// Resumes a coroutine, and returns what it yields or returns.
    pub fn resume<R>(&self, thread: &Thread, args: impl IntoLuaMulti) -> Result<R, Fault>
    where
        R: FromLuaMulti,
    {
        stdlib::coroutines::resume_from_rust(&self.lua, &self.shared, thread, args)
    }
}

/// The state of the sandbox that `lua` belongs to. It panics if there is none.
#[inline]
fn shared(lua: &Lua) -> &Shared {
    memory::context(lua).expect("every Lua state of the engine is a sandbox")
}

/// The innermost running line outside the bundled scripts, else line 0 of the level.
pub(crate) fn origin(lua: &Lua) -> Origin {
    // SAFETY: the current thread is live, and reading its frames cannot raise.
    unsafe { chunks::origin(lua.state(), shared(lua)) }
}

/// While a file is loading: the line of its own statement that is running.
pub(crate) fn statement_line(lua: &Lua) -> u32 {
    // SAFETY: the main thread is live, and reading its frames cannot raise.
    unsafe { traceback::outermost_line(shared(lua)) }
}

/// Requires a bundled script, whatever the user's folders hold.
pub(crate) fn require_bundled(lua: &Lua, name: &str) -> mlua::Result<Value> {
    call(lua, &lua.named_registry_value(modules::REQUIRE_BUNDLED)?, name)
}

/// A number that rises with the time at which a table was made.
pub(crate) fn serial(lua: &Lua, table: &Table) -> mlua::Result<u64> {
    let mut serial = None;
    shared(lua);
    // SAFETY: this is a sandbox, and the table is the only value on the stack.
    unsafe { lua.exec_raw::<()>(table, |l| serial = memory::serial(l, 1))? };
    Ok(serial.unwrap_or(0))
}

/// An error at the present [`origin`].
pub(crate) fn raise(lua: &Lua, message: impl Into<String>) -> mlua::Error {
    mlua::Error::external(origin(lua).fault(message))
}

/// Adds a hint to the error that calling the nil field `name` would give, until the next such hint.
pub(crate) fn hint_if_called(lua: &Lua, name: &str, hint: String) {
    let message = format!("attempt to call a nil value (field '{name}')");
    shared(lua).hint.replace(Some((message, hint)));
}

/// Bills native work to the budget. An instruction stands for about 10 ns.
pub(crate) fn charge(lua: &Lua, instructions: u64) -> mlua::Result<()> {
    let (l, shared) = (lua.state(), shared(lua));
    // SAFETY: the current thread is live, and neither billing nor stopping it raises by itself.
    unsafe {
        if budget::pay(l, instructions) {
            return Ok(());
        }
        Err(mlua::Error::external(budget::stop(l, shared)))
    }
}

/// [`try_call`] for use inside a binding.
pub(crate) fn call<R>(lua: &Lua, f: &Function, args: impl IntoLuaMulti) -> mlua::Result<R>
where
    R: FromLuaMulti,
{
    errors::protected_call(lua, shared(lua), f, args).map_err(mlua::Error::external)
}

/// About how many slots a traversal passes. A table that was once full keeps them all.
pub(crate) fn capacity(table: &Table) -> u64 {
    // SAFETY: the reference keeps the table alive.
    unsafe { vm::capacity_at(table.to_pointer()) }
}

/// Bills a traversal of a table, before it is made.
pub(crate) fn charge_traversal(lua: &Lua, table: &Table) -> mlua::Result<()> {
    charge(lua, capacity(table))
}

/// Visits a table's own entries, in no fixed order. mlua's traversals also show a hidden key.
#[inline]
pub(crate) fn for_each(
    table: &Table,
    mut visit: impl FnMut(Value, Value) -> mlua::Result<()>,
) -> mlua::Result<()> {
    #[expect(clippy::disallowed_methods)]
    table.for_each(|key, value| if calls::is_hidden(&key) { Ok(()) } else { visit(key, value) })
}

/// Whether a table has just so many entries. It reads no more than one beyond them.
pub(crate) fn has_entries(table: &Table, count: usize) -> bool {
    let mut left = count;
    let counted = for_each(table, |_, _| {
        left = left.checked_sub(1).ok_or(mlua::Error::StackError)?;
        Ok(())
    });
    counted.is_ok() && left == 0
}

/// A table's own entries, in the order of `pairs`.
pub(crate) fn sorted_pairs(lua: &Lua, table: &Table) -> mlua::Result<Vec<(Value, Value)>> {
    // Each string or table among them takes one of mlua's million references.
    const MOST_ENTRIES: usize = 400_000;
    shared(lua);
    // SAFETY: this is a sandbox, `exec_raw` protects the call, and the table is the only value on the stack.
    let flat: Table = unsafe { lua.exec_raw(table, |l| stdlib::order::flatten(l))? };
    let count = flat.raw_len() / 2;
    if count > MOST_ENTRIES {
        return Err(raise(lua, format!("a table is over the limit of {MOST_ENTRIES} entries")));
    }
    (0..count).map(|i| Ok((flat.raw_get(2 * i + 1)?, flat.raw_get(2 * i + 2)?))).collect()
}

/// Calls a function. Unlike [`Function::call`], it keeps an error's line.
#[inline]
pub(crate) fn try_call<R>(lua: &Lua, f: &Function, args: impl IntoLuaMulti) -> Result<R, Fault>
where
    R: FromLuaMulti,
{
    errors::protected_call(lua, shared(lua), f, args)
}

/// Whether the budget or the memory limit has stopped Lua. Until a refill, every call fails.
#[inline]
pub(crate) fn is_exhausted(lua: &Lua) -> bool {
    shared(lua).meter.stopped()
}

/// Any error from this state, at the innermost line outside the bundled scripts.
pub(crate) fn fault(lua: &Lua, error: &mlua::Error) -> Fault {
    errors::from_mlua(shared(lua), error, None)
}

/// Bills `instructions` only if the budget covers them, and tells whether it did.
#[inline]
pub(crate) fn affords(lua: &Lua, instructions: u64) -> bool {
    let meter = &shared(lua).meter;
    meter.left.get() >= instructions as i64 && meter.bill(instructions)
}

/// [`charge`] for a C function: returns whether the budget holds, and leaves it to the next
/// `charge` to stop Lua.
///
/// # Safety
///
/// `l` is a live thread of a sandbox.
#[inline]
pub(crate) unsafe fn bill(l: shared::State, instructions: u64) -> bool {
    Shared::of(l).meter.bill(instructions)
}

/// The files of the level that is running.
pub(crate) fn sources(lua: &Lua) -> &RefCell<Sources> {
    &shared(lua).sources
}
