//! The pictures of `kugi odds --plot`, which are drawn as marks over a frame.

mod board;
mod sweep;

use std::path::Path;

use glam::Vec2;

use super::tables::one_line;
use super::{Failure, Outcome};
use crate::export::{Format, Picture};
use crate::frame::{Align, Color, Frame};
use crate::machine::Machine;
use crate::render::{Gpu, HeatMap, Mark, Offscreen, Overlay, View};

const BRIGHT: Color = [238, 241, 248, 255];
const DIM: Color = [150, 160, 184, 255];
const GOLD: Color = [255, 196, 77, 255];
const GREY: Color = [104, 116, 145, 255];
const RED: Color = [255, 92, 92, 255];
const SLATE: Color = [19, 23, 38, 255];

pub(super) struct Plot {
    picture: Picture,
    gpu: Gpu,
}

impl Plot {
    /// Finds a bad target or a missing adapter before the long work.
    pub fn prepare(out: &Path) -> Result<Self, Failure> {
        if Format::of(out) != Ok(Format::Png) {
            return Err(Failure::Usage(format!("--plot {}: it must end in .png", out.display())));
        }
        let picture = Picture::create(out).map_err(Failure::Fault)?;
        Ok(Self { picture, gpu: Gpu::headless().map_err(Failure::Fault)? })
    }

    fn finish(self, size: Vec2, frame: &Frame, sheet: Sheet, heat: Option<HeatMap>) -> Outcome {
        let (overlay, [width, height]) =
            (Overlay { marks: sheet.marks, heat }, size.as_uvec2().into());
        let mut canvas = Offscreen::new(&self.gpu, width, height).map_err(Failure::Fault)?;
        let pixels = canvas.draw(frame, &sheet.view, 1.0, &overlay).map_err(Failure::Fault)?;
        self.picture.finish(width, height, pixels).map_err(Failure::Fault)
    }
}

fn title(machine: &Machine) -> String {
    one_line(machine.world().board.title.as_deref().unwrap_or(machine.sources().name()))
}

fn shortened(text: &str, most: usize) -> String {
    let cut = text.chars().count() > most;
    text.chars().take(most - usize::from(cut)).chain(cut.then_some('…')).collect()
}

/// Marks that are placed in pixels.
struct Sheet {
    view: View,
    marks: Vec<Mark>,
}

impl Sheet {
    fn text(&mut self, at: Vec2, text: String, size: f32, align: Align, color: Color) {
        let position = self.view.to_board(at);
        self.marks.push(Mark::Caption { position, text, size, align, color, backing: None });
    }

    fn stroke(&mut self, from: Vec2, to: Vec2, width: f32, color: Color) {
        let points = vec![self.view.to_board(from), self.view.to_board(to)];
        self.marks.push(Mark::Line { points, closed: false, width, color });
    }
}
