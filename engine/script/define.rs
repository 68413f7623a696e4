//! The registry of kinds: the native ones, and those that `kugi.define` builds on them.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use mlua::{Function, Lua, Table, Value as LuaValue};
use rustc_hash::FxHashMap;

use super::behaviours::check_behaviour;
use super::callbacks::HOOKS;
use super::convert::{number_of, one_of, short_text, shown};
use super::entries::{entries, missing_field};
use super::methods::Method;
use super::{Bindings, sandbox};
use crate::fault::did_you_mean;
use crate::world::field::{Field, Initial, Key, Range, Type, option, usual_spelling};
use crate::world::kinds::Native;

const MOST_KINDS: usize = 1000;
const MOST_FIELDS: usize = 200;

/// The fields of `kugi.define`. Those from `on_create` on are the callbacks of a behaviour.
pub(crate) const DEFINE_FIELDS: &[Field] = &[
    option("kind", Type::Text, Initial::Required, "The new kind's name."),
    option(
        "base",
        Type::Any,
        Initial::Required,
        "The name or the constructor of the kind of part that it builds on.",
    ),
    option(
        "fields",
        Type::Table,
        Initial::Nil,
        "New defaults for the base's fields, and new fields. A new field has its default's type, or any type if that is `false`.",
    ),
    option(
        "scaled",
        Type::Table,
        Initial::Nil,
        "The names of the `fields` that are lengths or speeds, whose defaults scale with `ball_radius`.",
    ),
    option(
        "on_create",
        Type::Function("fun(self: any)"),
        Initial::Nil,
        "Called once the part exists.",
    ),
    option(
        "on_hit",
        Type::Function("fun(self: any, ball: kugi.Ball, hit: kugi.Hit)"),
        Initial::Nil,
        "Called at each impact.",
    ),
    option(
        "on_tick",
        Type::Function("fun(self: any, dt: number)"),
        Initial::Nil,
        "Called before each tick.",
    ),
    option(
        "on_enter",
        Type::Function("fun(self: any, ball: kugi.Ball)"),
        Initial::Nil,
        "Called as a ball crosses in.",
    ),
    option(
        "on_leave",
        Type::Function("fun(self: any, ball: kugi.Ball)"),
        Initial::Nil,
        "Called as a ball crosses out.",
    ),
    option(
        "on_emit",
        Type::Function("fun(self: any, ball: kugi.Ball)"),
        Initial::Nil,
        "Called with each new ball.",
    ),
];

#[derive(Clone, Copy)]
pub(super) enum Member {
    Field(usize),
    Method(Method),
}

/// A default that a definition gives.
#[derive(Clone)]
pub(super) struct Preset {
    pub field: usize,
    pub value: LuaValue,
    pub scaled: bool,
}

#[derive(Clone)]
pub(super) struct Kind {
    pub name: Arc<str>,
    pub native: Native,
    pub fields: Vec<Field>,
    members: FxHashMap<Box<[u8]>, Member>,
    pub presets: Vec<Preset>,
    /// The callbacks of its definition, after those of its bases.
    pub behaviours: Vec<Table>,
}

impl Kind {
    fn native(native: Native) -> Self {
        let fields: Vec<_> = native.fields().cloned().collect();
        let named =
            fields.iter().enumerate().map(|(index, field)| (&*field.name, Member::Field(index)));
        let methods = Method::of(native).map(|method| (method.name(), Member::Method(method)));
        let members =
            named.chain(methods).map(|(name, member)| (name.as_bytes().into(), member)).collect();
        Self {
            name: native.name().into(),
            native,
            fields,
            members,
            presets: Vec::new(),
            behaviours: Vec::new(),
        }
    }

    #[inline]
    pub fn member(&self, name: &[u8]) -> Option<Member> {
        if name.len() > 80 {
            return None;
        }
        self.members.get(name).or_else(|| self.members.get(usual_spelling(name))).copied()
    }

    pub fn field(&self, name: &[u8]) -> Option<usize> {
        if let Some(Member::Field(index)) = self.member(name) { Some(index) } else { None }
    }

    fn add_field(&mut self, name: String, default: &LuaValue) -> usize {
        let (ty, initial) = match default {
            LuaValue::Integer(_) | LuaValue::Number(_) => {
                (Type::Number(Range::Any), Initial::Derived(""))
            }
            LuaValue::Boolean(true) => (Type::Bool, Initial::Derived("")),
            LuaValue::String(_) => (Type::Text, Initial::Derived("")),
            LuaValue::Table(_) => (Type::Table, Initial::Derived("")),
            LuaValue::Function(_) => (Type::Function("function"), Initial::Nil),
            _ => (Type::Any, Initial::Nil),
        };
        self.members.insert(name.as_bytes().into(), Member::Field(self.fields.len()));
        self.fields.push(Field { key: Key::Script, name: name.into(), ty, initial, doc: "" });
        self.fields.len() - 1
    }
}

pub(super) struct Kinds {
    native: Vec<Rc<Kind>>,
    /// Every kind with its constructor, oldest first.
    all: RefCell<Vec<(Rc<Kind>, Function)>>,
}

