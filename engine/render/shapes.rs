//! One part as pieces.

use std::f32::consts::TAU;

use glam::Vec2;

use super::atlas::{Atlas, Canvas};
use super::joints;
use super::piece::{Form, Look, Pen, Piece};
use super::polygon::Cutter;
use super::sight::Sight;
use crate::frame::{Board, Color, Edges, Material, Part, Shape};

/// Half the thickness of the thinnest rail, in ball radii.
const HAIRLINE: f32 = 0.16;
const EDGE_COLOR: Color = [150, 160, 180, 255];
/// All of a shattered part's image may come into view, so its size has a bound.
const FLYING_PIXELS: f32 = 2048.0;
const MAX_ARMS: u32 = 1024;

/// The middle and size of a box round a shape.
fn bounds(shape: &Shape, unit: f32) -> (Vec2, Vec2) {
    let around = |points: &[Vec2], thickness: f32| {
        let corner =
            |pick: fn(Vec2, Vec2) -> Vec2| points.iter().copied().reduce(pick).unwrap_or_default();
        let (low, high) = (corner(Vec2::min), corner(Vec2::max));
        (low.midpoint(high), high - low + thickness)
    };
    let size = match *shape {
        Shape::Line { ref points, thickness, .. } => {
            return around(points, thickness.max(2.0 * HAIRLINE * unit));
        }
        Shape::Polygon { ref points } => return around(points, 0.0),
        Shape::Emitter { width } => return (Vec2::X * -1.3 * unit, nozzle(width, unit)),
        Shape::Rect { size } | Shape::Picture { size } => size,
        Shape::Car { length, width } => Vec2::new(length, width),
        Shape::Disc { radius } | Shape::Pin { radius, .. } => Vec2::splat(2.0 * radius),
        Shape::Arc { radius: reach, thickness, .. }
        | Shape::Spinner { length: reach, thickness, .. } => {
            Vec2::splat(2.0 * reach + thickness.max(2.0 * HAIRLINE * unit))
        }
        Shape::Rail { .. } | Shape::Link { .. } => Vec2::ZERO,
    };
    (Vec2::ZERO, size)
}

fn nozzle(width: f32, unit: f32) -> Vec2 {
    Vec2::new(2.6 * unit, width.max(2.0 * unit) + unit)
}

/// Like [`pen_for`], but also for a part that has an image or is fixed to the view. With `flying`, its
/// pieces may be anywhere.
pub(super) fn pen_in_sight<'a>(
    pieces: &'a mut Vec<Piece>,
    part: &Part,
    (sight, atlas): (&Sight, &mut Atlas),
    flying: bool,
) -> Pen<'a> {
    let (mut pen, (origin, scale)) =
        (pen_for(pieces, part, sight.unit), sight.frame_at(part.anchor));
    for pose in [&mut pen.previous, &mut pen.pose] {
        pose.position = origin + pose.position * scale;
    }
    pen.scale = scale;
    if let Some(style) = part.style.as_ref().filter(|style| style.image.is_some()) {
        let (center, size) = bounds(&part.shape, sight.unit);
        let (center, size, poses) = (center * scale, size * scale, [pen.previous, pen.pose]);
        let stretches = pen.look == Look::Picture;
        let canvas = Canvas { center, size, stretches, scale: sight.view.scale };
        if flying {
            let scale = canvas.scale.min(FLYING_PIXELS / size.max_element());
            pen.image =
                atlas.image(style, Canvas { scale, ..canvas }, || [center - size, center + size]);
        } else if sight.shows(poses.map(|it| it.position), center.length() + size.length() / 2.0) {
            pen.image = atlas.image(style, canvas, || sight.box_in(poses));
        }
    }
    pen
}

pub(super) fn pen_for<'a>(pieces: &'a mut Vec<Piece>, part: &Part, unit: f32) -> Pen<'a> {
    let look =
        if let Shape::Picture { .. } = part.shape { Look::Picture } else { part.finish.into() };
    let is_upright = || matches!(bounds(&part.shape, unit), (_, size) if size.y > size.x);
    Pen {
        pose: part.pose,
        previous: part.previous,
        amounts: [part.surface_speed, 0.0],
        rim: part.style.as_ref().and_then(|style| style.outline),
        timber: [(part.id % 97) as f32 * 7.3, (look == Look::Wood && is_upright()).into()],
        ..Pen::new(pieces, look, part.color)
    }
}

/// Draws a shape. `unit` is the board's ball radius.
pub(super) fn trace(pen: &mut Pen, shape: &Shape, unit: f32, cutter: &mut Cutter) {
    if pen.is_full() || (pen.color[3] == 0 && pen.image.is_none() && pen.rim.is_none()) {
        return;
    }
    let half = |thickness: f32| (thickness / 2.0).max(HAIRLINE * unit);
    let bevel = unit * if matches!(pen.look, Look::Metal | Look::Wood) { 0.5 } else { 1.5 };
    match *shape {
        Shape::Disc { radius } => pen.disc(Vec2::ZERO, radius),
        Shape::Line { ref points, closed, thickness, one_way } => {
            pen.one_way = one_way;
            pen.line(Form::Stroke, points, closed, half(thickness));
        }
        Shape::Polygon { ref points } => {
            let mesh = cutter.mesh(points);
            if pen.look != Look::Flare {
                mesh.triangles.iter().for_each(|&corners| pen.triangle(corners));
            }
            pen.line(Form::Edge, &mesh.outline, true, bevel.min(mesh.girth));
        }
        Shape::Rect { size } | Shape::Picture { size } => {
            pen.block(Form::Box, Vec2::ZERO, size, bevel.min(size.min_element() / 2.0))
        }
        Shape::Arc { radius, from, sweep, thickness } => {
            pen.arc(radius, from, sweep, half(thickness))
        }
        Shape::Spinner { arms, length, thickness } => {
            let arms = arms.min(MAX_ARMS);
            for arm in 0..arms {
                pen.stroke(
                    Vec2::ZERO,
                    Vec2::from_angle(TAU * arm as f32 / arms as f32) * length,
                    half(thickness),
                );
            }
            pen.disc(Vec2::ZERO, (half(thickness) * 1.5).max(length * 0.16));
        }
        Shape::Car { length, width } => {
            pen.block(Form::Car, Vec2::ZERO, Vec2::new(length, width), bevel)
        }
        Shape::Pin { .. } | Shape::Rail { .. } | Shape::Link { .. } => {
            joints::trace(pen, shape, unit)
        }
        Shape::Emitter { width } => {
            let size = nozzle(width, unit);
            pen.block(Form::Nozzle, Vec2::new(-size.x / 2.0, 0.0), size, bevel);
        }
    }
}

/// Rails just outside the board, where it has edges.
pub(super) fn trace_edges(pieces: &mut Vec<Piece>, board: &Board) {
    let width = board.size.min_element() * 0.007;
    let (low, high) = (Vec2::splat(-width), board.size + width);
    let color = if board.material == Material::Wood { [150, 100, 58, 255] } else { EDGE_COLOR };
    let mut pen = Pen::new(pieces, board.material.into(), color);
    match board.edges {
        _ if board.bleed => {}
        Edges::Sides => {
            for x in [low.x, high.x] {
                pen.stroke(Vec2::new(x, 0.0), Vec2::new(x, board.size.y), width);
            }
        }
        Edges::Box => pen.line(
            Form::Stroke,
            &[low, low.with_x(high.x), high, low.with_y(high.y)],
            true,
            width,
        ),
        Edges::None => {}
    }
}
