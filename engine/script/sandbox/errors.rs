//! Catching errors, in Lua and from Rust, and giving each its file and line.

use std::ffi::{CStr, c_int};

use mlua::{Error, FromLuaMulti, Function, IntoLuaMulti, Lua, Value, ffi};

use super::budget::{self, spend};
use super::shared::{Shared, State, bytes_at, push_text};
use super::{calls, chunks};
use crate::fault::{Fault, Origin};

/// The registry's function that reads an error from Rust into `Shared::failure`.
const UNWRAP: &CStr = c"kugi.unwrap";
const TRACEBACK: &str = "\nstack traceback:";
const LONGEST_MESSAGE: usize = 4096;
/// What unwinding costs, and what the traceback does that mlua takes for an error from Rust.
const ERROR_COST: u64 = 100;
const RUST_ERROR_COST: u64 = 2000;

pub(super) fn install(lua: &Lua) -> mlua::Result<()> {
    let unwrap = lua.create_function(|lua, value: Value| {
        let shared = super::shared(lua);
        let Value::Error(error) = value else { return Ok(false) };
        shared.failure.set(Some(from_mlua(shared, &error, None)));
        Ok(true)
    })?;
    lua.set_named_registry_value(&UNWRAP.to_string_lossy(), unwrap)
}

/// Places an error that has passed through mlua. `at` is where it was seen, if that is known.
pub(super) fn from_mlua(shared: &Shared, error: &Error, at: Option<Origin>) -> Fault {
    let in_traceback = |traceback: &str| {
        let chunks = shared.chunks.borrow();
        traceback.lines().find_map(|line| {
            let (file, line, _) = chunks.split(line.trim_start(), "")?;
            (!file.bundled).then(|| Origin::new(file.name.clone(), line))
        })
    };
    let message = match error {
        Error::CallbackError { traceback, cause } => {
            return from_mlua(shared, cause, in_traceback(traceback).or(at));
        }
        Error::MemoryError(_) => return out_of_memory(shared),
        Error::ExternalError(cause) => match cause.downcast_ref::<Fault>() {
            Some(fault) => return fault.clone(),
            None => cause.to_string(),
        },
        Error::RuntimeError(message) | Error::SyntaxError { message, .. } => message.clone(),
        other => other.to_string(),
    };
    let (message, traceback) = message.split_once(TRACEBACK).unwrap_or((&message, ""));
    // mlua has spelt out an error value that is no string, with its address.
    let message = match message.split_once(": 0x") {
        Some((kind @ ("table" | "function" | "thread" | "userdata"), _)) => not_a_message(kind),
        _ => message.to_owned(),
    };
    place(shared, &message, in_traceback(traceback).or(at).unwrap_or_else(|| shared.nowhere()))
}

pub(super) fn abridged(message: &str) -> &str {
    &message[..message.floor_char_boundary(LONGEST_MESSAGE)]
}

fn not_a_message(kind: &str) -> String {
    format!("error raised with a {kind} value instead of a message")
}

/// Prefers the user's line that a message starts with, as from `error(message, 2)`, to `seen`.
fn place(shared: &Shared, message: &str, seen: Origin) -> Fault {
    let (chunks, hint) = (shared.chunks.borrow(), shared.hint.borrow());
    let hint = hint.as_ref().filter(|(error, _)| message.ends_with(error));
    let message = abridged(message).to_owned() + hint.map_or("", |(_, hint)| hint);
    let mut message = message.trim_start_matches(calls::RELAY_POSITION);
    while let Some((file, line, rest)) = chunks.split(message, &seen.file) {
        if !file.bundled {
            return Origin::new(file.name.clone(), line).fault(rest);
        }
        message = rest;
    }
    seen.fault(message)
}

/// Stops Lua if the allocator has refused it. A level can also raise Lua's message by itself.
pub(super) fn out_of_memory(shared: &Shared) -> Fault {
    let Some(origin) = shared.heap.refused.take() else {
        return shared.meter.reason().unwrap_or(shared.nowhere().fault("not enough memory"));
    };
    shared.meter.stop_with(|| origin.fault(super::memory::COMPLAINT))
}

