//! Flashes, trails and bursts, as pieces of light.

use std::f32::consts::TAU;

use glam::Vec2;

use super::piece::{Form, Look, Pen, Piece};
use super::polygon::Cutter;
use super::shapes::{pen_for, trace};
use crate::frame::{Burst, Finish, Flash, Shape, Trail};

/// A burst that reaches further, in ball radii, has no thicker sparks and no larger flash.
const LARGE_BURST: f32 = 8.0;
/// A longer outline only glints where it was hit.
const MAX_FLARE_POINTS: usize = 64;

pub(super) fn flash(pieces: &mut Vec<Piece>, flash: &Flash, unit: f32, cutter: &mut Cutter) {
    let part = &flash.part;
    let strength = flash.strength.clamp(0.0, 1.0);
    let share = match (&part.shape, part.finish) {
        (Shape::Line { points, .. } | Shape::Polygon { points }, _)
            if points.len() > MAX_FLARE_POINTS =>
        {
            0.0
        }
        (_, Finish::Lit | Finish::Pocket) => 1.0,
        (Shape::Disc { .. }, _) | (_, Finish::Sensor) => 0.5,
        _ => 0.0,
    };
    if share > 0.0 {
        let mut pen = Pen {
            look: Look::Flare,
            amounts: [strength * share, 0.0],
            ..pen_for(pieces, part, unit)
        };
        trace(&mut pen, &part.shape, unit, cutter);
    }
    Pen { amounts: [strength, 0.0], ..Pen::new(pieces, Look::Glint, part.color) }
        .disc(flash.point, 1.8 * unit);
}

pub(super) fn trail(pieces: &mut Vec<Piece>, trail: &Trail, blend: f32) {
    let mut points = trail.points.clone();
    // The head stays under the ball, which is drawn between its last two places.
    let [.., before, head] = &mut points[..] else { return };
    *head = before.lerp(*head, blend);
    // Steps much shorter than the trail is wide would pile up as a blot.
    points.reverse();
    points.dedup_by(|point, kept| point.distance(*kept) < trail.radius);
    points.reverse();
    if points.len() < 2 {
        return;
    }
    let first = pieces.len();
    Pen::new(pieces, Look::Trail, trail.color).line(Form::Stroke, &points, false, trail.radius);
    let length: f32 = points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
    let mut along = 0.0;
    for (piece, pair) in pieces[first..].iter_mut().zip(points.windows(2)) {
        let next = along + pair[0].distance(pair[1]);
        piece.amounts = [along / length, next / length];
        along = next;
    }
}

pub(super) fn burst(pieces: &mut Vec<Piece>, burst: &Burst, unit: f32) {
    let (age, size) = (burst.age.clamp(0.0, 1.0), burst.reach.min(LARGE_BURST * unit));
    let mut pen = Pen::new(pieces, Look::Glint, burst.color);
    pen.amounts = [1.6 * (1.0 - age).powi(4), 0.0];
    pen.disc(burst.position, size * (0.45 + 0.5 * age));

    pen.look = Look::Spark;
    for spark in 0..burst.count {
        let random = |salt: u32| noise(burst.seed, spark * 3 + salt);
        let heading = Vec2::from_angle(TAU * (spark as f32 + random(0)) / burst.count as f32);
        let range = burst.reach * (0.4 + 0.75 * random(1));
        let progress = age / (0.6 + 0.4 * random(2));
        // Sparks start fast, are slowed by the air, and sag.
        let place = |t: f32| {
            burst.position + (heading * (1.0 - (1.0 - t).powi(3)) - Vec2::Y * 0.15 * t * t) * range
        };
        if progress < 1.0 {
            pen.amounts = [0.1, 1.0 - progress * progress];
            pen.stroke(place((progress - 0.16).max(0.0)), place(progress), size * 0.038);
        }
    }
}

/// A number from 0 to 1 that looks unrelated to its inputs.
pub(super) fn noise(seed: u32, index: u32) -> f32 {
    let mut x = seed.wrapping_mul(0x9e37_79b9).wrapping_add(index);
    for _ in 0..3 {
        x = (x ^ (x >> 15)).wrapping_mul(0x2c1b_3c6d);
    }
    (x >> 8) as f32 / (1 << 24) as f32
}
