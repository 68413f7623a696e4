//! Calls a level's functions: those of parts and their behaviours, paths, and `kugi.on` listeners.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::ops::Bound;

use glam::DVec2;
use mlua::{AnyUserData, FromLuaMulti, Function, IntoLuaMulti, Lua, Table, Value as LuaValue};
use rustc_hash::FxHashSet;

use super::convert::{number_of, one_of, short_text, shown};
use super::handle::{Handle, own_values};
use super::{Bindings, sandbox};
use crate::fault::{Fault, Origin, did_you_mean};
use crate::physics::{Impact, TICKS_PER_SECOND, unrotate};
use crate::world::Thing;
use crate::world::field::Range;
use crate::world::kinds::Native;

const MOST_BEHAVIOURS: usize = 1000;
const MOST_FAULTS: usize = 100;
/// What a call from the engine costs, however little the function does.
const CALL_COST: u64 = 10;
/// Where a part's own table keeps the behaviours in use. No field's name is a number.
const WIRED: i64 = 1;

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
}

pub(crate) const SIGNALS: [&str; 7] = ["start", "tick", "key", "click", "spawn", "collide", "lost"];

/// Which callbacks a part has.
#[derive(Clone, Copy, Default)]
struct Wiring {
    counts: [u16; HOOKS.len()],
    /// An `on_hit` takes a third parameter. If none does, no `hit` table is made.
    reads_hit: bool,
}

pub(super) struct Callbacks {
    /// For each hook, by slot: a list of functions.
    hooks: Vec<Table>,
    wirings: RefCell<Vec<Wiring>>,
    /// Slots, by id, of the parts with an `on_tick` and with a path.
    ticking: RefCell<BTreeMap<u64, usize>>,
    pathing: RefCell<BTreeMap<u64, usize>>,
    listeners: Vec<Table>,
    listener_counts: [Cell<usize>; SIGNALS.len()],
    /// The functions that have failed, as keys.
    switched_off: Table,
    reported: RefCell<Vec<Fault>>,
    /// Slots and ids of the balls whose `"spawn"` calls are still to come.
    pub unannounced: RefCell<VecDeque<(usize, u64)>>,
    announcing: Cell<bool>,
}

impl Callbacks {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        let tables = |count| (0..count).map(|_| lua.create_table()).collect::<mlua::Result<_>>();
        Ok(Self {
            hooks: tables(HOOKS.len())?,
            wirings: RefCell::default(),
            ticking: RefCell::default(),
            pathing: RefCell::default(),
            listeners: tables(SIGNALS.len())?,
            listener_counts: Default::default(),
            switched_off: lua.create_table()?,
            reported: RefCell::default(),
            unannounced: RefCell::default(),
            announcing: Cell::new(false),
        })
    }

    #[inline]
    pub fn listens(&self, signal: Signal) -> bool {
        self.listener_counts[signal as usize].get() > 0
    }

    pub fn is_idle(&self) -> bool {
        !self.listens(Signal::Tick)
            && self.ticking.borrow().is_empty()
            && self.pathing.borrow().is_empty()
    }

    #[inline]
    pub fn run_every_tick(&self) -> bool {
        self.listens(Signal::Tick)
            || !self.ticking.borrow().is_empty()
            || !self.pathing.borrow().is_empty()
    }

    #[inline]
    fn wiring(&self, slot: usize) -> Wiring {
        self.wirings.borrow().get(slot).copied().unwrap_or_default()
    }

    pub fn unwire(&self, slot: usize, id: u64) -> mlua::Result<()> {
        let wiring =
            self.wirings.borrow_mut().get_mut(slot).map(std::mem::take).unwrap_or_default();
        self.ticking.borrow_mut().remove(&id);
        self.pathing.borrow_mut().remove(&id);
        let mut wired = self.hooks.iter().zip(wiring.counts).filter(|&(_, count)| count > 0);
        wired.try_for_each(|(lists, _)| lists.raw_set(slot + 1, LuaValue::Nil))
    }
}

