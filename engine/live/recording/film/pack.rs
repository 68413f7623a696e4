//! From frames and sounds to the types of a film.

use std::f32::consts::TAU;

use glam::Vec2;

use super::track::{Gap, Row};
use super::wire::{self, AGE, ANCHOR, BALL_TURN, FINE, INSTANTS, STRENGTH, Scene, TURN, finite};
use crate::frame::{Color, Finish, Frame, Part, Pose, Shape, Sound, Style, Voice};
use crate::media::Media;

/// How many grains make a board unit: a power of two, with 4,096 or more across the view, and 16 or more in a
/// ball's radius. So nothing is off by a seventh of a pixel in a picture of 1,080.
pub(super) fn grains(frame: &Frame) -> f32 {
    let least = (4096.0 / frame.stage().max_element()).max(16.0 / frame.board.ball_radius);
    libm::exp2f(libm::log2f(least).ceil())
}

/// The picture that takes a scene to a frame, so many ticks on. `has_new_scenery` spares a look at that.
pub(super) fn picture(
    scene: &mut Scene,
    frame: &Frame,
    ticks: u64,
    has_new_scenery: bool,
) -> Result<wire::Picture, &'static str> {
    let (scale, number) = (Scale(scene.grains), scene.number);
    let unseen = if ticks > 1 { 4.0 * frame.board.ball_radius * scene.grains } else { 0.0 };
    let gap = Gap { ticks: ticks as f32, slack: 2.0 + unseen };
    let camera = frame.camera.map(|it| {
        let ([x, y], [width, height]) = (scale.of(it.center), scale.of(it.size));
        let look = wire::Camera { has_width: it.has_width };
        Row::new(0, look, [x, y, width, height], scale.speed(it.previous, it.center))
    });
    let music = frame.music.as_ref().map(|it| {
        let (file, began) = (it.file.checksum(), ((frame.time - it.position) * 1e5).round() / 1e5);
        Row::new(0, wire::Music { file, repeats: it.repeats, volume: it.volume, began }, [], 0.0)
    });
    let balls = frame.balls.iter().map(|it| {
        let numbers = scale.row(it.pose, BALL_TURN, it.color, &[it.radius * scale.0 * FINE]);
        let look = wire::Ball { style: style(it.style.as_deref()) };
        Row::new(it.id, look, numbers, scale.speed(it.previous.position, it.pose.position))
    });
    let labels = frame.labels.iter().map(|it| {
        let look = wire::Label {
            text: it.text.to_string(),
            size: it.size,
            align: it.align.into(),
            anchored: it.anchor.is_some(),
            style: style(it.style.as_deref()),
        };
        let anchor = it.anchor.map_or(Vec2::ZERO, |[_, now]| now * ANCHOR).to_array();
        let speed = scale.speed(it.previous.position, it.pose.position);
        Row::new(it.id, look, scale.row(it.pose, TURN, it.color, &anchor), speed)
    });
    let trails = frame.trails.iter().filter_map(|it| {
        let &[before, head] = it.points.last_chunk()?;
        let numbers =
            scale.placed(head, it.points.len() as f32, it.color, &[it.radius * scale.0 * FINE]);
        Some(Row::new(it.id, wire::Trail { layer: it.layer }, numbers, scale.speed(before, head)))
    });
    let flashes = frame.flashes.iter().map(|it| {
        let [x, y] = scale.of(it.point);
        Row::new(it.part.id, wire::Flash {}, [x, y, it.strength * STRENGTH], 0.0)
    });
    let bursts = frame.bursts.iter().map(|it| {
        let look =
            wire::Burst { seconds: it.seconds, count: it.count as u16, reach: finite(it.reach) };
        Row::new(it.seed.into(), look, scale.placed(it.position, it.age * AGE, it.color, &[]), 0.0)
    });
    let scenery = if has_new_scenery {
        scene.scenery.encode(frame.scenery.iter().map(|it| scale.part(it, 0.0)), gap)?
    } else {
        scene.scenery.rest();
        None
    };
    let shards = frame.shards.iter().map(|it| scale.part(&it.part, it.age));
    let score = frame.score.clamp(f64::MIN, f64::MAX);
    scene.number += 1;
    Ok(wire::Picture {
        number,
        grains: (number == 0).then_some(scene.grains),
        score: (std::mem::replace(&mut scene.score, score) != score).then_some(score),
        board: scene.board.encode([Row::new(0, board(frame), [], 0.0)], gap)?,
        camera: scene.camera.encode(camera, gap)?,
        music: scene.music.encode(music, gap)?,
        scenery,
        lively: scene.lively.encode(frame.lively.iter().map(|it| scale.part(it, 0.0)), gap)?,
        shards: scene.shards.encode(shards, gap)?,
        balls: scene.balls.encode(balls, gap)?,
        labels: scene.labels.encode(labels, gap)?,
        trails: scene.trails.encode(trails, gap)?,
        flashes: scene.flashes.encode(flashes, gap)?,
        bursts: scene.bursts.encode(bursts, gap)?,
    })
}

fn board(Frame { board, .. }: &Frame) -> wire::Board {
    wire::Board {
        title: board.title.to_string(),
        size: board.size.into(),
        ball_radius: board.ball_radius,
        gravity: board.gravity.to_array().map(finite),
        background: board.background,
        edges: board.edges.into(),
        material: board.material.into(),
        bleed: board.bleed,
    }
}

