//! Calls a level's functions, and switches off those that fail.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use glam::DVec2;
use mlua::{AnyUserData, FromLuaMulti, Function, IntoLuaMulti, Lua, Table, Value as LuaValue};

use super::convert::shown;
use super::handle::Handle;
use super::quick::Shelf;
use super::roster::Roster;
use super::{Bindings, sandbox};
use crate::fault::{Fault, Origin};
use crate::physics::{Impact, TICKS_PER_SECOND, unrotate};
use crate::world::Thing;
use crate::world::schema::field::Key;
use crate::world::schema::kinds::Native;

const MOST_FAULTS: usize = 100;
/// What a call from the engine costs, however little the function does.
const CALL_COST: u64 = 10;

/// A callback of a part.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Hook {
    Hit,
    Tick,
    Enter,
    Leave,
    Emit,
}

pub(super) const HOOKS: [&str; 5] = ["on_hit", "on_tick", "on_enter", "on_leave", "on_emit"];

/// A part has only its own, and no behaviour's.
pub(super) const ON_CLICK: &str = "on_click";

/// An event of `kugi.on`.
#[derive(Clone, Copy)]
pub(super) enum Signal {
    Start,
    Tick,
    Key,
    Click,
    Spawn,
    Collide,
    Lost,
    Hit,
    Pocket,
}

pub(crate) const SIGNALS: [&str; 9] =
    ["start", "tick", "key", "click", "spawn", "collide", "lost", "hit", "pocket"];

/// Whose line a failure gets if it has none, as when the callback is not the author's own code.
#[derive(Clone, Copy)]
pub(super) enum Culprit<'a> {
    Part(usize),
    /// By its place among those of its event, from 0.
    Listener(Signal, usize),
    Line(&'a Origin),
    Unknown,
}

/// Which callbacks a part has.
#[derive(Clone, Copy, Default)]
pub(super) struct Wiring {
    pub counts: [u16; HOOKS.len()],
    /// An `on_hit` takes a third parameter. If none does, no `hit` table is made.
    pub reads_hit: bool,
    pub calls_path: bool,
}

pub(super) struct Callbacks {
    /// For each hook, by slot: a list of functions, and after them the part's handle.
    pub hooks: Vec<Shelf>,
    pub wirings: RefCell<Vec<Wiring>>,
    /// The parts with an `on_tick`, and with a path that is not native.
    pub ticking: Roster,
    pub pathing: Roster,
    /// By slot: such a path.
    pub paths: Shelf,
    pub listeners: Vec<Shelf>,
    pub listened_at: [RefCell<Vec<Origin>>; SIGNALS.len()],
    /// The functions that have failed, as keys.
    switched_off: Table,
    reported: RefCell<Vec<Fault>>,
    /// Slots and ids of the balls whose `"spawn"` calls are still to come.
    pub unannounced: RefCell<VecDeque<(usize, u64)>>,
    pub announcing: Cell<bool>,
}

impl Callbacks {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        Ok(Self {
            hooks: HOOKS.iter().map(|_| Shelf::new(lua)).collect::<mlua::Result<_>>()?,
            wirings: RefCell::default(),
            ticking: Roster::default(),
            pathing: Roster::default(),
            paths: Shelf::new(lua)?,
            listeners: SIGNALS.iter().map(|_| Shelf::new(lua)).collect::<mlua::Result<_>>()?,
            listened_at: Default::default(),
            switched_off: lua.create_table()?,
            reported: RefCell::default(),
            unannounced: RefCell::default(),
            announcing: Cell::new(false),
        })
    }

    #[inline]
    pub fn listens(&self, signal: Signal) -> bool {
        !self.listened_at[signal as usize].borrow().is_empty()
    }

    pub fn is_idle(&self) -> bool {
        !self.run_every_tick()
    }

    #[inline]
    pub fn run_every_tick(&self) -> bool {
        self.listens(Signal::Tick) || !self.ticking.is_empty() || !self.pathing.is_empty()
    }

    #[inline]
    pub fn wiring(&self, slot: usize) -> Wiring {
        self.wirings.borrow().get(slot).copied().unwrap_or_default()
    }

    pub fn unwire(&self, slot: usize, id: u64) -> mlua::Result<()> {
        let wiring =
            self.wirings.borrow_mut().get_mut(slot).map(std::mem::take).unwrap_or_default();
        self.ticking.remove(id);
        self.pathing.remove(id);
        if wiring.calls_path {
            self.paths.table.raw_set(slot + 1, LuaValue::Nil)?;
        }
        let mut wired = self.hooks.iter().zip(wiring.counts).filter(|&(_, count)| count > 0);
        wired.try_for_each(|(lists, _)| lists.table.raw_set(slot + 1, LuaValue::Nil))
    }
}