/// Reads the value on top of `l` if it is an error from Rust. A panic in Rust stops Lua.
unsafe fn rust_error(l: State) -> Option<Fault> {
    if ffi::lua_type(l, -1) != ffi::LUA_TUSERDATA {
        return None;
    }
    let shared = Shared::of(l);
    shared.meter.bill(RUST_ERROR_COST + 20 * chunks::depth(l) as u64);
    ffi::lua_getfield(l, ffi::LUA_REGISTRYINDEX, UNWRAP.as_ptr());
    ffi::lua_pushvalue(l, -2);
    let failed = ffi::lua_pcall(l, 1, 1, 0) != ffi::LUA_OK;
    let is_panic = failed && ffi::lua_type(l, -1) == ffi::LUA_TUSERDATA;
    let is_error = !failed && ffi::lua_toboolean(l, -1) != 0;
    ffi::lua_pop(l, 1);
    if is_panic {
        return Some(shared.meter.stop_with(|| chunks::origin(l, shared).fault("a bug in Kugi")));
    }
    shared.failure.take().filter(|_| is_error)
}

/// Turns an error from Rust on top of the stack into the string that a level expects to catch.
pub(super) unsafe extern "C-unwind" fn make_plain(l: State) -> c_int {
    let message = rust_error(l).map(|fault| format!("{}: {}", fault.origin, fault.message));
    if let Some(message) = message {
        push_text(l, message);
        ffi::lua_replace(l, -2);
    }
    1
}

/// Sets `Shared::failure` for the error on top of `l`, which `thread` raised and has not unwound.
pub(super) unsafe fn record(l: State, thread: State) {
    let shared = Shared::of(l);
    if shared.meter.stopped() {
        return;
    }
    let traced = |mut fault: Fault| {
        let calls = super::traceback::calls(thread, shared);
        if fault.traceback.is_empty() && calls.len() > 1 {
            fault.traceback = calls.into();
        }
        Some(fault)
    };
    if let Some(fault) = rust_error(l) {
        return shared.failure.set(traced(fault));
    }
    let error = ffi::lua_gettop(l);
    ffi::lua_pushvalue(l, error);
    if ffi::luaL_getmetafield(l, error, c"__tostring".as_ptr()) != ffi::LUA_TNIL {
        ffi::lua_insert(l, -2);
        ffi::lua_pcall(l, 1, 1, 0);
    }
    let message = if ffi::lua_isstring(l, -1) != 0 {
        let bytes = bytes_at(l, -1);
        String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST_MESSAGE)]).into_owned()
    } else {
        not_a_message(&CStr::from_ptr(ffi::luaL_typename(l, error)).to_string_lossy())
    };
    // A level that catches with `debug.traceback` and raises again has added one.
    let message = message.split_once(TRACEBACK).map_or(&*message, |(message, _)| message);
    shared.failure.set(traced(place(shared, message, chunks::origin(thread, shared))));
    ffi::lua_settop(l, error);
}

unsafe extern "C-unwind" fn record_here(l: State) -> c_int {
    record(l, l);
    1
}

/// The fault behind a call that ended with `status`.
#[cold]
pub(super) fn failure(shared: &Shared, status: c_int) -> Fault {
    let recorded = shared.failure.take();
    if status == ffi::LUA_ERRMEM {
        return out_of_memory(shared);
    }
    // Nothing is recorded only when the message handler itself had no room to run.
    shared.meter.reason().or(recorded).unwrap_or_else(|| shared.nowhere().fault("stack overflow"))
}

/// Calls `f` with our message handler in place of mlua's, which loses lines and shows addresses.
#[inline]
pub(super) fn protected_call<R: FromLuaMulti>(
    lua: &Lua,
    shared: &Shared,
    f: &Function,
    args: impl IntoLuaMulti,
) -> Result<R, Fault> {
    if shared.meter.stopped() {
        return Err(failure(shared, ffi::LUA_OK));
    }
    let convert = |error| from_mlua(shared, &error, None);
    shared.meter.watchdog.look_away();
    // SAFETY: only `lua_pcall` runs Lua code, room is made for each push, and the top is restored.
    lua.exec_raw_lua(|raw| unsafe {
        let l = raw.state();
        let base = ffi::lua_gettop(l);
        if ffi::lua_checkstack(l, 4) == 0 {
            return Err(convert(Error::StackError));
        }
        ffi::lua_pushcfunction(l, record_here);
        let pushed = raw.push(f).and_then(|()| args.push_into_stack_multi(raw));
        let result = pushed.map_err(convert).and_then(|count| {
            let status = ffi::lua_pcall(l, count, ffi::LUA_MULTRET, base + 1);
            budget::end_call(l, shared);
            if status != ffi::LUA_OK || shared.meter.stopped() {
                return Err(failure(shared, status));
            }
            ffi::lua_checkstack(l, 2);
            R::from_stack_multi(ffi::lua_gettop(l) - base - 1, raw).map_err(convert)
        });
        ffi::lua_settop(l, base);
        result
    })
}

