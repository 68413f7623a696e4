//! Table functions that pay for their loops.

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::slice;

use mlua::ffi;

use super::original;
use crate::script::sandbox::budget::{BYTES_PER_INSTRUCTION, keep_watch, spend};
use crate::script::sandbox::shared::{State, bytes_at, fail, push_scratch, string_length};

/// What moving one element costs.
const PER_ELEMENT: u64 = 3;

/// Bills for the elements from `first` to `last`.
unsafe fn spend_on_range(l: State, first: i64, last: i64, each: u64) {
    if first <= last {
        spend(l, last.abs_diff(first).saturating_add(1).saturating_mul(each));
    }
}

/// Bills for an argument that may be a long string to be read as a number.
unsafe fn spend_on_argument(l: State, index: c_int) {
    spend(l, string_length(l, index) / (BYTES_PER_INSTRUCTION / 2));
}

/// Pushes an element of the table at 1.
#[inline]
unsafe fn element(l: State, index: i64) {
    keep_watch(l, index);
    ffi::lua_geti(l, 1, index);
}

/// The length of the first argument. It is asked for once, since `__len` may change its answer.
unsafe fn length(l: State) -> i64 {
    if ffi::lua_type(l, 1) != ffi::LUA_TUSERDATA {
        ffi::luaL_checktype(l, 1, ffi::LUA_TTABLE);
    }
    any_length(l)
}

unsafe fn any_length(l: State) -> i64 {
    ffi::lua_len(l, 1);
    spend_on_argument(l, -1);
    let mut is_whole = 0;
    let length = ffi::lua_tointegerx(l, -1, &mut is_whole);
    if is_whole == 0 {
        fail(l, c"object length is not an integer");
    }
    ffi::lua_pop(l, 1);
    length
}

unsafe fn check_position(l: State, holds: bool) {
    ffi::luaL_argcheck(l, holds.into(), 2, c"position out of bounds".as_ptr());
}

pub(super) unsafe extern "C-unwind" fn insert(l: State) -> c_int {
    let end = length(l).wrapping_add(1);
    let position = match ffi::lua_gettop(l) {
        2 => end,
        3 => {
            spend_on_argument(l, 2);
            let position = ffi::luaL_checkinteger(l, 2);
            check_position(l, (1..=end).contains(&position));
            spend_on_range(l, position, end, PER_ELEMENT);
            for index in (position..end).rev() {
                element(l, index);
                ffi::lua_seti(l, 1, index + 1);
            }
            position
        }
        _ => fail(l, c"wrong number of arguments to 'insert'"),
    };
    ffi::lua_seti(l, 1, position);
    0
}

pub(super) unsafe extern "C-unwind" fn remove(l: State) -> c_int {
    let last = length(l);
    let position = ffi::luaL_optinteger(l, 2, last);
    check_position(l, position == last || (1..=last.saturating_add(1)).contains(&position));
    spend_on_range(l, position, last, PER_ELEMENT);
    ffi::lua_geti(l, 1, position);
    for index in position..last {
        element(l, index + 1);
        ffi::lua_seti(l, 1, index);
    }
    ffi::lua_pushnil(l);
    ffi::lua_seti(l, 1, position.max(last));
    1
}

/// Whether a range is so long, and a value at `tables` so indirect, that the loop must be watched.
unsafe fn needs_watch(l: State, first: i64, last: i64, tables: &[c_int]) -> bool {
    let has_metatable = |&index: &c_int| {
        let found = ffi::lua_getmetatable(l, index);
        ffi::lua_pop(l, found);
        found != 0
    };
    last.saturating_sub(first) > 1024 && tables.iter().any(has_metatable)
}

pub(super) unsafe extern "C-unwind" fn move_range(l: State) -> c_int {
    let [first, last, to] = [2, 3, 4].map(|index| ffi::luaL_checkinteger(l, index));
    spend_on_range(l, first, last, PER_ELEMENT);
    let target = if ffi::lua_isnoneornil(l, 5) != 0 { 1 } else { 5 };
    // What wraps round is for Lua's own to refuse.
    if !needs_watch(l, first, last, &[1, target]) || to.checked_add(last - first).is_none() {
        return original(l);
    }
    let overtakes = (first + 1..=last).contains(&to)
        && (target == 1 || ffi::lua_compare(l, 1, target, ffi::LUA_OPEQ) != 0);
    for turn in 0..=last - first {
        let offset = if overtakes { last - first - turn } else { turn };
        element(l, first + offset);
        ffi::lua_seti(l, target, to + offset);
    }
    ffi::lua_pushvalue(l, target);
    1
}