impl Bindings {
    /// Notes a failure, unless the same has been noted before. One with no line gets `culprit`'s.
    pub(super) fn report(&self, mut fault: Fault, culprit: Culprit) {
        let made_at = match culprit {
            Culprit::Part(slot) => {
                self.world.borrow().part(slot).map(|part| part.identity.origin.clone())
            }
            Culprit::Listener(signal, index) => {
                self.callbacks.listened_at[signal as usize].borrow().get(index).cloned()
            }
            Culprit::Line(origin) => Some(origin.clone()),
            Culprit::Unknown => None,
        };
        if let Some(origin) = made_at.filter(|_| fault.origin.line == 0) {
            fault.origin = origin;
        }
        let mut reported = self.callbacks.reported.borrow_mut();
        if reported.len() < MOST_FAULTS && !reported.contains(&fault) {
            reported.push(fault.clone());
            self.faults.borrow_mut().push(fault);
        }
    }

    /// Calls a level's function. If it fails it is reported, and not called again.
    #[inline]
    pub(super) fn guarded<R: FromLuaMulti>(
        &self,
        lua: &Lua,
        function: &Function,
        args: impl IntoLuaMulti,
        owner: Culprit,
    ) -> Option<R> {
        let is_off =
            self.has_failed.get() && self.callbacks.switched_off.raw_get(function).unwrap_or(false);
        if sandbox::is_exhausted(lua) {
            return None;
        }
        if let Err(spent) = sandbox::charge(lua, CALL_COST) {
            self.switch_off(function, sandbox::fault(lua, &spent), owner);
            return None;
        }
        if is_off {
            return None;
        }
        sandbox::try_call(lua, function, args)
            .map_err(|fault| self.switch_off(function, fault, owner))
            .ok()
    }

    pub(super) fn click_part(&self, lua: &Lua, id: u64, at: DVec2) -> mlua::Result<()> {
        let world = self.world.borrow();
        let Some(thing @ Thing::Part(slot)) = world.by_id(id) else { return Ok(()) };
        let is_clickable = world.part(slot).is_some_and(|part| part.clickable);
        drop(world);
        if is_clickable && let Some(LuaValue::Function(callback)) = self.own_value(thing, ON_CLICK)
        {
            self.guarded::<()>(
                lua,
                &callback,
                (self.handle(lua, thing)?, at.x, at.y),
                Culprit::Part(slot),
            );
        }
        Ok(())
    }

    /// Whether a call needs none of the checks of [`Self::guarded`]. If so, it has been billed.
    #[inline]
    pub(super) fn may_call_quickly(&self, lua: &Lua) -> bool {
        !self.has_failed.get() && sandbox::affords(lua, CALL_COST)
    }

    #[cold]
    pub(super) fn switch_off(&self, function: &Function, mut fault: Fault, owner: Culprit) {
        fault.traceback = fault.traceback.into_iter().chain(self.whose(function, owner)).collect();
        self.has_failed.set(true);
        // With no memory left for this, it fails and is reported again, which is harmless.
        self.callbacks.switched_off.raw_set(function, true).ok();
        self.report(fault, owner);
    }

    /// Calls one hook of a part. `args` is told whether a `hit` table is wanted.
    ///
    /// All of the list is called even if the part is removed on the way, as its handle still reads.
    #[inline]
    pub(super) fn hook<A: IntoLuaMulti + Clone>(
        &self,
        lua: &Lua,
        slot: usize,
        hook: Hook,
        args: impl FnOnce(bool) -> mlua::Result<A>,
    ) -> mlua::Result<()> {
        let wiring = self.callbacks.wiring(slot);
        let count = wiring.counts[hook as usize];
        if count == 0 {
            return Ok(());
        }
        let list: Table = self.callbacks.hooks[hook as usize].table.raw_get(slot + 1)?;
        let (this, args) = (self.handle(lua, Thing::Part(slot))?, args(wiring.reads_hit)?);
        for index in 1..count {
            self.guarded::<()>(
                lua,
                &list.raw_get(index)?,
                (&this, args.clone()),
                Culprit::Part(slot),
            );
        }
        self.guarded::<()>(lua, &list.raw_get(count)?, (this, args), Culprit::Part(slot));
        Ok(())
    }

    #[inline]
    pub(super) fn hit(
        &self,
        lua: &Lua,
        slot: usize,
        other: Thing,
        impact: &Impact,
    ) -> mlua::Result<()> {
        let wiring = self.callbacks.wiring(slot);
        let is_held = || self.world.borrow().identity(other).is_some_and(|other| other.held);
        let is_usual = wiring.counts[Hook::Hit as usize] == 1 && !wiring.reads_hit;
        if is_usual && is_held() && self.may_call_quickly(lua) {
            self.hit_quickly(lua, slot, other);
            return Ok(());
        }
        self.hook(lua, slot, Hook::Hit, |wanted| {
            Ok((
                self.handle(lua, other)?,
                wanted.then(|| self.hit_table(lua, impact, Some(slot))).transpose()?,
            ))
        })
    }

