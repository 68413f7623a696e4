//! A machine in real time, with its input and its sound. Unlike the workshop, it keeps no past.

use std::rc::Rc;

use glam::Vec2;
use serde_json::{Value, json};
use wasm_bindgen::prelude::wasm_bindgen;
use web_time::{Duration, Instant};

use super::level::Level;
use crate::fault::Fault;
use crate::frame::{Board, Frame};
use crate::live::Console;
use crate::live::pace::{Pace, SLICE};
use crate::live::player::Player;
use crate::machine::{Param, Rejected, ticks_in};
use crate::render::View;
use crate::sound::Mixer;
use crate::world::Command;

/// Samples a second, as in web/source/player/speaker.ts.
const RATE: u32 = 48_000;
/// After a longer hold-up, in seconds, the sound of it is not made.
const LONGEST_BLOCK: f64 = 0.25;
/// For so long after the end of a run, its effects fade and its notes ring out.
const LINGERING: Duration = Duration::from_secs(4);

#[wasm_bindgen]
pub struct Game {
    player: Player,
    console: Rc<Console>,
    pace: Pace,
    is_paused: bool,
    /// When the level stopped, or passed a limit.
    ended: Option<Instant>,
    mixer: Mixer,
    /// The sound has been made up to this instant.
    mixed: Instant,
    /// The last picture, which is what the pointer points at.
    shown: Option<(Frame, View)>,
}

/// Errors are faults, as JSON.
#[wasm_bindgen]
impl Game {
    /// It starts paused.
    #[wasm_bindgen(constructor)]
    pub fn new(level: Level) -> Result<Game, String> {
        let (console, now) = (Rc::new(Console::new(super::log, super::warn)), Instant::now());
        let mut player = Player::start(level.into(), &console, false).map_err(refusal)?;
        player.tell_faults();
        let (pace, mixer) = (Pace::new(now), Mixer::new(RATE));
        Ok(Self {
            player,
            console,
            pace,
            is_paused: true,
            ended: None,
            mixer,
            mixed: now,
            shown: None,
        })
    }

    /// If it fails, nothing has changed.
    pub fn reload(&mut self, level: Level) -> Result<(), String> {
        self.player.reload(level.into()).map_err(refusal)?;
        self.ended = None;
        Ok(())
    }

    #[wasm_bindgen(js_name = setPaused)]
    pub fn set_paused(&mut self, is_paused: bool) {
        if std::mem::replace(&mut self.is_paused, is_paused) != is_paused {
            (self.mixer, self.mixed) = (Mixer::new(RATE), Instant::now());
            self.pace.reset(self.mixed);
        }
    }

    /// Whether a picture would differ from the last, with nothing else done.
    #[wasm_bindgen(js_name = isMoving)]
    pub fn is_moving(&self) -> bool {
        !self.is_paused && self.ended.is_none_or(|ended| ended.elapsed() < LINGERING)
    }

    /// Runs a slice of the ticks that are due. Returns the milliseconds until there will be more.
    pub fn advance(&mut self) -> f64 {
        let began = Instant::now();
        self.pace.read_clock(began);
        let start = self.player.machine.time();
        while self.goes_on() && began.elapsed() < SLICE && self.pace.take_tick() {
            self.player.step();
            let passed = self.player.machine.time() - start;
            for sound in self.player.machine.take_sounds() {
                self.mixer.play(&sound, (passed + sound.time).max(0.0));
            }
        }
        let rest =
            if self.goes_on() { self.pace.rest().saturating_sub(began.elapsed()) } else { SLICE };
        1000.0 * rest.as_secs_f64()
    }

    /// Runs a slice of the ticks up to a time, silently. Returns whether it has got there, or can go no further.
    #[wasm_bindgen(js_name = skipTo)]
    pub fn skip_to(&mut self, seconds: f64) -> bool {
        let began = Instant::now();
        while self.goes_on() && self.player.tick < ticks_in(seconds) {
            if began.elapsed() > 4 * SLICE {
                return false;
            }
            self.player.step();
            self.player.machine.take_sounds();
        }
        true
    }

