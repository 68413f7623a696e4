//! Tests on drawn pixels.

mod gallery;

use std::sync::{Arc, Mutex};

use glam::{Vec2, vec2};

use super::*;
use crate::frame::*;
use gallery::{METAL, at, ball, gallery, label, part};

const WIDTH: u32 = 401;
const HEIGHT: u32 = 301;
const RED: Color = [255, 0, 0, 255];
const BLUE: Color = [0, 0, 255, 255];

struct Shot {
    pixels: Vec<u8>,
    view: View,
}

impl Shot {
    fn of(frame: &Frame) -> Self {
        Self::with(frame, 1.0, &Overlay::default())
    }

    /// All tests share one renderer, which also shows that no frame leaves anything behind.
    fn with(frame: &Frame, blend: f32, overlay: &Overlay) -> Self {
        static SHARED: Mutex<Option<Offscreen>> = Mutex::new(None);
        let mut shared = SHARED.lock().unwrap();
        let offscreen = shared.get_or_insert_with(|| {
            Offscreen::new(&Gpu::headless().unwrap(), WIDTH, HEIGHT).unwrap()
        });
        let view = View::of(frame, offscreen.viewport(), blend);
        Self { pixels: offscreen.draw(frame, &view, blend, overlay).unwrap().to_vec(), view }
    }

    fn at(&self, x: f32, y: f32) -> Color {
        let pixel = self.view.to_pixel(vec2(x, y)).as_uvec2();
        self.pixels.as_chunks().0[(pixel.y * WIDTH + pixel.x) as usize]
    }

    /// How many pixels differ by more than rounding.
    fn differences(&self, other: &Self) -> usize {
        let pairs = self.pixels.chunks(4).zip(other.pixels.chunks(4));
        pairs.filter(|(a, b)| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 6)).count()
    }
}