    /// Serves `part:trigger`.
    pub(super) fn trigger(&self, lua: &Lua, slot: usize, ball: &LuaValue) -> mlua::Result<()> {
        let handle = ball.as_userdata().and_then(|it| it.borrow::<Handle>().ok());
        let Some(handle) = handle.filter(|it| it.kind.native != Native::Board) else {
            let why = format!("trigger: it takes the ball that hits it, not {}", shown(ball));
            return Err(sandbox::raise(lua, why));
        };
        let motion = [Key::X, Key::Y, Key::Vx, Key::Vy].map(|key| self.native_value(&handle, key));
        let [x, y, vx, vy] = motion.map(|value| value.number().unwrap_or(0.0));
        drop(handle);
        let struck = self.change(lua, |world| {
            Ok(world.feign_hit(slot, DVec2::new(x, y), DVec2::new(vx, vy).length()))
        })?;
        let Some(impact) = struck else { return Ok(()) };
        let native = self.world.borrow().native(Thing::Part(slot));
        if matches!(native, Some(Native::Sensor | Native::Pocket)) {
            return self.hook(lua, slot, Hook::Enter, |_| Ok(ball));
        }
        let (this, hit) =
            (self.handle(lua, Thing::Part(slot))?, self.hit_table(lua, &impact, Some(slot))?);
        self.hook(lua, slot, Hook::Hit, |_| Ok((ball, &hit)))?;
        self.signal(lua, Signal::Hit, || Ok((this, ball, hit)))
    }

    /// The arguments for the listeners of `"hit"`, if there are any. They are made before the part's
    /// own callbacks, which may remove either side.
    pub(super) fn news_of_hit(
        &self,
        lua: &Lua,
        slot: usize,
        other: Thing,
        impact: &Impact,
    ) -> mlua::Result<Option<(AnyUserData, AnyUserData, Table)>> {
        if !self.callbacks.listens(Signal::Hit) || self.world.borrow().part(slot).is_none() {
            return Ok(None);
        }
        let [part, other] = [Thing::Part(slot), other].map(|thing| self.handle(lua, thing));
        Ok(Some((part?, other?, self.hit_table(lua, impact, Some(slot))?)))
    }

    /// The impact's normal points at the car.
    pub(super) fn crash(
        &self,
        lua: &Lua,
        car: usize,
        other: Thing,
        impact: &Impact,
    ) -> mlua::Result<()> {
        let handle = self.handle(lua, Thing::Part(car))?;
        let theirs = if let Thing::Part(slot) = other {
            Some((slot, self.hit_table(lua, impact, Some(slot))?))
        } else {
            None
        };
        self.hit(lua, car, other, &Impact { normal: -impact.normal, ..*impact })?;
        theirs.map_or(Ok(()), |(slot, hit)| self.hook(lua, slot, Hook::Hit, |_| Ok((handle, hit))))
    }

    /// `part` is the one that is told, which has a `side` if it is a car.
    pub(super) fn hit_table(
        &self,
        lua: &Lua,
        impact: &Impact,
        part: Option<usize>,
    ) -> mlua::Result<Table> {
        let (time, side) = {
            let world = self.world.borrow();
            let car = part.filter(|&slot| world.native(Thing::Part(slot)) == Some(Native::Car));
            let side = car.map(|slot| {
                match unrotate(world.physics.placement(slot).rotation, impact.normal) {
                    way if way.x.abs() >= way.y.abs() => {
                        ["back", "front"][usize::from(way.x > 0.0)]
                    }
                    way => ["right", "left"][usize::from(way.y > 0.0)],
                }
            });
            (world.physics.now(), side)
        };
        let Impact { point, normal, speed } = *impact;
        let hit = lua.create_table_from([
            ("time", time),
            ("x", point.x),
            ("y", point.y),
            ("nx", normal.x),
            ("ny", normal.y),
            ("speed", speed),
        ])?;
        side.map(|side| hit.raw_set("side", side)).transpose()?;
        Ok(hit)
    }

    #[inline]
    pub(super) fn tick_parts(&self, lua: &Lua) -> mlua::Result<()> {
        self.callbacks.ticking.each(|slot| {
            let enabled = self.world.borrow().part(slot).is_some_and(|part| part.enabled);
            let is_usual = self.callbacks.wiring(slot).counts[Hook::Tick as usize] == 1;
            if enabled && is_usual && self.may_call_quickly(lua) {
                self.tick_quickly(lua, slot);
            } else if enabled && !sandbox::is_exhausted(lua) {
                self.hook(lua, slot, Hook::Tick, |_| Ok(TICKS_PER_SECOND.recip()))?;
            }
            Ok(())
        })
    }
}
