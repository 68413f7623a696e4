//! Metatables and a collector through which a level can neither stall Lua nor see it collect.

use std::ffi::c_int;

use mlua::ffi;

use super::original;
use crate::script::sandbox::shared::{State, fail};
use crate::script::sandbox::{calls, vm};

/// `setmetatable`, with `__gc` hidden for the moment at which Lua looks for it. A finaliser would
/// run at no fixed time, and with the budget's hook off.
pub(super) unsafe extern "C-unwind" fn set_metatable(l: State) -> c_int {
    if ffi::lua_type(l, 2) != ffi::LUA_TTABLE {
        return original(l);
    }
    ffi::luaL_checktype(l, 1, ffi::LUA_TTABLE);
    ffi::lua_settop(l, 2);
    if ffi::luaL_getmetafield(l, 1, c"__metatable".as_ptr()) != ffi::LUA_TNIL {
        fail(l, c"cannot change a protected metatable");
    }
    calls::enable(l);
    let was_marked = vm::is_marked(l, 2);
    vm::set_mark(l, 2, true);
    ffi::lua_pushvalue(l, 2);
    ffi::lua_setmetatable(l, 1);
    vm::set_mark(l, 2, was_marked);
    ffi::lua_settop(l, 1);
    1
}

/// `getmetatable`, which may hand a level one that `setmetatable` has never seen.
pub(super) unsafe extern "C-unwind" fn get_metatable(l: State) -> c_int {
    let results = original(l);
    if ffi::lua_getmetatable(l, 1) != 0 {
        if ffi::lua_rawequal(l, -1, -2) != 0 {
            calls::enable(l);
        }
        ffi::lua_pop(l, 1);
    }
    results
}

/// `collectgarbage`, which leaves the collector alone and always gives the same answers.
pub(super) unsafe extern "C-unwind" fn collect_garbage(l: State) -> c_int {
    let option = ffi::luaL_optstring(l, 1, c"collect".as_ptr());
    match std::ffi::CStr::from_ptr(option).to_bytes() {
        b"count" => ffi::lua_pushnumber(l, 0.0),
        b"step" | b"isrunning" => ffi::lua_pushboolean(l, 1),
        b"incremental" | b"generational" => ffi::lua_pushliteral(l, c"incremental"),
        b"collect" | b"stop" | b"restart" | b"setpause" | b"setstepmul" => {
            ffi::lua_pushinteger(l, 0);
        }
        _ => return ffi::luaL_argerror(l, 1, c"invalid option".as_ptr()),
    }
    1
}
