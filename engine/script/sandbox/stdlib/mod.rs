//! The allow-list: every global that a level can reach, and how each function is billed.

pub(super) mod coroutines;
mod metatables;
mod numbers;
pub(super) mod order;
mod pattern;
mod search;
mod snapshot;
mod strings;
mod tables;

use std::ffi::{CStr, c_int};

use mlua::{Lua, ffi};

use super::budget::{BYTES_PER_INSTRUCTION, SHORT_STRING, raise_stop};
use super::shared::{Shared, State, string_length};
use super::{errors, modules, names};

type Native = ffi::lua_CFunction;

/// A function's name, its meter, and our code for it unless Lua's own will do.
type Entry = (&'static CStr, Native, Option<Native>);

/// Bills for the length of every string argument, which is read as text or as a number.
const READS: Native = metered::<0, { c_int::MAX }>;
/// Billed as [`READS`] is, but the first argument is passed over, or billed for as far as it is read.
const READS_REST: Native = metered::<1, { c_int::MAX }>;
const READS_FROM_THIRD: Native = metered::<2, { c_int::MAX }>;
const READS_KEY: Native = metered::<1, 2>;
/// Bills for the number of arguments and results alone.
const PASSES: Native = metered::<0, 0>;

const BASE: &[Entry] = &[
    (c"assert", PASSES, None),
    (c"collectgarbage", READS, Some(metatables::collect_garbage)),
    (c"error", READS, None),
    (c"getmetatable", PASSES, Some(metatables::get_metatable)),
    (c"ipairs", PASSES, None),
    (c"load", READS, Some(modules::load)),
    (c"next", PASSES, Some(order::next)),
    (c"pairs", PASSES, Some(order::pairs)),
    (c"pcall", PASSES, Some(errors::pcall)),
    (c"print", PASSES, Some(names::print)),
    (c"rawequal", READS_REST, None),
    (c"rawget", READS_KEY, None),
    (c"rawlen", PASSES, None),
    (c"rawset", READS_KEY, Some(order::raw_set)),
    (c"select", PASSES, Some(tables::select)),
    (c"setmetatable", PASSES, Some(metatables::set_metatable)),
    (c"tonumber", READS, None),
    (c"tostring", PASSES, Some(names::tostring)),
    (c"type", PASSES, None),
    (c"warn", READS, None),
    (c"xpcall", PASSES, Some(errors::xpcall)),
];

const COROUTINE: &[Entry] = &[
    (c"close", PASSES, Some(coroutines::close)),
    (c"create", PASSES, Some(coroutines::create)),
    (c"isyieldable", PASSES, None),
    (c"resume", PASSES, Some(coroutines::resume)),
    (c"running", PASSES, None),
    (c"status", PASSES, None),
    (c"wrap", PASSES, Some(coroutines::wrap)),
    (c"yield", PASSES, None),
];

const DEBUG: &[Entry] = &[(c"traceback", READS, Some(errors::traceback))];

const MATH: &[Entry] = &[
    (c"abs", READS, None),
    (c"acos", READS, Some(numbers::acos)),
    (c"asin", READS, Some(numbers::asin)),
    (c"atan", READS, Some(numbers::atan)),
    (c"ceil", READS, None),
    (c"cos", READS, Some(numbers::cos)),
    (c"deg", READS, None),
    (c"exp", READS, Some(numbers::exp)),
    (c"floor", READS, None),
    (c"fmod", READS, None),
    (c"log", READS, Some(numbers::log)),
    (c"max", READS, None),
    (c"min", READS, None),
    (c"modf", READS, None),
    (c"rad", READS, None),
    (c"random", READS, Some(numbers::random)),
    (c"randomseed", READS, Some(numbers::random_seed)),
    (c"sin", READS, Some(numbers::sin)),
    (c"sqrt", READS, None),
    (c"tan", READS, Some(numbers::tan)),
    (c"tointeger", READS, None),
    (c"type", PASSES, None),
    (c"ult", READS, None),
    // Left from older versions of Lua, and still used by common libraries.
    (c"atan2", READS, Some(numbers::atan)),
    (c"pow", READS, Some(numbers::pow)),
];

const OS: &[Entry] = &[
    (c"clock", PASSES, Some(numbers::clock)),
    (c"difftime", READS, None),
    (c"time", PASSES, Some(numbers::time)),
];

const STRING: &[Entry] = &[
    (c"byte", READS_REST, None),
    (c"char", READS, None),
    (c"find", READS_REST, Some(search::find)),
    (c"format", READS, Some(strings::format)),
    (c"gmatch", READS_REST, Some(search::gmatch)),
    (c"gsub", READS_REST, Some(search::gsub)),
    (c"len", PASSES, None),
    (c"lower", READS, None),
    (c"match", READS_REST, Some(search::first_match)),
    (c"pack", READS, Some(strings::pack)),
    (c"packsize", READS, Some(strings::pack)),
    (c"rep", READS, Some(strings::rep)),
    (c"reverse", READS, None),
    (c"sub", READS_REST, None),
    (c"unpack", READS_FROM_THIRD, Some(strings::unpack)),
    (c"upper", READS, None),
];

/// Arithmetic on strings reads them as numbers.
const STRING_METHODS: &[Entry] = &[
    (c"__add", READS, None),
    (c"__div", READS, None),
    (c"__idiv", READS, None),
    (c"__mod", READS, None),
    (c"__mul", READS, None),
    (c"__pow", READS, None),
    (c"__sub", READS, None),
    (c"__unm", READS, None),
];

const TABLE: &[Entry] = &[
    (c"concat", READS, Some(tables::concat)),
    (c"insert", PASSES, Some(tables::insert)),
    (c"move", READS, Some(tables::move_range)),
    (c"pack", PASSES, None),
    (c"remove", READS, Some(tables::remove)),
    (c"sort", PASSES, Some(tables::sort)),
    (c"unpack", READS, Some(tables::unpack)),
];

const UTF8: &[Entry] = &[
    (c"char", READS, None),
    (c"codepoint", READS_REST, Some(strings::codepoint)),
    (c"codes", PASSES, Some(strings::codes)),
    (c"len", READS_REST, Some(strings::utf8_length)),
    (c"offset", READS_REST, Some(strings::offset)),
];

const LIBRARIES: &[(&CStr, Native, &[Entry], &[&CStr])] = &[
    (c"coroutine", ffi::luaopen_coroutine, COROUTINE, &[]),
    (c"debug", ffi::luaopen_debug, DEBUG, &[]),
    (c"math", ffi::luaopen_math, MATH, &[c"huge", c"maxinteger", c"mininteger", c"pi"]),
    (c"os", ffi::luaopen_os, OS, &[]),
    (c"string", ffi::luaopen_string, STRING, &[]),
    (c"table", ffi::luaopen_table, TABLE, &[]),
    (c"utf8", ffi::luaopen_utf8, UTF8, &[c"charpattern"]),
];

/// The names of the library tables among the globals.
pub(super) fn library_names() -> impl Iterator<Item = &'static str> {
    LIBRARIES.iter().filter_map(|(name, ..)| name.to_str().ok())
}

