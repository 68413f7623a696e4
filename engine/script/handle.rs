//! Handles: how a script reads and writes a ball, a part or the board.

use std::cell::{OnceCell, RefCell};
use std::ffi::c_void;
use std::rc::Rc;

use mlua::{
    AnyUserData, Function, IntoLua, Lua, MetaMethod, Table, UserDataFields, UserDataMethods,
    Value as LuaValue,
};
use rustc_hash::FxHashMap;

use super::convert::{short_text, shown, take_named_changes};
use super::define::{Kind, Member};
use super::entries::unknown_field;
use super::methods::Method;
use super::quick::Shelf;
use super::{Bindings, quick, sandbox};
use crate::world::schema::field::{Field, Key, Type};
use crate::world::schema::kinds::Native;
use crate::world::schema::value::Value;
use crate::world::{Departed, MASS_AND_PATH, Part, Thing};

/// A key in a handle's own table. No field's name is a number.
const BALLAST: i64 = 2;

/// The key under which a removed thing keeps the handle that a field held, whose slot may be used again.
fn kept_as(key: Key) -> i64 {
    -1 - key as i64
}

/// The one userdata for a thing. What only a script can hold is in a table in its user value.
pub(super) struct Handle {
    pub thing: Thing,
    pub id: u64,
    pub kind: Rc<Kind>,
    /// Once it is removed: those of its last values that are not their fields' defaults.
    pub remains: Option<Box<[(Key, Value)]>>,
}

/// The handles of live things. They are kept in Lua, as mlua holds only about a million references.
pub(super) struct Handles {
    balls: Shelf,
    /// The board is at 0.
    parts: Shelf,
    methods: OnceCell<Vec<Function>>,
    /// By the address of the userdata. It is only ever looked up, so addresses cannot show.
    live: RefCell<FxHashMap<*const c_void, Live>>,
    /// Those that have had a handle.
    kinds: RefCell<Vec<(Rc<Kind>, FieldsByName)>>,
    /// Keeps the strings of `FieldsByName` where they are.
    field_names: Table,
}

/// By the address of the name: Lua has only one copy of any short string.
type FieldsByName = FxHashMap<*const c_void, usize>;

/// A thing and its kind, in few bytes, as there can be millions.
#[derive(Clone, Copy)]
struct Live {
    slot: u32,
    kind: u32,
}

impl Handles {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        Ok(Self {
            balls: Shelf::new(lua)?,
            parts: Shelf::new(lua)?,
            methods: OnceCell::new(),
            live: RefCell::default(),
            kinds: RefCell::default(),
            field_names: lua.create_table()?,
        })
    }

    #[inline]
    pub fn place(&self, thing: Thing) -> (&Shelf, usize) {
        match thing {
            Thing::Board => (&self.parts, 0),
            Thing::Ball(slot) => (&self.balls, slot + 1),
            Thing::Part(slot) => (&self.parts, slot + 1),
        }
    }

    /// What `serve` says of a live thing and its field, given the addresses of a userdata and a
    /// string, or false if they are not such.
    #[inline(always)]
    pub fn with_field(
        &self,
        [userdata, name]: [*const c_void; 2],
        serve: impl FnOnce(Thing, &Field) -> bool,
    ) -> bool {
        let (live, kinds) = (self.live.borrow(), self.kinds.borrow());
        live.get(&userdata).is_some_and(|&Live { slot, kind }| {
            let (kind, fields) = &kinds[kind as usize];
            let thing = match kind.native {
                Native::Board => Thing::Board,
                Native::Ball => Thing::Ball(slot as usize),
                _ => Thing::Part(slot as usize),
            };
            fields.get(&name).is_some_and(|&index| serve(thing, &kind.fields[index]))
        })
    }

    /// A kind's place in `kinds`.
    fn place_of_kind(&self, lua: &Lua, kind: &Rc<Kind>) -> mlua::Result<usize> {
        if let Some(place) =
            self.kinds.borrow().iter().position(|(known, _)| Rc::ptr_eq(known, kind))
        {
            return Ok(place);
        }
        let mut fields = FxHashMap::default();
        for (index, field) in kind.visible_fields() {
            let name = lua.create_string(&*field.name)?;
            self.field_names.raw_push(&name)?;
            fields.insert(quick::address_of(lua, &name)?, index);
        }
        let mut kinds = self.kinds.borrow_mut();
        kinds.push((Rc::clone(kind), fields));
        Ok(kinds.len() - 1)
    }

    #[inline]
    pub fn existing(&self, thing: Thing) -> Option<AnyUserData> {
        let (shelf, index) = self.place(thing);
        shelf.table.raw_get(index).ok().flatten()
    }
}

/// The table of a handle's callbacks, `data` and defined fields.
pub(super) fn own_values(lua: &Lua, handle: &AnyUserData) -> mlua::Result<Table> {
    if let Some(values) = handle.user_value()? {
        return Ok(values);
    }
    let values = lua.create_table()?;
    handle.set_user_value(&values)?;
    Ok(values)
}

