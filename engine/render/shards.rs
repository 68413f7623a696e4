//! Cuts a shattered part into fragments, and flies them.

use std::f32::consts::TAU;

use glam::Vec2;

use super::effects::noise;
use super::polygon::Cutter;
use crate::frame::{Board, Pose, Shape, Shards};

/// About how long a fragment is, in ball radii, and the fewest and most that a part breaks into.
const LENGTH: f32 = 2.2;
const COUNTS: [f32; 2] = [8.0, 72.0];

/// A piece in its part's frame, with its middle.
struct Fragment(Shape, Vec2);

fn count_for(length: f32, unit: f32) -> usize {
    (length / (LENGTH * unit)).clamp(COUNTS[0], COUNTS[1]) as usize
}

/// Straight pieces of about equal length.
fn cut_line(sides: &[[Vec2; 2]], thickness: f32, unit: f32) -> Vec<Fragment> {
    let total: f32 = sides.iter().map(|[a, b]| a.distance(*b)).sum();
    let step = total / count_for(total, unit) as f32;
    let (mut fragments, mut start, mut gone) = (Vec::new(), None, 0.0);
    for (index, &[a, b]) in sides.iter().enumerate() {
        let pieces = (a.distance(b) / step).round().max(1.0);
        for piece in 0..pieces as usize {
            let [from, to] = [piece, piece + 1].map(|at| a.lerp(b, at as f32 / pieces));
            let from = *start.get_or_insert(from);
            gone += a.distance(b) / pieces;
            if gone > 0.7 * step || sides.get(index + 1).is_none_or(|next| next[0] != b) {
                let points = [from, to].into();
                let shape = Shape::Line { points, closed: false, thickness, one_way: false };
                fragments.push(Fragment(shape, from.midpoint(to)));
                (start, gone) = (None, 0.0);
            }
        }
    }
    fragments
}

/// Triangles, made by splitting the longest side of any until there are enough.
fn cut_area(outline: &[Vec2], unit: f32, seed: u32, cutter: &mut Cutter) -> Vec<Fragment> {
    let few: Vec<_> = outline.iter().copied().step_by(outline.len().div_ceil(48).max(1)).collect();
    let mut triangles = cutter.mesh(&few).triangles;
    let area: f32 = triangles.iter().map(|&[a, b, c]| (b - a).perp_dot(c - a).abs() / 2.0).sum();
    while triangles.len() < count_for(area / (LENGTH * unit), unit) {
        let sides = (0..3 * triangles.len()).map(|side| (side / 3, side % 3));
        let length = |(at, side): (usize, usize)| {
            triangles[at][side].distance(triangles[at][(side + 1) % 3])
        };
        let Some((at, side)) = sides.max_by(|&a, &b| length(a).total_cmp(&length(b))) else {
            break;
        };
        let [a, b, c] = [0, 1, 2].map(|turn| triangles[at][(side + turn) % 3]);
        let cut = a.lerp(b, 0.3 + 0.4 * noise(seed, triangles.len() as u32));
        triangles[at] = [a, cut, c];
        triangles.push([cut, b, c]);
    }
    let fragment = |it: [Vec2; 3]| {
        Fragment(Shape::Polygon { points: it.into() }, it.iter().sum::<Vec2>() / 3.0)
    };
    triangles.into_iter().map(fragment).collect()
}

fn cut(shape: &Shape, unit: f32, seed: u32, cutter: &mut Cutter) -> Vec<Fragment> {
    let round = |count: u32, radius: f32| {
        (0..count).map(move |it| Vec2::from_angle(TAU * it as f32 / count as f32) * radius)
    };
    let corners = |size: Vec2| {
        [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].map(|it| Vec2::from(it) * size / 2.0)
    };
    match *shape {
        Shape::Arc { radius, from, sweep, thickness } => {
            let count = count_for(radius * sweep, unit) as u32;
            let jitter =
                |at: u32| if at.is_multiple_of(count) { 0.0 } else { 0.6 * noise(seed, at) - 0.3 };
            let angle = |at: u32| from + sweep * (at as f32 + jitter(at)) / count as f32;
            let fragment = |at: u32| {
                let (from, sweep) = (angle(at), angle(at + 1) - angle(at));
                let middle = Vec2::from_angle(from + sweep / 2.0) * radius;
                Fragment(Shape::Arc { radius, from, sweep, thickness }, middle)
            };
            (0..count).map(fragment).collect()
        }
        Shape::Line { ref points, closed, thickness, .. } => {
            let ends = points.iter().skip(1).chain(points.first().filter(|_| closed));
            cut_line(
                &points.iter().zip(ends).map(|(a, b)| [*a, *b]).collect::<Vec<_>>(),
                thickness,
                unit,
            )
        }
        Shape::Spinner { arms, length, thickness } => {
            let arms: Vec<_> =
                round(arms.min(COUNTS[1] as u32), length).map(|tip| [Vec2::ZERO, tip]).collect();
            cut_line(&arms, thickness, unit)
        }
        Shape::Disc { radius } => {
            cut_area(&round(10, radius).collect::<Vec<_>>(), unit, seed, cutter)
        }
        Shape::Polygon { ref points } => cut_area(points, unit, seed, cutter),
        Shape::Rect { size } | Shape::Picture { size } => {
            cut_area(&corners(size), unit, seed, cutter)
        }
        Shape::Car { length, width } => {
            cut_area(&corners(Vec2::new(length, width)), unit, seed, cutter)
        }
        Shape::Emitter { width } => {
            cut_area(&corners(Vec2::new(2.0 * unit, width)), unit, seed, cutter)
        }
        Shape::Pin { .. } | Shape::Rail { .. } | Shape::Link { .. } => Vec::new(),
    }
}

/// Each fragment, with the pose of its part's frame as it has carried that off, and how far it has faded.
pub(super) fn fragments(
    shards: &Shards,
    board: &Board,
    cutter: &mut Cutter,
) -> Vec<(Shape, Pose, f32)> {
    let (part, unit, time) = (&shards.part, board.ball_radius, shards.age * Shards::SECONDS as f32);
    let (seed, turn) = (part.id as u32, Vec2::from_angle(part.pose.angle));
    let fly = |(Fragment(shape, middle), index): (Fragment, u32)| {
        let random = |salt: u32| noise(seed, 1000 + index * 5 + salt);
        let heading =
            turn.rotate(middle).normalize_or_zero() + 0.6 * Vec2::from_angle(TAU * random(0));
        // The air slows it, with a time constant of half a second.
        let flight = heading * (6.0 + 12.0 * random(1)) * unit * 0.5 * (1.0 - (-2.0 * time).exp());
        let place =
            part.pose.position + turn.rotate(middle) + flight + 0.25 * board.gravity * time * time;
        let angle = part.pose.angle + 9.0 * (random(2) - 0.5) * time;
        let pose = Pose { position: place - Vec2::from_angle(angle).rotate(middle), angle };
        (shape, pose, (shards.age / (0.6 + 0.4 * random(3))).powi(2))
    };
    cut(&part.shape, unit, seed, cutter)
        .into_iter()
        .zip(0..)
        .map(fly)
        .filter(|it| it.2 < 1.0)
        .collect()
}
