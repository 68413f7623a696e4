//! The methods of handles.

use glam::DVec2;
use mlua::{IntoLua, Lua, Table, Value as LuaValue};

use super::construct::{NewBall, copy};
use super::convert::number;
use super::handle::{Handle, own_values};
use super::{Bindings, sandbox};
use crate::world::Thing;
use crate::world::schema::field::{Field, Initial, Key, Range};
use crate::world::schema::kinds::Native;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Method {
    Remove,
    Push,
    Clone,
    Emit,
    Balls,
    Shatter,
    Wear,
    Shed,
    Trigger,
}

impl Method {
    pub(super) const ALL: [Self; 9] = {
        use Method::*;
        [Remove, Push, Clone, Emit, Balls, Shatter, Wear, Shed, Trigger]
    };

    pub fn name(self) -> &'static str {
        ["remove", "push", "clone", "emit", "balls", "shatter", "wear", "shed", "trigger"]
            [self as usize]
    }

    pub fn of(native: Native) -> impl Iterator<Item = Self> + Clone {
        Self::ALL.into_iter().filter(move |method| match method {
            Self::Remove => true,
            Self::Push => native == Native::Ball || native.can_be_body(),
            Self::Clone => native == Native::Ball,
            Self::Balls => matches!(native, Native::Sensor | Native::Pocket),
            Self::Shatter | Self::Wear | Self::Shed | Self::Trigger => native.is_part(),
            Self::Emit => native == Native::Emitter,
        })
    }
}

impl Bindings {
    pub(super) fn call_method(
        &self,
        lua: &Lua,
        method: Method,
        this: &LuaValue,
        [first, second, third, fourth]: [LuaValue; 4],
    ) -> mlua::Result<LuaValue> {
        let handle = this.as_userdata().and_then(|userdata| userdata.borrow::<Handle>().ok());
        let Some(handle) =
            handle.filter(|handle| Method::of(handle.kind.native).any(|own| own == method))
        else {
            return Err(sandbox::raise(
                lua,
                format!("call {0} with a colon, as in thing:{0}(...)", method.name()),
            ));
        };
        let (thing, live) = (handle.thing, handle.remains.is_none());
        let twin = (method == Method::Clone).then(|| self.twin(lua, &handle));
        drop(handle);
        match (method, thing, twin) {
            (_, Thing::Board, _) => return Err(sandbox::raise(lua, "the board cannot be removed")),
            (_, _, Some(mut twin)) => {
                let values =
                    this.as_userdata().map(|userdata| own_values(lua, userdata)).transpose()?;
                let data = values
                    .map(|values| values.raw_get::<Option<Table>>("data"))
                    .transpose()?
                    .flatten();
                twin.data = data.map(|data| copy(lua, &data)).transpose()?;
                if !first.is_nil() {
                    self.override_ball(lua, &mut twin, &first)?;
                }
                return self.add_ball(lua, twin)?.into_lua(lua);
            }
            (Method::Balls, Thing::Part(slot), _) => {
                let inside = self.change(lua, |world| {
                    Ok(if live { world.balls_inside(slot) } else { Vec::new() })
                })?;
                return self
                    .list(lua, inside.into_iter().map(Thing::Ball).collect())?
                    .into_lua(lua);
            }
            _ if !live => {}
            (Method::Push, Thing::Ball(slot) | Thing::Part(slot), _) => {
                let x = number(lua, "push: the impulse along x", &first, Range::Any)?;
                let y = number(lua, "push: the impulse along y", &second, Range::Any)?;
                if thing == Thing::Ball(slot) {
                    self.change(lua, |world| world.push_ball(slot, DVec2::new(x, y)))?;
                    return Ok(LuaValue::Nil);
                }
                let along = |name: &str, value| number(lua, name, value, Range::Any);
                let point = match (&third, &fourth) {
                    (LuaValue::Nil, LuaValue::Nil) => None,
                    (x, y) => Some(DVec2::new(
                        along("push: the point's x", x)?,
                        along("push: the point's y", y)?,
                    )),
                };
                self.change(lua, |world| world.push_part(slot, DVec2::new(x, y), point))?;
            }
            (Method::Emit, Thing::Part(slot), _) => {
                return self.emit(lua, slot, &first)?.into_lua(lua);
            }
            (Method::Wear, ..) => self.wear(lua, &self.handle(lua, thing)?, first)?,
            (Method::Shed, ..) => self.shed(lua, &self.handle(lua, thing)?, first)?,
            (Method::Trigger, Thing::Part(slot), _) => self.trigger(lua, slot, &first)?,
            (Method::Shatter, Thing::Part(slot), _) => self.change(lua, |world| {
                world.shatter(slot);
                Ok(())
            })?,
            _ => self.change(lua, |world| {
                world.remove(thing);
                Ok(())
            })?,
        }
        Ok(LuaValue::Nil)
    }

    /// A copy of a ball, live or not, but for its name.
    fn twin(&self, lua: &Lua, handle: &Handle) -> NewBall {
        let mut draft = self.world.borrow().draft_ball(sandbox::origin(lua));
        let copied = |field: &&Field| {
            field.initial != Initial::ReadOnly && !matches!(field.key, Key::Name | Key::Script)
        };
        for field in handle.kind.fields.iter().filter(copied) {
            draft.set(field.key, self.native_value(handle, field.key));
        }
        NewBall { draft, data: None }
    }
}
