//! Turning text into functions: the level itself, `require` and `load`.

use std::ffi::{CString, c_int};
use std::mem::MaybeUninit;

use mlua::{Error, Function, Lua, Table, Value, ffi};

use super::budget::{self, spend};
use super::reader::Reader;
use super::shared::{Shared, State, bytes_at, fail, push_bytes};
use super::stdlib::library_names;
use super::{charge, chunks, errors, raise, watchdog};
use crate::fault::Origin;
use crate::sources::{File, LARGEST_FILE, decode};

/// What a search of the folders costs.
const PER_SEARCH: u64 = 5000;

const TOO_DEEP: &str = "blocks or expressions are nested too deeply";

// The upvalues of `require`.
/// `package.loaded`: values by module name.
const LOADED: c_int = 1;
const PRELOAD: c_int = 2;
/// Values by file name, so that a script is one module however it is reached.
const BY_FILE: c_int = 3;
/// The chunks that have started to run, by file name.
const STARTED: c_int = 4;
/// A function from a module's name, and whether it must be bundled, to its file's name.
const LOCATE: c_int = 5;
/// A function of the same arguments, to the module's chunk.
const COMPILE: c_int = 6;

/// The registry's `require` for bundled scripts alone, and its tables that every `require` shares.
pub(super) const REQUIRE_BUNDLED: &str = "kugi.require_bundled";
const SHARED: [&str; 2] = ["kugi.by_file", "kugi.started"];

/// Adds the level's `require` and `package`.
pub(super) fn install(lua: &Lua) -> mlua::Result<()> {
    SHARED.iter().try_for_each(|name| lua.set_named_registry_value(name, lua.create_table()?))?;
    lua.set_named_registry_value(REQUIRE_BUNDLED, add_require(lua, &lua.globals(), None)?)
}

/// The environment of a mod and its modules: the globals, but for a `require` and `package` of its own.
pub(super) fn environment_of_mod(lua: &Lua, index: usize) -> mlua::Result<Table> {
    let environment = lua.create_table()?;
    add_require(lua, &environment, Some(index))?;
    let globals = [("__index", lua.globals()), ("__newindex", lua.globals())];
    environment.set_metatable(Some(lua.create_table_from(globals)?))?;
    Ok(environment)
}

/// Returns the form of that `require` for bundled scripts alone.
fn add_require(lua: &Lua, environment: &Table, of_mod: Option<usize>) -> mlua::Result<Function> {
    let (loaded, preload) = (lua.create_table()?, lua.create_table()?);
    let package = lua.create_table_from([("loaded", &loaded), ("preload", &preload)])?;
    // Libraries add to `path` out of habit. It has no effect.
    package.raw_set("path", "")?;
    package.raw_set("config", "/\n;\n?\n!\n-\n")?;
    loaded.raw_set("package", &package)?;
    environment.raw_set("package", package)?;
    for name in library_names().chain(["_G"]) {
        loaded.raw_set(name, lua.globals().raw_get::<Value>(name)?)?;
    }
    let locate = lua.create_function(move |lua, (name, bundled): (mlua::LuaString, bool)| {
        lua.create_string(&*find(lua, &name, bundled, of_mod)?.name)
    })?;
    let own = of_mod.map(|_| environment.clone());
    let compile = lua.create_function(move |lua, (name, bundled): (mlua::LuaString, bool)| {
        let file = find(lua, &name, bundled, of_mod)?;
        compile(lua, &file, own.as_ref().filter(|_| !file.bundled))
    })?;
    let [by_file, started] = SHARED.map(|name| lua.named_registry_value::<Table>(name));
    let upvalues = (loaded, preload, by_file?, started?, locate, compile);
    // SAFETY: `exec_raw` protects the call, with the upvalues as the only values on the stack.
    let close = |function: ffi::lua_CFunction| unsafe {
        lua.exec_raw::<Function>(upvalues.clone(), |l| ffi::lua_pushcclosure(l, function, COMPILE))
    };
    environment.raw_set("require", Value::Function(close(require)?))?;
    close(require_bundled)
}

fn find(
    lua: &Lua,
    name: &mlua::LuaString,
    bundled: bool,
    of_mod: Option<usize>,
) -> mlua::Result<File> {
    let name = name.to_string_lossy();
    let found = {
        let mut sources = super::shared(lua).sources.borrow_mut();
        match of_mod {
            _ if bundled => sources.bundled_module(&name),
            Some(index) => sources.module_of_mod(index, &name),
            None => sources.module(&name),
        }
    };
    charge(lua, PER_SEARCH + found.as_ref().map_or(name.len(), |file| file.text.len()) as u64)?;
    found.map_err(|error| raise(lua, error.to_string()))
}

