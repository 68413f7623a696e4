//! Moves parts along their `path` functions.

use glam::DVec2;
use mlua::{Function, Lua, Table, Value as LuaValue};

use super::callbacks::Culprit;
use super::convert::{number_of, shown};
use super::{Bindings, sandbox};
use crate::fault::Origin;
use crate::physics::Path;
use crate::world::schema::field::{HUGE, Range};

/// A path with shorter cycles or legs than this, in seconds, is called once a tick like any other.
/// Following it exactly would take too long.
const SHORTEST_BEAT: f64 = 1e-3;

impl Bindings {
    /// The motion that a function gives, if it is one from the bundled `paths`.
    pub(super) fn native_path(&self, lua: &Lua, path: &Function) -> mlua::Result<Option<Path>> {
        if self.rules.is_legacy() {
            return Ok(None);
        }
        let (mut path, mut signs) = (path.clone(), DVec2::ONE);
        while let Some(mirrored) = sandbox::bundled_upvalue(lua, &path, c"mirrored")? {
            sandbox::charge(lua, 100)?;
            signs *= DVec2::new(mirrored.raw_get("x")?, mirrored.raw_get("y")?);
            path = mirrored.raw_get("path")?;
        }
        let Some(motion) = sandbox::bundled_upvalue(lua, &path, c"native_motion")? else {
            return Ok(None);
        };
        let is_plain = |path: &Path| {
            let range = path.bounds().range;
            let offset = path.at(0.0);
            path.beat() >= SHORTEST_BEAT
                && range.center.length() + range.reach <= HUGE
                && offset.turn.abs() <= HUGE
                && offset.velocity.is_finite()
        };
        Ok(path_of(lua, &motion, signs)?.filter(is_plain))
    }

    /// Puts parts that are new to their paths in place, and sweeps all to where they are at `next`.
    #[inline]
    pub(super) fn follow_paths(&self, lua: &Lua, next: Option<f64>) -> mlua::Result<()> {
        if self.world.borrow().has_awaiting_paths() {
            self.world.borrow_mut().start_native_paths();
        }
        self.callbacks.pathing.each(|slot| {
            let start = {
                let world = self.world.borrow();
                if !world.part(slot).is_some_and(|part| part.enabled) {
                    return Ok(());
                }
                (!world.is_on_path(slot)).then(|| world.physics.now())
            };
            for time in start.into_iter().chain(next) {
                self.follow_path(lua, slot, time)?;
            }
            Ok(())
        })
    }

    /// Puts every part where its path has it now, without setting it in motion.
    pub(super) fn place_on_paths(&self, lua: &Lua) -> mlua::Result<()> {
        self.callbacks.pathing.each(|slot| {
            self.world.borrow_mut().leave_path(slot);
            Ok(())
        })?;
        self.follow_paths(lua, None)
    }

    #[inline]
    fn follow_path(&self, lua: &Lua, slot: usize, time: f64) -> mlua::Result<()> {
        if !self.callbacks.wiring(slot).calls_path {
            return Ok(());
        }
        let follow = |returned| self.world.borrow_mut().follow_path(slot, offset_of(returned)?);
        let followed = if self.may_call_quickly(lua) {
            self.call_path_quickly(lua, slot, time, follow)
        } else {
            let (path, owner) =
                (self.callbacks.paths.table.raw_get(slot + 1)?, Culprit::Part(slot));
            let refuse = |why| self.switch_off(&path, Origin::default().fault(why), owner);
            self.guarded(lua, &path, time, owner)
                .is_some_and(|it| follow(it).map_err(refuse).is_ok())
        };
        if !followed {
            self.world.borrow_mut().leave_path(slot);
        }
        Ok(())
    }
}

/// `signs` has -1 for each coordinate that is mirrored.
fn path_of(lua: &Lua, motion: &Table, signs: DVec2) -> mlua::Result<Option<Path>> {
    let way = signs.x * signs.y;
    let number = |name: &str| motion.raw_get::<f64>(name);
    let phase = number("phase")?;
    Ok(match &*motion.raw_get::<String>("kind")? {
        "sway" => {
            let reach = signs * DVec2::new(number("dx")?, number("dy")?);
            Some(Path::Sway { reach, period: number("period")?, phase })
        }
        "circle" => {
            let phase = way * phase + if signs.x < 0.0 { 180.0 } else { 0.0 };
            Some(Path::Circle { radius: number("radius")?, period: way * number("period")?, phase })
        }
        "turn" => Some(Path::Turn { speed: way * number("speed")?, phase: way * phase }),
        _ => {
            let point = |it: &Table| Ok(signs * DVec2::new(it.raw_get("x")?, it.raw_get("y")?));
            let points: Vec<Table> = motion.raw_get("points")?;
            sandbox::charge(lua, 20 * points.len() as u64)?;
            let points: Vec<_> = points.iter().map(point).collect::<mlua::Result<_>>()?;
            Path::route(&points, number("speed")?, phase)
        }
    })
}

#[inline]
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
