//! Plays a film in real time for a window, with a timeline over the whole of it.

use std::collections::VecDeque;
use std::sync::Arc;

use web_time::Instant;

use super::pace::{LONGEST_REST, Pace, SLICE};
use super::snapshot::{Level, Notice, REEL_TICKS, Reel, Snapshot, Timeline};
use super::{Ending, Film, Load, Request, Summary};
use crate::fault::Fault;
use crate::frame::{Frame, Sound};
use crate::physics::TICKS_PER_SECOND;

/// Going back starts from a copy of the player, and plays on from there. These bound the copies.
const MOST_BOOKMARKS: u64 = 256;
const BOOKMARK_BYTES: usize = 128 << 20;
const LEAST_SPACING: u64 = 120;

pub(super) struct Viewer {
    pub ended: bool,
    /// Something has happened since the last snapshot.
    pub changed: bool,
    pub sounds: Vec<Sound>,
    film: Film,
    ending: Ending,
    /// The last tick that can be shown.
    last: u64,
    fault: Option<Fault>,
    /// The first is at the start, and the others follow at least `spacing` ticks apart.
    bookmarks: Vec<Film>,
    spacing: u64,
    /// The tick that is being sought.
    target: Option<u64>,
    /// One a tick, up to the one that is shown. Never empty.
    frames: VecDeque<Arc<Frame>>,
    pace: Pace,
    paused: bool,
    received: u64,
    handled: u64,
    notice: Option<Notice>,
}

impl Viewer {
    pub fn new(mut film: Film, ending: Ending, now: Instant) -> Self {
        let last = film.recording().length();
        let text = "made under other rules, so this is its film".into();
        Self {
            ended: false,
            changed: true,
            sounds: Vec::new(),
            ending,
            last,
            fault: None,
            spacing: (last / MOST_BOOKMARKS).max(LEAST_SPACING),
            target: None,
            frames: [Arc::new(film.frame())].into(),
            pace: Pace::new(now),
            paused: false,
            received: 0,
            handled: 0,
            notice: Some(Notice { text, refusal: false, posted: now }),
            bookmarks: vec![film.clone()],
            film,
        }
    }

    fn shown(&self) -> u64 {
        self.target.unwrap_or(self.film.elapsed())
    }

    pub fn receive(&mut self, request: Request, now: Instant) {
        (self.changed, self.received) = (true, self.received + 1);
        match request {
            Request::TogglePause | Request::ToggleFreeze => self.paused = !self.paused,
            Request::Resume => {
                self.pace.set_speed(1.0);
                self.paused = false;
            }
            Request::Step(ticks) => self.seek(self.shown().saturating_add_signed(ticks), true),
            Request::Scrub(tick) => self.seek(tick, true),
            Request::Restart => self.seek(0, false),
            Request::Speed(speed) => self.pace.set_speed(speed),
            Request::ShiftSpeed(places) => self.pace.shift_speed(places),
            Request::Quit => return self.ended = true,
            _ => return,
        }
        self.flow_from_here(now);
    }

    fn flow_from_here(&mut self, now: Instant) {
        self.pace.reset(now);
        self.frames.drain(..self.frames.len() - 1);
    }

    fn seek(&mut self, tick: u64, paused: bool) {
        let tick = tick.min(self.last);
        let nearest =
            &self.bookmarks[self.bookmarks.partition_point(|it| it.elapsed() <= tick) - 1];
        if !(nearest.elapsed()..=tick).contains(&self.film.elapsed()) {
            self.film = nearest.clone();
        }
        (self.target, self.paused) = (Some(tick), paused);
    }

