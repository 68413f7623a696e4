//! A frame that shows every shape, finish and effect, at any scale.

use std::sync::Arc;

use glam::{Vec2, vec2};

use crate::frame::*;

pub const METAL: Finish = Finish::Solid(Material::Metal);
const BRASS: Color = [0xd9, 0xa4, 0x41, 255];
const STEEL: Color = [0xd8, 0xde, 0xe8, 255];
const SLATE: Color = [0x6f, 0x7f, 0xa0, 255];
const PINK: Color = [255, 70, 130, 255];
const CYAN: Color = [50, 200, 255, 255];
const GREEN: Color = [70, 225, 140, 255];

pub fn at(x: f32, y: f32) -> Pose {
    Pose { position: vec2(x, y), angle: 0.0 }
}

pub fn part(pose: Pose, shape: Shape, finish: Finish, color: Color) -> Part {
    Part {
        id: 0,
        pose,
        previous: pose,
        shape,
        finish,
        color,
        surface_speed: 0.0,
        style: None,
        anchor: None,
    }
}

pub fn ball(pose: Pose, radius: f32, color: Color) -> Ball {
    Ball { id: 0, pose, previous: pose, radius, color, style: None }
}

pub fn label(pose: Pose, text: &str, size: f32, color: Color) -> Label {
    Label {
        id: 0,
        text: text.into(),
        pose,
        previous: pose,
        size,
        align: Align::Center,
        anchor: None,
        style: None,
        color,
    }
}

/// A board of 16 by 12, with every length multiplied by `k`.
pub fn gallery(k: f32) -> Frame {
    let pose = |x: f32, y: f32, angle: f32| Pose { position: vec2(x, y) * k, angle };
    let scenery = parts(k);
    let flash = |part: &Part| Flash {
        part: part.clone(),
        point: part.pose.position + Vec2::Y * 0.2 * k,
        strength: 0.8,
    };
    let colors = [STEEL, STEEL, STEEL, PINK, CYAN, BRASS];
    let mut balls: Vec<_> = (0..6)
        .map(|i| ball(pose(1.3 + i as f32 * 0.8, 9.0, i as f32), 0.2 * k, colors[i]))
        .collect();
    balls.push(ball(pose(7.2, 8.0, -0.6), 0.7 * k, STEEL));
    let flight: Vec<_> = (0..=30)
        .map(|i| i as f32 / 30.0)
        .map(|t| vec2(6.0 + 3.0 * t, 9.3 + 4.0 * t - 3.6 * t * t) * k)
        .collect();
    balls.push(ball(Pose { position: flight[30], angle: 0.0 }, 0.2 * k, CYAN));
    Frame {
        tick: 120,
        time: 1.0,
        board: Board {
            size: vec2(16.0, 12.0) * k,
            ball_radius: 0.2 * k,
            background: [0x17, 0x1e, 0x36, 255],
            edges: Edges::Box,
            ..Board::default()
        },
        flashes: vec![flash(&scenery[0]), flash(&scenery[scenery.len() - 3])],
        scenery: Arc::new(scenery),
        balls,
        trails: vec![Trail { id: 0, points: flight, radius: 0.2 * k, color: CYAN, layer: 0 }],
        labels: vec![
            label(pose(8.0, 11.2, 0.0), "JACKPOT 1,770 ★", 0.7 * k, [255, 215, 110, 255]),
            label(pose(2.0, 0.8, 0.0), "100", 0.45 * k, GREEN),
            Label {
                anchor: Some([vec2(0.94, 0.9); 2]),
                align: Align::Right,
                ..label(at(0.0, 0.0), "Wavy café Ω Ж\n♠♥♦♣♪ → \u{10fffd}", 0.336 * k, STEEL)
            },
        ],
        bursts: vec![Burst {
            seconds: 0.6,
            count: 18,
            position: vec2(14.3, 8.6) * k,
            color: BRASS,
            age: 0.3,
            reach: 1.2 * k,
            seed: 7,
        }],
        ..Frame::default()
    }
}