/// Goes through a map by rising key, while callbacks change it. What they add waits its turn.
fn each_by_id(
    map: &RefCell<BTreeMap<u64, usize>>,
    mut visit: impl FnMut(usize) -> mlua::Result<()>,
) -> mlua::Result<()> {
    let Some(last) = map.borrow().last_key_value().map(|(&id, _)| id) else { return Ok(()) };
    let mut from = Bound::Unbounded;
    loop {
        let next =
            map.borrow().range((from, Bound::Included(last))).next().map(|(&id, &slot)| (id, slot));
        let Some((id, slot)) = next else { return Ok(()) };
        visit(slot)?;
        from = Bound::Excluded(id);
    }
}

pub(super) fn check_behaviours(lua: &Lua, owner: &str, list: &Table) -> mlua::Result<()> {
    let fail = |message: String| Err(sandbox::raise(lua, format!("{owner}: {message}")));
    if list.raw_len() > MOST_BEHAVIOURS {
        return fail("'behaviours' is over the limit of 1,000".into());
    }
    sandbox::charge_traversal(lua, list)?;
    if list.pairs::<LuaValue, LuaValue>().take(MOST_BEHAVIOURS + 1).count() != list.raw_len() {
        return fail(
            "'behaviours' must be a list, as in behaviours = { breakable { hits = 3 } }".into(),
        );
    }
    for index in 1..=list.raw_len() {
        match list.raw_get(index)? {
            LuaValue::Table(behaviour) => check_behaviour(lua, owner, &behaviour)?,
            LuaValue::Function(_) => {
                return fail(format!(
                    "item {index} of 'behaviours' is a function; call it, as in breakable {{}}"
                ));
            }
            other => {
                return fail(format!(
                    "item {index} of 'behaviours' must be a table, not {}",
                    shown(&other)
                ));
            }
        }
    }
    Ok(())
}

/// A behaviour may hold anything of its own, but what looks like a callback must be one.
pub(super) fn check_behaviour(lua: &Lua, owner: &str, behaviour: &Table) -> mlua::Result<()> {
    for (key, value) in sandbox::sorted_pairs(lua, behaviour)? {
        let Some(name) = short_text(&key) else { continue };
        let known = || HOOKS.into_iter().chain(["on_create"]);
        if known().any(|hook| hook == name) == value.is_function() {
            continue;
        }
        sandbox::charge(lua, 100 + 30 * name.len() as u64)?;
        let hint = did_you_mean(&name, known());
        let message = match known().any(|hook| hook == name) {
            true if !value.is_function() => {
                format!("a behaviour's '{name}' must be a function, not {}", shown(&value))
            }
            false if value.is_function() && (name.starts_with("on_") || !hint.is_empty()) => {
                format!("a behaviour has no callback '{name}'{hint}")
            }
            _ => continue,
        };
        return Err(sandbox::raise(lua, format!("{owner}: {message}")));
    }
    Ok(())
}

impl Bindings {
    /// Gathers a part's callbacks, and calls `on_create` of the behaviours that are new to it.
    ///
    /// `new_list` is `None` for a new part, else whether its `behaviours` were just written.
    pub(super) fn wire(
        &self,
        lua: &Lua,
        userdata: &AnyUserData,
        of_kind: &[Table],
        new_list: Option<bool>,
    ) -> mlua::Result<()> {
        let values = own_values(lua, userdata)?;
        // The list is copied, so that changing it has no effect until it is written again.
        let known: Vec<Table> = values.raw_get::<Option<_>>(WIRED)?.unwrap_or_default();
        let mut listed = known.clone();
        if new_list != Some(false) {
            let list: Option<Table> = values.raw_get("behaviours")?;
            listed = list
                .iter()
                .flat_map(|list| list.sequence_values().take(MOST_BEHAVIOURS))
                .collect::<mlua::Result<_>>()?;
            values.raw_set(WIRED, (!listed.is_empty()).then_some(&listed[..]))?;
        }
        sandbox::charge(lua, 100 * (1 + of_kind.len() + listed.len()) as u64)?;
        let mut lists = Vec::new();
        for name in HOOKS {
            let found = of_kind
                .iter()
                .chain(&listed)
                .chain([&values])
                .map(|table| table.get::<Option<Function>>(name));
            lists.push(found.filter_map(Result::transpose).collect::<mlua::Result<Vec<_>>>()?);
        }
        let live = userdata
            .borrow::<Handle>()
            .map(|handle| (handle.thing, handle.id, handle.remains.is_none()))?;
        let (Thing::Part(slot), id, true) = live else { return Ok(()) };
        self.connect(slot, id, &lists, values.raw_get::<Option<Function>>("path")?.is_some())?;

        let of_kind = if new_list.is_none() { of_kind } else { &[] };
        let known: FxHashSet<_> = known.iter().map(Table::to_pointer).collect();
        let is_new = |behaviour: &&Table| !known.contains(&behaviour.to_pointer());
        for behaviour in of_kind.iter().chain(listed.iter().filter(is_new)) {
            if let Some(on_create) = behaviour.get::<Option<Function>>("on_create")? {
                sandbox::call::<()>(lua, &on_create, userdata)?;
            }
        }
        Ok(())
    }

