//! Text as one quad for each glyph.

use std::hash::{BuildHasher, RandomState};

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use rustc_hash::FxHashMap;

use super::atlas::Atlas;
use super::fill_budget::Quad;
use super::sight::Sight;
use super::stream::Stream;
use crate::frame::{Align, Color, Label};
use crate::media::Media;
use crate::media::text::{self, LINE_HEIGHT, Layout, Stroking};

/// Text past these bounds is not drawn.
const MAX_BYTES_PER_RUN: usize = 16_384;
const MAX_BYTES_PER_FRAME: usize = 200_000;
/// In ems.
const SHADOW_OFFSET: Vec2 = Vec2::new(0.03, -0.05);

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Glyph {
    /// In pixels with y up.
    origin: [f32; 2],
    step: [f32; 2],
    cell: [f32; 4],
    color: Color,
}

impl Glyph {
    pub const ATTRIBUTES: [wgpu::VertexAttribute; 3] =
        wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Unorm8x4];

    pub fn quad(&self) -> Quad {
        let (step, half) = (Vec2::from(self.step), Vec2::new(self.cell[2], self.cell[3]) / 2.0);
        let center = Vec2::from(self.origin) + step.rotate(half.with_y(-half.y));
        Quad { center, half: half * step.length() }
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
    pub outline: Option<Color>,
    pub font: Option<&'a Media>,
    /// In ems.
    pub wrap: Option<f32>,
}

impl<'a> Run<'a> {
    pub fn of(label: &'a Label, sight: &Sight) -> Self {
        let (Label { text, align, color, .. }, style) = (label, label.style.as_deref());
        let position = label.previous.position.lerp(label.pose.position, sight.blend);
        let turn =
            Vec2::from_angle(label.previous.angle).angle_to(Vec2::from_angle(label.pose.angle));
        let (origin, share) =
            sight.frame_at(label.anchor.map(|[old, new]| old.lerp(new, sight.blend)));
        Self {
            text,
            anchor: sight.view.to_pixel(origin + position * share),
            angle: label.pose.angle - turn * (1.0 - sight.blend),
            size: label.size * share * sight.view.scale,
            align: *align,
            color: *color,
            shadow: label.anchor.is_some(),
            outline: style.and_then(|it| it.outline),
            font: style.and_then(|it| it.font.as_ref()),
            wrap: style.and_then(|it| it.wrap).map(|width| width as f32 / label.size),
        }
    }

    pub fn share_before_anchor(&self) -> f32 {
        match self.align {
            Align::Left => 0.0,
            Align::Center => 0.5,
            Align::Right => 1.0,
        }
    }

    /// What is painted of its glyphs, from the bottom up.
    fn coats(&self) -> impl Iterator<Item = (Stroking, Color)> {
        let [red, green, blue, alpha] = self.color;
        // Dark text would only be smudged by a shadow.
        let depth = 0.7 * f32::from(alpha) * f32::from(red.max(green).max(blue)) / 255.0;
        let faded =
            |[r, g, b, own]: Color| [r, g, b, (u16::from(own) * u16::from(alpha) / 255) as u8];
        let shadow = self.shadow.then_some((Stroking::Shadow, [0, 0, 0, depth as u8]));
        let outline = self.outline.map(|color| (Stroking::Outline, faded(color)));
        outline.or(shadow).into_iter().chain([(Stroking::Fill, self.color)])
    }
}

struct Shaped {
    layout: Layout,
    font: Option<Media>,
    is_in_use: bool,
}

#[derive(Default)]
pub(super) struct Text {
    pub glyphs: Stream<Glyph>,
    /// The texts of this frame and the last, by a hash of all that shaped them.
    shaped: FxHashMap<u64, Shaped>,
    hasher: RandomState,
    target: Vec2,
    /// For labels on the board, and for text that is fixed to the view, which those must not crowd out.
    bytes_left: [usize; 2],
}

impl Text {
    /// Starts a frame for a target of this size.
    pub fn begin(&mut self, target: Vec2) {
        self.glyphs.items.clear();
        self.shaped.retain(|_, shaped| std::mem::take(&mut shaped.is_in_use));
        self.target = target;
        self.renew_allowance();
    }

    pub fn renew_allowance(&mut self) {
        self.bytes_left = [MAX_BYTES_PER_FRAME; 2];
    }

    /// Returns the block's size in pixels.
    pub fn add(&mut self, run: &Run, atlas: &mut Atlas) -> Vec2 {
        let bytes_left = &mut self.bytes_left[usize::from(run.shadow)];
        let text = &run.text[..run.text.floor_char_boundary(MAX_BYTES_PER_RUN.min(*bytes_left))];
        let anchor = Vec2::new(run.anchor.x, self.target.y - run.anchor.y);
        let off_target = |point: Vec2| point.distance(point.clamp(Vec2::ZERO, self.target));
        // No glyph is wider, and no line is taller, than two ems for each of its bytes.
        if !(run.size > 0.5 && off_target(anchor) < 2.0 * run.size * text.len() as f32) {
            return Vec2::ZERO;
        }
        *bytes_left -= text.len();

        let key =
            self.hasher.hash_one((text, run.font.map(Media::name), run.wrap.map(f32::to_bits)));
        if self.shaped.get(&key).is_some_and(|it| it.font.as_ref() != run.font) {
            self.shaped.remove(&key);
        }
        let shaped = self.shaped.entry(key).or_insert_with(|| Shaped {
            layout: text::layout(text, run.font, run.wrap),
            font: run.font.cloned(),
            is_in_use: true,
        });
        shaped.is_in_use = true;
        let (lines, em) = (&shaped.layout.lines, Vec2::from_angle(run.angle) * run.size);
        for (stroking, color) in run.coats() {
            let shift =
                if stroking == Stroking::Shadow { SHADOW_OFFSET * run.size } else { Vec2::ZERO };
            for line in lines {
                let start = Vec2::X * line.width * run.share_before_anchor();
                for &(glyph, place) in &line.glyphs {
                    let origin = anchor + shift + em.rotate(place - start);
                    let is_seen = off_target(origin) < 4.0 * run.size;
                    let found = is_seen.then(|| atlas.glyph(glyph, run.size, stroking)).flatten();
                    let Some((cell, texels)) = found else { continue };
                    let keeps_colors = cell.has_colors && stroking == Stroking::Fill;
                    let (step, area) = (em / texels, cell.area);
                    self.glyphs.items.push(Glyph {
                        origin: (origin + step.rotate(cell.offset)).into(),
                        step: step.into(),
                        cell: [area.corner.x, area.corner.y, area.size.x, area.size.y],
                        color: if keeps_colors { [255, 255, 255, color[3]] } else { color },
                    });
                }
            }
        }
        let widest = lines.iter().map(|line| line.width).fold(0.0, f32::max);
        Vec2::new(widest, lines.len() as f32 * LINE_HEIGHT) * run.size
    }
}
