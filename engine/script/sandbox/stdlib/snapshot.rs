//! The keys of a table, sorted in an order that depends on the keys alone.
//!
//! A snapshot is a userdata of sorted entries. It stays good until its table gains a key, since a
//! traversal skips the keys that have been cleared. One that is needed twice is kept.

use std::ffi::c_int;
use std::slice;

use mlua::ffi;

use crate::script::sandbox::budget::spend;
use crate::script::sandbox::shared::{State, bytes_at, fail, string_length};
use crate::script::sandbox::vm::{self, Secret};
use crate::script::sandbox::{calls, memory};

/// Its address is the registry's key for the weak table of kept snapshots.
static KEPT: u8 = 0;
/// The same, for the metatable of their tables of keys. Were those strong, a cleared key could keep
/// a table, and so its snapshot, and so on: the collector takes a whole pass for each such link.
static WEAK_VALUES: u8 = 0;
pub(super) const STEP_COST: u64 = 6;

// The user values of a snapshot.
/// The table of its keys. One that has been cleared may vanish from it, unless it is a string.
pub(super) const KEYS: c_int = 1;
/// How many entries the last step had passed.
pub(super) const PASSED: c_int = 2;
/// How many of the first entries are known to have been cleared.
pub(super) const CLEARED: c_int = 3;

/// A key's place in the order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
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

/// A key's rank, and its slot in the snapshot's table of keys.
pub(super) type Entry = (Rank, i64);

pub(super) unsafe fn install(l: State) {
    vm::push_secret_key(l, Secret::Mode);
    let mode_key = ffi::lua_gettop(l);
    let push_metatable = |mode| {
        ffi::lua_newtable(l);
        ffi::lua_pushvalue(l, mode_key);
        ffi::lua_pushliteral(l, mode);
        ffi::lua_rawset(l, -3);
    };
    ffi::lua_newtable(l);
    push_metatable(c"k");
    ffi::lua_setmetatable(l, -2);
    ffi::lua_rawsetp(l, ffi::LUA_REGISTRYINDEX, (&raw const KEPT).cast());
    push_metatable(c"v");
    ffi::lua_rawsetp(l, ffi::LUA_REGISTRYINDEX, (&raw const WEAK_VALUES).cast());
    ffi::lua_pop(l, 1);
}

pub(super) unsafe fn rank(l: State, index: c_int) -> Rank {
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

/// What one comparison with the key at `index` may cost.
pub(super) unsafe fn comparison_cost(l: State, index: c_int) -> u64 {
    2 + string_length(l, index) / 64
}

/// Calls `each` with every key of the table at 1 on top of the stack, in Lua's own order.
pub(super) unsafe fn scan(l: State, mut each: impl FnMut()) {
    let mut cost = vm::capacity(l, 1) / 2;
    ffi::lua_pushnil(l);
    while ffi::lua_next(l, 1) != 0 {
        ffi::lua_pop(l, 1);
        if !calls::is_hidden_on_top(l) {
            cost += STEP_COST;
            each();
        }
    }
    spend(l, cost);
}

/// Starts watching the table at 1 for new keys. Tells whether it had gained none since last time.
pub(super) unsafe fn watch(l: State) -> bool {
    if vm::is_marked(l, 1) {
        return true;
    }
    ffi::lua_pushnil(l);
    keep(l);
    ffi::lua_pop(l, 1);
    vm::set_mark(l, 1, true);
    false
}

/// Files the value on top as the snapshot of the table at 1.
unsafe fn keep(l: State) {
    ffi::lua_rawgetp(l, ffi::LUA_REGISTRYINDEX, (&raw const KEPT).cast());
    ffi::lua_pushvalue(l, 1);
    ffi::lua_pushvalue(l, -3);
    ffi::lua_rawset(l, -3);
    ffi::lua_pop(l, 1);
}

/// Pushes a snapshot of the table at 1, or may push nil if no key follows `after`.
pub(super) unsafe fn push_snapshot(l: State, after: Rank) {
    let is_settled = watch(l);
    if is_settled {
        ffi::lua_rawgetp(l, ffi::LUA_REGISTRYINDEX, (&raw const KEPT).cast());
        ffi::lua_pushvalue(l, 1);
        let kept = ffi::lua_rawget(l, -2);
        ffi::lua_remove(l, -2);
        if kept != ffi::LUA_TNIL {
            return;
        }
        ffi::lua_pop(l, 1);
    }
    // A plain list ends here, with nothing allocated.
    let passed = if let Rank::Positive(last) = after { last } else { 0 };
    let (mut count, mut cost, mut goes_on) = (0usize, 0, false);
    scan(l, || {
        count += 1;
        let is_passed =
            ffi::lua_isinteger(l, -1) != 0 && (1..=passed).contains(&ffi::lua_tointeger(l, -1));
        goes_on |= !is_passed;
        cost += if is_passed { 2 } else { comparison_cost(l, -1) };
    });
    if !goes_on {
        return ffi::lua_pushnil(l);
    }
    spend(l, cost * u64::from(count.ilog2() + 2));
    push_sorted(l, count);
    if is_settled {
        keep(l);
    }
}

unsafe fn push_sorted(l: State, count: usize) {
    let entries = ffi::lua_newuserdatauv(l, count * size_of::<Entry>(), CLEARED).cast::<Entry>();
    ffi::lua_createtable(l, count as c_int, 0);
    ffi::lua_rawgetp(l, ffi::LUA_REGISTRYINDEX, (&raw const WEAK_VALUES).cast());
    ffi::lua_setmetatable(l, -2);
    let mut seen = 0;
    scan(l, || {
        seen += 1;
        if seen <= count {
            entries.add(seen - 1).write((rank(l, -1), seen as i64));
            ffi::lua_pushvalue(l, -1);
            ffi::lua_rawseti(l, -3, seen as i64);
        }
    });
    if seen != count {
        fail(l, c"the table changed while its keys were being ordered");
    }
    ffi::lua_setiuservalue(l, -2, KEYS);
    slice::from_raw_parts_mut(entries, count).sort_unstable_by_key(|entry| entry.0);
}

/// The entries of the snapshot at `index`, valid while it stays on the stack.
pub(super) unsafe fn entries<'a>(l: State, index: c_int) -> &'a [Entry] {
    let count = ffi::lua_rawlen(l, index) / size_of::<Entry>();
    slice::from_raw_parts(ffi::lua_touserdata(l, index).cast(), count)
}
