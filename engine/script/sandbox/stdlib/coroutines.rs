//! Coroutines that stay within the budget and keep the line of an error.

use std::ffi::c_int;

use mlua::{Error, FromLuaMulti, IntoLuaMulti, Lua, Thread, ffi};

use super::original;
use crate::fault::Fault;
use crate::script::sandbox::budget::{self, PERIOD, spend};
use crate::script::sandbox::errors;
use crate::script::sandbox::shared::{Shared, State};

const SWITCH_COST: u64 = 20;

/// Notes that the hook is raising an error in `l`. A coroutine that dies of it keeps its hooks
/// off for good, so its `__close` methods must never run.
pub(in crate::script::sandbox) unsafe fn mark_unhooked(l: State) {
    // New threads copy their extra space from the main one, whose mark has to stay clear.
    if Shared::of(l).running.borrow().first() != Some(&l) {
        ffi::lua_getextraspace(l).cast::<bool>().write(true);
    }
}

pub(in crate::script::sandbox) unsafe fn clear_mark(l: State) {
    ffi::lua_getextraspace(l).cast::<bool>().write(false);
}

unsafe fn has_failed(thread: State) -> bool {
    !matches!(ffi::lua_status(thread), ffi::LUA_OK | ffi::LUA_YIELD)
}

/// Runs `work`, which cannot raise, with `thread` as the running one.
unsafe fn within(l: State, thread: State, work: impl FnOnce() -> c_int) -> c_int {
    let shared = Shared::of(l);
    shared.meter.bill(SWITCH_COST);
    budget::arm(thread, shared);
    shared.running.borrow_mut().push(thread);
    let status = work();
    shared.running.borrow_mut().pop();
    budget::arm(l, shared);
    status
}

/// Why a coroutine cannot be resumed, if it cannot.
unsafe fn obstacle(thread: State) -> Option<&'static str> {
    let mut frame = std::mem::zeroed();
    match ffi::lua_status(thread) {
        ffi::LUA_YIELD => None,
        ffi::LUA_OK if ffi::lua_getstack(thread, 0, &mut frame) != 0 => {
            Some("cannot resume non-suspended coroutine")
        }
        ffi::LUA_OK if ffi::lua_gettop(thread) > 0 => None,
        _ => Some("cannot resume dead coroutine"),
    }
}

/// Resumes with `count` arguments from `l`. Leaves there the results and returns their number,
/// or leaves the error and returns the status. It cannot raise.
unsafe fn switch(l: State, thread: State, count: c_int) -> Result<c_int, Trouble> {
    if let Some(reason) = obstacle(thread) {
        return Err(Trouble::Refused(reason));
    }
    if ffi::lua_checkstack(thread, count) == 0 {
        return Err(Trouble::Refused("too many arguments to resume"));
    }
    ffi::lua_xmove(l, thread, count);
    let mut results = 0;
    let status = within(l, thread, || ffi::lua_resume(thread, l, count, &mut results));
    if !matches!(status, ffi::LUA_OK | ffi::LUA_YIELD) {
        ffi::lua_xmove(thread, l, 1);
        return Err(Trouble::Raised(status));
    }
    if ffi::lua_checkstack(l, results + 2) == 0 {
        ffi::lua_pop(thread, results);
        return Err(Trouble::Refused("too many results to resume"));
    }
    ffi::lua_xmove(thread, l, results);
    Ok(results)
}