fn style(style: Option<&Style>) -> Option<Box<wire::Style>> {
    let &Style { ref image, crop, material, outline, layer, ref font, wrap } = style?;
    let [image, font] = [image, font].map(|file| file.as_ref().map(Media::checksum));
    let material = material.map(Into::into);
    Some(Box::new(wire::Style { image, crop, material, outline, layer, font, wrap }))
}

/// Grains in a board unit.
#[derive(Clone, Copy)]
struct Scale(f32);

impl Scale {
    fn of(self, point: Vec2) -> [f32; 2] {
        (point * self.0).into()
    }

    fn speed(self, from: Vec2, to: Vec2) -> f32 {
        (to - from).abs().max_element() * self.0
    }

    fn placed<const N: usize>(self, at: Vec2, third: f32, color: Color, rest: &[f32]) -> [f32; N] {
        let ([x, y], [red, green, blue, alpha]) = (self.of(at), color.map(f32::from));
        let first = [x, y, third, red, green, blue, alpha];
        std::array::from_fn(|column| if column < 7 { first[column] } else { rest[column - 7] })
    }

    fn row<const N: usize>(self, pose: Pose, turn: f32, color: Color, rest: &[f32]) -> [f32; N] {
        self.placed(pose.position, pose.angle * (turn / TAU), color, rest)
    }

    fn part(self, part: &Part, age: f32) -> Row<wire::Part, 13> {
        let (finish, material) = match part.finish {
            Finish::Solid(material) => (wire::Finish::Solid, material.into()),
            Finish::Lit => (wire::Finish::Lit, Default::default()),
            Finish::Paint => (wire::Finish::Paint, Default::default()),
            Finish::Sensor => (wire::Finish::Sensor, Default::default()),
            Finish::Pocket => (wire::Finish::Pocket, Default::default()),
        };
        let look = wire::Part {
            finish,
            material,
            surface_speed: finite(part.surface_speed),
            anchored: part.anchor.is_some(),
            style: style(part.style.as_deref()),
            ..shape(&part.shape)
        };
        let (length, sag) = match part.shape {
            Shape::Rail { at, .. } => (at, Vec2::ZERO),
            Shape::Link { length, sag, .. } => (length, sag),
            _ => (0.0, Vec2::ZERO),
        };
        let (anchor, sag) = (part.anchor.unwrap_or_default() * ANCHOR, sag * self.0);
        let rest = [anchor.x, anchor.y, length * self.0, sag.x, sag.y, age * AGE];
        let speed = self.speed(part.previous.position, part.pose.position);
        Row::new(part.id, look, self.row(part.pose, TURN, part.color, &rest), speed)
    }
}

fn shape(shape: &Shape) -> wire::Part {
    use wire::Shape::*;
    let plain = |shape, sizes: &[f32]| {
        let sizes = std::array::from_fn(|index| sizes.get(index).copied().map_or(0.0, finite));
        wire::Part { shape, sizes, ..Default::default() }
    };
    let list = |points: &[Vec2]| points.iter().map(|point| point.to_array()).collect();
    match *shape {
        Shape::Disc { radius } => plain(Disc, &[radius]),
        Shape::Line { ref points, closed, thickness, one_way } => {
            wire::Part { points: list(points), closed, one_way, ..plain(Line, &[thickness]) }
        }
        Shape::Polygon { ref points } => wire::Part { points: list(points), ..plain(Polygon, &[]) },
        Shape::Rect { size } => plain(Rect, size.as_ref()),
        Shape::Picture { size } => plain(Picture, size.as_ref()),
        Shape::Arc { radius, from, sweep, thickness } => {
            plain(Arc, &[thickness, radius, from, sweep])
        }
        Shape::Spinner { arms, length, thickness } => {
            wire::Part { count: arms as u16, ..plain(Spinner, &[thickness, length]) }
        }
        Shape::Car { length, width } => plain(Car, &[length, width]),
        Shape::Emitter { width } => plain(Emitter, &[width]),
        Shape::Pin { radius, sprung } => wire::Part { sprung, ..plain(Pin, &[radius]) },
        Shape::Rail { from, to, thickness, sprung, .. } => {
            wire::Part { sprung, ..plain(Rail, &[thickness, from, to]) }
        }
        Shape::Link { thickness, coils, .. } => {
            wire::Part { count: coils as u16, ..plain(Link, &[thickness]) }
        }
    }
}

/// Its `time` counts from the end of its tick. Digits that no ear could tell are left off.
pub(super) fn sound(sound: &Sound) -> Option<wire::Sound> {
    let (voice, file) = match &sound.voice {
        Voice::Click => (wire::Voice::Click, None),
        Voice::Thud => (wire::Voice::Thud, None),
        Voice::Bell => (wire::Voice::Bell, None),
        Voice::Beep => (wire::Voice::Beep, None),
        Voice::Pop => (wire::Voice::Pop, None),
        Voice::Piano => (wire::Voice::Piano, None),
        Voice::Sample(file) => (wire::Voice::Sample, Some(file.checksum())),
    };
    let figures = |number: f32, count: usize| {
        format!("{number:.*e}", count - 1).parse().ok().filter(|it: &f32| it.is_finite())
    };
    Some(wire::Sound {
        voice,
        file,
        pitch: figures(sound.pitch, 4)?,
        volume: figures(sound.volume, 2)?,
        pan: (sound.pan * 50.0).round() / 50.0,
        seconds: sound.seconds,
        early: (-sound.time * INSTANTS).round() as u16,
    })
}
