//! Gathers the moments of a run into compressed lines, at no more than a steady rate.

use std::io::{self, Write};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::ZlibEncoder;

use super::wire::{Moment, Picture, Scene};
use super::{MOST_BYTES, pack};
use crate::frame::{Frame, Part, Sound};
use crate::physics::TICKS_PER_SECOND;

/// Bytes of the file in a simulated second.
const RATE: f64 = 250_000.0;
/// How far the file may get ahead of that, when much happens at once.
const BURST: f64 = 60_000.0;
/// A thing that costs no bytes still costs time, so each is charged at least this many.
const LEAST_CHARGE: f64 = 0.5;

#[derive(Default)]
pub(in crate::live::recording) struct FilmWriter {
    scene: Scene,
    /// What the scene's scenery was made from.
    scenery: Arc<Vec<Part>>,
    /// The tick of the last picture.
    pictured: u64,
    /// Moments that are in no line yet, as JSON.
    pending: Vec<u8>,
    /// A leaky bucket, in bytes of the file. A picture is due unless it is full.
    spent: f64,
    /// What the pending moments were charged, by estimate. The rest is charged when their size is known.
    charged: f64,
    /// The line after a cut is free, or a large first picture would leave a gap after it.
    is_free: bool,
    /// Bytes of the file for each byte of JSON, in the last line.
    ratio: Option<f64>,
    /// A picture has had too much in it, and kept only its board.
    pub has_overflowed: bool,
}

impl FilmWriter {
    /// Has the next picture stand alone, as it must after a start or a rewind.
    pub fn cut(&mut self) {
        (self.scene, self.is_free) = (Scene::default(), true);
    }

    /// Lets a tick pass.
    pub fn earn(&mut self) {
        self.spent = (self.spent - RATE / TICKS_PER_SECOND).max(0.0);
    }

    pub fn is_due(&self) -> bool {
        self.spent <= BURST
    }

    /// Adds a moment. It may first finish a line, which is returned.
    pub fn add(
        &mut self,
        tick: u64,
        frame: Option<&Frame>,
        sounds: &[Sound],
    ) -> io::Result<Option<String>> {
        let sounds = sounds.iter().filter_map(pack::sound).collect();
        let picture = frame.and_then(|frame| self.picture(tick, frame));
        let mut moment = Moment { tick, sounds, picture };
        if frame.is_none() && moment.sounds.is_empty() {
            return Ok(None);
        }
        let mut json = serde_json::to_vec(&moment)?;
        let is_too_large = moment.picture.is_none() || json.len() >= MOST_BYTES;
        if let Some(frame) = frame.filter(|_| is_too_large) {
            self.scene = Scene::default();
            let (board, music) = (frame.board.clone(), frame.music.clone());
            let bare = Frame { board, music, time: frame.time, ..Frame::default() };
            moment.picture = self.picture(tick, &bare);
            json = serde_json::to_vec(&moment)?;
            (self.spent, self.has_overflowed) = (BURST + RATE, true);
        }
        json.push(b'\n');
        let moving = frame.map_or(0, |_| self.scene.rows() - self.scene.scenery.rows.len());
        let bytes = json.len() as f64 * self.ratio.unwrap_or(0.4);
        let charge = if self.is_free { 0.0 } else { bytes.max(LEAST_CHARGE * moving as f64) };
        (self.spent, self.charged) = (self.spent + charge, self.charged + charge);
        let is_full = self.pending.len() + json.len() > MOST_BYTES;
        let line = if is_full { self.finish_line()? } else { None };
        self.pending.append(&mut json);
        Ok(line)
    }

    fn picture(&mut self, tick: u64, frame: &Frame) -> Option<Box<Picture>> {
        let grains = pack::grains(frame);
        // A camera that zooms to and fro must not change the grain at each turn.
        if !(grains..=2.0 * grains).contains(&self.scene.grains) {
            self.scene = Scene { grains, ..Scene::default() };
        }
        let scenery = std::mem::replace(&mut self.scenery, Arc::clone(&frame.scenery));
        let is_new = self.scene.number == 0 || !Arc::ptr_eq(&scenery, &frame.scenery);
        let ticks = tick.saturating_sub(std::mem::replace(&mut self.pictured, tick));
        pack::picture(&mut self.scene, frame, ticks, is_new).ok().map(Box::new)
    }

    /// The moments since the last line, if there are any.
    pub fn finish_line(&mut self) -> io::Result<Option<String>> {
        if self.pending.is_empty() {
            return Ok(None);
        }
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(&self.pending)?;
        let line = BASE64_STANDARD.encode(encoder.finish()?);
        let (size, charged) = (line.len() as f64, std::mem::take(&mut self.charged));
        if !std::mem::take(&mut self.is_free) {
            self.spent += (size - charged).max(0.0);
            // A line of sounds alone says nothing of what a large picture will take.
            self.ratio = (self.pending.len() > 50_000)
                .then(|| size / self.pending.len() as f64)
                .or(self.ratio);
        }
        self.pending.clear();
        Ok(Some(line))
    }
}
