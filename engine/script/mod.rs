//! The Lua side of the engine. Nothing outside it knows mlua.
//!
//! The world is never borrowed while Lua runs, as even reading a table can come back in here.

mod adjust;
mod api;
mod behaviours;
mod blame;
mod callbacks;
mod condition;
mod construct;
mod convert;
mod copies;
mod define;
mod describe;
mod each;
mod entries;
mod files;
mod handle;
mod kept;
mod methods;
mod mirror;
mod palette;
mod paths;
mod plain;
mod properties;
mod quick;
mod released;
mod roster;
mod sandbox;
mod show;
mod signals;
mod timers;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use mlua::{Lua, Table};

use crate::fault::{Fault, Origin};
use crate::physics::{Impact, TICKS_PER_SECOND};
use crate::rules::Rules;
use crate::sources::Sources;
use crate::world::{Command, Thing, World};
use callbacks::{Callbacks, Culprit, Hook, Signal};
pub(crate) use kept::{Kept, Restorer};
pub(crate) use plain::Plain;
pub(crate) use properties::{Fields, KindInfo, Property};
use sandbox::{Budget, PowScope, Sandbox};

/// What the reference is generated from.
#[cfg(test)]
pub(crate) mod tables {
    pub(crate) use super::api::{PARAM_FIELDS, PREDICT_FIELDS};
    pub(crate) use super::show::{BURST_FIELDS, CAMERA_FIELDS, MUSIC_FIELDS, NOTE_FIELDS};
    pub(crate) use super::{adjust::ADJUST_FIELDS, mirror::MIRROR_FIELDS};
    pub(crate) use super::{callbacks::SIGNALS, define::DEFINE_FIELDS, methods::Method};
}

/// The parts that are written in Lua, under `scripts/parts/`.
pub(crate) const SCRIPTED_PARTS: [&str; 3] = ["bumper", "booster", "flipper"];

/// Takes each line that a level prints.
pub(crate) type Printer = Rc<dyn Fn(&str)>;

/// A number that a level has offered with `kugi.param`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Param {
    pub name: Arc<str>,
    pub value: f64,
    pub default: f64,
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// Its default and bounds were all written as integers.
    pub whole: bool,
    pub origin: Origin,
}

/// What the functions in Lua share.
struct Bindings {
    world: Rc<RefCell<World>>,
    rules: Rules,
    kinds: define::Kinds,
    handles: handle::Handles,
    callbacks: Callbacks,
    palette: palette::Palette,
    timers: timers::Timers,
    visitors: each::Visitors,
    mirrors: mirror::Mirrors,
    waiting: adjust::Waiting,
    /// A bit for each key that `kugi.key_down` has been asked about.
    asked_keys: Cell<u64>,
    /// Only under `check`.
    copies: OnceCell<copies::Copies>,
    /// By id: what the `data` of each declared ball held when loading ended.
    declared_data: RefCell<BTreeMap<u64, Plain>>,
    settings: BTreeMap<String, f64>,
    params: RefCell<Vec<Param>>,
    faults: RefCell<Vec<Fault>>,
    has_failed: Cell<bool>,
}

/// The instructions that a change is billed, which took the physics this much effort.
fn effort_cost(effort: u64) -> u64 {
    10 + 4 * effort
}

impl Bindings {
    /// Changes the world for a script: bills the work, and raises any error at the author's line.
    #[inline]
    fn change<R>(
        &self,
        lua: &Lua,
        change: impl FnOnce(&mut World) -> Result<R, String>,
    ) -> mlua::Result<R> {
        let (result, effort) = {
            let world = &mut *self.world.borrow_mut();
            world.physics.take_effort();
            let result = change(world);
            let result = world.physics.overload().map_or(result, |limit| Err(limit.to_string()));
            (result, world.physics.take_effort())
        };
        self.see_off_departed(lua)?;
        sandbox::charge(lua, effort_cost(effort))?;
        result.map_err(|message| sandbox::raise(lua, message))
    }
}

/// One level's Lua state.
pub(crate) struct Script {
    bindings: Rc<Bindings>,
    kugi: Table,
    sandbox: Sandbox,
}

