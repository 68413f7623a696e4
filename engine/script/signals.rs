//! The listeners of `kugi.on`.

use mlua::{IntoLuaMulti, Lua, Value as LuaValue};

use super::callbacks::{Culprit, SIGNALS, Signal};
use super::convert::{one_of, short_text, shown};
use super::{Bindings, sandbox};
use crate::fault::did_you_mean;
use crate::physics::TICKS_PER_SECOND;
use crate::world::{Thing, World};

impl Bindings {
    /// Serves `kugi.on`.
    pub(super) fn listen(
        &self,
        lua: &Lua,
        event: &LuaValue,
        listener: &LuaValue,
    ) -> mlua::Result<()> {
        let name = short_text(event).unwrap_or_default();
        let signals =
            if self.rules.is_legacy() { &SIGNALS[..Signal::Hit as usize] } else { &SIGNALS };
        let Some(signal) = signals.iter().position(|known| *known == name) else {
            let hint = did_you_mean(&name, signals.iter().copied());
            return Err(sandbox::raise(
                lua,
                format!("on: the event must be {}, not {}{hint}", one_of(signals), shown(event)),
            ));
        };
        if !listener.is_function() {
            return Err(sandbox::raise(
                lua,
                format!("on: the listener must be a function, not {}", shown(listener)),
            ));
        }
        sandbox::charge(lua, 20)?;
        self.callbacks.listeners[signal].table.raw_push(listener)?;
        self.callbacks.listened_at[signal].borrow_mut().push(sandbox::origin(lua));
        self.ask_for_impacts(&mut self.world.borrow_mut());
        Ok(())
    }

    #[inline]
    pub(super) fn ask_for_impacts(&self, world: &mut World) {
        let [hits, collisions] =
            [Signal::Hit, Signal::Collide].map(|it| self.callbacks.listens(it));
        let shows_hits = world.shows_hits();
        world.physics.report(shows_hits || hits, shows_hits || collisions);
    }

    /// Calls an event's listeners. Those that they add hear the next one.
    #[inline]
    pub(super) fn signal<A: IntoLuaMulti + Clone>(
        &self,
        lua: &Lua,
        signal: Signal,
        args: impl FnOnce() -> mlua::Result<A>,
    ) -> mlua::Result<()> {
        let count = self.callbacks.listened_at[signal as usize].borrow().len();
        if count > 0 {
            let args = args()?;
            for index in (1..=count).take_while(|_| !sandbox::is_exhausted(lua)) {
                self.guarded::<()>(
                    lua,
                    &self.callbacks.listeners[signal as usize].table.raw_get(index)?,
                    args.clone(),
                    Culprit::Listener(signal, index - 1),
                );
            }
        }
        Ok(())
    }

    /// The same for `"tick"`.
    #[inline]
    pub(super) fn tick_listeners(&self, lua: &Lua) -> mlua::Result<()> {
        let (signal, dt) = (Signal::Tick, TICKS_PER_SECOND.recip());
        let count = self.callbacks.listened_at[signal as usize].borrow().len();
        for index in 0..count {
            if self.may_call_quickly(lua) {
                self.tell_tick_quickly(lua, index);
            } else if !sandbox::is_exhausted(lua) {
                let listener =
                    self.callbacks.listeners[signal as usize].table.raw_get(index + 1)?;
                self.guarded::<()>(lua, &listener, dt, Culprit::Listener(signal, index));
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
