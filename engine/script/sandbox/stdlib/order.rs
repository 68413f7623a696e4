//! `pairs` and `next`: they count up through a list, and follow a snapshot for all other keys.

use std::ffi::c_int;

use mlua::ffi;

use super::original;
use super::snapshot::{self, CLEARED, KEYS, PASSED, Rank, STEP_COST};
use super::snapshot::{comparison_cost, entries, push_snapshot, rank};
use crate::script::sandbox::budget::spend;
use crate::script::sandbox::shared::State;
use crate::script::sandbox::vm;

// The stack during a step, from the table at 1.
const KEY: c_int = 2;
const SNAPSHOT: c_int = 3;
const KEYS_AT: c_int = 4;

unsafe fn user_count(l: State, which: c_int) -> usize {
    ffi::lua_getiuservalue(l, SNAPSHOT, which);
    ffi::lua_tointeger(l, -1) as usize
}

unsafe fn set_user_count(l: State, which: c_int, count: usize) {
    ffi::lua_pushinteger(l, count as i64);
    ffi::lua_setiuservalue(l, SNAPSHOT, which);
}

/// With a table, a key and a snapshot or nil on the stack, pushes the next key and its value.
unsafe fn step(l: State) -> bool {
    if ffi::lua_isnil(l, SNAPSHOT) != 0 {
        return false;
    }
    let entries = entries(l, SNAPSHOT);
    ffi::lua_getiuservalue(l, SNAPSHOT, KEYS);
    let starts = ffi::lua_isnil(l, KEY) != 0;
    let mut at = user_count(l, if starts { CLEARED } else { PASSED });
    let goes_on = starts
        || at > 0 && {
            ffi::lua_rawgeti(l, KEYS_AT, entries[at - 1].1);
            ffi::lua_rawequal(l, -1, KEY) != 0
        };
    if !goes_on {
        spend(l, comparison_cost(l, KEY) * u64::from(entries.len().ilog2() + 1));
        let after = rank(l, KEY);
        at = entries.partition_point(|entry| entry.0 <= after);
    }
    while let Some(&(_, slot)) = entries.get(at) {
        ffi::lua_settop(l, KEYS_AT);
        ffi::lua_rawgeti(l, KEYS_AT, slot);
        spend(l, STEP_COST + comparison_cost(l, -1));
        ffi::lua_pushvalue(l, -1);
        if ffi::lua_rawget(l, 1) != ffi::LUA_TNIL {
            set_user_count(l, PASSED, at + 1);
            break;
        }
        at += 1;
    }
    if starts {
        set_user_count(l, CLEARED, at);
    }
    at < entries.len()
}

/// Checks the arguments of `next`. If the key that follows is the next whole number, pushes it and
/// its value.
unsafe fn step_in_list(l: State) -> bool {
    ffi::luaL_checktype(l, 1, ffi::LUA_TTABLE);
    ffi::lua_settop(l, KEY);
    let index = match ffi::lua_type(l, KEY) {
        ffi::LUA_TNIL => 1,
        ffi::LUA_TNUMBER => match ffi::lua_tointeger(l, KEY).wrapping_add(1) {
            index @ 2.. => index,
            _ => return false,
        },
        _ => return false,
    };
    ffi::lua_pushinteger(l, index);
    let found = ffi::lua_rawgeti(l, 1, index) != ffi::LUA_TNIL;
    if !found {
        ffi::lua_settop(l, KEY);
    }
    found
}

unsafe fn results(l: State, found: bool) -> c_int {
    if found {
        return 2;
    }
    ffi::lua_pushnil(l);
    1
}

pub(in crate::script::sandbox) unsafe extern "C-unwind" fn pairs(l: State) -> c_int {
    ffi::luaL_checkany(l, 1);
    if ffi::luaL_getmetafield(l, 1, c"__pairs".as_ptr()) != ffi::LUA_TNIL {
        ffi::lua_settop(l, 1);
        return original(l);
    }
    ffi::luaL_checktype(l, 1, ffi::LUA_TTABLE);
    ffi::lua_pushvalue(l, 1);
    ffi::lua_pushnil(l);
    ffi::lua_pushcclosure(l, iterate, 2);
    ffi::lua_pushvalue(l, 1);
    ffi::lua_pushnil(l);
    3
}

