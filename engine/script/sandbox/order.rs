//! `pairs` and `next` in an order that depends on the keys alone.
//!
//! A traversal counts up through the list part for free. For the other keys it takes a sorted
//! snapshot once, and skips those that have been cleared since.

use std::ffi::{CStr, c_int};
use std::slice;

use mlua::ffi;

use super::budget::spend;
use super::memory;
use super::shared::{Shared, State, bytes_at, fail, string_length};

/// The registry's table of the snapshots that `next` is working through, by table.
const TRAVERSALS: &CStr = c"kugi.traversals";
/// Abandoned traversals keep their tables alive, so all are dropped when there are this many.
const MOST_TRAVERSALS: u32 = 256;
const SCAN_COST: u64 = 6;

/// A key's place in the order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Start,
    Positive(i64),
    /// The bits of any other number, made to sort by value, and the integer that they may round.
    Number(i64, i64),
    /// Borrowed from Lua, for as long as the key is reachable.
    Text(&'static [u8]),
    Boolean(bool),
    /// The answer of `__order`, then the serial.
    Handle(i64, u64),
    /// One of the few objects that exist before any level runs: its type and address.
    Builtin(c_int, usize),
    Object(u64),
}

unsafe fn rank(l: State, index: c_int) -> Rank {
    let by_value = |number: f64| {
        let bits = number.to_bits() as i64;
        if bits < 0 { bits ^ i64::MAX } else { bits }
    };
    match ffi::lua_type(l, index) {
        ffi::LUA_TNIL => Rank::Start,
        ffi::LUA_TSTRING => Rank::Text(bytes_at(l, index)),
        ffi::LUA_TBOOLEAN => Rank::Boolean(ffi::lua_toboolean(l, index) != 0),
        ffi::LUA_TNUMBER => {
            let mut is_whole = 0;
            match ffi::lua_tointegerx(l, index, &mut is_whole) {
                _ if is_whole == 0 => Rank::Number(by_value(ffi::lua_tonumber(l, index)), 0),
                whole @ 1.. => Rank::Positive(whole),
                whole => Rank::Number(by_value(whole as f64), whole),
            }
        }
        kind => {
            let index = ffi::lua_absindex(l, index);
            let Some(serial) = memory::serial(l, index) else {
                return Rank::Builtin(kind, ffi::lua_topointer(l, index).addr());
            };
            if kind != ffi::LUA_TUSERDATA || ffi::luaL_callmeta(l, index, c"__order".as_ptr()) == 0
            {
                return Rank::Object(serial);
            }
            spend(l, 20);
            let order = ffi::lua_tointeger(l, -1);
            ffi::lua_pop(l, 1);
            Rank::Handle(order, serial)
        }
    }
}

/// An entry of a snapshot: a key's rank, and its slot in the snapshot's table of keys.
type Entry = (Rank, i64);

/// What one comparison with the key at `index` may cost.
unsafe fn comparison_cost(l: State, index: c_int) -> u64 {
    2 + string_length(l, index) / 64
}

/// Pushes a snapshot of the keys that follow `after`, or nil if there are none. It is a userdata
/// of sorted entries, whose user values are the table of keys and the number of entries passed.
unsafe fn push_snapshot(l: State, table: c_int, after: Rank) {
    let passed = if let Rank::Positive(last) = after { last } else { 0 };
    let is_wanted =
        || ffi::lua_isinteger(l, -1) == 0 || !(1..=passed).contains(&ffi::lua_tointeger(l, -1));
    let (mut count, mut cost) = (0usize, 0);
    let mut scanned = 0;
    ffi::lua_pushnil(l);
    while ffi::lua_next(l, table) != 0 {
        ffi::lua_pop(l, 1);
        scanned += SCAN_COST;
        if is_wanted() {
            count += 1;
            cost += comparison_cost(l, -1);
        }
    }
    spend(l, scanned + cost * u64::from(count.max(1).ilog2() + 4));
    if count == 0 {
        return ffi::lua_pushnil(l);
    }
    let entries = ffi::lua_newuserdatauv(l, count * size_of::<Entry>(), 2).cast::<Entry>();
    ffi::lua_createtable(l, count as c_int, 0);
    let mut filled = 0;
    ffi::lua_pushnil(l);
    while ffi::lua_next(l, table) != 0 {
        ffi::lua_pop(l, 1);
        if filled < count && is_wanted() {
            entries.add(filled).write((rank(l, -1), filled as i64 + 1));
            filled += 1;
            ffi::lua_pushvalue(l, -1);
            ffi::lua_rawseti(l, -3, filled as i64);
        }
    }
    if filled < count {
        fail(l, c"the table changed while its keys were being ordered");
    }
    ffi::lua_setiuservalue(l, -2, 1);
    slice::from_raw_parts_mut(entries, count).sort_unstable_by_key(|entry| entry.0);
}