fn black_board(parts: Vec<Part>) -> Frame {
    let board =
        Board { size: vec2(16.0, 12.0), ball_radius: 0.2, edges: Edges::None, ..Board::default() };
    Frame { board, scenery: Arc::new(parts), ..Frame::default() }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_picture_is_the_same_at_any_scale() {
    let normal = Shot::of(&gallery(1.0));
    assert!(
        normal.differences(&Shot::of(&Frame { board: gallery(1.0).board, ..Frame::default() }))
            > 15_000
    );
    assert!(normal.pixels.chunks(4).all(|pixel| pixel[3] == 255));
    for radius in [0.0055, 50.0] {
        assert_eq!(Shot::of(&gallery(radius / 0.2)).differences(&normal), 0, "radius {radius}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn parts_look_the_same_however_many_come_before() {
    // So many changes of shape use up the cut-down pipelines, and leave the general one.
    let shapes = [Shape::Disc { radius: 0.1 }, Shape::Rect { size: Vec2::ONE }];
    let unseen = shapes
        .iter()
        .cycle()
        .take(1000)
        .map(|shape| part(at(-99.0, 0.0), shape.clone(), METAL, RED));
    let frame = gallery(1.0);
    let crowded = Frame {
        scenery: Arc::new(unseen.chain(frame.scenery.to_vec()).collect()),
        ..frame.clone()
    };
    assert_eq!(Shot::of(&crowded).differences(&Shot::of(&frame)), 0);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn translucent_shapes_have_no_seams() {
    let star = |i: i32| {
        Vec2::from_angle(i as f32 * std::f32::consts::TAU / 16.0) * [5.0, 2.5][i as usize % 2]
    };
    let points: Arc<[Vec2]> = (0..16).map(star).collect();
    let on_ring: Vec<_> = (0..720).map(|i| Vec2::from_angle(i as f32 / 100.0) * 4.0).collect();
    let inside: Vec<_> =
        points.iter().flat_map(|&tip| (0..20).map(move |i| tip * i as f32 / 22.0)).collect();
    for (shape, samples) in [
        (Shape::Polygon { points: points.clone() }, inside),
        (
            Shape::Line { points: points.clone(), closed: true, thickness: 0.8, one_way: false },
            points.to_vec(),
        ),
        (
            Shape::Arc { radius: 4.0, from: 0.0, sweep: std::f32::consts::TAU, thickness: 1.0 },
            on_ring,
        ),
    ] {
        let shot = Shot::of(&black_board(vec![part(
            at(8.0, 6.0),
            shape,
            Finish::Paint,
            [255, 0, 0, 128],
        )]));
        assert!(shot.pixels.chunks(4).all(|pixel| pixel[0] < 135), "painted twice");
        assert!(
            samples.iter().all(|point| shot.at(8.0 + point.x, 6.0 + point.y)[0] >= 128),
            "a gap"
        );
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn parts_are_painted_by_id_whether_fixed_or_moving() {
    let disc = |id, radius, color| Part {
        id,
        ..part(at(8.0, 6.0), Shape::Disc { radius }, Finish::Paint, color)
    };
    let frame = Frame {
        lively: vec![disc(2, 2.0, BLUE)],
        ..black_board(vec![disc(1, 3.0, RED), disc(3, 1.0, RED)])
    };
    let shot = Shot::of(&frame);
    assert_eq!([8.0, 9.5, 10.5].map(|x| shot.at(x, 6.0)), [RED, BLUE, RED]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn motion_is_blended_and_spin_shows() {
    let turned = |x, angle| Pose { angle, ..at(x, 6.0) };
    let frame = |previous, pose| Frame {
        balls: vec![Ball { previous, ..ball(pose, 1.0, RED) }],
        ..black_board(vec![])
    };
    let still = |angle| Shot::of(&frame(turned(8.0, angle), turned(8.0, angle)));
    // From just above a full turn's end to just past its start: the short way round is through 0.
    let moving = frame(turned(4.0, std::f32::consts::TAU - 0.5), turned(12.0, 0.5));
    assert_eq!(Shot::with(&moving, 0.5, &Overlay::default()).differences(&still(0.0)), 0);
    assert!(still(2.0).differences(&still(0.0)) > 30);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_ball_smaller_than_a_pixel_is_seen_wherever_it_is() {
    for step in 0..8 {
        let balls =
            vec![ball(at(8.0 + step as f32 * 0.006, 6.0 + step as f32 * 0.004), 0.001, RED)];
        assert!(
            Shot::of(&Frame { balls, ..black_board(vec![]) })
                .pixels
                .chunks(4)
                .any(|pixel| pixel[0] > 60)
        );
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn heat_lies_under_parts_and_marks_over_them() {
    let frame =
        black_board(vec![part(at(4.0, 3.0), Shape::Disc { radius: 1.0 }, Finish::Paint, RED)]);
    let overlay = Overlay {
        marks: vec![Mark::Dot { center: vec2(4.0, 3.0), size: 8.0, color: BLUE }],
        heat: Some(HeatMap { columns: 2, values: [5.0, 0.0, 0.0, 0.0].into() }),
    };
    let shot = Shot::with(&frame, 1.0, &overlay);
    assert_eq!([shot.at(4.0, 3.0), shot.at(4.7, 3.0)], [BLUE, RED]);
    assert!(shot.at(1.0, 1.0)[0] > 200 && shot.at(1.0, 11.0)[0] < 20 && shot.at(15.0, 1.0)[0] < 20);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn nonsense_harms_nothing_else() {
    let mut frame = black_board(vec![]);
    for bad in [0.0, -1.0, f32::NAN, f32::INFINITY, 1e30] {
        let points: Arc<[Vec2]> =
            [Vec2::ZERO, vec2(bad, 1.0), Vec2::X, Vec2::Y, Vec2::splat(bad)].into();
        let shapes = [
            Shape::Disc { radius: bad },
            Shape::Polygon { points: points.clone() },
            Shape::Polygon { points: [].into() },
            Shape::Line { points: [].into(), closed: true, thickness: bad, one_way: true },
            Shape::Arc { radius: bad, from: bad, sweep: bad, thickness: bad },
            Shape::Spinner { arms: u32::MAX, length: bad, thickness: 0.0 },
        ];
        frame.lively.extend(shapes.map(|shape| part(at(3.0, 3.0), shape, METAL, RED)));
        frame.balls.push(ball(at(bad, 3.0), 0.2, RED));
        frame.trails.push(Trail {
            id: 0,
            points: points.to_vec(),
            radius: 0.2,
            color: RED,
            layer: 0,
        });
        frame.labels.push(label(at(3.0, bad), &"long\n釘".repeat(100_000), 0.01, RED));
        frame.labels.push(label(at(3.0, 3.0), "x", bad, RED));
    }
    let marks = vec![Mark::Dot { center: vec2(12.0, 9.0), size: 8.0, color: BLUE }];
    let overlay = Overlay { marks, heat: Some(HeatMap { columns: 0, values: [f32::NAN].into() }) };
    assert_eq!(Shot::with(&frame, 0.5, &overlay).at(12.0, 9.0), BLUE);
    Shot::of(&Frame::default());
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_last_of_a_million_parts_is_drawn() {
    let mut parts = vec![part(at(-99.0, 0.0), Shape::Disc { radius: 0.1 }, METAL, RED); 999_999];
    parts.push(part(at(8.0, 6.0), Shape::Disc { radius: 1.0 }, Finish::Paint, BLUE));
    assert_eq!(Shot::of(&black_board(parts)).at(8.0, 6.0), BLUE);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_bottom_of_a_huge_heap_is_left_out() {
    let disc = |x, radius, color| part(at(x, 6.0), Shape::Disc { radius }, Finish::Paint, color);
    let mut parts = vec![disc(8.0, 1e3, RED)];
    // Each quad covers the target, and each disc none of it.
    parts.extend(vec![
        part(at(1e3, 1e3), Shape::Disc { radius: 1.1e3 }, Finish::Paint, RED);
        200_000
    ]);
    parts.push(disc(4.0, 1.0, BLUE));
    let shot = Shot::of(&black_board(parts));
    assert_eq!(shot.at(4.0, 6.0), BLUE);
    assert_ne!(shot.at(12.0, 6.0), RED);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_size_past_the_limit_is_refused_by_name() {
    let gpu = Gpu::headless().unwrap();
    for width in [0, gpu.max_side() + 1] {
        assert!(
            Offscreen::new(&gpu, width, 10)
                .err()
                .unwrap()
                .contains(&format!("1 to {}", gpu.max_side()))
        );
    }
}
