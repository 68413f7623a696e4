//! Constructors: from a table of fields to a thing in the world and its handle.

use std::rc::Rc;

use mlua::{AnyUserData, Lua, Table, Value as LuaValue};

use super::behaviours::check_behaviours;
use super::callbacks::{Culprit, Hook};
use super::convert::number_of;
use super::define::Kind;
use super::entries::{entries, missing_field};
use super::handle::{Handle, own_values};
use super::{Bindings, sandbox};
use crate::world::schema::field::{Field, Initial, Key, Type, scaled};
use crate::world::schema::kinds::Native;
use crate::world::schema::value::Value;
use crate::world::{BallDraft, MASS_AND_PATH, Thing, World};

/// A ball that is yet to be added, and its `data`.
pub(super) struct NewBall {
    pub draft: BallDraft,
    pub data: Option<Table>,
}

/// A table that many things start from is copied for each, one level deep.
pub(super) fn copy(lua: &Lua, table: &Table) -> mlua::Result<Table> {
    sandbox::charge_traversal(lua, table)?;
    let (copy, mut count) = (lua.create_table()?, 1);
    sandbox::for_each(table, |key, value| {
        count += 1;
        copy.raw_set(key, value)
    })?;
    sandbox::charge(lua, 20 * count)?;
    copy.set_metatable(table.metatable())?;
    Ok(copy)
}

impl Bindings {
    pub(super) fn construct(
        &self,
        lua: &Lua,
        kind: &Rc<Kind>,
        table: &LuaValue,
    ) -> mlua::Result<AnyUserData> {
        match kind.native {
            Native::Board if table.is_nil() => self.handle(lua, Thing::Board),
            Native::Ball => {
                let draft = self.world.borrow().draft_ball(sandbox::origin(lua));
                let mut ball = NewBall { draft, data: None };
                self.override_ball(lua, &mut ball, table)?;
                self.add_ball(lua, ball)
            }
            Native::Board => self.construct_fixture(lua, kind, table, false),
            _ => self.construct_with_twins(lua, kind, table),
        }
    }

    /// Applies a table of ball fields.
    pub(super) fn override_ball(
        &self,
        lua: &Lua,
        ball: &mut NewBall,
        table: &LuaValue,
    ) -> mlua::Result<()> {
        let kind = self.kinds.native(Native::Ball);
        for (index, value) in entries(lua, "ball", &kind.fields, |name| kind.field(name), table)? {
            let field = &kind.fields[index];
            match self.check(lua, "ball", field, &value)? {
                _ if field.key == Key::Script => ball.data = value.as_table().cloned(),
                checked => ball.draft.set(field.key, checked),
            }
        }
        Ok(())
    }

    pub(super) fn add_ball(
        &self,
        lua: &Lua,
        NewBall { draft, data }: NewBall,
    ) -> mlua::Result<AnyUserData> {
        sandbox::charge(lua, 80)?;
        let slot = self.change(lua, |world| world.add_ball(draft))?;
        let handle = self.handle(lua, Thing::Ball(slot))?;
        if let Some(data) = data {
            own_values(lua, &handle)?.raw_set("data", data)?;
        }
        self.ball_added(lua, slot)?;
        Ok(handle)
    }

