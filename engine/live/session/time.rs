//! Running, pausing and stepping, and going back: first in pictures, then by simulating again.

use web_time::{Duration, Instant};

use super::Session;
use crate::frame::Sound;
use crate::live::pace::SLICE;
use crate::live::player::Player;
use crate::live::run_log::Event;
use crate::machine::Probe;
use crate::world::Command;

/// Simulating the past starts once the user has rested on one tick for this long.
const SETTLE: Duration = Duration::from_millis(150);

/// An earlier tick that is being looked at.
pub(super) struct Past {
    pub tick: u64,
    chosen: Instant,
    /// A second machine on its way there. Lua cannot be copied, so it starts from the beginning.
    player: Option<Player>,
    arrived: bool,
}

impl Past {
    fn reached(&self) -> Option<&Player> {
        self.player.as_ref().filter(|_| self.arrived)
    }

    pub fn progress(&self) -> f32 {
        self.player.as_ref().map_or(0.0, |player| player.tick as f32 / self.tick.max(1) as f32)
    }

    pub fn next_work(&self, awaited: bool) -> Option<Instant> {
        let at_once = awaited || self.player.is_some();
        let start = if at_once { self.chosen } else { self.chosen + SETTLE };
        self.reached().is_none().then_some(start)
    }
}

impl Session {
    /// The machine at the tick that is shown, unless it has yet to get there.
    pub(super) fn viewed(&self) -> Option<&Player> {
        self.past.as_ref().map_or(Some(&self.run.player), Past::reached)
    }

    pub(super) fn shown_tick(&self) -> u64 {
        self.past.as_ref().map_or(self.run.player.tick, |past| past.tick)
    }

    /// Whether something waits for [`Self::viewed`].
    pub(super) fn is_awaited(&self) -> bool {
        !self.paused || !self.waiting.is_empty() || self.files.is_behind()
    }

    pub(super) fn set_paused(&mut self, paused: bool) {
        (self.paused, self.frozen, self.steps) = (paused, false, 0);
        self.flow_from_here();
    }

    pub(super) fn flow_from_here(&mut self) {
        self.pace.reset(self.now);
        self.flowing_since = self.shown_tick() + 1;
    }

    pub(super) fn toggle_freeze(&mut self) {
        if self.frozen {
            return self.set_paused(false);
        }
        self.command(Command::Freeze);
        self.set_paused(true);
        self.frozen = true;
    }

    pub(super) fn step_by(&mut self, ticks: i64) {
        let target = self.shown_tick().saturating_add(self.steps).saturating_add_signed(ticks);
        self.scrub(target);
        self.steps = target.saturating_sub(self.run.player.tick);
    }

    pub(super) fn scrub(&mut self, tick: u64) {
        self.release();
        self.refresh_frame();
        self.set_paused(true);
        let tick = tick.max(self.history.first());
        let player = self.past.take().and_then(|past| past.player).filter(|it| it.tick <= tick);
        if self.shown && tick < self.run.player.tick {
            self.past = Some(Past { tick, chosen: self.now, player, arrived: false });
        }
    }

    /// Brings the second machine nearer to the tick that is shown, and goes on from there if asked.
    pub(super) fn catch_up(&mut self, clock: &dyn Fn() -> Instant) {
        let awaited = self.is_awaited();
        let Some(past) = &mut self.past else { return };
        if past.next_work(awaited).is_some_and(|start| start <= self.now) {
            let run_log = self.run.run_log();
            let start = || Player::start(run_log.start.clone(), &self.run.console, true);
            let mut player = match past.player.take().map_or_else(start, Ok) {
                Ok(player) => player,
                Err(rejected) => {
                    self.past = None;
                    return self.tell(Err(format!("cannot go back: {}", rejected.fault)));
                }
            };
            loop {
                // Any divergence of a replay was told when it first came this way.
                if player.play_event(run_log).is_none() {
                    if player.tick == past.tick {
                        past.arrived = true;
                        break;
                    }
                    player.machine.probe = (player.tick + 1 == past.tick).then(Probe::default);
                    player.step();
                }
                if clock() >= self.now + SLICE {
                    break;
                }
            }
            (past.player, self.changed) = (Some(player), true);
        }
        if !self.paused {
            self.leave_past();
        }
    }