pub(super) fn install(lua: &Lua) -> mlua::Result<()> {
    let globals = lua.globals();
    let base = lua.create_table()?;
    super::for_each(&globals, |name, value| base.raw_set(name, value))?;
    globals.clear()?;
    // SAFETY: `exec_raw` protects the call, with the two tables at 1 and 2.
    unsafe { lua.exec_raw((base, globals), |l| fill_globals(l)) }
}

unsafe fn fill_globals(l: State) {
    const BASE_AT: c_int = 1;
    const GLOBALS_AT: c_int = 2;
    coroutines::clear_mark(l);
    snapshot::install(l);
    copy(l, BASE_AT, GLOBALS_AT, BASE, &[c"_G", c"_VERSION"]);
    for &(name, open, entries, constants) in LIBRARIES {
        ffi::lua_pushcfunction(l, open);
        ffi::lua_call(l, 0, 1);
        ffi::lua_createtable(l, 0, (entries.len() + constants.len()) as c_int);
        copy(l, 3, 4, entries, constants);
        ffi::lua_setfield(l, GLOBALS_AT, name.as_ptr());
        ffi::lua_settop(l, 2);
    }
    ffi::lua_pushliteral(l, c"");
    ffi::lua_getmetatable(l, 3);
    copy(l, 4, 4, STRING_METHODS, &[]);
    ffi::lua_getfield(l, GLOBALS_AT, c"string".as_ptr());
    ffi::lua_setfield(l, 4, c"__index".as_ptr());
    // Error messages search this table for a function's name: slowly, and in no fixed order.
    ffi::lua_newtable(l);
    ffi::lua_setfield(l, ffi::LUA_REGISTRYINDEX, ffi::LUA_LOADED_TABLE);
    ffi::lua_settop(l, 0);
}

/// Puts the allowed part of one of Lua's libraries into the table at `to`.
unsafe fn copy(l: State, from: c_int, to: c_int, entries: &[Entry], constants: &[&CStr]) {
    for &(name, meter, ours) in entries {
        ffi::lua_getfield(l, from, name.as_ptr());
        match ours {
            Some(ours) => ffi::lua_pushcfunction(l, ours),
            None => ffi::lua_pushvalue(l, -1),
        }
        ffi::lua_pushcclosure(l, meter, 2);
        ffi::lua_setfield(l, to, name.as_ptr());
    }
    for name in constants {
        ffi::lua_getfield(l, from, name.as_ptr());
        ffi::lua_setfield(l, to, name.as_ptr());
    }
}

/// Runs a C function held in an upvalue within this frame, so that errors name the right caller.
unsafe fn run_upvalue(l: State, upvalue: c_int) -> c_int {
    ffi::lua_tocfunction(l, ffi::lua_upvalueindex(upvalue)).map_or(0, |function| function(l))
}

/// Runs Lua's own version of the library function that is being called.
pub(super) unsafe fn original(l: State) -> c_int {
    run_upvalue(l, 1)
}

/// Bills for a call, and for the strings among its arguments after `SKIPPED` and up to `LAST`.
unsafe extern "C-unwind" fn metered<const SKIPPED: c_int, const LAST: c_int>(l: State) -> c_int {
    const PER_CALL: u64 = 6;
    let meter = &Shared::of(l).meter;
    let count = ffi::lua_gettop(l);
    let mut cost = PER_CALL + count as u64;
    if meter.longest_string.get() > SHORT_STRING {
        let bytes: u64 =
            (SKIPPED..count.min(LAST)).map(|before| string_length(l, before + 1)).sum();
        cost += bytes / (BYTES_PER_INSTRUCTION / 2);
    }
    if !meter.bill(cost) {
        raise_stop(l);
    }
    let results = run_upvalue(l, 2);
    meter.bill(results as u64);
    results
}