impl Script {
    /// `settings` are values for `kugi.param`, and `mode` is `kugi.mode`.
    pub fn new(
        world: &Rc<RefCell<World>>,
        sources: &Rc<RefCell<Sources>>,
        settings: &BTreeMap<String, f64>,
        mode: &str,
        print: Printer,
    ) -> Result<Self, Fault> {
        let rules = world.borrow().rules;
        let _pow = PowScope::enter(rules);
        let [drawn, reseeded, timed] = [(); 3].map(|()| Rc::clone(world));
        let host = sandbox::Host {
            print: Box::new(move |line| print(line)),
            random: Box::new(move || {
                let world = &mut *drawn.borrow_mut();
                world.random.draw(world.loading)
            }),
            reseed: Box::new(move |seed| {
                let world = &mut *reseeded.borrow_mut();
                world.random.reseed(world.loading, seed);
            }),
            clock: Box::new(move || timed.borrow().physics.now()),
        };
        let level = Origin::new(sources.borrow().name(), 0);
        let sandbox = Sandbox::new(Rc::clone(sources), host)
            .map_err(|error| level.fault(error.to_string()))?;
        let install = |lua: &Lua| {
            let bindings = Rc::new(Bindings {
                world: Rc::clone(world),
                rules,
                kinds: define::Kinds::new(rules),
                handles: handle::Handles::new(lua)?,
                callbacks: Callbacks::new(lua)?,
                palette: palette::Palette::default(),
                timers: timers::Timers::new(lua)?,
                visitors: each::Visitors::default(),
                mirrors: mirror::Mirrors::default(),
                waiting: adjust::Waiting::default(),
                copies: OnceCell::new(),
                declared_data: RefCell::default(),
                settings: settings.clone(),
                params: RefCell::default(),
                asked_keys: Cell::new(0),
                faults: RefCell::default(),
                has_failed: Cell::new(false),
            });
            handle::install(lua, &bindings)?;
            let kugi = api::install(lua, &bindings, mode)?;
            for part in SCRIPTED_PARTS {
                kugi.raw_set(part, sandbox::require_bundled(lua, &format!("parts.{part}"))?)?;
            }
            if !rules.is_legacy() {
                kugi.raw_set("chain", sandbox::require_bundled(lua, "parts.chain")?)?;
            }
            Ok((bindings, kugi))
        };
        let (bindings, kugi) =
            install(&sandbox.lua).map_err(|error| sandbox::fault(&sandbox.lua, &error))?;
        Ok(Self { bindings, kugi, sandbox })
    }

