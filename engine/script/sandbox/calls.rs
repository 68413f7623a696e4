//! `__call`, followed one link at a time where the budget can see it.
//!
//! Lua follows a chain of `__call` tables within one instruction and with no limit, so a table that
//! is its own `__call` would never reach the hook. Here Lua looks under a secret key instead. Every
//! metatable that a level has touched holds one of two functions there, and no traversal shows it:
//!
//! - the relay, a Lua function that passes the call on to `__call` as a tail call;
//! - [`first_call`], until the metatable has a `__call`. As a C function it keeps the frame of a
//!   caller that tail-calls, so the error for a table that cannot be called has the right line.

use std::ffi::c_int;
use std::mem;

use mlua::{Function, Lua, Value, ffi};

use super::shared::{Shared, State, bytes_at};
use super::vm::{self, Secret};

const RELAY_SOURCE: &str =
    "local callee = ... return function(self, ...) return callee(self)(self, ...) end";
/// What the budget takes for its six instructions, two of them calls.
const RELAY_COST: u64 = 12;
/// What Lua puts before an error that it raises in the relay, which has no lines.
pub(super) const RELAY_POSITION: &str = "?:-1: ";

// Their addresses are the registry's keys for the secret key and the relay.
static KEY: u8 = 0;
static RELAY: u8 = 0;

pub(super) fn install(lua: &Lua) -> mlua::Result<()> {
    let stripped = lua.load(RELAY_SOURCE).into_function()?.dump(true);
    let make_relay: Function = lua.load(stripped).into_function()?;
    // SAFETY: `exec_raw` protects the call, with the function at 1.
    unsafe {
        lua.exec_raw(make_relay, |l| {
            ffi::lua_pushcfunction(l, callee);
            ffi::lua_call(l, 1, 1);
            ffi::lua_rawsetp(l, ffi::LUA_REGISTRYINDEX, (&raw const RELAY).cast());
            vm::push_secret_key(l, Secret::Call);
            ffi::lua_rawsetp(l, ffi::LUA_REGISTRYINDEX, (&raw const KEY).cast());
        })
    }
}

unsafe fn push_kept(l: State, what: &'static u8) {
    ffi::lua_rawgetp(l, ffi::LUA_REGISTRYINDEX, (&raw const *what).cast());
}

/// Whether the key on top of the stack is the one that no traversal may show.
pub(super) unsafe fn is_hidden_on_top(l: State) -> bool {
    ffi::lua_type(l, -1) == ffi::LUA_TSTRING && *bytes_at(l, -1) == Secret::Call.spelling()
}

pub(super) fn is_hidden(key: &Value) -> bool {
    key.as_string().is_some_and(|text| text.as_bytes() == Secret::Call.spelling())
}

/// Makes `__call` work in the metatable on top of the stack, whenever it is put there.
pub(super) unsafe fn enable(l: State) {
    let metatable = ffi::lua_gettop(l);
    push_kept(l, &KEY);
    if ffi::lua_rawget(l, metatable) == ffi::LUA_TNIL {
        push_kept(l, &KEY);
        ffi::lua_pushliteral(l, c"__call");
        match ffi::lua_rawget(l, metatable) {
            ffi::LUA_TNIL => ffi::lua_pushcfunction(l, first_call),
            _ => push_kept(l, &RELAY),
        }
        ffi::lua_remove(l, -2);
        ffi::lua_rawset(l, metatable);
    }
    ffi::lua_settop(l, metatable);
}

unsafe extern "C-unwind" fn first_call(l: State) -> c_int {
    unsafe extern "C-unwind" fn finish(l: State, _: c_int, _: ffi::lua_KContext) -> c_int {
        ffi::lua_gettop(l)
    }
    let count = ffi::lua_gettop(l);
    push_callee(l, 0);
    ffi::lua_getmetatable(l, 1);
    push_kept(l, &KEY);
    push_kept(l, &RELAY);
    ffi::lua_rawset(l, -3);
    ffi::lua_pop(l, 1);
    ffi::lua_insert(l, 1);
    ffi::lua_callk(l, count, ffi::LUA_MULTRET, 0, Some(finish));
    finish(l, ffi::LUA_OK, 0)
}

unsafe extern "C-unwind" fn callee(l: State) -> c_int {
    push_callee(l, 1);
    // Only a chain's links are the level's doing.
    if ffi::lua_isfunction(l, -1) != 0 {
        Shared::of(l).meter.refund(RELAY_COST);
    }
    1
}

/// Pushes the `__call` of the value at 1, whose call is the frame at `level`.
unsafe fn push_callee(l: State, level: c_int) {
    match ffi::luaL_getmetafield(l, 1, c"__call".as_ptr()) {
        ffi::LUA_TFUNCTION => {}
        ffi::LUA_TNIL => refuse(l, 1, level),
        _ => {
            let next = ffi::lua_gettop(l);
            if ffi::luaL_getmetafield(l, next, c"__call".as_ptr()) == ffi::LUA_TNIL {
                refuse(l, next, level);
            }
            ffi::lua_pop(l, 1);
        }
    }
}

/// Raises the error that Lua gives for a call of the value at `index`.
unsafe fn refuse(l: State, index: c_int, level: c_int) -> ! {
    let is_named = ffi::lua_type(l, index) != ffi::LUA_TSTRING
        && ffi::luaL_getmetafield(l, index, c"__name".as_ptr()) == ffi::LUA_TSTRING;
    let kind = if is_named { ffi::lua_tostring(l, -1) } else { ffi::luaL_typename(l, index) };
    let mut frame = mem::zeroed();
    ffi::lua_getstack(l, level, &mut frame);
    ffi::lua_getinfo(l, c"n".as_ptr(), &mut frame);
    ffi::luaL_where(l, level + 1);
    if frame.name.is_null() {
        ffi::lua_pushfstring(l, c"attempt to call a %s value".as_ptr(), kind);
    } else {
        let message = c"attempt to call a %s value (%s '%s')";
        ffi::lua_pushfstring(l, message.as_ptr(), kind, frame.namewhat, frame.name);
    }
    ffi::lua_concat(l, 2);
    ffi::lua_error(l)
}