    /// The board, a part or a joint. It `is_aside` if the call that it comes from was for another part.
    pub(super) fn construct_fixture(
        &self,
        lua: &Lua,
        kind: &Rc<Kind>,
        table: &LuaValue,
        is_aside: bool,
    ) -> mlua::Result<AnyUserData> {
        let given = self.with_presets(lua, kind, table)?;
        let has = |key| given.iter().any(|&(index, _)| kind.fields[index].key == key);
        let is_missing = |&(index, field): &(usize, &Field)| {
            field.initial == Initial::Required && given.iter().all(|given| given.0 != index)
        };
        if let Some((_, field)) = kind.visible_fields().find(is_missing) {
            return Err(missing_field(lua, &kind.name, field));
        }
        if matches!(kind.native, Native::Sensor | Native::Pocket)
            && kind.presets.is_empty()
            && has(Key::Radius)
            && (has(Key::Width) || has(Key::Height))
        {
            return Err(sandbox::raise(
                lua,
                format!("{} takes 'radius', or 'width' and 'height', but not both", kind.name),
            ));
        }
        // Those that can run Lua go first, so that a handle is still live when it is used.
        let (handles, others): (Vec<_>, Vec<_>) = given.into_iter().partition(|(index, value)| {
            matches!(kind.fields[*index].ty, Type::Handle | Type::End) && !value.is_table()
        });
        let (mut values, mut own) = (Vec::new(), Vec::new());
        for (index, value) in others.into_iter().chain(handles) {
            let field = &kind.fields[index];
            let (checked, value) = self.check_write(lua, kind, field, value)?;
            if field.key == Key::Script {
                own.push((field, value))
            } else {
                values.push((field.key, checked))
            }
        }

        if kind.native.can_be_body()
            && values.iter().any(|(key, value)| *key == Key::Mass && *value != Value::Nil)
            && own.iter().any(|(field, _)| field.name == "path")
        {
            return Err(sandbox::raise(lua, MASS_AND_PATH));
        }
        // A link's ends come before the offsets on them.
        values.sort_by_key(|(key, _)| matches!(key, Key::FromAt | Key::ToAt));

        let origin = sandbox::origin(lua);
        sandbox::charge(lua, 100)?;
        let handle = if kind.native == Native::Board {
            self.change(lua, |world| world.declare_board(values, origin))?;
            self.handle(lua, Thing::Board)?
        } else {
            let slot = self.change(lua, |world| {
                world.add_part(kind.native, kind.name.clone(), values, origin)
            })?;
            if self.world.borrow().loading {
                self.world.borrow_mut().note_statement(
                    slot,
                    sandbox::statement_line(lua),
                    is_aside,
                );
            }
            self.new_handle(lua, Thing::Part(slot), kind)?
        };
        if !own.is_empty() || !kind.behaviours.is_empty() {
            let values = own_values(lua, &handle)?;
            own.into_iter().try_for_each(|(field, value)| values.raw_set(&*field.name, value))?;
            if let Err(error) = self.wire(lua, &handle, &kind.behaviours, None) {
                // A constructor that fails makes nothing, even if its error is caught.
                let (thing, live) =
                    handle.borrow::<Handle>().map(|it| (it.thing, it.remains.is_none()))?;
                if live {
                    self.world.borrow_mut().remove(thing);
                    self.see_off_departed(lua).ok();
                }
                return Err(error);
            }
        }
        Ok(handle)
    }

    /// The defaults that the kind's definition gives, and then the author's fields.
    pub(super) fn with_presets(
        &self,
        lua: &Lua,
        kind: &Kind,
        table: &LuaValue,
    ) -> mlua::Result<Vec<(usize, LuaValue)>> {
        let given = entries(lua, &kind.name, &kind.fields, |name| kind.field(name), table)?;
        let mut all = Vec::with_capacity(given.len() + kind.presets.len());
        for preset in
            kind.presets.iter().filter(|preset| given.iter().all(|given| given.0 != preset.field))
        {
            let value = match (&preset.value, number_of(&preset.value)) {
                (_, Some(length)) if preset.scaled => {
                    LuaValue::Number(scaled(length, self.world.borrow().board.ball_radius))
                }
                (LuaValue::Table(table), _) => LuaValue::Table(copy(lua, table)?),
                (value, _) => value.clone(),
            };
            all.push((preset.field, value));
        }
        all.extend(given);
        Ok(all)
    }