    fn connect(
        &self,
        slot: usize,
        id: u64,
        lists: &[Vec<Function>],
        has_path: bool,
    ) -> mlua::Result<()> {
        let callbacks = &self.callbacks;
        callbacks.unwire(slot, id)?;
        let reads_hit = |function: &Function| {
            let info = function.info();
            info.num_params > 2 || info.is_vararg
        };
        let mut wiring = Wiring {
            reads_hit: lists[Hook::Hit as usize].iter().any(reads_hit),
            ..Wiring::default()
        };
        for (hook, list) in lists.iter().enumerate().filter(|(_, list)| !list.is_empty()) {
            callbacks.hooks[hook].raw_set(slot + 1, &list[..])?;
            wiring.counts[hook] = list.len() as u16;
        }
        let mut wirings = callbacks.wirings.borrow_mut();
        if wirings.len() <= slot {
            wirings.resize(slot + 1, Wiring::default());
        }
        wirings[slot] = wiring;
        for (map, belongs) in [
            (&callbacks.ticking, wiring.counts[Hook::Tick as usize] > 0),
            (&callbacks.pathing, has_path),
        ] {
            if belongs {
                map.borrow_mut().insert(id, slot);
            }
        }
        self.world.borrow_mut().listen_to(slot, wiring.counts[Hook::Hit as usize] > 0);
        Ok(())
    }