/// [`protected_call`] of a function that is already on the stack. `push` leaves the function on top,
/// and returns where its arguments lie, from there. `take` finds so many `results` on top of the stack,
/// and may refuse them. An error brings the function.
///
/// # Safety
///
/// `push` adds at most `ROOM` values, `results` is no more than that, and neither closure can raise.
#[inline]
pub(crate) unsafe fn call_pushed<const N: usize>(
    lua: &Lua,
    push: impl FnOnce(State) -> [c_int; N],
    results: c_int,
    take: impl FnOnce(State) -> Result<(), Fault>,
) -> Result<(), (Option<Function>, Fault)> {
    const ROOM: c_int = 8;
    let l = lua.state();
    let (shared, base) = (super::shared(lua), ffi::lua_gettop(l));
    if ffi::lua_checkstack(l, 2 * ROOM + N as c_int + 2) == 0 {
        return Err((None, from_mlua(shared, &Error::StackError, None)));
    }
    shared.meter.watchdog.look_away();
    ffi::lua_pushcfunction(l, record_here);
    let arguments = push(l);
    let top = ffi::lua_gettop(l);
    ffi::lua_pushvalue(l, top);
    arguments.into_iter().for_each(|place| ffi::lua_pushvalue(l, top + 1 + place));
    let status = ffi::lua_pcall(l, N as c_int, results, base + 1);
    budget::end_call(l, shared);
    let has_failed = status != ffi::LUA_OK || shared.meter.stopped();
    let result = if has_failed { Err(failure(shared, status)) } else { take(l) }.map_err(|fault| {
        ffi::lua_settop(l, top);
        (lua.exec_raw_lua(|raw| raw.pop().ok()), fault)
    });
    ffi::lua_settop(l, base);
    result
}

/// Follows every catch in Lua: a passed limit is not for a level to handle.
pub(super) unsafe fn pass_on_limits(l: State, status: c_int) {
    if status == ffi::LUA_ERRMEM {
        out_of_memory(Shared::of(l));
    }
    // After an error, Lua measures the stack to see whether it can shrink.
    spend(l, ERROR_COST + 10 * chunks::depth(l) as u64);
}

pub(super) unsafe extern "C-unwind" fn pcall(l: State) -> c_int {
    ffi::luaL_checkany(l, 1);
    ffi::lua_pushcfunction(l, make_plain);
    ffi::lua_insert(l, 1);
    call_under_handler(l)
}

pub(super) unsafe extern "C-unwind" fn xpcall(l: State) -> c_int {
    ffi::luaL_checktype(l, 2, ffi::LUA_TFUNCTION);
    ffi::lua_pushvalue(l, 2);
    ffi::lua_remove(l, 2);
    ffi::lua_pushcclosure(l, guarded_handler, 1);
    ffi::lua_insert(l, 1);
    call_under_handler(l)
}

/// Lua runs a handler with hooks off when the hook raised the error, so it must not run then.
unsafe extern "C-unwind" fn guarded_handler(l: State) -> c_int {
    if Shared::of(l).meter.stopped() {
        return 1;
    }
    make_plain(l);
    ffi::lua_pushvalue(l, ffi::lua_upvalueindex(1));
    ffi::lua_insert(l, -2);
    ffi::lua_call(l, 1, 1);
    1
}

/// The stack holds a handler, a function and its arguments.
unsafe fn call_under_handler(l: State) -> c_int {
    let count = ffi::lua_gettop(l) - 2;
    finish_call(l, ffi::lua_pcallk(l, count, ffi::LUA_MULTRET, 1, 0, Some(finish_call)), 0)
}

unsafe extern "C-unwind" fn finish_call(l: State, status: c_int, _: ffi::lua_KContext) -> c_int {
    let succeeded = matches!(status, ffi::LUA_OK | ffi::LUA_YIELD);
    if !succeeded {
        pass_on_limits(l, status);
    }
    ffi::luaL_checkstack(l, 1, c"too many results".as_ptr());
    ffi::lua_pushboolean(l, succeeded.into());
    ffi::lua_replace(l, 1);
    ffi::lua_gettop(l)
}

/// `debug.traceback`, which measures the whole stack.
pub(super) unsafe extern "C-unwind" fn traceback(l: State) -> c_int {
    let thread = if ffi::lua_isthread(l, 1) != 0 { ffi::lua_tothread(l, 1) } else { l };
    budget::spend(l, RUST_ERROR_COST + 20 * chunks::depth(thread) as u64);
    super::stdlib::original(l)
}