unsafe fn entries<'a>(l: State, snapshot: c_int) -> &'a [Entry] {
    let count = ffi::lua_rawlen(l, snapshot) / size_of::<Entry>();
    slice::from_raw_parts(ffi::lua_touserdata(l, snapshot).cast(), count)
}

/// With a table, a key and a snapshot or nil on the stack, pushes the next key and its value.
unsafe fn step(l: State) -> bool {
    const SNAPSHOT: c_int = 3;
    const KEYS: c_int = 4;
    if ffi::lua_isnil(l, SNAPSHOT) != 0 {
        return false;
    }
    let entries = entries(l, SNAPSHOT);
    ffi::lua_getiuservalue(l, SNAPSHOT, 1);
    ffi::lua_getiuservalue(l, SNAPSHOT, 2);
    let mut passed = ffi::lua_tointeger(l, -1) as usize;
    let goes_on = passed > 0 && {
        ffi::lua_rawgeti(l, KEYS, entries[passed - 1].1);
        ffi::lua_rawequal(l, -1, 2) != 0
    };
    if !goes_on {
        spend(l, comparison_cost(l, 2) * u64::from(entries.len().ilog2() + 1));
        let after = rank(l, 2);
        passed = entries.partition_point(|entry| entry.0 <= after);
    }
    for &(_, slot) in &entries[passed..] {
        passed += 1;
        ffi::lua_settop(l, KEYS);
        ffi::lua_rawgeti(l, KEYS, slot);
        spend(l, SCAN_COST + comparison_cost(l, -1));
        ffi::lua_pushvalue(l, -1);
        if ffi::lua_rawget(l, 1) != ffi::LUA_TNIL {
            ffi::lua_pushinteger(l, passed as i64);
            ffi::lua_setiuservalue(l, SNAPSHOT, 2);
            return true;
        }
    }
    false
}

