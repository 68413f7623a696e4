//! Lua's own string and UTF-8 functions, billed for what they read and kept from addresses.

use std::ffi::c_int;

use mlua::ffi;

use super::original;
use crate::script::sandbox::budget::spend;
use crate::script::sandbox::shared::{
    Shared, State, bytes_at, push_bytes, push_scratch, string_length,
};
use crate::script::sandbox::{memory, names};

pub(super) unsafe extern "C-unwind" fn rep(l: State) -> c_int {
    let unit = bytes_at(l, 1).len() as u64;
    let times = ffi::luaL_checkinteger(l, 2).max(0) as u64;
    let gap = if ffi::lua_isnoneornil(l, 3) != 0 { 0 } else { bytes_at(l, 3).len() as u64 };
    match (unit + gap).saturating_mul(times) {
        0 => {
            push_bytes(l, b"");
            return 1;
        }
        // Anything larger fails at once, with the memory limit's own message.
        size if size < memory::LIMIT as u64 => spend(l, times / 4),
        _ => {}
    }
    original(l)
}

/// Spells out the arguments of `%s` and `%p` first, and leaves the rest to Lua.
pub(super) unsafe extern "C-unwind" fn format(l: State) -> c_int {
    let template = bytes_at(l, 1);
    let count = ffi::lua_gettop(l);
    let (mut at, mut argument) = (0, 1);
    let mut rewritten: *mut u8 = std::ptr::null_mut();
    while let Some(found) = template[at..].iter().position(|&byte| byte == b'%') {
        at += found + 1;
        if template.get(at) == Some(&b'%') {
            at += 1;
            continue;
        }
        at += template[at..].iter().take_while(|byte| b"-+ #.0123456789".contains(byte)).count();
        argument += 1;
        if argument > count {
            break;
        }
        spend(l, 40);
        match template.get(at) {
            Some(b's') => names::push_shown(l, argument),
            Some(b'p') => {
                if rewritten.is_null() {
                    rewritten = push_scratch(l, template.len());
                    rewritten.copy_from_nonoverlapping(template.as_ptr(), template.len());
                }
                rewritten.add(at).write(b's');
                if ffi::lua_topointer(l, argument).is_null() {
                    ffi::lua_pushliteral(l, c"(null)");
                } else {
                    names::push_address(l, argument);
                }
            }
            _ => continue,
        }
        ffi::lua_replace(l, argument);
    }
    if !rewritten.is_null() {
        ffi::lua_pushlstring(l, rewritten.cast(), template.len());
        ffi::lua_replace(l, 1);
    }
    ffi::lua_settop(l, count);
    original(l)
}

/// `string.pack` and `string.packsize`, which take longer over their format than a plain read.
pub(super) unsafe extern "C-unwind" fn pack(l: State) -> c_int {
    spend(l, string_length(l, 1));
    original(l)
}

/// Bills for the `most` bytes that Lua's function could read, in case it fails, and then refunds
/// all but those that `read` says it did.
unsafe fn with_deposit(l: State, most: u64, read: impl FnOnce(c_int) -> u64) -> c_int {
    let meter = &Shared::of(l).meter;
    meter.bill(most / 2);
    let results = original(l);
    meter.refund(most.saturating_sub(read(results)) / 2);
    results
}

pub(super) unsafe extern "C-unwind" fn unpack(l: State) -> c_int {
    spend(l, string_length(l, 1));
    // Only `z` searches the data, and what it finds is billed as a new string.
    let searches = bytes_at(l, 1).contains(&b'z');
    with_deposit(l, if searches { string_length(l, 2) } else { 0 }, |_| 0)
}

/// The position that argument `index` names in the first argument, from 1.
unsafe fn position(l: State, index: c_int, default: i64) -> u64 {
    let length = string_length(l, 1);
    match ffi::luaL_optinteger(l, index, default) {
        from_start @ 0.. => length.min(from_start as u64),
        from_end => (length + 1).saturating_sub(from_end.unsigned_abs()),
    }
}

pub(super) unsafe extern "C-unwind" fn codepoint(l: State) -> c_int {
    spend(l, position(l, 3, 0).saturating_sub(position(l, 2, 1)) / 2);
    original(l)
}

pub(super) unsafe extern "C-unwind" fn utf8_length(l: State) -> c_int {
    spend(l, position(l, 3, -1).saturating_sub(position(l, 2, 1)) / 2);
    original(l)
}

pub(super) unsafe extern "C-unwind" fn offset(l: State) -> c_int {
    let length = string_length(l, 1);
    let start = position(l, 3, if ffi::luaL_checkinteger(l, 2) < 0 { -1 } else { 1 });
    with_deposit(l, length, |_| match ffi::lua_tointeger(l, -1) {
        0 => length,
        found => start.abs_diff(found as u64),
    })
}

pub(super) unsafe extern "C-unwind" fn codes(l: State) -> c_int {
    let results = original(l);
    ffi::lua_pushvalue(l, -results);
    ffi::lua_pushcclosure(l, next_code, 1);
    ffi::lua_replace(l, -results - 1);
    results
}

/// Lua's iterator skips any number of continuation bytes in one step.
unsafe extern "C-unwind" fn next_code(l: State) -> c_int {
    spend(l, 6 + string_length(l, 2));
    let rest = bytes_at(l, 1).get(ffi::lua_tointeger(l, 2) as usize..).unwrap_or_default();
    spend(l, rest.iter().take_while(|&&byte| byte & 0xc0 == 0x80).count() as u64 / 2);
    original(l)
}