    /// Checks a value for a field in full. Returns the world's form of it and the script's.
    #[inline]
    pub(super) fn check_write(
        &self,
        lua: &Lua,
        kind: &Kind,
        field: &Field,
        mut value: LuaValue,
    ) -> mlua::Result<(Value, LuaValue)> {
        if field.key == Key::Text && number_of(&value).is_some() {
            value = lua.coerce_string(value)?.map_or(LuaValue::Nil, LuaValue::String);
        }
        let checked = self.check(lua, &kind.name, field, &value)?;
        match (field.ty, &value) {
            (Type::Ball, _) => self.override_ball(
                lua,
                &mut NewBall { draft: BallDraft::default(), data: None },
                &value,
            )?,
            (Type::Behaviours, LuaValue::Table(list)) => check_behaviours(lua, &kind.name, list)?,
            (Type::Function(_), LuaValue::Function(_))
                if kind.native == Native::Car && field.name == "path" =>
            {
                return Err(sandbox::raise(lua, "a car moves freely, so it cannot have a 'path'"));
            }
            _ => {}
        }
        Ok((checked, value))
    }

    /// Has an emitter add a ball, with `overrides` unless they are nil, and returns its slot.
    fn emit_quietly(
        &self,
        lua: &Lua,
        slot: usize,
        overrides: &LuaValue,
    ) -> mlua::Result<Option<usize>> {
        let Some(draft) = self.world.borrow().draft_emission(slot) else { return Ok(None) };
        let mut ball = NewBall { draft, data: None };
        if let Some(template) = self.own_value(Thing::Part(slot), "ball") {
            self.override_ball(lua, &mut ball, &template)?;
            ball.data = ball.data.map(|data| copy(lua, &data)).transpose()?;
        }
        if !overrides.is_nil() {
            self.override_ball(lua, &mut ball, overrides)?;
        }
        sandbox::charge(lua, 80)?;
        let emitted = self.change(lua, |world| world.emit(slot, ball.draft))?;
        if let (Some(emitted), Some(data)) = (emitted, ball.data) {
            own_values(lua, &self.handle(lua, Thing::Ball(emitted))?)?.raw_set("data", data)?;
        }
        Ok(emitted)
    }

    fn announce_emission(&self, lua: &Lua, emitter: usize, ball: usize) -> mlua::Result<()> {
        self.hook(lua, emitter, Hook::Emit, |_| self.handle(lua, Thing::Ball(ball)))?;
        self.ball_added(lua, ball)
    }

    /// Serves `emitter:emit`.
    pub(super) fn emit(
        &self,
        lua: &Lua,
        emitter: usize,
        overrides: &LuaValue,
    ) -> mlua::Result<Option<AnyUserData>> {
        let Some(ball) = self.emit_quietly(lua, emitter, overrides)? else { return Ok(None) };
        let handle = self.handle(lua, Thing::Ball(ball))?;
        self.announce_emission(lua, emitter, ball)?;
        Ok(Some(handle))
    }

    /// Adds the balls that are due in this tick. An emitter that fails is switched off.
    #[inline]
    pub(super) fn run_emitters(&self, lua: &Lua) -> mlua::Result<()> {
        let due = self.world.borrow_mut().wind_emitters();
        for slot in due {
            while self.world.borrow().is_due(slot) && !sandbox::is_exhausted(lua) {
                match self.emit_quietly(lua, slot, &LuaValue::Nil) {
                    Ok(None) => break,
                    Ok(Some(ball)) => {
                        self.world.borrow_mut().note_due_ball_made(slot);
                        self.announce_emission(lua, slot, ball)?;
                    }
                    Err(error) => {
                        self.report(sandbox::fault(lua, &error), Culprit::Part(slot));
                        let switch_off = |world: &mut World| {
                            world.set(Thing::Part(slot), Key::Enabled, Value::Bool(false))
                        };
                        switch_off(&mut self.world.borrow_mut()).ok();
                    }
                }
            }
        }
        Ok(())
    }
}
