//! The registry of kinds: the native ones, and those that `kugi.define` builds on them.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use mlua::{Function, Lua, Table, Value as LuaValue};
use rustc_hash::FxHashMap;

use super::behaviours::check_behaviour;
use super::callbacks::HOOKS;
use super::convert::{number_of, one_of, short_text, shown};
use super::entries::{entries, missing_field, unknown_field};
use super::methods::Method;
use super::{Bindings, released, sandbox};
use crate::fault::{Fault, did_you_mean};
use crate::rules::Rules;
use crate::world::schema::field::{Field, Initial, Key, Range, Type, option, usual_spelling};
use crate::world::schema::kinds::Native;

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
        "Its own fields, with their defaults. A field has its default's type, or any type if that is `false`.",
    ),
    option("defaults", Type::Table, Initial::Nil, "New defaults for the base's fields."),
    option(
        "scaled",
        Type::Table,
        Initial::Nil,
        "The names in `fields` and `defaults` that are lengths or speeds, whose defaults scale with `ball_radius`.",
    ),
    option(
        "mirror",
        Type::Function("fun(fields: table, axis: string)"),
        Initial::Nil,
        "Changes its own `fields` to those of its mirror image, for `kugi.mirror`. `axis` is `\"x\"` or `\"y\"`.",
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
    /// The same for its `mirror`.
    pub mirrors: Vec<Function>,
    /// The names of the kinds that it is built on.
    bases: Vec<Arc<str>>,
    /// The line of the level's statement that defined it, unless it is native or bundled.
    pub defined_at: Option<u32>,
}

impl Kind {
    fn native(native: Native, rules: Rules) -> Self {
        let exists = |name: &str| !rules.is_legacy() || released::is_member(native, name);
        let mut fields: Vec<_> =
            native.fields().filter(|field| exists(&field.name)).cloned().collect();
        for field in fields.iter_mut().filter(|it| rules.is_legacy() && it.key == Key::Restitution)
        {
            field.ty = Type::Number(Range::Share);
        }
        let named =
            fields.iter().enumerate().map(|(index, field)| (&*field.name, Member::Field(index)));
        let methods = Method::of(native).filter(|method| exists(method.name()));
        let methods = methods.map(|method| (method.name(), Member::Method(method)));
        let members =
            named.chain(methods).map(|(name, member)| (name.as_bytes().into(), member)).collect();
        Self {
            name: native.name().into(),
            native,
            fields,
            members,
            presets: Vec::new(),
            behaviours: Vec::new(),
            mirrors: Vec::new(),
            bases: Vec::new(),
            defined_at: None,
        }
    }