pub(super) fn compile(
    lua: &Lua,
    file: &File,
    environment: Option<&Table>,
) -> mlua::Result<Function> {
    let shared = super::shared(lua);
    charge(lua, shared.meter.compiling(file.text.len()))?;
    let name = shared.chunks.borrow_mut().add(file);
    let name = CString::new(name).map_err(Error::external)?;
    let mut reader = Reader::new(shared, file.text.as_bytes());
    // SAFETY: `exec_raw` protects the call, and `load` leaves a function or a message.
    let compiled: Value = unsafe {
        lua.exec_raw((), |l| {
            if reader.load(l, name.as_ptr(), c"t") == ffi::LUA_ERRMEM {
                errors::out_of_memory(shared);
            }
        })?
    };
    let at = |line| Origin::new(file.name.clone(), line);
    if reader.was_cut_short {
        shared.meter.stop_with(|| at(reader.line()).fault(watchdog::COMPLAINT));
    }
    if let Some(fault) = shared.meter.reason() {
        return Err(Error::external(fault));
    }
    let Value::Function(chunk) = compiled else {
        let message = compiled.as_string().map(|text| text.to_string_lossy()).unwrap_or_default();
        let message = message.lines().next().unwrap_or_default();
        let chunks = shared.chunks.borrow();
        let (line, message) =
            chunks.split(message, &file.name).map_or((0, message), |(_, line, rest)| (line, rest));
        let message = decode::explain_syntax(&file.text, line, message)
            .unwrap_or_else(|| errors::abridged(message).replace("C stack overflow", TOO_DEEP));
        return Err(Error::external(at(line).fault(message)));
    };
    let Some(environment) = environment else { return Ok(chunk) };
    // SAFETY: `exec_raw` protects the call. A chunk's one upvalue is its environment.
    unsafe {
        lua.exec_raw((chunk, environment), |l| {
            ffi::lua_setupvalue(l, 1, 1);
        })
    }
}

/// A bundled script requires only bundled scripts, so that no file of the user's can break it by
/// sharing a name with one of its helpers.
unsafe extern "C-unwind" fn require(l: State) -> c_int {
    if chunks::called_from_bundled(l, Shared::of(l)) {
        return require_bundled(l);
    }
    spend(l, 10 + bytes_at(l, 1).len() as u64);
    ffi::lua_settop(l, 1);
    if get(l, LOADED, 1) != ffi::LUA_TNIL && ffi::lua_toboolean(l, -1) != 0 {
        return 1;
    }
    // A module is unloaded by clearing its entry, or has never been loaded by this name.
    ffi::lua_settop(l, 1);
    if get(l, PRELOAD, 1) == ffi::LUA_TFUNCTION {
        ffi::lua_pushvalue(l, 1);
        ffi::lua_call(l, 1, 1);
        settle_value(l);
    } else {
        ffi::lua_settop(l, 1);
        push_module(l, false);
    }
    set(l, LOADED, 1);
    1
}

unsafe extern "C-unwind" fn require_bundled(l: State) -> c_int {
    bytes_at(l, 1);
    ffi::lua_settop(l, 1);
    push_module(l, true);
    1
}

/// Pushes the entry of an upvalue's table for the key at `key`, and returns its type.
unsafe fn get(l: State, table: c_int, key: c_int) -> c_int {
    ffi::lua_pushvalue(l, key);
    ffi::lua_rawget(l, ffi::lua_upvalueindex(table))
}

/// Stores the value on top, and leaves it there.
unsafe fn set(l: State, table: c_int, key: c_int) {
    ffi::lua_pushvalue(l, key);
    ffi::lua_pushvalue(l, -2);
    ffi::lua_rawset(l, ffi::lua_upvalueindex(table));
}

/// A module that returns nothing stands for what it put in `package.loaded`, or else for `true`.
unsafe fn settle_value(l: State) {
    if ffi::lua_isnil(l, -1) != 0 && get(l, LOADED, 1) == ffi::LUA_TNIL {
        ffi::lua_pushboolean(l, 1);
    }
}

