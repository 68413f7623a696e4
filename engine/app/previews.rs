//! Small pictures of the bundled machines, for the picker. They are run for a moment in the background.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

use super::screen::Screen;
use crate::frame::Frame;
use crate::machine::{Machine, STACK_BYTES, Setup};
use crate::sources::{Sources, machine_summaries};

/// In points.
pub(super) const SIZE: egui::Vec2 = egui::vec2(132.0, 150.0);
/// A machine runs for this many simulated seconds, unless that takes longer than `PATIENCE`.
const SECONDS: f64 = 5.0;
const PATIENCE: Duration = Duration::from_millis(150);

#[derive(Default)]
pub(super) struct Previews {
    started: bool,
    coming: Option<Receiver<(&'static str, Frame)>>,
    pictures: BTreeMap<&'static str, egui::TextureId>,
}

impl Previews {
    /// The first call sets them all going.
    pub fn get(&mut self, name: &str) -> Option<egui::TextureId> {
        if !std::mem::replace(&mut self.started, true) {
            let (frames, coming) = mpsc::channel();
            let work = move || {
                let mut made = machine_summaries().filter_map(|(name, _)| Some((name, run(name)?)));
                made.try_for_each(|preview| frames.send(preview).ok());
            };
            // Without the thread, the picker shows names alone.
            let thread =
                std::thread::Builder::new().name("previews".into()).stack_size(STACK_BYTES);
            self.coming = thread.spawn(work).ok().map(|_| coming);
        }
        self.pictures.get(name).copied()
    }

    pub fn are_coming(&self) -> bool {
        self.coming.is_some()
    }

    pub fn paint_next(&mut self, screen: &mut Screen) {
        match self.coming.as_ref().map(Receiver::try_recv) {
            Some(Ok((name, frame))) => {
                self.pictures.insert(name, screen.picture_of(&frame, SIZE));
            }
            Some(Err(TryRecvError::Disconnected)) => self.coming = None,
            _ => {}
        }
    }
}

fn run(name: &str) -> Option<Frame> {
    let (began, setup) = (Instant::now(), Setup { shown: true, ..Setup::default() });
    let mut machine =
        Machine::build(Sources::open(Path::new(name)), setup, Rc::new(|_| {})).ok()?;
    while machine.time() < SECONDS && !machine.stopped() && began.elapsed() < PATIENCE {
        machine.tick().ok()?;
    }
    Some(machine.world_mut().frame())
}