    /// Whether it is that kind, or one of its bases is.
    pub fn is_built_on(&self, name: &str) -> bool {
        self.bases.iter().chain([&self.name]).any(|own| **own == *name)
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

    /// Whether a name means what the engine does by it.
    pub fn has_native_field(&self, name: &str) -> bool {
        self.field(name.as_bytes()).is_some_and(|index| !self.fields[index].doc.is_empty())
    }

    /// Its fields with their indices, less those that a field of the author's hides.
    pub fn visible_fields(&self) -> impl Iterator<Item = (usize, &Field)> {
        let fields = self.fields.iter().enumerate();
        fields.filter(|(index, field)| self.field(field.name.as_bytes()) == Some(*index))
    }

    /// What an entry of `fields` refers to. A name that the engine has gained is left to the author.
    fn claimed(&self, name: &str) -> Option<Member> {
        self.member(name.as_bytes()).filter(|member| match *member {
            Member::Field(index) => !self.is_new(&self.fields[index]),
            Member::Method(method) => released::is_member(self.native, method.name()),
        })
    }

    /// The fields that count against the limit. The engine's new ones take no room from authors.
    fn counted_fields(&self) -> usize {
        self.fields.iter().filter(|field| !self.is_new(field)).count()
    }

    /// Whether the engine has gained this field. Only an author's field has no documentation.
    fn is_new(&self, field: &Field) -> bool {
        !field.doc.is_empty() && !released::is_member(self.native, &field.name)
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
    /// Advice for each entry of `fields` that hides a new name.
    pub hidden: RefCell<Vec<Fault>>,
}

impl Kinds {
    pub fn new(rules: Rules) -> Self {
        Self {
            native: Native::ALL
                .iter()
                .map(|&(native, ..)| Rc::new(Kind::native(native, rules)))
                .collect(),
            all: RefCell::default(),
            hidden: RefCell::default(),
        }
    }

    pub fn native(&self, native: Native) -> &Rc<Kind> {
        &self.native[native as usize]
    }

    /// Oldest first.
    pub fn list(&self) -> Vec<Rc<Kind>> {
        self.all.borrow().iter().map(|(kind, _)| Rc::clone(kind)).collect()
    }

    pub fn name_of(&self, constructor: &Function) -> Option<String> {
        self.all.borrow().iter().find(|it| it.1 == *constructor).map(|it| it.0.name.to_string())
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
        let find = |name: &[u8]| {
            let exists = !self.rules.is_legacy() || (name != b"defaults" && name != b"mirror");
            DEFINE_FIELDS.iter().position(|field| exists && field.name.as_bytes() == name)
        };
        for (index, value) in entries(lua, "define", DEFINE_FIELDS, find, table)? {
            self.check(lua, "define", &DEFINE_FIELDS[index], &value)?;
            options[index] = value;
        }
        if let Some(index) = options[..2].iter().position(LuaValue::is_nil) {
            return Err(missing_field(lua, "define", &DEFINE_FIELDS[index]));
        }
        let fail = |message: String| Err(sandbox::raise(lua, format!("define: {message}")));
        let name =
            short_text(&options[0]).filter(|name| !name.is_empty() && !released::is_kind(name));
        let Some(name) = name else {
            return fail(format!("'kind' must be a short new name, not {}", shown(&options[0])));
        };
        if self.kinds.all.borrow().len() >= MOST_KINDS {
            return fail("over the limit of 1,000 kinds".into());
        }
        let base = self.base(lua, &options[1])?;
        let defined_at = (sandbox::origin(lua).line > 0).then(|| sandbox::statement_line(lua));
        let mut kind = Kind { name: name.into(), defined_at, ..(*base).clone() };
        kind.bases.push(base.name.clone());
        kind.mirrors.extend(options[5].as_function().cloned());

        let scaled = options[4]
            .as_table()
            .into_iter()
            .flat_map(|names| names.sequence_values().take(MOST_FIELDS));
        let mut scaled: Vec<_> = scaled
            .map(|name| Ok(short_text(&name?).unwrap_or_default()))
            .collect::<mlua::Result<_>>()?;
        let pairs = |option: &str, table: &LuaValue| {
            let pairs =
                table.as_table().map(|table| sandbox::sorted_pairs(lua, table)).transpose()?;
            let named =
                pairs.into_iter().flatten().map(|(key, value)| Some((short_text(&key)?, value)));
            named.collect::<Option<Vec<_>>>().ok_or_else(|| {
                sandbox::raise(lua, format!("define: '{option}' must hold name = default pairs"))
            })
        };
        let mut presets = Vec::new();
        for (name, value) in pairs("defaults", &options[3])? {
            let names = base.fields.iter().map(|field| &*field.name);
            let field = base.field(name.as_bytes());
            presets.push((
                field.ok_or_else(|| unknown_field(lua, &base.name, &name, names))?,
                name,
                value,
            ));
        }
        for (name, value) in pairs("fields", &options[2])? {
            let field = match kind.claimed(&name) {
                Some(Member::Field(index))
                    if presets.iter().any(|it| it.0 == index && !options[3].is_nil()) =>
                {
                    return fail(format!("'{name}' is in both 'fields' and 'defaults'"));
                }
                Some(Member::Field(index)) => index,
                Some(Member::Method(_)) => {
                    return fail(format!("'{name}' is a method, and cannot be a field"));
                }
                None if name == "on_create" || HOOKS.contains(&name.as_str()) => {
                    return fail(format!("'{name}' is a callback, and goes beside 'fields'"));
                }
                None if kind.fields.len() >= MOST_FIELDS
                    && kind.counted_fields() >= MOST_FIELDS =>
                {
                    return fail("over the limit of 200 fields".into());
                }
                None => {
                    self.note_hidden(lua, &base, &name);
                    kind.add_field(name.clone(), &value)
                }
            };
            presets.push((field, name, value));
        }
        for (field, name, value) in presets {
            let is_scaled = number_of(&value).is_some()
                && scaled.extract_if(.., |other| *other == name).count() > 0;
            self.check(lua, &kind.name, &kind.fields[field], &value)?;
            kind.presets.retain(|preset| preset.field != field);
            kind.presets.push(Preset { field, value, scaled: is_scaled });
        }
        if let Some(name) = scaled.first() {
            return fail(format!(
                "'scaled' names '{name}', which is not a number in 'fields' or 'defaults'"
            ));
        }

        let callbacks = DEFINE_FIELDS
            .iter()
            .zip(options)
            .skip(6)
            .map(|(field, callback)| (&*field.name, callback));
        let behaviour = lua.create_table_from(callbacks)?;
        check_behaviour(lua, "define", &behaviour)?;
        kind.behaviours.push(behaviour);
        sandbox::charge(lua, 50 * (kind.fields.len() + kind.behaviours.len()) as u64)?;
        self.constructor(lua, Rc::new(kind))
    }

    fn note_hidden(&self, lua: &Lua, base: &Kind, name: &str) {
        let advice = match base.member(name.as_bytes()) {
            Some(Member::Field(_)) => "field. To set that field, put it in 'defaults'",
            Some(Member::Method(_)) => "method. Rename the field to use both",
            None => return,
        };
        let warning =
            format!("define: '{name}' in 'fields' hides the {}'s own {advice}", base.name);
        let (warning, mut hidden) =
            (sandbox::origin(lua).fault(warning), self.kinds.hidden.borrow_mut());
        // A bundled kind is defined before the level's first line, and is not the author's to fix.
        if warning.origin.line > 0 && hidden.len() < MOST_FIELDS && !hidden.contains(&warning) {
            hidden.push(warning);
        }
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