/// Pushes the value of the module named at 1, the only value on the stack.
unsafe fn push_module(l: State, bundled: bool) {
    const FILE: c_int = 2;
    let ask = |upvalue| {
        ffi::lua_pushvalue(l, ffi::lua_upvalueindex(upvalue));
        ffi::lua_pushvalue(l, 1);
        ffi::lua_pushboolean(l, bundled.into());
        ffi::lua_call(l, 2, 1);
    };
    ask(LOCATE);
    let is_bundled = {
        let name = String::from_utf8_lossy(bytes_at(l, FILE));
        Shared::of(l).chunks.borrow().named(&name).is_some_and(|file| file.bundled)
    };
    if is_bundled && get(l, BY_FILE, FILE) != ffi::LUA_TNIL {
        return;
    }
    if get(l, STARTED, FILE) == ffi::LUA_TFUNCTION && is_running(l) {
        let message = c"circular require: module '%s' is still loading";
        ffi::luaL_error(l, message.as_ptr(), ffi::lua_tostring(l, 1));
    }
    ask(COMPILE);
    set(l, STARTED, FILE);
    ffi::lua_pushvalue(l, 1);
    ffi::lua_pushvalue(l, FILE);
    ffi::lua_call(l, 2, 1);
    settle_value(l);
    set(l, BY_FILE, FILE);
}

/// Whether the function on top of the stack has been called and has not returned.
unsafe fn is_running(l: State) -> bool {
    let found = chunks::find_frame(l, |frame| {
        ffi::lua_getinfo(l, c"f".as_ptr(), frame);
        let same = ffi::lua_rawequal(l, -1, -2) != 0;
        ffi::lua_pop(l, 1);
        same.then_some(())
    });
    found.is_some()
}

/// `load`, for text alone.
pub(super) unsafe extern "C-unwind" fn load(l: State) -> c_int {
    let has_environment = ffi::lua_isnone(l, 4) == 0;
    ffi::lua_settop(l, 4);
    let mut name = ffi::luaL_optstring(l, 2, std::ptr::null());
    if ffi::lua_isstring(l, 1) == 0 {
        ffi::luaL_checktype(l, 1, ffi::LUA_TFUNCTION);
        ffi::lua_pushcfunction(l, read_pieces);
        ffi::lua_pushvalue(l, 1);
        let status = ffi::lua_pcall(l, 1, 1, 0);
        if status != ffi::LUA_OK {
            return not_loaded(l, status);
        }
        ffi::lua_replace(l, 1);
        if name.is_null() {
            name = c"=(load)".as_ptr();
        }
    }
    let text = bytes_at(l, 1);
    if text.len() > LARGEST_FILE {
        fail(l, c"the script is over the limit of 32 MB");
    }
    spend(l, Shared::of(l).meter.compiling(text.len()));
    if name.is_null() {
        name = text.as_ptr().cast();
    }
    // Names that start with `@` are kept for files, so that no chunk can pose as one.
    if name.read() as u8 == b'@' {
        name = ffi::lua_pushfstring(l, c"=%s".as_ptr(), name.add(1));
    }
    let allows_text = ffi::lua_isnil(l, 3) != 0 || bytes_at(l, 3).contains(&b't');
    let mode = if allows_text { c"t" } else { c"" };
    let mut reader = Reader::new(Shared::of(l), text);
    let status = reader.load(l, name, mode);
    if reader.was_cut_short {
        budget::stop_as_stuck(l, Shared::of(l));
        budget::raise_stop(l);
    }
    if status != ffi::LUA_OK {
        return not_loaded(l, status);
    }
    if has_environment {
        ffi::lua_pushvalue(l, 4);
        ffi::lua_setupvalue(l, -2, 1);
    }
    1
}

unsafe fn not_loaded(l: State, status: c_int) -> c_int {
    errors::pass_on_limits(l, status);
    errors::make_plain(l);
    ffi::lua_pushnil(l);
    ffi::lua_insert(l, -2);
    2
}

/// Joins what the reader function at 1 returns.
unsafe extern "C-unwind" fn read_pieces(l: State) -> c_int {
    let mut buffer = MaybeUninit::uninit();
    let buffer = buffer.as_mut_ptr();
    ffi::luaL_buffinit(l, buffer);
    while ffi::luaL_bufflen(buffer) <= LARGEST_FILE {
        spend(l, 20);
        ffi::lua_pushvalue(l, 1);
        ffi::lua_call(l, 0, 1);
        if ffi::lua_isnil(l, -1) != 0 {
            ffi::lua_pop(l, 1);
            push_bytes(l, b"");
        } else if ffi::lua_isstring(l, -1) == 0 {
            fail(l, c"reader function must return a string");
        }
        let is_last = bytes_at(l, -1).is_empty();
        ffi::luaL_addvalue(buffer);
        if is_last {
            break;
        }
    }
    ffi::luaL_pushresult(buffer);
    1
}