pub(super) unsafe extern "C-unwind" fn concat(l: State) -> c_int {
    ffi::lua_settop(l, 4);
    let last = ffi::luaL_optinteger(l, 4, length(l));
    let first = ffi::luaL_optinteger(l, 3, 1);
    // An element may be a number, which is slow to spell.
    spend_on_range(l, first, last, 5 * PER_ELEMENT);
    let separator = if ffi::lua_isnil(l, 2) != 0 { &[] } else { bytes_at(l, 2) };
    let mut buffer = MaybeUninit::uninit();
    let buffer = buffer.as_mut_ptr();
    ffi::luaL_buffinit(l, buffer);
    for index in first..=last {
        element(l, index);
        if ffi::lua_isstring(l, -1) == 0 {
            let message = c"invalid value (%s) at index %I in table for 'concat'";
            ffi::luaL_error(l, message.as_ptr(), ffi::luaL_typename(l, -1), index);
        }
        ffi::luaL_addvalue(buffer);
        if index < last {
            ffi::luaL_addlstring(buffer, separator.as_ptr().cast(), separator.len());
        }
    }
    ffi::luaL_pushresult(buffer);
    1
}

pub(super) unsafe extern "C-unwind" fn unpack(l: State) -> c_int {
    ffi::lua_settop(l, 3);
    let first = ffi::luaL_optinteger(l, 2, 1);
    let last = if ffi::lua_isnil(l, 3) != 0 { any_length(l) } else { ffi::luaL_checkinteger(l, 3) };
    if first > last {
        return 0;
    }
    let count = c_int::try_from(last.abs_diff(first)).ok().and_then(|span| span.checked_add(1));
    let Some(count) = count.filter(|&count| ffi::lua_checkstack(l, count) != 0) else {
        fail(l, c"too many results to unpack");
    };
    for index in first..=last {
        element(l, index);
    }
    count
}

pub(super) unsafe extern "C-unwind" fn select(l: State) -> c_int {
    spend_on_argument(l, 1);
    original(l)
}

/// A merge sort, so equal elements keep their order. Lua's own picks its pivots by the clock.
pub(super) unsafe extern "C-unwind" fn sort(l: State) -> c_int {
    const VALUES: c_int = 3;
    let count = length(l);
    let has_comparison = ffi::lua_isnoneornil(l, 2) == 0;
    if count < 2 {
        return 0;
    }
    if has_comparison {
        ffi::luaL_checktype(l, 2, ffi::LUA_TFUNCTION);
    }
    spend_on_range(l, 1, count, 2 * PER_ELEMENT);
    ffi::lua_settop(l, 2);
    ffi::lua_createtable(l, count as c_int, 0);
    for index in 1..=count {
        element(l, index);
        ffi::lua_rawseti(l, VALUES, index);
    }
    let count = count as usize;
    let scratch = push_scratch::<u32>(l, 2 * count);
    (0..2 * count).for_each(|at| scratch.add(at).write(at as u32 + 1));
    let (order, spare) = slice::from_raw_parts_mut(scratch, 2 * count).split_at_mut(count);
    merge_sort(order, spare, &|a, b| {
        if has_comparison {
            ffi::lua_pushvalue(l, 2);
        }
        ffi::lua_rawgeti(l, VALUES, a.into());
        ffi::lua_rawgeti(l, VALUES, b.into());
        if has_comparison {
            spend(l, 10);
            ffi::lua_call(l, 2, 1);
        } else {
            spend(l, 6 + string_length(l, -1).min(string_length(l, -2)) / BYTES_PER_INSTRUCTION);
            ffi::lua_pushboolean(l, ffi::lua_compare(l, -2, -1, ffi::LUA_OPLT));
        }
        let is_less = ffi::lua_toboolean(l, -1) != 0;
        ffi::lua_settop(l, VALUES + 1);
        is_less
    });
    for (&from, to) in order.iter().zip(1..) {
        keep_watch(l, to);
        ffi::lua_rawgeti(l, VALUES, from.into());
        ffi::lua_seti(l, 1, to);
    }
    0
}

/// Written out because `is_less` may raise, or be no order at all, and Rust's sorts allow neither.
fn merge_sort(items: &mut [u32], spare: &mut [u32], is_less: &impl Fn(u32, u32) -> bool) {
    let middle = items.len() / 2;
    if middle == 0 {
        return;
    }
    merge_sort(&mut items[..middle], spare, is_less);
    merge_sort(&mut items[middle..], spare, is_less);
    spare[..middle].copy_from_slice(&items[..middle]);
    let (mut left, mut right) = (0, middle);
    while left < middle {
        let to = left + right - middle;
        if right < items.len() && is_less(items[right], spare[left]) {
            items[to] = items[right];
            right += 1;
        } else {
            items[to] = spare[left];
            left += 1;
        }
    }
}