#[derive(Clone, Copy)]
enum Trouble {
    Refused(&'static str),
    /// The coroutine died with this status, and its error is on top of the resumer's stack.
    Raised(c_int),
}

pub(in crate::script::sandbox) unsafe extern "C-unwind" fn create(l: State) -> c_int {
    // A coroutine that ends before its hook first fires would otherwise run for nothing.
    spend(l, PERIOD as u64);
    ffi::luaL_checktype(l, 1, ffi::LUA_TFUNCTION);
    let thread = ffi::lua_newthread(l);
    ffi::lua_pushvalue(l, 1);
    ffi::lua_xmove(l, thread, 1);
    1
}

pub(in crate::script::sandbox) unsafe extern "C-unwind" fn resume(l: State) -> c_int {
    ffi::luaL_checktype(l, 1, ffi::LUA_TTHREAD);
    let outcome = switch(l, ffi::lua_tothread(l, 1), ffi::lua_gettop(l) - 1);
    match outcome {
        Ok(_) => {}
        Err(Trouble::Refused(reason)) => {
            crate::script::sandbox::shared::push_bytes(l, reason.as_bytes())
        }
        Err(Trouble::Raised(status)) => {
            errors::pass_on_limits(l, status);
            errors::make_plain(l);
        }
    }
    let count = outcome.unwrap_or(1);
    ffi::lua_pushboolean(l, outcome.is_ok().into());
    ffi::lua_insert(l, -count - 1);
    count + 1
}

pub(in crate::script::sandbox) unsafe extern "C-unwind" fn wrap(l: State) -> c_int {
    create(l);
    ffi::lua_pushcclosure(l, call_wrapped, 1);
    1
}

unsafe extern "C-unwind" fn call_wrapped(l: State) -> c_int {
    let thread = ffi::lua_tothread(l, ffi::lua_upvalueindex(1));
    let count = ffi::lua_gettop(l);
    spend(l, count as u64);
    match switch(l, thread, count) {
        Ok(results) => return results,
        Err(Trouble::Refused(reason)) => {
            ffi::luaL_where(l, 1);
            crate::script::sandbox::shared::push_bytes(l, reason.as_bytes());
            ffi::lua_concat(l, 2);
        }
        Err(Trouble::Raised(status)) => {
            errors::pass_on_limits(l, status);
            if has_failed(thread) {
                let status = within(l, thread, || ffi::lua_closethread(thread, l));
                ffi::lua_xmove(thread, l, 1);
                errors::pass_on_limits(l, status);
            }
        }
    }
    ffi::lua_error(l)
}

pub(in crate::script::sandbox) unsafe extern "C-unwind" fn close(l: State) -> c_int {
    ffi::luaL_checktype(l, 1, ffi::LUA_TTHREAD);
    let thread = ffi::lua_tothread(l, 1);
    let mut frame = std::mem::zeroed();
    if ffi::lua_status(thread) == ffi::LUA_OK && ffi::lua_getstack(thread, 0, &mut frame) != 0 {
        // It is running, or has resumed another: Lua words the refusal.
        return original(l);
    }
    if ffi::lua_getextraspace(thread).cast::<bool>().read() {
        ffi::lua_pushboolean(l, 0);
        ffi::lua_pushliteral(l, c"the coroutine was stopped at a limit");
        return 2;
    }
    let status = within(l, thread, || ffi::lua_closethread(thread, l));
    ffi::lua_pushboolean(l, (status == ffi::LUA_OK).into());
    if status == ffi::LUA_OK {
        return 1;
    }
    ffi::lua_xmove(thread, l, 1);
    errors::pass_on_limits(l, status);
    errors::make_plain(l);
    2
}

/// Takes the dead coroutine as light userdata, and its error.
unsafe extern "C-unwind" fn record_death(l: State) -> c_int {
    errors::record(l, ffi::lua_touserdata(l, 1).cast());
    0
}

pub(in crate::script::sandbox) fn resume_from_rust<R: FromLuaMulti>(
    lua: &Lua,
    shared: &Shared,
    thread: &Thread,
    args: impl IntoLuaMulti,
) -> Result<R, Fault> {
    shared.meter.watchdog.look_away();
    let convert = |error| errors::from_mlua(shared, &error, None);
    // SAFETY: Lua code runs only under `lua_resume` and `lua_pcall`, `thread` keeps the coroutine
    // alive, room is made for each push, and the top is restored.
    lua.exec_raw_lua(|raw| unsafe {
        let (l, thread) = (raw.state(), thread.state());
        let base = ffi::lua_gettop(l);
        if ffi::lua_checkstack(l, 4) == 0 {
            return Err(convert(Error::StackError));
        }
        let pushed = args.push_into_stack_multi(raw).map_err(convert);
        let switched = pushed.map(|count| switch(l, thread, count));
        budget::end_call(l, shared);
        let result = switched.and_then(|switched| match switched {
            Ok(_) if shared.meter.stopped() => Err(errors::failure(shared, ffi::LUA_OK)),
            Ok(results) => R::from_stack_multi(results, raw).map_err(convert),
            Err(Trouble::Refused(reason)) => Err(shared.nowhere().fault(reason)),
            Err(Trouble::Raised(status)) => {
                ffi::lua_pushcfunction(l, record_death);
                ffi::lua_pushlightuserdata(l, thread.cast());
                ffi::lua_pushvalue(l, -3);
                ffi::lua_pcall(l, 2, 0, 0);
                Err(errors::failure(shared, status))
            }
        });
        ffi::lua_settop(l, base);
        result
    })
}
