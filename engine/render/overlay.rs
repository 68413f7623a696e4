//! Marks that tools draw over a frame: paths, arrows, handles and captions.

use std::f32::consts::TAU;

use glam::Vec2;

use super::atlas::Atlas;
use super::piece::{Form, Look, Pen, Piece};
use super::text::{Run, Text};
use super::{HeatMap, View};
use crate::frame::{Align, Color, Pose};

#[derive(Clone, Debug, Default)]
pub(crate) struct Overlay {
    /// Painted in order, over everything else. The text of captions goes on last.
    pub marks: Vec<Mark>,
    /// Painted under the parts.
    pub heat: Option<HeatMap>,
}

/// Places are in board units. `width` and `size` are in points, so they keep their size under zoom.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Mark {
    Line {
        points: Vec<Vec2>,
        closed: bool,
        width: f32,
        color: Color,
    },
    Arrow {
        from: Vec2,
        to: Vec2,
        width: f32,
        color: Color,
    },
    /// `radius` is in board units.
    Ring {
        center: Vec2,
        radius: f32,
        width: f32,
        color: Color,
    },
    /// `size` is its diameter.
    Dot {
        center: Vec2,
        size: f32,
        color: Color,
    },
    /// Text centred vertically on its position, on a pill if it has a `backing`.
    Caption {
        position: Vec2,
        text: String,
        size: f32,
        align: Align,
        color: Color,
        backing: Option<Color>,
    },
}

impl Mark {
    pub(super) fn trace(
        &self,
        pieces: &mut Vec<Piece>,
        (glyphs, atlas): (&mut Text, &mut Atlas),
        view: &View,
    ) {
        let point = view.viewport.density / view.scale;
        match *self {
            Self::Line { ref points, closed, width, color } => {
                Pen::new(pieces, Look::Paint, color).line(
                    Form::Stroke,
                    points,
                    closed,
                    width * point / 2.0,
                );
            }
            Self::Arrow { from, to, width, color } => {
                let back = (from - to).clamp_length_max(2.0 * (4.0 + 2.0 * width) * point) / 2.0;
                let barb = |angle: f32| to + Vec2::from_angle(angle).rotate(back);
                let mut pen = Pen::new(pieces, Look::Paint, color);
                pen.stroke(from, to, width * point / 2.0);
                pen.line(Form::Stroke, &[barb(0.5), to, barb(-0.5)], false, width * point / 2.0);
            }
            Self::Ring { center, radius, width, color } => {
                let pose = Pose { position: center, angle: 0.0 };
                let mut pen = Pen { pose, previous: pose, ..Pen::new(pieces, Look::Paint, color) };
                pen.arc(radius, 0.0, TAU, width * point / 2.0);
            }
            Self::Dot { center, size, color } => {
                Pen::new(pieces, Look::Paint, color).disc(center, size * point / 2.0)
            }
            Self::Caption { position, ref text, size, align, color, backing } => {
                let (anchor, pixels) = (view.to_pixel(position), size * view.viewport.density);
                let run = Run {
                    text,
                    anchor,
                    angle: 0.0,
                    size: pixels,
                    align,
                    color,
                    shadow: backing.is_none(),
                    outline: None,
                    font: None,
                    wrap: None,
                };
                let extent = glyphs.add(&run, atlas) / view.scale;
                if let Some(backing) = backing {
                    let left = position - Vec2::X * extent.x * run.share_before_anchor();
                    let radius = extent.y / 2.0 + 0.15 * size * point;
                    let inset = Vec2::X * (0.2 * size * point).min(extent.x / 2.0);
                    Pen::new(pieces, Look::Paint, backing).stroke(
                        left + inset,
                        left + Vec2::X * extent.x - inset,
                        radius,
                    );
                }
            }
        }
    }
}