/// The iterator of `pairs`. Its upvalues are its table and the snapshot that it follows.
unsafe extern "C-unwind" fn iterate(l: State) -> c_int {
    let (table, snapshot) = (ffi::lua_upvalueindex(1), ffi::lua_upvalueindex(2));
    spend(l, STEP_COST);
    // Code may take this function for `next`, and use it on another table or start again.
    if ffi::lua_gettop(l) == 0 || ffi::lua_rawequal(l, 1, table) == 0 {
        return next(l);
    }
    if ffi::lua_isnoneornil(l, KEY) != 0 {
        ffi::lua_pushnil(l);
        ffi::lua_replace(l, snapshot);
    }
    if step_in_list(l) {
        return 2;
    }
    ffi::lua_pushvalue(l, snapshot);
    if ffi::lua_isnil(l, -1) != 0 {
        ffi::lua_pop(l, 1);
        push_snapshot(l, rank(l, KEY));
        ffi::lua_copy(l, -1, snapshot);
    }
    results(l, step(l))
}

pub(in crate::script::sandbox) unsafe extern "C-unwind" fn next(l: State) -> c_int {
    if step_in_list(l) {
        return 2;
    }
    // A test for emptiness between two new keys is not worth a sort.
    if !snapshot::watch(l) && ffi::lua_isnil(l, KEY) != 0 {
        return results(l, push_least(l));
    }
    push_snapshot(l, rank(l, KEY));
    results(l, step(l))
}

/// Pushes the first key of the table at 1 and its value, after one pass that allocates nothing.
unsafe fn push_least(l: State) -> bool {
    let (mut least, mut cost) = (None, 0);
    snapshot::scan(l, || {
        cost += comparison_cost(l, -1);
        let rank = rank(l, -1);
        if least.is_none_or(|least| rank < least) {
            least = Some(rank);
            ffi::lua_copy(l, -1, KEY);
        }
    });
    spend(l, cost);
    ffi::lua_pushvalue(l, KEY);
    ffi::lua_rawget(l, 1);
    least.is_some()
}

/// `rawset`. Lua's own reports a new key even when it adds none, which would cost a traversal that
/// uses it a sort at every step.
pub(in crate::script::sandbox) unsafe extern "C-unwind" fn raw_set(l: State) -> c_int {
    ffi::luaL_checktype(l, 1, ffi::LUA_TTABLE);
    ffi::luaL_checkany(l, 3);
    ffi::lua_pushvalue(l, KEY);
    let keeps_mark = ffi::lua_rawget(l, 1) != ffi::LUA_TNIL && vm::is_marked(l, 1);
    let results = original(l);
    vm::set_mark(l, 1, keeps_mark);
    results
}

/// Replaces the table at 1, the only value on the stack, by a list of its keys and values by turns.
pub(in crate::script::sandbox) unsafe fn flatten(l: State) {
    // Rust can add a key without clearing the mark, so no kept snapshot is trusted here.
    vm::set_mark(l, 1, false);
    ffi::lua_newtable(l);
    push_snapshot(l, Rank::Start);
    if ffi::lua_isnil(l, SNAPSHOT) == 0 {
        ffi::lua_getiuservalue(l, SNAPSHOT, KEYS);
        for (&(_, slot), at) in entries(l, SNAPSHOT).iter().zip((1..).step_by(2)) {
            ffi::lua_rawgeti(l, KEYS_AT, slot);
            ffi::lua_pushvalue(l, -1);
            ffi::lua_rawseti(l, 2, at);
            ffi::lua_rawget(l, 1);
            ffi::lua_rawseti(l, 2, at + 1);
        }
    }
    ffi::lua_copy(l, 2, 1);
    ffi::lua_settop(l, 1);
}