fn parts(k: f32) -> Vec<Part> {
    use Finish::*;
    let put = |x: f32, y: f32, angle, shape, finish, color| {
        part(Pose { position: vec2(x, y) * k, angle }, shape, finish, color)
    };
    let points = |list: &[[f32; 2]]| {
        list.iter().map(|&point| Vec2::from(point) * k).collect::<Arc<[Vec2]>>()
    };
    let disc = |radius: f32| Shape::Disc { radius: radius * k };
    let rect = |width, height| Shape::Rect { size: vec2(width, height) * k };
    let line = |list, thickness: f32, one_way| Shape::Line {
        points: points(list),
        closed: false,
        thickness: thickness * k,
        one_way,
    };
    let arc = |radius: f32, sweep, thickness: f32| Shape::Arc {
        radius: radius * k,
        from: 0.3,
        sweep,
        thickness: thickness * k,
    };
    let polygon = |list| Shape::Polygon { points: points(list) };
    let arrowhead = &[[0.0, 0.0], [0.9, 0.5], [1.8, 0.0], [0.9, 1.7]];
    let zigzag = &[[0.0, 0.0], [0.7, 0.8], [1.4, 0.0], [2.2, 0.3]];
    let mut parts = vec![
        put(11.6, 8.4, 0.0, disc(0.7), Lit, PINK),
        put(9.6, 8.0, 0.0, disc(0.7), Lit, PINK),
        put(11.0, 6.7, 0.0, disc(0.4), Lit, CYAN),
        put(12.0, 6.7, 0.0, disc(0.15), Lit, GREEN),
        put(0.6, 3.8, 0.0, polygon(arrowhead), METAL, SLATE),
        put(2.8, 3.8, 0.0, polygon(arrowhead), Lit, GREEN),
        put(5.0, 3.8, 0.0, polygon(arrowhead), Paint, [255, 70, 130, 110]),
        put(7.2, 4.8, 0.0, line(zigzag, 0.3, false), METAL, STEEL),
        put(7.2, 4.2, 0.0, line(zigzag, 0.0, false), METAL, STEEL),
        put(7.2, 3.5, 0.0, line(zigzag, 0.3, false), Paint, [50, 200, 255, 110]),
        put(7.2, 2.8, 0.0, line(zigzag, 0.12, false), Lit, PINK),
        put(11.3, 4.3, 0.0, arc(1.3, 4.5, 0.2), METAL, STEEL),
        put(
            11.3,
            4.3,
            0.4,
            Shape::Spinner { arms: 4, length: 0.8 * k, thickness: 0.14 * k },
            METAL,
            PINK,
        ),
        put(14.3, 6.0, 0.0, arc(0.8, 7.0, 0.0), Lit, CYAN),
        put(14.3, 3.8, 0.0, Shape::Car { length: 2.0 * k, width: k }, METAL, [235, 70, 60, 255]),
        put(2.0, 0.8, 0.0, rect(2.0, 1.0), Pocket, GREEN),
        put(4.2, 0.9, 0.0, disc(0.55), Pocket, BRASS),
        put(6.3, 0.9, 0.0, rect(2.0, 1.0), Sensor, CYAN),
        put(9.0, 1.0, 0.2, rect(2.0, 0.7), METAL, SLATE),
        Part { surface_speed: k, ..put(12.0, 1.0, 0.0, rect(2.6, 0.5), METAL, SLATE) },
        Part { surface_speed: k, ..put(14.6, 1.2, 0.0, disc(0.6), METAL, SLATE) },
        put(1.0, 2.3, 0.0, line(&[[0.0, 0.0], [2.4, 0.3]], 0.0, true), METAL, GREEN),
        Part {
            surface_speed: k,
            ..put(4.0, 2.5, 0.0, line(&[[0.0, 0.0], [2.4, 0.0]], 0.0, false), METAL, STEEL)
        },
        put(
            1.3,
            10.6,
            -std::f32::consts::FRAC_PI_2,
            Shape::Emitter { width: 0.4 * k },
            METAL,
            STEEL,
        ),
        put(
            3.2,
            10.6,
            -std::f32::consts::FRAC_PI_2,
            Shape::Emitter { width: 1.6 * k },
            METAL,
            STEEL,
        ),
    ];
    for (row, column) in
        (0..3).flat_map(|row| (0..5).map(move |column| (row as f32, column as f32)))
    {
        parts.push(put(
            1.0 + column + row % 2.0 / 2.0,
            6.4 + 0.85 * row,
            0.0,
            disc(0.15),
            METAL,
            BRASS,
        ));
    }
    parts.into_iter().zip(1..).map(|(part, id)| Part { id, ..part }).collect()
}