    /// Returns false at a damaged place. The film then ends at the tick before.
    fn step(&mut self) -> bool {
        if let Err(fault) = self.film.step() {
            (self.last, self.fault) = (self.film.elapsed() - 1, Some(fault));
            self.seek(self.last, true);
            return false;
        }
        if self
            .bookmarks
            .last()
            .is_some_and(|it| it.elapsed() + self.spacing <= self.film.elapsed())
        {
            self.bookmarks.push(self.film.clone());
            if self.bookmarks.iter().map(Film::bytes).sum::<usize>() > BOOKMARK_BYTES {
                self.bookmarks =
                    std::mem::take(&mut self.bookmarks).into_iter().step_by(2).collect();
                self.spacing *= 2;
            }
        }
        true
    }

    /// Does a slice of the work that is due, and returns when there will be more.
    pub fn advance(&mut self, clock: &dyn Fn() -> Instant) -> Instant {
        let began = clock();
        while self.film.elapsed() < self.shown() && clock() < began + SLICE {
            self.step();
        }
        self.changed |= self.target.is_some();
        if self.target.take_if(|target| *target == self.film.elapsed()).is_some() {
            self.frames = [Arc::new(self.film.frame())].into();
            self.flow_from_here(began);
        }
        if self.target.is_none() {
            self.handled = self.received;
            self.play(began, clock);
        }
        let is_over = self.target.is_none() && self.shown() == self.last && !self.ending.lingers;
        self.ended |= is_over || (self.ending.interrupted)();
        self.changed |= self.ended;
        match (self.target, self.paused) {
            (Some(_), _) => began,
            (None, true) => began + LONGEST_REST,
            (None, false) => self.pace.read + self.pace.rest().min(LONGEST_REST),
        }
    }

    fn play(&mut self, began: Instant, clock: &dyn Fn() -> Instant) {
        if !self.paused {
            self.pace.read_clock(began);
        }
        while !self.paused && clock() < began + SLICE && self.pace.take_tick() {
            self.changed = true;
            if self.shown() == self.last {
                let text = "the recording ends here".into();
                (self.paused, self.notice) =
                    (true, Some(Notice { text, refusal: false, posted: began }));
            } else if self.step() {
                self.frames.drain(..self.frames.len().saturating_sub(REEL_TICKS as usize));
                self.frames.push_back(Arc::new(self.film.frame()));
                let (now, speed) = (self.film.elapsed() as f64 / TICKS_PER_SECOND, self.pace.speed);
                let retimed = |sound: Sound| Sound { time: (now + sound.time) / speed, ..sound };
                self.sounds.extend(self.film.sounds().into_iter().map(retimed));
            }
        }
    }

    pub fn snapshot(&mut self, now: Instant) -> Snapshot {
        self.changed = false;
        let mut earlier = Vec::from(self.frames.clone());
        let newest = earlier.pop().unwrap_or_default();
        let flows = !self.paused && self.target.is_none() && !earlier.is_empty();
        let (stamp, behind, rate) = if flows { self.pace.picture(now) } else { (now, 0.0, 0.0) };
        let Load { sources, setup } = self.film.load().clone();
        let level = Arc::new(Level { generation: 1, sources, setup });
        // A short way is gone before a bar could be read.
        let far = self.target.filter(|target| target - self.film.elapsed() > self.spacing);
        let catching_up = far.map(|target| self.film.elapsed() as f32 / target as f32);
        Snapshot {
            handled: self.handled,
            ended: self.ended,
            paused: self.paused,
            speed: self.pace.speed,
            slowed_to: self.pace.slowed_to,
            timeline: Timeline { first: 0, shown: self.shown(), last: self.last, catching_up },
            faults: self.fault.iter().cloned().chain(self.film.warning()).collect(),
            notices: self.notice.iter().cloned().collect(),
            ..Snapshot::of_film(Reel { earlier, newest, stamp, behind, rate }, level)
        }
    }

    /// Where the film is damaged, that stands in place of the report.
    pub fn finish(self) -> Summary {
        let report = self.fault.clone().map_or_else(|| self.film.recording().headline(), Err);
        Summary { report, failed: self.fault.is_some(), unrecorded: false, unsaved_edits: 0 }
    }
}
