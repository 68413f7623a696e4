//! The live machine on its own thread: it takes requests, and runs ticks as a clock asks for them.
//!
//! The clock is given from outside, and nothing here sleeps.

mod editing;
mod input;
mod loading;
mod publish;
mod saving;
mod selection;
mod time;

use std::collections::VecDeque;

use web_time::Instant;

use super::Request;
use super::draft::Draft;
use super::ghosts::{Ghosts, Tracer};
use super::history::History;
use super::pace::{LONGEST_REST, Pace};
use super::run::Run;
use super::snapshot::Notice;
use super::watch::Watch;
use crate::fault::printable;
use crate::frame::Sound;
use crate::world::Command;

const MOST_NOTICES: usize = 5;

/// When a session ends, short of being asked to.
#[derive(Clone, Copy)]
pub(crate) struct Ending {
    /// The tick of simulated time to end at.
    pub tick: Option<u64>,
    /// A replay, or a level that has stopped, stays on its last tick.
    pub lingers: bool,
    pub interrupted: fn() -> bool,
}

pub(super) struct Session {
    pub run: Run,
    pub watch: Watch,
    pub ended: bool,
    /// Something has happened since the last snapshot.
    pub changed: bool,
    pub sounds: Vec<Sound>,
    ending: Ending,
    /// It makes frames.
    shown: bool,
    /// The last reading of the clock.
    now: Instant,

    pace: Pace,
    paused: bool,
    frozen: bool,
    /// Ticks asked for while paused.
    steps: u64,
    /// Ticks that a broken machine could not run.
    stalled: u64,
    history: History,
    /// The run's number and its count of reloads, as of the last frame.
    version: (u64, u64),
    /// The picture may trail back to this tick.
    flowing_since: u64,
    /// The last frame is older than a change to the world.
    stale: bool,
    past: Option<time::Past>,

    tracer: Tracer,
    ghosts: Ghosts,
    /// The board has changed since the run began.
    edited: bool,

    /// Requests that wait for the past to be simulated.
    waiting: VecDeque<Request>,
    received: u64,
    handled: u64,
    input: input::Input,
    selection: selection::Selection,
    draft: Draft,
    edit_mode: editing::EditMode,
    files: loading::Files,
    notices: VecDeque<Notice>,
    view: publish::View,
}

impl Session {
    pub fn new(run: Run, ending: Ending, now: Instant) -> Self {
        let frame = run.machine().world_mut().frame();
        let mut tracer = Tracer::default();
        tracer.see(0, &frame);
        Self {
            watch: Watch::new(now),
            ended: false,
            changed: true,
            sounds: Vec::new(),
            ending,
            shown: run.is_watched,
            now,
            pace: Pace::new(now),
            paused: false,
            frozen: false,
            steps: 0,
            stalled: 0,
            history: History::new(run.player.tick, frame),
            version: (run.number, run.player.reloads),
            flowing_since: 0,
            stale: false,
            past: None,
            tracer,
            ghosts: Ghosts::default(),
            edited: false,
            waiting: VecDeque::new(),
            received: 0,
            handled: 0,
            input: input::Input::default(),
            selection: selection::Selection::default(),
            draft: Draft::default(),
            edit_mode: editing::EditMode::default(),
            files: loading::Files::default(),
            notices: VecDeque::new(),
            view: publish::View::default(),
            run,
        }
    }

    pub fn is_shown(&self) -> bool {
        self.shown
    }

