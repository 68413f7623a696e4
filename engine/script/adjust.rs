//! `kugi.adjust`: changes a part that the level has declared, or will.

use std::cell::RefCell;
use std::rc::Rc;

use mlua::{AnyUserData, IntoLua, Lua, Table, Value as LuaValue};

use super::behaviours::check_behaviours;
use super::entries::{entries, missing_field};
use super::handle::Handle;
use super::{Bindings, sandbox};
use crate::fault::{Fault, Origin};
use crate::world::schema::field::{Field, Initial, Key, Type, option};
use crate::world::schema::value::Value;
use crate::world::{Selector, Thing};

const MOST_WAITING: usize = 100_000;
const ORDINAL: Type = Type::Whole { least: 1.0, most: 1e9 };
/// So many of the fields were in Kugi 0.1.0.
const RELEASED: usize = 4;

pub(crate) const ADJUST_FIELDS: &[Field] = &[
    option(
        "from",
        Type::Site,
        Initial::Nil,
        "The `x` and `y` that the part was declared with, or the first few of its declared `points`.",
    ),
    option("to", Type::Point, Initial::Nil, "Its new `x` and `y`, or the new place of `point`."),
    option("nth", ORDINAL, Initial::Nil, "Which part, if several fit."),
    option("point", ORDINAL, Initial::Nil, "Moves this point of a wall or polygon instead."),
    option("name", Type::Text, Initial::Nil, "The part's name. With one, `from` may be left out."),
    option("kind", Type::Text, Initial::Nil, "The part's kind."),
    option(
        "set",
        Type::Table,
        Initial::Nil,
        "Fields to write. `false` clears one that may be nil.",
    ),
    option("wear", Type::Behaviours, Initial::Nil, "Behaviours to add."),
    option("remove", Type::Bool, Initial::Nil, "Removes the part."),
];

struct Adjust {
    selector: Selector,
    point: Option<u32>,
    to: Value,
    set: LuaValue,
    wear: Option<Table>,
    remove: bool,
    origin: Origin,
}

/// Those that were written before the part that they change.
#[derive(Default)]
pub(super) struct Waiting(RefCell<Vec<Adjust>>);

impl Bindings {
    /// Returns the part, if it is there yet.
    pub(super) fn adjust(&self, lua: &Lua, table: &LuaValue) -> mlua::Result<Option<AnyUserData>> {
        let fields =
            if self.rules.is_legacy() { &ADJUST_FIELDS[..RELEASED] } else { ADJUST_FIELDS };
        let [from, to, nth, point, name, kind, _, _, remove] =
            self.options(lua, "adjust", fields, table)?;
        let given = |name: &str| table.as_table().map_or(Ok(LuaValue::Nil), |it| it.raw_get(name));
        let [nth, point] = [nth, point].map(|value| value.number().map(|number| number as u32));
        let selector = Selector { name: name.to_text(), kind: kind.to_text(), from, nth };
        let is_unnamed = selector.name.is_none() && selector.kind.is_none();
        let (set, wear) = (given("set")?, given("wear")?.as_table().cloned());
        let only_moves = is_unnamed && set.is_nil() && wear.is_none() && remove == Value::Nil;
        if is_unnamed && selector.from == Value::Nil {
            return Err(missing_field(lua, "adjust", &ADJUST_FIELDS[0]));
        } else if to == Value::Nil && (point.is_some() || only_moves) {
            return Err(missing_field(lua, "adjust", &ADJUST_FIELDS[1]));
        }
        wear.as_ref().map_or(Ok(()), |list| check_behaviours(lua, "adjust", list))?;
        let (remove, origin) = (remove == Value::Bool(true), sandbox::origin(lua));
        let adjust = Adjust { selector, point, to, set, wear, remove, origin };
        let part = self.carry_out(lua, &adjust)?;
        let waiting = &mut *self.waiting.0.borrow_mut();
        match part {
            None if self.world.borrow().loading && waiting.len() < MOST_WAITING => {
                waiting.push(adjust)
            }
            None => self.warn_of_no_part(&adjust),
            Some(_) => {}
        }
        Ok(part)
    }

