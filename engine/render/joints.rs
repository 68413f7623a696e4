//! Joints as pieces: a pin, a rail, a rod, a rope or a coil.

use std::f32::consts::TAU;

use glam::Vec2;

use super::piece::{Form, Look, Pen};
use crate::frame::Shape;

/// Draws something in a darker shade, and flat.
fn in_shadow(pen: &mut Pen, draw: impl FnOnce(&mut Pen)) {
    let (look, color @ [red, green, blue, alpha]) = (pen.look, pen.color);
    if look != Look::Flare {
        (pen.look, pen.color) = (Look::Paint, [red / 5, green / 5, blue / 4, alpha]);
        draw(pen);
        (pen.look, pen.color) = (look, color);
    }
}

/// A zigzag along x, with a straight lead at each end.
fn coil(pen: &mut Pen, [from, to]: [f32; 2], coils: u32, [height, width]: [f32; 2]) {
    let lead = height.min((to - from) / 6.0);
    let pitch = (to - from - 2.0 * lead) / (2 * coils) as f32;
    let side = |index: u32| if index.is_multiple_of(2) { height } else { -height };
    let zigzag =
        (0..2 * coils).map(|it| Vec2::new(from + lead + pitch * (it as f32 + 0.5), side(it)));
    let leads = |xs: [f32; 2]| xs.map(|x| Vec2::new(x, 0.0));
    let points: Vec<_> = leads([from, from + lead])
        .into_iter()
        .chain(zigzag)
        .chain(leads([to - lead, to]))
        .collect();
    pen.line(Form::Stroke, &points, false, width);
}

/// `unit` is the board's ball radius.
pub(super) fn trace(pen: &mut Pen, shape: &Shape, unit: f32) {
    match *shape {
        Shape::Pin { radius, sprung } => {
            in_shadow(pen, |pen| pen.disc(Vec2::ZERO, 1.25 * radius));
            if sprung {
                let turn = |it: u32| {
                    Vec2::from_angle(it as f32 * TAU / 16.0) * radius * (1.0 + it as f32 / 20.0)
                };
                pen.line(
                    Form::Stroke,
                    &(0..=36).map(turn).collect::<Vec<_>>(),
                    false,
                    0.16 * radius,
                );
            }
            pen.disc(Vec2::ZERO, radius);
            in_shadow(pen, |pen| {
                pen.stroke(Vec2::X * -0.6 * radius, Vec2::X * 0.6 * radius, 0.14 * radius)
            });
        }
        Shape::Rail { from, to, at, thickness, sprung } => {
            let [start, end] = [from, to].map(|x| Vec2::X * x);
            in_shadow(pen, |pen| pen.stroke(start, end, 0.3 * thickness));
            for point in [start, end] {
                pen.stroke(
                    point - Vec2::Y * 0.5 * thickness,
                    point + Vec2::Y * 0.5 * thickness,
                    0.15 * thickness,
                );
            }
            if sprung {
                // On the side that has more room.
                let ends = if -from >= to { [from, at] } else { [at, to] };
                coil(pen, ends, 6, [0.6 * thickness, 0.12 * thickness]);
            }
            pen.disc(Vec2::X * at, 0.4 * thickness);
        }
        Shape::Link { length, thickness, coils, sag } => {
            let (end, width) = (Vec2::X * length, (thickness / 2.0).max(0.05 * unit));
            if coils > 0 {
                coil(pen, [0.0, length], coils, [(4.0 * width).max(0.7 * unit), width]);
            } else {
                let steps = if sag == Vec2::ZERO { 1 } else { 16 };
                let shares = (0..=steps).map(|step| step as f32 / steps as f32);
                let points: Vec<_> =
                    shares.map(|it| end * it + sag * (4.0 * it * (1.0 - it))).collect();
                pen.line(Form::Stroke, &points, false, width);
            }
            for point in [Vec2::ZERO, end] {
                pen.disc(point, 2.0 * width);
            }
        }
        _ => {}
    }
}
