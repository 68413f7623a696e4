//! The commonest callback, and the commonest reads and writes of a handle, straight on Lua's stack.
//!
//! Going through mlua costs several times the work itself. These functions serve numbers, switches
//! and a script's own values on live handles, and leave the rest, every error too, to the full ones.

use std::ffi::{c_int, c_void};
use std::rc::Rc;

use mlua::{AnyUserData, Function, Lua, LuaString, RegistryKey, Table, Value as LuaValue, ffi};

use super::callbacks::Hook;
use super::{Bindings, effort_cost, sandbox};
use crate::fault::Fault;
use crate::world::Thing;
use crate::world::schema::field::{Field, Initial, Key, Type};
use crate::world::schema::value::{Value, whole};

type State = *mut ffi::lua_State;

/// A table that is also in Lua's registry, from where its entries are quickest to reach.
pub(super) struct Shelf {
    pub table: Table,
    key: RegistryKey,
}

impl Shelf {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        let table = lua.create_table()?;
        Ok(Self { key: lua.create_registry_value(&table)?, table })
    }

    /// Pushes the table, and above it one of its entries.
    ///
    /// # Safety
    ///
    /// `l` is a thread of the shelf's state, with room for two values.
    #[inline]
    unsafe fn push(&self, l: State, index: usize) {
        // SAFETY: raw reads cannot raise.
        unsafe {
            ffi::lua_rawgeti(l, ffi::LUA_REGISTRYINDEX, self.key.id().into());
            ffi::lua_rawgeti(l, -1, index as i64);
        }
    }
}

impl Bindings {
    /// Calls a part's only `on_hit`, with the handles that it and `other` already have.
    #[inline]
    pub(super) fn hit_quickly(
        &self,
        lua: &Lua,
        slot: usize,
        other: Thing,
    ) -> Result<(), (Option<Function>, Fault)> {
        let (handles, index) = self.handles.place(other);
        assert!(lua.owns_registry_value(&handles.key));
        // SAFETY: the shelves are of this state. This takes six slots, only reads raw, and leaves a function on top.
        unsafe {
            sandbox::call_pushed(lua, |l| {
                handles.push(l, index);
                self.callbacks.hooks[Hook::Hit as usize].push(l, slot + 1);
                ffi::lua_rawgeti(l, -1, 2);
                ffi::lua_rawgeti(l, -2, 1);
                [-2, -5]
            })
        }
    }
}

/// The address by which the accessors know a string, which is not the one that mlua tells.
pub(super) fn address_of(lua: &Lua, name: &LuaString) -> mlua::Result<*const c_void> {
    let mut address = std::ptr::null();
    // SAFETY: `exec_raw` leaves only the string on the stack.
    unsafe { lua.exec_raw::<()>(name, |l| address = ffi::lua_topointer(l, 1))? };
    Ok(address)
}

/// Makes `__index` and `__newindex`. Each closure holds a full function, which keeps `bindings` alive.
pub(super) fn accessors(lua: &Lua, bindings: &Rc<Bindings>) -> mlua::Result<[Function; 2]> {
    // This also checks that the state is a sandbox, which the closures bill.
    sandbox::charge(lua, 0)?;
    let [reader, writer] = [(); 2].map(|()| Rc::clone(bindings));
    let read_fully = lua.create_function(move |lua, (handle, name): (AnyUserData, LuaValue)| {
        reader.read(lua, &handle, &name)
    })?;
    let write_fully =
        lua.create_function(move |lua, (handle, name, value): (AnyUserData, LuaValue, _)| {
            writer.write(lua, &handle, &name, value)
        })?;
    let wrap = |quick: ffi::lua_CFunction, full: Function| {
        // SAFETY: `exec_raw` protects the call, and leaves only `full` on the stack.
        unsafe {
            lua.exec_raw(full, |l| {
                ffi::lua_pushlightuserdata(l, Rc::as_ptr(bindings).cast_mut().cast());
                ffi::lua_pushcclosure(l, quick, 2);
            })
        }
    };
    Ok([wrap(read, read_fully)?, wrap(write, write_fully)?])
}

/// Calls `serve` with the live thing at 1 and its field that is named at 2, or else the full function.
///
/// # Safety
///
/// `l` is running one of the closures that [`accessors`] made.
#[inline(always)]
unsafe fn serve_or_pass_on(
    l: State,
    results: c_int,
    serve: impl FnOnce(&Bindings, Thing, &Field) -> bool,
) -> c_int {
    // SAFETY: the first upvalue keeps the second alive. Only the last call can raise, and by then
    // nothing is left to drop.
    unsafe {
        let bindings = &*ffi::lua_touserdata(l, ffi::lua_upvalueindex(2)).cast::<Bindings>();
        let arguments = 3 - results;
        let addresses = [1, 2].map(|index| ffi::lua_topointer(l, index));
        let served =
            bindings.handles.with_field(addresses, |thing, field| serve(bindings, thing, field));
        if !served {
            ffi::lua_settop(l, arguments);
            ffi::lua_pushvalue(l, ffi::lua_upvalueindex(1));
            ffi::lua_insert(l, 1);
            ffi::lua_call(l, arguments, results);
        }
    }
    results
}

unsafe extern "C-unwind" fn read(l: State) -> c_int {
    // SAFETY: Lua calls this only as such a closure. None of the pushes allocates, so none raises.
    unsafe {
        serve_or_pass_on(l, 1, |bindings, thing, field| {
            if field.key == Key::Script {
                let has_values = sandbox::push_user_value(l, 1);
                ffi::lua_pushvalue(l, 2);
                return has_values
                    && ffi::lua_rawget(l, -2) != ffi::LUA_TNIL
                    && sandbox::bill(l, 4);
            }
            if !matches!(field.ty, Type::Number(_) | Type::Whole { .. } | Type::Bool) {
                return false;
            }
            match bindings.world.borrow().get(thing, field.key) {
                Value::Count(count) if let Some(integer) = whole(count) => {
                    ffi::lua_pushinteger(l, integer)
                }
                Value::Number(number) | Value::Count(number) => ffi::lua_pushnumber(l, number),
                Value::Bool(switch) => ffi::lua_pushboolean(l, switch.into()),
                _ => return false,
            }
            sandbox::bill(l, 6)
        })
    }
}

unsafe extern "C-unwind" fn write(l: State) -> c_int {
    // SAFETY: Lua calls this only as such a closure, and reading a number cannot raise.
    unsafe {
        serve_or_pass_on(l, 0, |bindings, thing, field| {
            let Type::Number(range) = field.ty else { return false };
            let is_writable = field.key != Key::Script && field.initial != Initial::ReadOnly;
            let number = (is_writable && ffi::lua_type(l, 3) == ffi::LUA_TNUMBER)
                .then(|| ffi::lua_tonumber(l, 3));
            let Some(Ok(number)) = number.map(|number| range.check(number)) else { return false };
            // A write that fails changes nothing, and one that is made again changes no more.
            let world = &mut *bindings.world.borrow_mut();
            world.physics.take_effort();
            let written = world.set(thing, field.key, Value::Number(number)).is_ok();
            sandbox::bill(l, effort_cost(world.physics.take_effort())) && written
        })
    }
}