    /// Follows the file of the level, and that of each mod.
    pub(super) fn finish_adjusting(&self, lua: &Lua) -> Result<(), Fault> {
        for adjust in self.waiting.0.take() {
            match self.carry_out(lua, &adjust).map_err(|error| sandbox::fault(lua, &error)) {
                Err(fault) if fault.origin.line == 0 => {
                    return Err(adjust.origin.fault(fault.message));
                }
                Ok(None) => self.warn_of_no_part(&adjust),
                done => drop(done?),
            }
        }
        Ok(())
    }

    fn warn_of_no_part(&self, Adjust { selector, point, origin, .. }: &Adjust) {
        let what = point.map_or_else(String::new, |point| format!(" with a point {point}"));
        let which = match selector {
            Selector { from: Value::Vector(at), name: None, kind: None, .. } => {
                format!("that was declared at {}, {}", at.x, at.y)
            }
            _ => format!("that fits {selector}"),
        };
        self.world.borrow_mut().warn(origin.fault(format!("adjust found no part{what} {which}")));
    }

    fn carry_out(&self, lua: &Lua, adjust: &Adjust) -> mlua::Result<Option<AnyUserData>> {
        let found = self.change(lua, |world| {
            let slot = world.adjusted_part(&adjust.selector, &adjust.origin);
            Ok(slot.filter(|&slot| match adjust.to {
                Value::Vector(to) => world.put(slot, adjust.point, to).is_some(),
                _ => true,
            }))
        })?;
        let Some(slot) = found else { return Ok(None) };
        let part = self.handle(lua, Thing::Part(slot))?;
        if !adjust.set.is_nil() {
            self.redeclare(lua, &part, &adjust.set)?;
        }
        for behaviour in adjust.wear.iter().flat_map(Table::sequence_values) {
            self.wear(lua, &part, behaviour?)?;
        }
        if adjust.remove && part.borrow::<Handle>()?.remains.is_none() {
            self.change(lua, |world| {
                world.remove(Thing::Part(slot));
                Ok(())
            })?;
        }
        Ok(Some(part))
    }

    /// Writes fields as if the part had been declared with them.
    fn redeclare(&self, lua: &Lua, part: &AnyUserData, set: &LuaValue) -> mlua::Result<()> {
        let kind = Rc::clone(&part.borrow::<Handle>()?.kind);
        let live = || match part.borrow::<Handle>().as_deref() {
            Ok(&Handle { thing: Thing::Part(slot), remains: None, .. }) => Some(slot),
            _ => None,
        };
        for (index, mut value) in entries(lua, &kind.name, &kind.fields, |it| kind.field(it), set)?
        {
            let field = &kind.fields[index];
            if let (Key::X | Key::Y, Some(slot)) = (field.key, live()) {
                let number = self.check(lua, &kind.name, field, &value)?.number().unwrap_or(0.0);
                self.change(lua, |world| {
                    let mut home = world.handle_position(slot, None).unwrap_or_default();
                    home[usize::from(field.key == Key::Y)] = number;
                    world.put(slot, None, home);
                    Ok(())
                })?;
                continue;
            }
            let takes_false =
                matches!(field.ty, Type::Bool | Type::Any) || field.initial != Initial::Nil;
            if value == LuaValue::Boolean(false) && !takes_false {
                value = LuaValue::Nil;
            }
            self.write(lua, part, &(&*field.name).into_lua(lua)?, value)?;
            if let (Key::Angle | Key::Vx | Key::Vy | Key::Spin, Some(slot)) = (field.key, live()) {
                self.world.borrow_mut().redeclare_motion(slot);
            }
        }
        Ok(())
    }
}
