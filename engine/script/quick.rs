//! The commonest callbacks, and the commonest reads and writes of a handle, straight on Lua's stack.
//!
//! Going through mlua costs several times the work itself. These functions serve numbers, switches,
//! colours, short texts and a script's own values on live handles, and leave the rest, every error
//! too, to the full ones.

use std::ffi::{c_int, c_void};
use std::rc::Rc;

use mlua::{AnyUserData, Function, Lua, LuaString, RegistryKey, Table, Value as LuaValue, ffi};

use super::callbacks::{Culprit, Hook, Signal};
use super::{Bindings, effort_cost, sandbox};
use crate::fault::{Fault, Origin};
use crate::physics::TICKS_PER_SECOND;
use crate::world::Thing;
use crate::world::schema::field::{Field, Initial, Key, Type};
use crate::world::schema::value::{Value, whole};

type State = *mut ffi::lua_State;

/// A longer text is left to the full function.
const SHORT_TEXT: usize = 80;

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
    pub(super) fn hit_quickly(&self, lua: &Lua, slot: usize, other: Thing) {
        let (handles, index) = self.handles.place(other);
        // SAFETY: this takes six slots, only reads raw, and leaves a function on top.
        unsafe {
            self.call_quickly(lua, Culprit::Part(slot), |l| {
                handles.push(l, index);
                self.push_only_hook(l, slot, Hook::Hit);
                [-2, -5]
            });
        }
    }

    /// Calls a part's only `on_tick`.
    #[inline]
    pub(super) fn tick_quickly(&self, lua: &Lua, slot: usize) {
        // SAFETY: this takes five slots, only reads raw, and leaves a function on top.
        unsafe {
            self.call_quickly(lua, Culprit::Part(slot), |l| {
                ffi::lua_pushnumber(l, TICKS_PER_SECOND.recip());
                self.push_only_hook(l, slot, Hook::Tick);
                [-2, -5]
            });
        }
    }

    /// Calls one of the listeners of `"tick"`, counted from 0.
    #[inline]
    pub(super) fn tell_tick_quickly(&self, lua: &Lua, index: usize) {
        // SAFETY: this takes three slots, only reads raw, and leaves a function on top.
        unsafe {
            self.call_quickly(lua, Culprit::Listener(Signal::Tick, index), |l| {
                ffi::lua_pushnumber(l, TICKS_PER_SECOND.recip());
                self.callbacks.listeners[Signal::Tick as usize].push(l, index + 1);
                [-3]
            });
        }
    }

    /// Calls a part's path, and has `follow` take what it returns. Returns whether both went well.
    #[inline]
    pub(super) fn call_path_quickly(
        &self,
        lua: &Lua,
        slot: usize,
        time: f64,
        follow: impl FnOnce((LuaValue, LuaValue, LuaValue)) -> Result<(), String>,
    ) -> bool {
        assert!(lua.owns_registry_value(&self.callbacks.paths.key));
        // SAFETY: the shelf is of this state. This takes three slots, only reads raw, and leaves a
        // function on top.
        let called = unsafe {
            let push = |l| {
                ffi::lua_pushnumber(l, time);
                self.callbacks.paths.push(l, slot + 1);
                [-3]
            };
            sandbox::call_pushed(lua, push, 3, |l| {
                let returned = (value_at(lua, l, -3), value_at(lua, l, -2), value_at(lua, l, -1));
                follow(returned).map_err(|why| Origin::default().fault(why))
            })
        };
        called.map_err(|failure| self.blame(failure, Culprit::Part(slot))).is_ok()
    }

    /// # Safety
    ///
    /// As for [`sandbox::call_pushed`]. `push` may use any shelf.
    #[inline(always)]
    unsafe fn call_quickly<const N: usize>(
        &self,
        lua: &Lua,
        owner: Culprit,
        push: impl FnOnce(State) -> [c_int; N],
    ) {
        assert!(lua.owns_registry_value(&self.callbacks.paths.key));
        // SAFETY: all the shelves are of the state that one is of.
        if let Err(failure) = unsafe { sandbox::call_pushed(lua, push, 0, |_| Ok(())) } {
            self.blame(failure, owner);
        }
    }

    /// Pushes four values, the last two of which are a part's handle and its only function for a hook.
    ///
    /// # Safety
    ///
    /// As for [`Shelf::push`], with room for four values.
    #[inline(always)]
    unsafe fn push_only_hook(&self, l: State, slot: usize, hook: Hook) {
        // SAFETY: raw reads cannot raise.
        unsafe {
            self.callbacks.hooks[hook as usize].push(l, slot + 1);
            ffi::lua_rawgeti(l, -1, 2);
            ffi::lua_rawgeti(l, -2, 1);
        }
    }

    #[cold]
    fn blame(&self, (failed, fault): (Option<Function>, Fault), owner: Culprit) {
        match failed {
            Some(failed) => self.switch_off(&failed, fault, owner),
            None => self.report(fault, owner),
        }
    }
}

