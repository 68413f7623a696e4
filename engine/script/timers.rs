//! Timers and tasks, which run on simulated time.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use mlua::{Function, Lua, Table, Value as LuaValue};

use super::Bindings;
use super::callbacks::Culprit;
use super::convert::{number, shown};
use super::sandbox::{self, Sandbox};
use crate::fault::Origin;
use crate::physics::TICKS_PER_SECOND;
use crate::world::schema::field::Range;

const MOST_TIMERS: usize = 1_000_000;

/// A Rust function cannot yield, so this much of `kugi.wait` is Lua.
const WAIT: &str = "local ask, yield = ...; return function(seconds) ask(seconds); yield() end";

struct Timer {
    /// When it is due, in seconds. Repeats count from here, so that they do not drift.
    time: f64,
    period: Option<f64>,
    origin: Origin,
}

pub(super) struct Timers {
    /// By tick, and then in the order in which they were made.
    waiting: RefCell<BTreeMap<(u64, i64), Timer>>,
    /// By number: the function or coroutine of each that is not cancelled.
    actions: Table,
    /// The metatable of their handles.
    class: Table,
    made: Cell<i64>,
    /// The first tick whose timers have not begun to fire.
    next_tick: Cell<u64>,
    /// The running task's coroutine, and how long it has asked to wait.
    running: RefCell<Option<(mlua::Thread, f64)>>,
}

impl Timers {
    pub fn new(lua: &Lua) -> mlua::Result<Self> {
        Ok(Self {
            waiting: RefCell::default(),
            actions: lua.create_table()?,
            class: lua.create_table()?,
            made: Cell::new(0),
            next_tick: Cell::new(0),
            running: RefCell::default(),
        })
    }

    pub fn is_idle(&self) -> bool {
        self.waiting.borrow().is_empty()
    }

    #[inline]
    pub fn next_due(&self) -> u64 {
        self.waiting.borrow().first_key_value().map_or(u64::MAX, |(&(tick, _), _)| tick)
    }

    fn schedule(&self, number: i64, timer: Timer) {
        // A time that only rounding has put past a tick belongs to that tick.
        let tick = (timer.time * TICKS_PER_SECOND - 1e-6).ceil() as u64;
        self.waiting.borrow_mut().insert((tick.max(self.next_tick.get()), number), timer);
    }

    /// Drops those that were cancelled, which otherwise stay until their time.
    fn sweep(&self) {
        self.waiting
            .borrow_mut()
            .retain(|&(_, number), _| self.actions.contains_key(number).unwrap_or(false));
    }
}

pub(super) fn install(lua: &Lua, bindings: &Rc<Bindings>, kugi: &Table) -> mlua::Result<()> {
    for (name, repeats) in [("after", false), ("every", true)] {
        let bindings = Rc::clone(bindings);
        let set = move |lua: &Lua, (seconds, action): (LuaValue, LuaValue)| {
            let seconds = number(lua, &format!("{name}: the time"), &seconds, Range::NotNegative)?;
            bindings.add_timer(
                lua,
                seconds,
                repeats.then_some(seconds),
                LuaValue::Function(function(lua, name, action)?),
            )
        };
        kugi.raw_set(name, lua.create_function(set)?)?;
    }
    let [starter, waiter, canceller] = [(); 3].map(|()| Rc::clone(bindings));
    let task = move |lua: &Lua, action| {
        starter.add_timer(
            lua,
            0.0,
            None,
            LuaValue::Thread(lua.create_thread(function(lua, "task", action)?)?),
        )
    };
    kugi.raw_set("task", lua.create_function(task)?)?;

    let ask = lua.create_function(move |lua, seconds: LuaValue| {
        let seconds = if seconds.is_nil() {
            0.0
        } else {
            number(lua, "wait: the time", &seconds, Range::NotNegative)?
        };
        match &mut *waiter.timers.running.borrow_mut() {
            Some((task, wait)) if *task == lua.current_thread() => *wait = seconds,
            _ => return Err(sandbox::raise(lua, "kugi.wait works only inside a kugi.task")),
        }
        Ok(())
    })?;
    let suspend: Function = lua.globals().get::<Table>("coroutine")?.get("yield")?;
    kugi.raw_set("wait", lua.load(WAIT).set_name("=kugi").call::<Function>((ask, suspend))?)?;

    let cancel = lua.create_function(move |lua, timer: LuaValue| {
        match timer.as_table().map(|timer| timer.raw_get::<i64>(1)) {
            Some(Ok(number)) => canceller.timers.actions.raw_set(number, LuaValue::Nil),
            _ => Err(sandbox::raise(lua, "call cancel with a colon, as in timer:cancel()")),
        }
    })?;
    bindings.timers.class.raw_set("__index", lua.create_table_from([("cancel", cancel)])?)
}