pub(super) fn install(lua: &Lua, bindings: &Rc<Bindings>) -> mlua::Result<()> {
    let [read, write] = quick::accessors(lua, bindings)?;
    lua.register_userdata_type::<Handle>(|registry| {
        registry.add_meta_field(MetaMethod::Type, "handle");
        registry.add_meta_field(MetaMethod::Index, read);
        registry.add_meta_field(MetaMethod::NewIndex, write);
        registry.add_meta_method(MetaMethod::ToString, |_, handle, ()| {
            Ok(format!("{} {}", handle.kind.name, handle.id))
        });
        registry.add_meta_method("__order", |_, handle, ()| Ok(handle.id));
    })?;
    let methods = Method::ALL.into_iter().map(|method| {
        let bindings = Rc::clone(bindings);
        lua.create_function(move |lua, (this, first, second, third, fourth)| {
            bindings.call_method(lua, method, &this, [first, second, third, fourth])
        })
    });
    let methods = methods.collect::<mlua::Result<_>>()?;
    bindings.handles.methods.get_or_init(|| methods);
    Ok(())
}

fn member(lua: &Lua, kind: &Kind, name: &LuaValue) -> mlua::Result<Member> {
    name.as_string().and_then(|name| kind.member(&name.as_bytes())).ok_or_else(|| {
        let methods = Method::of(kind.native).map(|method| method.name());
        let names = kind.fields.iter().map(|field| &*field.name);
        let names = names.chain(methods.filter(|name| kind.member(name.as_bytes()).is_some()));
        unknown_field(lua, &kind.name, &short_text(name).unwrap_or_else(|| shown(name)), names)
    })
}

impl Bindings {
    /// The handle of a live thing, made when it is first wanted.
    #[inline]
    pub(super) fn handle(&self, lua: &Lua, thing: Thing) -> mlua::Result<AnyUserData> {
        if let Some(handle) = self.handles.existing(thing) {
            return Ok(handle);
        }
        // Parts get theirs from their constructors, unless memory ran out.
        let native = self.world.borrow().native(thing).unwrap_or(Native::Ball);
        self.new_handle(lua, thing, self.kinds.native(native))
    }

    pub(super) fn new_handle(
        &self,
        lua: &Lua,
        thing: Thing,
        kind: &Rc<Kind>,
    ) -> mlua::Result<AnyUserData> {
        let kind_at = self.handles.place_of_kind(lua, kind)? as u32;
        let id = self.world.borrow_mut().identity_mut(thing).map(|identity| {
            identity.held = true;
            identity.id
        });
        let id = id.ok_or_else(|| sandbox::raise(lua, "that thing has been removed"))?;
        let handle =
            lua.create_any_userdata(Handle { thing, id, kind: Rc::clone(kind), remains: None })?;
        let (shelf, index) = self.handles.place(thing);
        shelf.table.raw_set(index, &handle)?;
        let live = Live { slot: index.saturating_sub(1) as u32, kind: kind_at };
        self.handles.live.borrow_mut().insert(handle.to_pointer(), live);
        Ok(handle)
    }

    /// Leaves each removed thing's last values with its handle, and lets go of the handle.
    #[inline]
    pub(super) fn see_off_departed(&self, lua: &Lua) -> mlua::Result<()> {
        if self.world.borrow().departed.is_empty() {
            return Ok(());
        }
        let departed = std::mem::take(&mut self.world.borrow_mut().departed);
        // Riders and joints come before their hosts, whose handles are therefore still here. All are seen off
        // whatever fails, or a handle would go on to name its slot's next thing.
        departed.into_iter().map(|departed| self.see_off(lua, departed)).fold(Ok(()), Result::and)
    }

    fn see_off(&self, lua: &Lua, Departed { thing, values }: Departed) -> mlua::Result<()> {
        let Some(handle) = self.handles.existing(thing) else { return Ok(()) };
        self.handles.live.borrow_mut().remove(&handle.to_pointer());
        let thing_of = |(key, value): &(Key, Value)| {
            if let Value::Thing(it) = value { Some((*key, *it)) } else { None }
        };
        let hosts: Vec<_> = values.iter().filter_map(thing_of).collect();
        let bytes: usize = values.iter().map(|(_, value)| value.bytes()).sum();
        handle.borrow_mut::<Handle>()?.remains = Some(values.into());
        let (shelf, index) = self.handles.place(thing);
        shelf.table.raw_set(index, LuaValue::Nil)?;
        if let Thing::Part(slot) = thing {
            self.callbacks.unwire(slot, handle.borrow::<Handle>()?.id)?;
        }
        if sandbox::is_exhausted(lua) {
            // Each allocation may now cost a full collection.
            return Ok(());
        }
        // The last values are outside Lua's memory. An empty table of their size stands in for
        // them, so that the limit and the collector's pace take them into account.
        let values = own_values(lua, &handle)?;
        values.raw_set(BALLAST, lua.create_table_with_capacity(bytes / 16, 0)?)?;
        hosts
            .into_iter()
            .try_for_each(|(key, it)| values.raw_set(kept_as(key), self.handles.existing(it)))
    }