    /// Notes a failure, unless the same has been noted before. One with no line gets `culprit`'s.
    pub(super) fn report(&self, mut fault: Fault, culprit: Option<Thing>) {
        let world = self.world.borrow();
        let made_at =
            culprit.and_then(|thing| world.identity(thing)).map(|identity| &identity.origin);
        if let Some(origin) = made_at.filter(|_| fault.origin.line == 0) {
            fault.origin = origin.clone();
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
        owner: Option<Thing>,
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

    #[cold]
    fn switch_off(&self, function: &Function, fault: Fault, owner: Option<Thing>) {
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
        let list: Table = self.callbacks.hooks[hook as usize].raw_get(slot + 1)?;
        let (this, args) = (self.handle(lua, Thing::Part(slot))?, args(wiring.reads_hit)?);
        for index in 1..count {
            self.guarded::<()>(
                lua,
                &list.raw_get(index)?,
                (&this, args.clone()),
                Some(Thing::Part(slot)),
            );
        }
        self.guarded::<()>(lua, &list.raw_get(count)?, (this, args), Some(Thing::Part(slot)));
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
        if wiring.counts[Hook::Hit as usize] == 1 && is_held() {
            // The usual case, in which nothing can let go of the handles before the call.
            let list: Table = self.callbacks.hooks[Hook::Hit as usize].raw_get(slot + 1)?;
            let hit =
                wiring.reads_hit.then(|| self.hit_table(lua, impact, Some(slot))).transpose()?;
            let args = (self.handles.entry(Thing::Part(slot)), self.handles.entry(other), hit);
            self.guarded::<()>(lua, &list.raw_get(1)?, args, Some(Thing::Part(slot)));
            return Ok(());
        }
        self.hook(lua, slot, Hook::Hit, |wanted| {
            Ok((
                self.handle(lua, other)?,
                wanted.then(|| self.hit_table(lua, impact, Some(slot))).transpose()?,
            ))
        })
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
        each_by_id(&self.callbacks.ticking, |slot| {
            let enabled = self.world.borrow().part(slot).is_some_and(|part| part.enabled);
            if enabled && !sandbox::is_exhausted(lua) {
                self.hook(lua, slot, Hook::Tick, |_| Ok(TICKS_PER_SECOND.recip()))
            } else {
                Ok(())
            }
        })
    }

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
                let offset =
                    self.guarded(lua, &path, time, Some(Thing::Part(slot))).and_then(|returned| {
                        let blame = |message| {
                            self.switch_off(
                                &path,
                                Origin::default().fault(message),
                                Some(Thing::Part(slot)),
                            )
                        };
                        offset_of(returned).map_err(blame).ok()
                    });
                let mut world = self.world.borrow_mut();
                match offset {
                    Some(offset) => world.follow_path(slot, offset),
                    None => world.leave_path(slot),
                }
            }
            Ok(())
        })
    }

    /// Serves `kugi.on`.
    pub(super) fn listen(
        &self,
        lua: &Lua,
        event: &LuaValue,
        listener: &LuaValue,
    ) -> mlua::Result<()> {
        let name = short_text(event).unwrap_or_default();
        let Some(signal) = SIGNALS.iter().position(|known| *known == name) else {
            let hint = did_you_mean(&name, SIGNALS);
            return Err(sandbox::raise(
                lua,
                format!("on: the event must be {}, not {}{hint}", one_of(&SIGNALS), shown(event)),
            ));
        };
        if !listener.is_function() {
            return Err(sandbox::raise(
                lua,
                format!("on: the listener must be a function, not {}", shown(listener)),
            ));
        }
        self.callbacks.listeners[signal].raw_push(listener)?;
        self.callbacks.listener_counts[signal].update(|count| count + 1);
        self.world.borrow_mut().physics.reports_collisions |=
            self.callbacks.listens(Signal::Collide);
        Ok(())
    }

    /// Calls an event's listeners. Those that they add hear the next one.
    #[inline]
    pub(super) fn signal<A: IntoLuaMulti + Clone>(
        &self,
        lua: &Lua,
        signal: Signal,
        args: impl FnOnce() -> mlua::Result<A>,
    ) -> mlua::Result<()> {
        let count = self.callbacks.listener_counts[signal as usize].get();
        if count > 0 {
            let args = args()?;
            for index in (1..=count).take_while(|_| !sandbox::is_exhausted(lua)) {
                self.guarded::<()>(
                    lua,
                    &self.callbacks.listeners[signal as usize].raw_get(index)?,
                    args.clone(),
                    None,
                );
            }
        }
        Ok(())
    }

    /// Announces a ball at once, or, if loading or another announcement is under way, after that.
    pub(super) fn ball_added(&self, lua: &Lua, slot: usize) -> mlua::Result<()> {
        let (id, loading) = {
            let world = self.world.borrow();
            (world.ball(slot).map(|ball| ball.identity.id), world.loading)
        };
        if let Some(id) = id.filter(|_| loading || self.callbacks.listens(Signal::Spawn)) {
            self.callbacks.unannounced.borrow_mut().push_back((slot, id));
        }
        if loading { Ok(()) } else { self.announce_balls(lua) }
    }

    pub(super) fn announce_balls(&self, lua: &Lua) -> mlua::Result<()> {
        if self.callbacks.announcing.replace(true) {
            return Ok(());
        }
        let is_live = |&(slot, id): &(usize, u64)| {
            self.world.borrow().ball(slot).is_some_and(|ball| ball.identity.id == id)
        };
        let waiting = std::iter::from_fn(|| self.callbacks.unannounced.borrow_mut().pop_front());
        let result = waiting.filter(is_live).try_for_each(|(slot, _)| {
            self.signal(lua, Signal::Spawn, || self.handle(lua, Thing::Ball(slot)))
        });
        self.callbacks.announcing.set(false);
        result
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