    /// Makes the tick that is shown the present. The level stays as the user last had it.
    pub(super) fn leave_past(&mut self) {
        let Some(Past { tick, player: Some(player), .. }) =
            self.past.take_if(|past| past.reached().is_some())
        else {
            return;
        };
        let (present, reloads) = (self.present_load(), self.run.player.reloads);
        let mut future = self.run.run_log().events[player.next..].iter();
        let was_dragged = future.any(|(_, it)| matches!(it, Event::Command(Command::Move { .. })));
        self.run.go_back_to(player);
        self.tracer.cut(tick, self.history.at(tick));
        self.view.forget_after(tick);
        (self.stalled, self.stale, self.changed) = (0, true, true);
        self.flow_from_here();
        if self.run.is_replay() {
            return;
        }
        self.run.apply(Command::Release);
        let was_edited = reloads != self.run.player.reloads || was_dragged;
        if was_edited && let Err(rejected) = self.reload(present) {
            self.refuse(rejected.fault);
        }
    }

    pub(super) fn replay_again(&mut self) {
        self.past = None;
        self.run.replay_again();
        self.stale = true;
        self.set_paused(false);
    }

    pub(super) fn run_ticks(&mut self, clock: &dyn Fn() -> Instant) {
        if self.past.is_some() {
            return;
        }
        let began = clock();
        if !self.paused {
            self.pace.read_clock(began);
        }
        while !self.ended && !self.is_over() && self.take_tick() {
            if self.run.goes_on() {
                self.tick();
            } else if self.run.is_replay() {
                self.set_paused(true);
                self.tell(Ok("the recording ends here".into()));
            } else {
                self.stalled += 1;
            }
            self.changed = true;
            if clock() >= began + SLICE {
                break;
            }
        }
    }

    fn take_tick(&mut self) -> bool {
        if !self.paused {
            return self.pace.take_tick();
        }
        let asked = self.steps > 0;
        self.steps -= u64::from(asked);
        asked
    }

    fn tick(&mut self) {
        self.sync_input();
        self.refresh_frame();
        self.run.player.machine.probe = self.view.needs_probe().then(Probe::default);
        let began = Instant::now();
        self.run.step();
        if let Some(probe) = self.run.player.machine.probe.take() {
            self.view.measure(self.run.player.tick, began.elapsed(), probe);
        }
        if self.shown {
            let (number, speed) = (self.version.0, self.pace.speed);
            self.stale = true;
            self.refresh_frame();
            if number == self.run.number {
                let tick = self.run.player.tick;
                self.tracer.see(tick, self.history.at(tick));
            }
            let now = self.run.machine().time();
            let retimed = |sound: Sound| Sound { time: (now + sound.time) / speed, ..sound };
            self.sounds.extend(self.run.sounds.drain(..).map(retimed));
        }
    }

    /// Makes the last frame that of the world as it is.
    pub(super) fn refresh_frame(&mut self) {
        if !self.shown || !std::mem::take(&mut self.stale) {
            return;
        }
        let (tick, version) = (self.run.player.tick, (self.run.number, self.run.player.reloads));
        self.history.put(tick, self.run.machine().world_mut().frame());
        if version != self.version {
            self.flowing_since = tick;
            self.view.note_new_board();
        }
        if version.0 != self.version.0 {
            self.tracer = Default::default();
            self.tracer.see(tick, self.history.at(tick));
            self.view.forget_after(0);
            self.selection = Default::default();
        }
        (self.version, self.changed) = (version, true);
    }
}