/// # Safety
///
/// `l` is the running thread of `lua`, with a value at `index` and room for another.
#[inline(always)]
unsafe fn value_at(lua: &Lua, l: State, index: c_int) -> LuaValue {
    // SAFETY: none of these can raise.
    unsafe {
        match ffi::lua_type(l, index) {
            ffi::LUA_TNIL => LuaValue::Nil,
            ffi::LUA_TNUMBER => LuaValue::Number(ffi::lua_tonumber(l, index)),
            _ => {
                ffi::lua_pushvalue(l, index);
                lua.exec_raw_lua(|raw| raw.pop().unwrap_or_default())
            }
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
                    && field.ty != Type::Behaviours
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
    // SAFETY: Lua calls this only as such a closure, with the value at 3.
    unsafe {
        serve_or_pass_on(l, 0, |bindings, thing, field| {
            let is_writable = field.key != Key::Script && field.initial != Initial::ReadOnly;
            let Some(value) = is_writable.then(|| written(l, bindings, field)).flatten() else {
                return false;
            };
            // A write that fails changes nothing, and one that is made again changes no more.
            let world = &mut *bindings.world.borrow_mut();
            world.physics.take_effort();
            let written = world.set(thing, field.key, value).is_ok();
            sandbox::bill(l, effort_cost(world.physics.take_effort())) && written
        })
    }
}

/// The value at 3, if it is of a usual form and right for its field.
///
/// # Safety
///
/// `l` is running a C function that has three arguments.
#[inline(always)]
unsafe fn written(l: State, bindings: &Bindings, field: &Field) -> Option<Value> {
    // SAFETY: each value is read as the type that it has, and none of this can raise.
    unsafe {
        match (field.ty, ffi::lua_type(l, 3)) {
            (Type::Number(range), ffi::LUA_TNUMBER) => {
                range.check(ffi::lua_tonumber(l, 3)).ok().map(Value::Number)
            }
            (Type::Bool, ffi::LUA_TBOOLEAN) => Some(Value::Bool(ffi::lua_toboolean(l, 3) != 0)),
            (Type::Color, ffi::LUA_TSTRING) => {
                let text = Some(sandbox::bytes_at(l, 3)).filter(|text| text.len() <= SHORT_TEXT)?;
                bindings.palette.of_text(text).map(Value::Paint)
            }
            (Type::Color, ffi::LUA_TTABLE) => {
                bindings.palette.of_channels(listed_channels(l)?).map(Value::Paint)
            }
            (_, ffi::LUA_TSTRING) if field.key == Key::Text => {
                let text = Some(sandbox::bytes_at(l, 3)).filter(|text| text.len() <= SHORT_TEXT)?;
                sandbox::bill(l, text.len() as u64 / 4);
                str::from_utf8(text).ok().map(Value::text)
            }
            (_, ffi::LUA_TNUMBER) if field.key == Key::Text && ffi::lua_isinteger(l, 3) != 0 => {
                Some(Value::text(ffi::lua_tointeger(l, 3).to_string().as_str()))
            }
            _ => None,
        }
    }
}

/// The three or four numbers in the table at 3. A missing fourth is NaN.
///
/// # Safety
///
/// `l` is running a C function that has three arguments, the last a table.
#[inline(always)]
unsafe fn listed_channels(l: State) -> Option<[f64; 4]> {
    let mut channels = [f64::NAN; 4];
    for index in 0..=channels.len() {
        // SAFETY: a raw read cannot raise, and a C function has room for 20 values.
        match unsafe { ffi::lua_rawgeti(l, 3, index as i64 + 1) } {
            ffi::LUA_TNIL if index >= 3 => break,
            ffi::LUA_TNUMBER => {
                // SAFETY: the number has just been pushed.
                let channel = unsafe { ffi::lua_tonumber(l, -1) };
                *channels.get_mut(index).filter(|_| !channel.is_nan())? = channel;
            }
            _ => return None,
        }
    }
    Some(channels)
}
