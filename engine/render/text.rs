//! Text laid out as one quad for each glyph.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::atlas::{self, Atlas, CAP_HEIGHT, SPREAD, TEXELS_PER_EM};
use super::fill_budget::Quad;
use super::pipelines::{Pipelines, Sheet};
use super::stream::Stream;
use super::{Gpu, View};
use crate::frame::{Align, Color, Label};

/// In ems.
const LINE_HEIGHT: f32 = 1.25;
/// Text past these bounds is not drawn.
const MAX_BYTES_PER_RUN: usize = 16_384;
const MAX_BYTES_PER_FRAME: usize = 200_000;

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Glyph {
    /// In pixels with y up.
    origin: [f32; 2],
    step: [f32; 2],
    cell: [f32; 4],
    softness: f32,
    color: Color,
}

impl Glyph {
    pub const ATTRIBUTES: [wgpu::VertexAttribute; 4] =
        wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Float32, 3 => Unorm8x4];

    pub fn quad(&self) -> Quad {
        let (step, half) = (Vec2::from(self.step), Vec2::new(self.cell[2], self.cell[3]) / 2.0);
        Quad { center: Vec2::from(self.origin) + step.rotate(half), half: half * step.length() }
    }
}

/// A block of text, placed and sized in pixels.
pub(super) struct Run<'a> {
    pub text: &'a str,
    pub anchor: Vec2,
    pub angle: f32,
    pub size: f32,
    pub align: Align,
    pub color: Color,
    /// Sets it off from whatever passes behind.
    pub shadow: bool,
}

impl<'a> Run<'a> {
    pub fn of(label: &'a Label, view: &View, blend: f32) -> Self {
        let position = label.previous.position.lerp(label.pose.position, blend);
        let turn =
            Vec2::from_angle(label.previous.angle).angle_to(Vec2::from_angle(label.pose.angle));
        let (anchor, scale) = match label.screen {
            true => (view.screen_to_pixel(position), view.viewport.size.y),
            false => (view.to_pixel(position), view.scale),
        };
        let Label { ref text, align, color, screen, .. } = *label;
        let angle = label.pose.angle - turn * (1.0 - blend);
        Self { text, anchor, angle, size: label.size * scale, align, color, shadow: screen }
    }

    pub fn share_before_anchor(&self) -> f32 {
        match self.align {
            Align::Left => 0.0,
            Align::Center => 0.5,
            Align::Right => 1.0,
        }
    }
}

pub(super) struct Text {
    atlas: Atlas,
    pub sheet: Sheet,
    pub glyphs: Stream<Glyph>,
    target: Vec2,
    bytes_left: usize,
}

impl Text {
    pub fn new(gpu: &Gpu, pipelines: &Pipelines) -> Self {
        let sheet = pipelines.sheet(gpu, [atlas::SIDE; 2]);
        Self {
            atlas: Atlas::new(),
            sheet,
            glyphs: Stream::default(),
            target: Vec2::ZERO,
            bytes_left: 0,
        }
    }

    /// Starts a group of runs, with an allowance of its own, for a target of this size.
    pub fn begin(&mut self, target: Vec2) {
        (self.target, self.bytes_left) = (target, MAX_BYTES_PER_FRAME);
    }

    /// Returns the block's size in pixels.
    pub fn add(&mut self, run: &Run) -> Vec2 {
        let text =
            &run.text[..run.text.floor_char_boundary(MAX_BYTES_PER_RUN.min(self.bytes_left))];
        let anchor = Vec2::new(run.anchor.x, self.target.y - run.anchor.y);
        // No glyph is wider, and no line is taller, than two ems.
        let off_target = anchor.distance(anchor.clamp(Vec2::ZERO, self.target));
        if !(run.size > 0.5 && off_target < 2.0 * run.size * text.len() as f32) {
            return Vec2::ZERO;
        }
        self.bytes_left -= text.len();

        let first = self.glyphs.items.len();
        let step = Vec2::from_angle(run.angle) * run.size / TEXELS_PER_EM;
        // A smooth step is as steep in its middle as a straight ramp two thirds as wide.
        let softness = (1.35 * TEXELS_PER_EM / run.size / (2.0 * SPREAD)).min(1.0);
        let lines = text.split('\n').count() as f32;
        let mut widest = 0.0_f32;
        for (row, line) in text.split('\n').enumerate() {
            let placed: Vec<_> = self.atlas.layout(line).collect();
            let width = placed.last().map_or(0.0, |&(_, _, end)| end);
            widest = widest.max(width);
            let baseline = ((lines - 1.0) / 2.0 - row as f32) * LINE_HEIGHT - CAP_HEIGHT / 2.0;
            for (glyph, start, _) in placed {
                let Some(cell) = self.atlas.cell(glyph) else { continue };
                let pen =
                    Vec2::new(start - width * run.share_before_anchor(), baseline) * TEXELS_PER_EM;
                self.glyphs.items.push(Glyph {
                    origin: (anchor + step.rotate(pen + cell.offset)).into(),
                    step: step.into(),
                    cell: [cell.corner.x, cell.corner.y, cell.size.x, cell.size.y]
                        .map(|texels| texels as f32),
                    softness,
                    color: run.color,
                });
            }
        }
        if run.shadow {
            self.put_shadow_under(first, run);
        }
        Vec2::new(widest, lines * LINE_HEIGHT) * run.size
    }

    fn put_shadow_under(&mut self, first: usize, run: &Run) {
        let [red, green, blue, alpha] = run.color;
        // Dark text would only be smudged by it.
        let depth = 0.7 * f32::from(alpha) * f32::from(red.max(green).max(blue)) / 255.0;
        self.glyphs.items.extend_from_within(first..);
        let count = (self.glyphs.items.len() - first) / 2;
        for glyph in &mut self.glyphs.items[first..first + count] {
            glyph.origin = (Vec2::from(glyph.origin) + Vec2::new(0.03, -0.05) * run.size).into();
            (glyph.softness, glyph.color) = (1.0, [0, 0, 0, depth as u8]);
        }
    }

    pub fn upload(&mut self, gpu: &Gpu) {
        for (cell, values) in self.atlas.fresh.drain(..) {
            self.sheet.write(gpu, cell.corner.into(), cell.size.into(), &values);
        }
        self.glyphs.upload(gpu);
        self.glyphs.items.clear();
    }
}