impl Kinds {
    pub fn new() -> Self {
        Self {
            native: Native::ALL.iter().map(|&(native, ..)| Rc::new(Kind::native(native))).collect(),
            all: RefCell::default(),
        }
    }

    pub fn native(&self, native: Native) -> &Rc<Kind> {
        &self.native[native as usize]
    }
}

impl Bindings {
    /// Registers a kind, and returns its constructor.
    pub(super) fn constructor(
        self: &Rc<Self>,
        lua: &Lua,
        kind: Rc<Kind>,
    ) -> mlua::Result<Function> {
        let (bindings, built) = (Rc::clone(self), Rc::clone(&kind));
        let constructor = lua.create_function(move |lua, fields: LuaValue| {
            bindings.construct(lua, &built, &fields)
        })?;
        self.kinds.all.borrow_mut().push((kind, constructor.clone()));
        Ok(constructor)
    }

    /// Serves `kugi.define`.
    pub(super) fn define(self: &Rc<Self>, lua: &Lua, table: &LuaValue) -> mlua::Result<Function> {
        let mut options = vec![LuaValue::Nil; DEFINE_FIELDS.len()];
        let find =
            |name: &[u8]| DEFINE_FIELDS.iter().position(|field| field.name.as_bytes() == name);
        for (index, value) in entries(lua, "define", DEFINE_FIELDS, find, table)? {
            self.check(lua, "define", &DEFINE_FIELDS[index], &value)?;
            options[index] = value;
        }
        if let Some(index) = options[..2].iter().position(LuaValue::is_nil) {
            return Err(missing_field(lua, "define", &DEFINE_FIELDS[index]));
        }
        let fail = |message: String| Err(sandbox::raise(lua, format!("define: {message}")));
        let name = short_text(&options[0])
            .filter(|name| !name.is_empty() && Native::ALL.iter().all(|known| known.1 != name));
        let Some(name) = name else {
            return fail(format!("'kind' must be a short new name, not {}", shown(&options[0])));
        };
        if self.kinds.all.borrow().len() >= MOST_KINDS {
            return fail("over the limit of 1,000 kinds".into());
        }
        let mut kind = Kind { name: name.into(), ..(*self.base(lua, &options[1])?).clone() };

        let scaled = options[3]
            .as_table()
            .into_iter()
            .flat_map(|names| names.sequence_values().take(MOST_FIELDS));
        let mut scaled: Vec<_> = scaled
            .map(|name| Ok(short_text(&name?).unwrap_or_default()))
            .collect::<mlua::Result<_>>()?;
        let defaults =
            options[2].as_table().map(|fields| sandbox::sorted_pairs(lua, fields)).transpose()?;
        for (key, value) in defaults.unwrap_or_default() {
            let Some(name) = short_text(&key) else {
                return fail("'fields' must hold name = default pairs".into());
            };
            let is_scaled = number_of(&value).is_some()
                && scaled.extract_if(.., |other| *other == name).count() > 0;
            let field = match kind.member(name.as_bytes()) {
                Some(Member::Field(index)) => index,
                Some(Member::Method(_)) => {
                    return fail(format!("'{name}' is a method, and cannot be a field"));
                }
                None if name == "on_create" || HOOKS.contains(&name.as_str()) => {
                    return fail(format!("'{name}' is a callback, and goes beside 'fields'"));
                }
                None if kind.fields.len() >= MOST_FIELDS => {
                    return fail("over the limit of 200 fields".into());
                }
                None => kind.add_field(name, &value),
            };
            self.check(lua, &kind.name, &kind.fields[field], &value)?;
            kind.presets.retain(|preset| preset.field != field);
            kind.presets.push(Preset { field, value, scaled: is_scaled });
        }
        if let Some(name) = scaled.first() {
            return fail(format!("'scaled' names '{name}', which is not a number in 'fields'"));
        }

        let callbacks = DEFINE_FIELDS
            .iter()
            .zip(options)
            .skip(4)
            .map(|(field, callback)| (&*field.name, callback));
        let behaviour = lua.create_table_from(callbacks)?;
        check_behaviour(lua, "define", &behaviour)?;
        kind.behaviours.push(behaviour);
        sandbox::charge(lua, 50 * (kind.fields.len() + kind.behaviours.len()) as u64)?;
        self.constructor(lua, Rc::new(kind))
    }

    /// The latest kind of part with a name or constructor.
    fn base(&self, lua: &Lua, wanted: &LuaValue) -> mlua::Result<Rc<Kind>> {
        let (all, name) = (self.kinds.all.borrow(), short_text(wanted).unwrap_or_default());
        let parts = || all.iter().filter(|(kind, _)| kind.native.is_part());
        let found = parts().rfind(|(kind, constructor)| {
            *kind.name == name || wanted.as_function() == Some(constructor)
        });
        found.map(|(kind, _)| Rc::clone(kind)).ok_or_else(|| {
            let names: Vec<_> = parts().map(|(kind, _)| &*kind.name).take(40).collect();
            let hint = did_you_mean(&name, names.iter().copied());
            sandbox::raise(
                lua,
                format!("define: 'base' must be {}, not {}{hint}", one_of(&names), shown(wanted)),
            )
        })
    }
}