fn function(lua: &Lua, owner: &str, value: LuaValue) -> mlua::Result<Function> {
    let wrong =
        || sandbox::raise(lua, format!("{owner} needs a function to call, not {}", shown(&value)));
    value.as_function().cloned().ok_or_else(wrong)
}

impl Bindings {
    fn add_timer(
        &self,
        lua: &Lua,
        delay: f64,
        period: Option<f64>,
        action: LuaValue,
    ) -> mlua::Result<Table> {
        let timers = &self.timers;
        sandbox::charge(lua, 60)?;
        if timers.waiting.borrow().len() >= MOST_TIMERS {
            sandbox::charge(lua, 10 * MOST_TIMERS as u64)?;
            timers.sweep();
            if timers.waiting.borrow().len() >= MOST_TIMERS {
                return Err(sandbox::raise(
                    lua,
                    "timer limit: at most 1,000,000 timers and tasks may be waiting",
                ));
            }
        }
        let origin = sandbox::origin(lua);
        timers.made.update(|made| made + 1);
        timers.actions.raw_set(timers.made.get(), action)?;
        timers.schedule(
            timers.made.get(),
            Timer { time: self.world.borrow().physics.now() + delay, period, origin },
        );
        let handle = lua.create_sequence_from([timers.made.get()])?;
        handle.set_metatable(Some(timers.class.clone()))?;
        Ok(handle)
    }

    #[inline]
    pub(super) fn fire_timers(&self, sandbox: &Sandbox) -> mlua::Result<()> {
        let (timers, tick) = (&self.timers, self.world.borrow().physics.tick());
        timers.next_tick.set(tick + 1);
        while !sandbox::is_exhausted(&sandbox.lua) {
            let due = timers
                .waiting
                .borrow_mut()
                .first_entry()
                .filter(|entry| entry.key().0 <= tick)
                .map(|entry| entry.remove_entry());
            let Some(((_, number), timer)) = due else { break };
            let culprit = Culprit::Line(&timer.origin);
            let again = match timers.actions.raw_get(number)? {
                LuaValue::Function(action) => {
                    let done = self.guarded::<()>(&sandbox.lua, &action, (), culprit);
                    done.and(timer.period).map(|period| timer.time + period)
                }
                LuaValue::Thread(task) => self
                    .resume_task(sandbox, task, culprit)
                    .map(|wait| tick as f64 / TICKS_PER_SECOND + wait),
                _ => None,
            };
            self.world.borrow_mut().keep_solo();
            self.see_off_departed(&sandbox.lua)?;
            match again {
                Some(time) => timers.schedule(number, Timer { time, ..timer }),
                None => timers.actions.raw_set(number, LuaValue::Nil)?,
            }
        }
        Ok(())
    }

    /// Returns how long the task waits, unless it has ended.
    fn resume_task(&self, sandbox: &Sandbox, task: mlua::Thread, culprit: Culprit) -> Option<f64> {
        self.timers.running.replace(Some((task.clone(), 0.0)));
        let result = sandbox.resume::<()>(&task, ());
        let (_, wait) = self.timers.running.take()?;
        result.map_err(|fault| self.report(fault, culprit)).ok()?;
        task.is_resumable().then_some(wait)
    }
}