    /// Runs the level's file and then so many of its mods, with the `kugi.state` that was kept.
    pub fn load<'a>(&self, kept: &'a Kept, mods: usize) -> Result<Restorer<'a>, Fault> {
        let (lua, _pow) = (&self.sandbox.lua, PowScope::enter(self.bindings.rules));
        let restore = || {
            let mut restorer = Restorer::new(lua, kept)?;
            self.kugi.raw_set("state", restorer.state(lua)?).map(|()| restorer)
        };
        let restorer = restore().map_err(|error| sandbox::fault(lua, &error))?;
        self.sandbox.run_level()?;
        self.bindings.finish_adjusting(lua)?;
        for index in 0..mods {
            self.sandbox.run_mod(index)?;
            self.bindings.finish_adjusting(lua)?;
        }
        self.bindings.note_declared_data();
        Ok(restorer)
    }

    /// Runs native code that calls into Lua. Callbacks report their own failures.
    #[inline]
    fn run(&self, action: impl FnOnce(&Bindings, &Lua) -> mlua::Result<()>) {
        let _pow = PowScope::enter(self.bindings.rules);
        if let Err(error) = action(&self.bindings, &self.sandbox.lua) {
            self.bindings.report(sandbox::fault(&self.sandbox.lua, &error), Culprit::Unknown);
        }
    }

    /// After a reload, while things still know their predecessors. The balls that have one have had their `"spawn"`.
    pub fn meet_predecessors(&self, kept: &Kept) {
        self.run(|bindings, lua| bindings.restore_paths(lua, kept));
        let world = self.bindings.world.borrow();
        self.bindings
            .callbacks
            .unannounced
            .borrow_mut()
            .retain(|&(slot, _)| world.predecessor_of(Thing::Ball(slot)).is_none());
    }

    /// Once loading and carry-over are done.
    pub fn start(&self, reloaded: bool) {
        self.run(|bindings, lua| {
            bindings.see_off_departed(lua)?;
            bindings.follow_paths(lua, None)?;
            bindings.announce_balls(lua)?;
            bindings.callbacks.unannounced.borrow_mut().shrink_to_fit();
            bindings.signal(lua, Signal::Start, || Ok(reloaded))
        });
    }

    /// All that comes before a tick's physics: timers, tick callbacks, paths and emitters.
    #[inline]
    pub fn begin_tick(&self) {
        self.sandbox.refill(Budget::Tick);
        self.run(|bindings, lua| {
            bindings.fire_timers(&self.sandbox)?;
            bindings.tick_listeners(lua)?;
            bindings.tick_parts(lua)?;
            let next = (bindings.world.borrow().physics.tick() + 1) as f64 / TICKS_PER_SECOND;
            bindings.follow_paths(lua, Some(next))
        });
        if !self.bindings.world.borrow().stopped {
            self.run(Bindings::run_emitters);
        }
    }

    /// The callbacks for a command that the world has applied, and for the ball that it added.
    pub fn react(&self, command: &Command, added: Option<usize>) {
        self.sandbox.refill(Budget::Tick);
        self.run(|bindings, lua| match (command, added) {
            (Command::Key { key, down }, _) => {
                bindings.signal(lua, Signal::Key, || Ok((key.as_str(), *down)))
            }
            (Command::Click(at), _) => bindings.signal(lua, Signal::Click, || Ok((at.x, at.y))),
            (&Command::ClickPart { id, at }, _) => bindings.click_part(lua, id, at),
            (_, Some(ball)) => bindings.ball_added(lua, ball),
            _ => Ok(()),
        });
    }

    /// Tells a part that `other` has hit it. The impact's normal points at `other`.
    #[inline]
    pub fn hit(&self, part: usize, other: Thing, impact: &Impact) {
        self.run(|bindings, lua| {
            if !bindings.callbacks.listens(Signal::Hit) {
                return bindings.hit(lua, part, other, impact);
            }
            let news = bindings.news_of_hit(lua, part, other, impact)?;
            bindings.hit(lua, part, other, impact)?;
            news.map_or(Ok(()), |news| bindings.signal(lua, Signal::Hit, || Ok(news)))
        });
    }

    /// Tells both sides of a crash, even if the first to hear of it removes the other.
    pub fn crash(&self, car: usize, other: Thing, impact: &Impact) {
        self.run(|bindings, lua| {
            let back = Impact { normal: -impact.normal, ..*impact };
            let mut news = vec![bindings.news_of_hit(lua, car, other, &back)?];
            if let Thing::Part(slot) = other {
                news.push(bindings.news_of_hit(lua, slot, Thing::Part(car), impact)?);
            }
            bindings.crash(lua, car, other, impact)?;
            let mut news = news.into_iter().flatten();
            news.try_for_each(|news| bindings.signal(lua, Signal::Hit, || Ok(news)))
        });
    }

    pub fn cross(&self, sensor: usize, ball: usize, entered: bool) {
        let hook = if entered { Hook::Enter } else { Hook::Leave };
        self.run(|bindings, lua| {
            bindings.hook(lua, sensor, hook, |_| bindings.handle(lua, Thing::Ball(ball)))
        });
    }

    /// Tells a pocket, and then the level, of a ball that it takes.
    pub fn pocket(&self, pocket: usize, ball: usize) {
        if !self.bindings.callbacks.listens(Signal::Pocket) {
            return self.cross(pocket, ball, true);
        }
        self.run(|bindings, lua| {
            let [this, ball] =
                [Thing::Part(pocket), Thing::Ball(ball)].map(|it| bindings.handle(lua, it));
            let (this, ball) = (this?, ball?);
            bindings.hook(lua, pocket, Hook::Enter, |_| Ok(ball.clone()))?;
            bindings.signal(lua, Signal::Pocket, || Ok((this, ball)))
        });
    }

    pub fn collide(&self, a: usize, b: usize, impact: &Impact) {
        self.run(|bindings, lua| {
            bindings.signal(lua, Signal::Collide, || {
                let [a, b] = [a, b].map(|ball| bindings.handle(lua, Thing::Ball(ball)));
                Ok((a?, b?, bindings.hit_table(lua, impact, None)?))
            })
        });
    }

    /// Has `remove` take a ball off the board, and then tells the level that it is lost.
    pub fn lose(&self, ball: usize, remove: impl FnOnce()) {
        self.run(|bindings, lua| {
            let listens = bindings.callbacks.listens(Signal::Lost);
            let handle = listens.then(|| bindings.handle(lua, Thing::Ball(ball))).transpose();
            remove();
            bindings.see_off_departed(lua)?;
            bindings.signal(lua, Signal::Lost, || handle)
        });
    }

    /// Must follow any removal made from outside, before Lua runs again.
    pub fn see_off_departed(&self) {
        self.run(Bindings::see_off_departed);
    }

    /// The first tick that begins with a callback.
    #[inline]
    pub fn next_busy_tick(&self) -> u64 {
        if self.bindings.callbacks.run_every_tick() { 0 } else { self.bindings.timers.next_due() }
    }

    /// Has the physics report the impacts that are to be shown or listened to.
    #[inline]
    pub fn ask_for_impacts(&self, world: &mut World) {
        self.bindings.ask_for_impacts(world);
    }

    /// Whether no timer, task, path or tick callback is waiting to run.
    pub fn is_idle(&self) -> bool {
        self.bindings.timers.is_idle() && self.bindings.callbacks.is_idle()
    }

    pub fn hears_clicks(&self) -> bool {
        self.bindings.callbacks.listens(Signal::Click)
            || self.bindings.world.borrow().has_clickable()
    }

    /// The keys that the level has asked about so far, and whether it listens for any key.
    #[allow(dead_code, reason = "only a browser shows buttons for keys")]
    pub fn keys_in_use(&self) -> (Vec<&'static str>, bool) {
        let asked = crate::world::KEYS
            .iter()
            .enumerate()
            .filter(|(place, _)| self.bindings.asked_keys.get() >> place & 1 == 1);
        (asked.map(|(_, key)| *key).collect(), self.bindings.callbacks.listens(Signal::Key))
    }

    pub fn params(&self) -> Vec<Param> {
        self.bindings.params.borrow().clone()
    }

    /// Failures of callbacks since the last call. Each is given once.
    #[inline]
    pub fn take_faults(&self) -> Vec<Fault> {
        self.bindings.faults.take()
    }

    #[inline]
    pub fn has_faults(&self) -> bool {
        !self.bindings.faults.borrow().is_empty()
    }

    /// The plain data in `kugi.state`.
    pub fn state(&self) -> Result<Plain, String> {
        match self.kugi.raw_get("state") {
            Ok(mlua::Value::Table(state)) => {
                plain::Reader::default().read(&state).map_err(|why| format!("kugi.state {why}"))
            }
            _ => Ok(Plain::default()),
        }
    }

    /// What a reload hands on. Looking changes nothing.
    pub fn keep(&self) -> Kept {
        self.bindings.keep(&self.sandbox.lua, self.kugi.raw_get("state").ok())
    }

    pub fn restore_ball_data(&self, mut restorer: Restorer) {
        self.sandbox.refill(Budget::Load);
        self.run(|bindings, lua| bindings.restore_ball_data(lua, &mut restorer));
    }

    /// Where a defined kind hides a field or method that its base has gained.
    pub fn hidden_names(&self) -> Vec<Fault> {
        self.bindings.kinds.hidden.borrow().clone()
    }

    /// From now on, notes the copies that the level reads, for [`Self::ignored_writes`].
    pub fn watch_copies(&self) {
        self.bindings.copies.get_or_init(Default::default);
    }

    pub fn ignored_writes(&self) -> Vec<Fault> {
        self.bindings.copies.get().map(copies::Copies::warnings).unwrap_or_default()
    }

    /// Each field of a thing that has a value, as text. Looking changes nothing.
    pub fn describe(&self, thing: Thing) -> Vec<(String, String)> {
        self.bindings.describe(thing)
    }
}