    pub fn receive(&mut self, request: Request, now: Instant) {
        (self.now, self.changed, self.received) = (now, true, self.received + 1);
        if !matches!(request, Request::Edit(_)) {
            self.flush_editing();
        }
        if matches!(request, Request::Restart | Request::NewSeed | Request::Open(_)) {
            self.close_editor();
        }
        match request {
            _ if self.is_editing() && request.is_play() => {}
            Request::Resume => {
                self.pace.set_speed(1.0);
                self.set_paused(false);
            }
            Request::Command(Command::Key { key, down }) => self.press_key(key, down),
            Request::Command(Command::Pointer(at)) => self.input.pointer = at,
            Request::TogglePause => self.set_paused(!self.paused),
            Request::ToggleFreeze if self.frozen || self.run.is_replay() => {
                self.set_paused(!self.paused);
            }
            Request::Step(ticks) => self.step_by(ticks),
            Request::Scrub(tick) => self.scrub(tick),
            Request::Speed(speed) => self.change_speed(|pace| pace.set_speed(speed)),
            Request::ShiftSpeed(places) => self.change_speed(|pace| pace.shift_speed(places)),
            Request::Inspect(wanted) => self.view.wanted = wanted,
            Request::Hover { at, reach } => self.hover(at, reach),
            Request::Rescue => self.rescue(),
            Request::Quit => self.ended = true,
            Request::Restart if self.run.is_replay() => self.replay_again(),
            Request::Select { at, reach } | Request::Press { at, reach }
                if self.run.is_replay() =>
            {
                self.waiting.push_back(Request::Select { at, reach });
            }
            _ if self.run.is_replay() => {}
            Request::Restart => self.restart(),
            Request::NewSeed => self.new_seed(),
            Request::Open(level) => self.open(&level),
            _ => self.waiting.push_back(request),
        }
        self.serve_waiting();
    }

    /// Carries out the requests that act on the moment shown, once there is a machine for it.
    fn serve_waiting(&mut self) {
        while self.viewed().is_some()
            && let Some(request) = self.waiting.pop_front()
        {
            if !matches!(request, Request::Drag(_) | Request::Edit(_)) {
                self.move_hand();
                self.flush_editing();
            }
            match request {
                Request::Command(command) => self.command(command),
                Request::Click(press) => self.click(&press),
                Request::ToggleFreeze => self.toggle_freeze(),
                Request::SetParam(name, value) => self.set_param(name, value),
                Request::Select { at, reach } => drop(self.select(at, reach)),
                Request::Press { at, reach } => self.press(at, reach),
                Request::Drag(at) => self.selection.drag(at),
                Request::Release => self.release(),
                Request::Editor(true) => self.open_editor(),
                Request::Editor(false) => self.close_editor(),
                Request::Edit(editing) => self.edit(editing),
                Request::AddMod(path) => self.add_mod(&path),
                Request::RemoveMod(name) => self.remove_mod(&name),
                Request::Undo => self.undo(),
                Request::Redo => self.redo(),
                Request::Save => self.save(),
                Request::SaveCopy => self.save_copy(),
                _ => {}
            }
            self.changed = true;
        }
    }

    /// Does a slice of the work that is due, and returns when there will be more.
    pub fn advance(&mut self, clock: &dyn Fn() -> Instant) -> Instant {
        self.now = clock();
        self.catch_up(clock);
        self.serve_waiting();
        self.move_hand();
        self.flush_editing();
        self.apply_params();
        self.look_at_files();
        self.run_ticks(clock);
        self.refresh_frame();
        self.ended |= self.is_over();
        self.changed |= self.ended;
        if self.steps == 0 && (self.past.is_none() || !self.is_awaited()) {
            self.changed |= self.handled != self.received;
            self.handled = self.received;
        }
        let work = match &self.past {
            Some(past) => past.next_work(self.is_awaited()),
            None if self.paused => (self.steps > 0).then_some(self.now),
            None => Some(self.pace.read + self.pace.rest()),
        };
        let rest = self.now + LONGEST_REST;
        work.unwrap_or(rest).min(rest).min(self.watch.deadline())
    }

    fn is_over(&self) -> bool {
        let tick = self.run.machine().world().physics.tick() + self.stalled;
        let by_itself = match self.run.is_replay() {
            true => !self.run.goes_on() && !self.ending.lingers,
            // Unsaved edits keep a stopped level open, until the user has settled them.
            false => {
                self.run.machine().stopped()
                    && !self.ending.lingers
                    && self.unsaved() == 0
                    && !self.is_editing()
            }
        };
        by_itself || self.ending.tick.is_some_and(|end| tick >= end) || (self.ending.interrupted)()
    }

    fn change_speed(&mut self, change: impl FnOnce(&mut Pace)) {
        change(&mut self.pace);
        self.flow_from_here();
    }

    /// Tells the user, in the window and on the terminal.
    fn tell(&mut self, outcome: Result<String, String>) {
        let (Ok(text) | Err(text)) = &outcome;
        let (text, refusal) = (printable(text), outcome.is_err());
        self.run.console.note(&text);
        if self.notices.len() == MOST_NOTICES {
            self.notices.pop_front();
        }
        self.notices.push_back(Notice { text, refusal, posted: self.now });
    }
}