    pub(super) fn own_value(&self, thing: Thing, name: &str) -> Option<LuaValue> {
        let values: Table = self.handles.existing(thing)?.user_value::<Option<Table>>().ok()??;
        values.raw_get(name).ok().filter(|value: &LuaValue| !value.is_nil())
    }

    pub(super) fn existing_data(&self, thing: Thing) -> Option<Table> {
        self.own_value(thing, "data")?.as_table().cloned()
    }

    /// A native field's value, or its last one.
    #[inline]
    pub(super) fn native_value(&self, handle: &Handle, key: Key) -> Value {
        match &handle.remains {
            None => self.world.borrow().get(handle.thing, key),
            Some(values) => Departed::last_value(values, handle.kind.native, key),
        }
    }

    pub(super) fn read(
        &self,
        lua: &Lua,
        userdata: &AnyUserData,
        name: &LuaValue,
    ) -> mlua::Result<LuaValue> {
        let handle = userdata.borrow::<Handle>()?;
        let field = match member(lua, &handle.kind, name)? {
            Member::Field(index) => &handle.kind.fields[index],
            Member::Method(method) => {
                return self.handles.methods.get().map(|all| &all[method as usize]).into_lua(lua);
            }
        };
        sandbox::charge(lua, 8)?;
        let value = match field.key {
            key if handle.remains.is_some()
                && matches!(self.native_value(&handle, key), Value::Thing(_)) =>
            {
                own_values(lua, userdata)?.raw_get(kept_as(key))
            }
            Key::Script => {
                let values = own_values(lua, userdata)?;
                let mut value: LuaValue = values.raw_get(&*field.name)?;
                if value.is_nil() && matches!(field.ty, Type::Table | Type::Ball) {
                    value = LuaValue::Table(lua.create_table()?);
                    values.raw_set(&*field.name, &value)?;
                }
                Ok(value)
            }
            key => self.to_lua(lua, &self.native_value(&handle, key)),
        }?;
        if let (Some(copies), LuaValue::Table(table)) = (self.copies.get(), &value)
            && (field.key != Key::Script || field.ty == Type::Behaviours)
        {
            copies.note_read(table, &handle.kind.name, field, sandbox::origin(lua));
        }
        Ok(value)
    }

    pub(super) fn write(
        &self,
        lua: &Lua,
        userdata: &AnyUserData,
        name: &LuaValue,
        value: LuaValue,
    ) -> mlua::Result<()> {
        // Checking a value can run Lua, which can remove the thing, so the handle is not kept borrowed.
        let live = || {
            userdata
                .borrow::<Handle>()
                .map(|handle| handle.remains.is_none().then_some(handle.thing))
        };
        let kind = Rc::clone(&userdata.borrow::<Handle>()?.kind);
        let field = match member(lua, &kind, name)? {
            Member::Field(index) => &kind.fields[index],
            Member::Method(method) => {
                return Err(sandbox::raise(
                    lua,
                    format!("{}: '{}' is a method", kind.name, method.name()),
                ));
            }
        };
        let Some(thing) = live()? else { return Ok(()) };
        let may_run_lua = value.is_table();
        if let (Key::Points, LuaValue::Table(new), false) =
            (field.key, &value, self.rules.is_legacy())
        {
            let old = self.world.borrow().get(thing, Key::Points);
            take_named_changes(new, &old)?;
        }
        let (checked, value) = self.check_write(lua, &kind, field, value)?;
        if may_run_lua && live()?.is_none() {
            return Ok(());
        }
        if field.key != Key::Script {
            return self.change(lua, |world| world.set(thing, field.key, checked));
        }
        let has_mass = || matches!(thing, Thing::Part(it) if self.world.borrow().part(it).is_some_and(Part::has_mass));
        if field.name == "path" && !value.is_nil() && has_mass() {
            return Err(sandbox::raise(lua, MASS_AND_PATH));
        }
        let values = own_values(lua, userdata)?;
        let old: LuaValue = values.raw_get(&*field.name)?;
        values.raw_set(&*field.name, &value)?;
        sandbox::charge(lua, 10)?;
        // The fields of a defined kind have no line of documentation, and no meaning to the engine.
        let is_callback =
            matches!(field.ty, Type::Function(_) | Type::Behaviours) && !field.doc.is_empty();
        if let (Thing::Part(slot), true) = (thing, is_callback) {
            if field.name == "path" && old != value {
                self.world.borrow_mut().leave_path(slot);
            }
            self.wire(lua, userdata, &kind.behaviours, Some(field.ty == Type::Behaviours))?;
        }
        Ok(())
    }
}