    /// The sound since the last call, left and right in turn. It is empty while all is silent.
    pub fn mix(&mut self) -> Vec<f32> {
        let count = (self.mixed.elapsed().as_secs_f64() * f64::from(RATE)).floor();
        self.mixed += Duration::from_secs_f64(count / f64::from(RATE));
        if self.mixer.is_silent() {
            return Vec::new();
        }
        let mut samples = vec![[0.0; 2]; count.min(LONGEST_BLOCK * f64::from(RATE)) as usize];
        self.mixer.fill(&mut samples);
        samples.into_flattened()
    }

    #[wasm_bindgen(js_name = setKey)]
    pub fn set_key(&mut self, key: String, down: bool) {
        self.apply(&Command::Key { key, down });
    }

    /// Moves the pointer to a place from 0 to 1 across and down the canvas, or off it.
    pub fn point(&mut self, x: Option<f32>, y: Option<f32>) {
        let place = x.zip(y).map(Vec2::from).zip(self.shown.as_ref());
        let at =
            place.map(|(share, (_, view))| view.to_board(share * view.viewport.size).as_dvec2());
        if at != self.player.machine.world().input.pointer {
            self.apply(&Command::Pointer(at));
        }
    }

    pub fn click(&mut self, x: f32, y: f32) {
        let Some((frame, view)) = &self.shown else { return };
        let press = view.press(frame, Vec2::new(x, y) * view.viewport.size);
        let command = self.player.machine.world().click(&press);
        self.apply(&command);
    }

    /// `Status` in web/source/engine/messages.ts, as JSON.
    pub fn status(&self) -> String {
        let (machine, board) = (&self.player.machine, self.shown.as_ref().map(|it| &it.0.board));
        let (asked_keys, hears_keys) = machine.script().keys_in_use();
        let param = |Param { name, value, default, min, max, whole, .. }| json!({ "name": name, "value": value, "default": default, "min": min, "max": max, "whole": whole });
        let is_still = self.is_paused || self.ended.is_some();
        let status = json!({
            "board": board.map(board_json),
            "pointer": machine.world().input.pointer.map(|at| at.to_array()),
            "seed": machine.setup().options.seed.to_string(),
            "hasEnded": self.ended.is_some(),
            "still": is_still.then(|| json!({ "time": machine.time(), "hash": format!("{:016x}", machine.hash()) })),
            "faults": self.player.faults.iter().map(described).collect::<Value>(),
            "warnings": self.player.warnings.iter().map(described).collect::<Value>(),
            "params": machine.script().params().into_iter().map(param).collect::<Value>(),
            "askedKeys": asked_keys,
            "hearsKeys": hears_keys,
            "hearsClicks": machine.script().hears_clicks(),
            "printed": self.console.printed(),
        });
        status.to_string()
    }
}

impl Game {
    fn goes_on(&mut self) -> bool {
        if self.player.machine.stopped() || self.player.machine.broken().is_some() {
            self.ended.get_or_insert_with(Instant::now);
        }
        self.ended.is_none()
    }

    fn apply(&mut self, command: &Command) {
        if self.goes_on() {
            self.player.apply(command);
        }
    }

    /// Calls `draw` with the present frame and its blend. That returns the view that it used.
    pub(super) fn show(&mut self, draw: impl FnOnce(&Frame, f32) -> View) {
        let (mut frame, now) = (self.player.machine.world_mut().frame(), Instant::now());
        let mut blend = 1.0;
        if let Some(ended) = self.ended {
            frame.linger((now - ended).min(LINGERING).as_secs_f64());
        } else if !self.is_paused {
            blend = self.pace.share_of_next_tick() as f32;
        }
        self.mixer.follow(frame.music.as_ref().filter(|_| self.is_moving()));
        let view = draw(&frame, blend);
        self.shown = Some((frame, view));
    }
}

fn board_json(Board { title, background, size, ball_radius, .. }: &Board) -> Value {
    json!({ "title": title, "background": background, "size": size.to_array(), "ballRadius": ball_radius })
}

fn described(fault: &Fault) -> Value {
    json!({ "file": fault.file(), "line": fault.line(), "message": fault.message(), "traceback": fault.traceback })
}

fn refusal(rejected: Rejected) -> String {
    described(&rejected.fault).to_string()
}
