//! What the editor needs to know of kinds and of a part's fields.

use std::sync::Arc;

use mlua::{Lua, Table, Value as LuaValue};

use super::convert::{number_of, short_text};
use super::define::Kind;
use super::entries::entries;
use super::{Bindings, Script, sandbox};
use crate::world::schema::field::{Initial, Key, Type, scaled};
use crate::world::schema::kinds::Native;
use crate::world::schema::value::{Paint, Value};
use crate::world::{Axis, KEYS, Thing};

/// Values by the names of their fields.
pub(crate) type Fields = Vec<(Arc<str>, Value)>;

/// A field that can be written, with its value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Property {
    pub name: Arc<str>,
    pub ty: Type,
    /// Nil also for a function or a table, but for behaviours, which are counted.
    pub value: Value,
    /// It holds a function or a table.
    pub is_code: bool,
    pub is_optional: bool,
    /// What it is when left out, if that is known.
    pub default: Option<Value>,
    /// Not every part has it.
    pub is_special: bool,
    pub doc: &'static str,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct KindInfo {
    pub name: Arc<str>,
    pub native: Native,
    /// The line of the level's statement that defined it, unless it is native or bundled.
    pub defined_at: Option<u32>,
    /// Its constructor must be given `points`.
    pub needs_points: bool,
}

/// A value that only the script holds, if it is a plain one.
fn plain(value: &LuaValue) -> Option<Value> {
    let text = || short_text(value).map(|text| Value::text(&text));
    number_of(value).map(Value::Number).or(value.as_boolean().map(Value::Bool)).or_else(text)
}

impl Bindings {
    fn property(&self, thing: Thing, kind: &Kind, index: usize) -> Property {
        let (field, radius) = (&kind.fields[index], self.world.borrow().board.ball_radius);
        let own = self.own_value(thing, &field.name).filter(|_| field.key == Key::Script);
        let value = match field.key {
            _ if field.ty == Type::Behaviours => Value::Count(
                own.as_ref().and_then(LuaValue::as_table).map_or(0, Table::raw_len) as f64,
            ),
            Key::Script => own.as_ref().and_then(plain).unwrap_or_default(),
            key => self.world.borrow().get_at_home(thing, key),
        };
        let preset = kind.presets.iter().find(|preset| preset.field == index);
        let default = match preset {
            Some(it) if it.scaled => {
                number_of(&it.value).map(|it| Value::Number(scaled(it, radius)))
            }
            Some(it) => plain(&it.value).and_then(|value| match field.ty {
                Type::Color => Paint::parse(&value.to_text()?).ok().map(Value::Paint),
                _ => Some(value),
            }),
            None if field.initial == Initial::Nil => Some(Value::Nil),
            None => field.initial_value(radius),
        };
        let is_key = field.name == "key" && field.ty == Type::Any;
        Property {
            name: field.name.as_ref().into(),
            ty: if is_key { Type::Choice(KEYS) } else { field.ty },
            is_code: field.ty == Type::Behaviours || (own.is_some() && value == Value::Nil),
            is_optional: field.initial == Initial::Nil,
            is_special: preset.is_some()
                || kind.native.own_fields().iter().any(|own| own.name == field.name),
            doc: field.doc,
            value,
            default,
        }
    }

    fn table_of(&self, lua: &Lua, fields: &Fields) -> mlua::Result<Table> {
        let table = lua.create_table()?;
        fields.iter().try_for_each(|(name, it)| table.raw_set(&**name, self.to_lua(lua, it)?))?;
        Ok(table)
    }
}

impl Script {
    /// Runs something for the editor, on a budget of its own. No run may go on from here.
    fn try_out<R>(
        &self,
        work: impl FnOnce(&Bindings, &Lua) -> mlua::Result<R>,
    ) -> Result<R, String> {
        self.sandbox.refill(sandbox::Budget::Load);
        self.bindings.world.borrow_mut().physics.allow_work();
        let lua = &self.sandbox.lua;
        work(&self.bindings, lua).map_err(|error| sandbox::fault(lua, &error).message)
    }

    /// Every kind but the board. Of two with one name, only the later.
    pub fn kinds(&self) -> Vec<KindInfo> {
        let mut kinds = Vec::<KindInfo>::new();
        for kind in self.bindings.kinds.list() {
            let has_preset = |index| kind.presets.iter().any(|preset| preset.field == index);
            let needs_points = kind.has_native_field("points")
                && kind.field(b"points").is_some_and(|index| !has_preset(index));
            kinds.retain(|known| known.name != kind.name);
            let (name, native, defined_at) = (kind.name.clone(), kind.native, kind.defined_at);
            kinds.push(KindInfo { name, native, defined_at, needs_points });
        }
        kinds.retain(|kind| kind.native != Native::Board);
        kinds
    }

    /// Looking changes nothing.
    pub fn properties(&self, thing: Thing) -> Vec<Property> {
        let Some(kind) = self.bindings.kind_of(thing) else { return Vec::new() };
        let writable = kind.visible_fields().filter(|(_, it)| it.initial != Initial::ReadOnly);
        writable.map(|(index, _)| self.bindings.property(thing, &kind, index)).collect()
    }

    /// Has the parts that fit themselves to their fields, as a flipper does, do so now.
    pub fn refit(&self) {
        self.try_out(|bindings, lua| bindings.place_on_paths(lua)).ok();
    }

    /// The plain fields of the mirror image of a part that has these.
    pub fn mirrored(&self, thing: Thing, fields: &Fields, axis: Axis) -> Result<Fields, String> {
        self.try_out(|bindings, lua| {
            let Some(kind) = bindings.kind_of(thing) else { return Ok(Vec::new()) };
            let table = LuaValue::Table(bindings.table_of(lua, fields)?);
            let image = bindings.mirrored(lua, &kind, &table, axis, |_| None)?;
            let given = entries(lua, &kind.name, &kind.fields, |name| kind.field(name), &image)?;
            let value = |(index, value): (usize, LuaValue)| {
                let field = &kind.fields[index];
                let checked = || bindings.check(lua, &kind.name, field, &value).ok();
                let value = if field.key == Key::Script { plain(&value) } else { checked() };
                Some((field.name.as_ref().into(), value?))
            };
            Ok(given.into_iter().filter_map(value).collect())
        })
    }
}