/// Checks the arguments of `next`. If the key that follows is the next whole number, pushes it and
/// its value.
unsafe fn step_in_list(l: State) -> bool {
    ffi::luaL_checktype(l, 1, ffi::LUA_TTABLE);
    ffi::lua_settop(l, 2);
    let index = match ffi::lua_type(l, 2) {
        ffi::LUA_TNIL => 1,
        ffi::LUA_TNUMBER => match ffi::lua_tointeger(l, 2) {
            last @ 1..i64::MAX => last + 1,
            _ => return false,
        },
        _ => return false,
    };
    ffi::lua_pushinteger(l, index);
    let found = ffi::lua_rawgeti(l, 1, index) != ffi::LUA_TNIL;
    if !found {
        ffi::lua_settop(l, 2);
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

pub(super) unsafe extern "C-unwind" fn pairs(l: State) -> c_int {
    ffi::luaL_checkany(l, 1);
    if ffi::luaL_getmetafield(l, 1, c"__pairs".as_ptr()) != ffi::LUA_TNIL {
        ffi::lua_settop(l, 1);
        return super::library::original(l);
    }
    ffi::luaL_checktype(l, 1, ffi::LUA_TTABLE);
    ffi::lua_pushvalue(l, 1);
    ffi::lua_pushnil(l);
    ffi::lua_pushcclosure(l, iterate, 2);
    ffi::lua_pushvalue(l, 1);
    ffi::lua_pushnil(l);
    3
}

/// The iterator of `pairs`. Its upvalues are its table and a snapshot of it.
unsafe extern "C-unwind" fn iterate(l: State) -> c_int {
    let (table, snapshot) = (ffi::lua_upvalueindex(1), ffi::lua_upvalueindex(2));
    // Code may take this function for `next`, and use it on another table or start again.
    if ffi::lua_rawequal(l, 1, table) == 0 {
        return next(l);
    }
    if ffi::lua_isnoneornil(l, 2) != 0 {
        ffi::lua_pushnil(l);
        ffi::lua_replace(l, snapshot);
    }
    spend(l, SCAN_COST);
    if step_in_list(l) {
        return 2;
    }
    ffi::lua_pushvalue(l, snapshot);
    if ffi::lua_isnil(l, -1) != 0 {
        ffi::lua_pop(l, 1);
        push_snapshot(l, 1, rank(l, 2));
        ffi::lua_copy(l, -1, snapshot);
    }
    results(l, step(l))
}

pub(super) unsafe extern "C-unwind" fn next(l: State) -> c_int {
    if ffi::lua_isnoneornil(l, 2) != 0 {
        ffi::luaL_checktype(l, 1, ffi::LUA_TTABLE);
        // Keys may have been added since the last traversal.
        forget_traversal(l);
        return results(l, step_in_list(l) || push_least(l));
    }
    if step_in_list(l) {
        return 2;
    }
    ffi::luaL_getsubtable(l, ffi::LUA_REGISTRYINDEX, TRAVERSALS.as_ptr());
    ffi::lua_pushvalue(l, 1);
    if ffi::lua_rawget(l, 3) == ffi::LUA_TNIL {
        ffi::lua_settop(l, 2);
        push_snapshot(l, 1, Rank::Start);
        remember_traversal(l);
    } else {
        ffi::lua_remove(l, 3);
    }
    let found = step(l);
    if !found {
        forget_traversal(l);
    }
    results(l, found)
}

/// Files the snapshot at 3 under the table at 1.
unsafe fn remember_traversal(l: State) {
    if ffi::lua_isnil(l, 3) != 0 {
        return;
    }
    let count = &Shared::of(l).traversals;
    if count.get() >= MOST_TRAVERSALS {
        ffi::lua_pushnil(l);
        ffi::lua_setfield(l, ffi::LUA_REGISTRYINDEX, TRAVERSALS.as_ptr());
        count.set(0);
    }
    ffi::luaL_getsubtable(l, ffi::LUA_REGISTRYINDEX, TRAVERSALS.as_ptr());
    ffi::lua_pushvalue(l, 1);
    ffi::lua_pushvalue(l, 3);
    ffi::lua_rawset(l, -3);
    ffi::lua_pop(l, 1);
    count.set(count.get() + 1);
}

unsafe fn forget_traversal(l: State) {
    let count = &Shared::of(l).traversals;
    if count.get() == 0 {
        return;
    }
    ffi::luaL_getsubtable(l, ffi::LUA_REGISTRYINDEX, TRAVERSALS.as_ptr());
    ffi::lua_pushvalue(l, 1);
    if ffi::lua_rawget(l, -2) != ffi::LUA_TNIL {
        ffi::lua_pushvalue(l, 1);
        ffi::lua_pushnil(l);
        ffi::lua_rawset(l, -4);
        count.set(count.get() - 1);
    }
    ffi::lua_pop(l, 2);
}

/// Pushes the first key of the table at 1 and its value, after one pass that allocates nothing.
unsafe fn push_least(l: State) -> bool {
    let mut least = None;
    let mut cost = 0;
    ffi::lua_pushnil(l);
    while ffi::lua_next(l, 1) != 0 {
        ffi::lua_pop(l, 1);
        cost += SCAN_COST + comparison_cost(l, -1);
        let rank = rank(l, -1);
        if least.is_none_or(|least| rank < least) {
            least = Some(rank);
            ffi::lua_copy(l, -1, 2);
        }
    }
    spend(l, cost);
    ffi::lua_pushvalue(l, 2);
    ffi::lua_rawget(l, 1);
    least.is_some()
}

/// Pushes a list of the keys and values of the table at `table`, by turns and in order.
pub(super) unsafe fn push_entries(l: State, table: c_int) {
    push_snapshot(l, table, Rank::Start);
    let snapshot = ffi::lua_gettop(l);
    if ffi::lua_isnil(l, snapshot) != 0 {
        ffi::lua_newtable(l);
    } else {
        let entries = entries(l, snapshot);
        ffi::lua_createtable(l, 2 * entries.len() as c_int, 0);
        ffi::lua_getiuservalue(l, snapshot, 1);
        for (&(_, slot), at) in entries.iter().zip((1..).step_by(2)) {
            ffi::lua_rawgeti(l, -1, slot);
            ffi::lua_pushvalue(l, -1);
            ffi::lua_rawget(l, table);
            ffi::lua_rawseti(l, snapshot + 1, at + 1);
            ffi::lua_rawseti(l, snapshot + 1, at);
        }
        ffi::lua_pop(l, 1);
    }
    ffi::lua_remove(l, snapshot);
}
