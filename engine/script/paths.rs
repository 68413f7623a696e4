//! Moves parts along their `path` functions.

use glam::DVec2;
use mlua::{Lua, Value as LuaValue};

use super::Bindings;
use super::callbacks::{Culprit, each_by_id};
use super::convert::{number_of, shown};
use crate::fault::Origin;
use crate::world::Thing;
use crate::world::schema::field::Range;

impl Bindings {
    /// Puts parts that are new to their paths in place, and sweeps all to where they are at `next`.
    #[inline]
    pub(super) fn follow_paths(&self, lua: &Lua, next: Option<f64>) -> mlua::Result<()> {
        each_by_id(&self.callbacks.pathing, |slot| {
            let start = {
                let world = self.world.borrow();
                if !world.part(slot).is_some_and(|part| part.enabled) {
                    return Ok(());
                }
                (!world.is_on_path(slot)).then(|| world.physics.now())
            };
            for time in start.into_iter().chain(next) {
                let Some(LuaValue::Function(path)) = self.own_value(Thing::Part(slot), "path")
                else {
                    break;
                };
                let followed =
                    self.guarded(lua, &path, time, Culprit::Part(slot)).map(|returned| {
                        self.world.borrow_mut().follow_path(slot, offset_of(returned)?)
                    });
                if let Some(Err(message)) = &followed {
                    self.switch_off(&path, Origin::default().fault(message), Culprit::Part(slot));
                }
                if followed != Some(Ok(())) {
                    self.world.borrow_mut().leave_path(slot);
                }
            }
            Ok(())
        })
    }
}

fn offset_of((dx, dy, turn): (LuaValue, LuaValue, LuaValue)) -> Result<(DVec2, f64), String> {
    let check = |name: &str, value: &LuaValue| {
        let number = if value.is_nil() { Some(0.0) } else { number_of(value) };
        let checked = number.ok_or("a number").and_then(|number| Range::Any.check(number));
        checked.map_err(|must| {
            format!("the {name} that 'path' returns must be {must}, not {}", shown(value))
        })
    };
    Ok((DVec2::new(check("dx", &dx)?, check("dy", &dy)?), check("dangle", &turn)?))
}
