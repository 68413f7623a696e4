//! From the types of a film to frames and sounds. Any value may be in a file, so each is held to its range.

use std::collections::VecDeque;
use std::f32::consts::TAU;
use std::sync::Arc;

use glam::Vec2;
use rustc_hash::FxHashMap;

use super::track::Row;
use super::wire::{self, AGE, ANCHOR, BALL_TURN, FINE, INSTANTS, STRENGTH, Scene, TURN, finite};
use crate::frame::*;
use crate::media::{Media, Role};
use crate::physics::TICKS_PER_SECOND;

/// No run has more trails, flashes, bursts or shards at once.
pub(super) const MOST_EFFECTS: usize = 4096;

/// Finds one of the recording's files.
pub(super) type Files<'a> = &'a dyn Fn(wire::File, Role) -> Option<Media>;
/// The points of each trail, by its id.
pub(super) type Trails = FxHashMap<u64, VecDeque<Vec2>>;

/// A scene at a tick that may lie between its last two pictures.
#[derive(Clone, Copy)]
pub(super) struct Blend<'a> {
    pub scene: &'a Scene,
    /// How far it is from the one to the other: a tick earlier, and now.
    pub shares: [f32; 2],
    pub files: Files<'a>,
}

impl Blend<'_> {
    pub fn frame(self, tick: u64, scenery: Arc<Vec<Part>>, trails: &Trails) -> Frame {
        let (scene, time) = (self.scene, tick as f64 / TICKS_PER_SECOND);
        let lively: Vec<_> = scene.lively.rows.iter().filter_map(|row| self.part(row)).collect();
        let flash = |row: &Row<_, 3>| {
            let part = [&lively, &*scenery].into_iter().find_map(|parts| {
                parts.binary_search_by_key(&row.id, |part| part.id).ok().map(|at| &parts[at])
            })?;
            let (point, strength) = (self.place(row, 0)[1], self.number(row, 2) / STRENGTH);
            Some(Flash { part: part.clone(), point, strength })
        };
        let trail = |row: &Row<wire::Trail, 8>| {
            Some(Trail {
                id: row.id,
                points: trails.get(&row.id).filter(|it| it.len() > 1)?.iter().copied().collect(),
                radius: self.radius(row),
                color: self.color(row),
                layer: row.look.layer,
            })
        };
        let burst = |row: &Row<wire::Burst, 7>| Burst {
            position: self.place(row, 0)[1],
            color: self.color(row),
            age: self.number(row, 2) / AGE,
            seconds: length(row.look.seconds),
            count: row.look.count.into(),
            reach: length(row.look.reach),
            seed: row.id as u32,
        };
        let shards = |row| {
            let age = (self.number(row, 12) / AGE).clamp(0.0, 1.0);
            Some(Shards { part: self.part(row)?, age })
        };
        let music = scene.music.rows.first().and_then(|Row { look, .. }| {
            let (file, volume) =
                ((self.files)(look.file, Role::Sound)?, look.volume.clamp(0.0, 1.0));
            let position = (time - look.began).clamp(0.0, 1e9);
            Some(Music { file, repeats: look.repeats, volume, position })
        });
        let camera = scene.camera.rows.first().map(|row| {
            let ([previous, center], size) = (self.place(row, 0), self.place(row, 2)[1].abs());
            Camera { center, previous, size, has_width: row.look.has_width }
        });
        Frame {
            tick,
            time,
            score: scene.score,
            board: board(&scene.board.rows.first().map(|it| it.look.clone()).unwrap_or_default()),
            camera,
            balls: scene.balls.rows.iter().map(|row| self.ball(row)).collect(),
            labels: scene.labels.rows.iter().map(|row| self.label(row)).collect(),
            trails: scene.trails.rows.iter().take(MOST_EFFECTS).filter_map(trail).collect(),
            flashes: scene.flashes.rows.iter().take(MOST_EFFECTS).filter_map(flash).collect(),
            bursts: scene.bursts.rows.iter().take(MOST_EFFECTS).map(burst).collect(),
            shards: scene.shards.rows.iter().take(MOST_EFFECTS).filter_map(shards).collect(),
            music,
            lively,
            scenery,
        }
    }

    pub fn scenery(self) -> Vec<Part> {
        let settled = Self { shares: [self.shares[1].floor(); 2], ..self };
        self.scene.scenery.rows.iter().filter_map(|row| settled.part(row)).collect()
    }

    fn both<L, const N: usize>(self, row: &Row<L, N>, column: usize) -> [f32; 2] {
        let [before, now] = [row.before[column], row.now[column]].map(|it| it as f32);
        self.shares.map(|share| now - (now - before) * (1.0 - share))
    }

    pub fn number<L, const N: usize>(self, row: &Row<L, N>, column: usize) -> f32 {
        self.both(row, column)[1]
    }

    fn pair<L, const N: usize>(self, row: &Row<L, N>, column: usize) -> [Vec2; 2] {
        let (x, y) = (self.both(row, column), self.both(row, column + 1));
        [0, 1].map(|it| Vec2::new(x[it], y[it]))
    }

    /// A tick earlier, and now.
    pub fn place<L, const N: usize>(self, row: &Row<L, N>, column: usize) -> [Vec2; 2] {
        self.pair(row, column).map(|it| it / self.scene.grains)
    }

    /// It turns the short way round.
    fn poses<L, const N: usize>(self, row: &Row<L, N>, turn: f32) -> [Pose; 2] {
        let [before, now] = [row.before[2], row.now[2]].map(|it| it as f32 / turn);
        let (turned, places) = (now - before - (now - before).round(), self.place(row, 0));
        let angles = self.shares.map(|share| TAU * (now - turned * (1.0 - share)));
        [0, 1].map(|it| Pose { position: places[it], angle: angles[it] })
    }

    fn color<L, const N: usize>(self, row: &Row<L, N>) -> Color {
        [3, 4, 5, 6].map(|column| (self.number(row, column) + 0.5) as u8)
    }

    fn radius<L>(self, row: &Row<L, 8>) -> f32 {
        length(self.number(row, 7) / FINE / self.scene.grains)
    }

    fn style(self, style: &Option<Box<wire::Style>>) -> Option<Arc<Style>> {
        let &wire::Style { image, crop, material, outline, layer, font, wrap } =
            style.as_deref()?;
        let positive = |number: f64| number.clamp(1e-15, 1e15);
        Some(Arc::new(Style {
            image: image.and_then(|file| (self.files)(file, Role::Picture)),
            crop: crop.map(|numbers| numbers.map(|it| it.clamp(0.0, 1e15))),
            material: material.map(Into::into),
            outline,
            layer,
            font: font.and_then(|file| (self.files)(file, Role::Font)),
            wrap: wrap.map(positive),
        }))
    }

    fn ball(self, row: &Row<wire::Ball, 8>) -> Ball {
        let ([previous, pose], style) = (self.poses(row, BALL_TURN), self.style(&row.look.style));
        Ball { id: row.id, pose, previous, radius: self.radius(row), color: self.color(row), style }
    }

    fn label(self, row: &Row<wire::Label, 9>) -> Label {
        let ([previous, pose], look) = (self.poses(row, TURN), &row.look);
        Label {
            id: row.id,
            text: look.text.as_str().into(),
            pose,
            previous,
            size: length(look.size),
            align: look.align.into(),
            color: self.color(row),
            style: self.style(&look.style),
            anchor: look.anchored.then(|| self.pair(row, 7).map(|it| it / ANCHOR)),
        }
    }

    fn part(self, row: &Row<wire::Part, 13>) -> Option<Part> {
        let ([previous, pose], look) = (self.poses(row, TURN), &row.look);
        Some(Part {
            id: row.id,
            pose,
            previous,
            shape: shape(look, self.number(row, 9) / self.scene.grains, self.place(row, 10)[1])?,
            finish: match look.finish {
                wire::Finish::Solid => Finish::Solid(look.material.into()),
                wire::Finish::Lit => Finish::Lit,
                wire::Finish::Paint => Finish::Paint,
                wire::Finish::Sensor => Finish::Sensor,
                wire::Finish::Pocket => Finish::Pocket,
            },
            color: self.color(row),
            surface_speed: finite(look.surface_speed),
            style: self.style(&look.style),
            anchor: look.anchored.then(|| self.pair(row, 7)[1] / ANCHOR),
        })
    }
}

fn length(number: f32) -> f32 {
    finite(number).max(0.0)
}

fn point(point: wire::Point) -> Vec2 {
    point.map(finite).into()
}

fn board(board: &wire::Board) -> Board {
    Board {
        title: board.title.as_str().into(),
        size: point(board.size).max(Vec2::splat(1e-15)),
        ball_radius: length(board.ball_radius).max(1e-15),
        gravity: point(board.gravity),
        background: board.background,
        edges: board.edges.into(),
        material: board.material.into(),
        bleed: board.bleed,
    }
}

fn shape(part: &wire::Part, along: f32, sag: Vec2) -> Option<Shape> {
    use wire::Shape::*;
    let &wire::Part { closed, one_way, sprung, count, sizes, .. } = part;
    let ([first, second, ..], signed) = (sizes.map(length), sizes.map(finite));
    let (size, thickness, count) = (Vec2::new(first, second), first, count.into());
    let points = || part.points.iter().copied().map(point).collect();
    Some(match part.shape {
        Disc => Shape::Disc { radius: first },
        Line => Shape::Line { points: points(), closed, thickness, one_way },
        Polygon => Shape::Polygon { points: points() },
        Rect => Shape::Rect { size },
        Picture => Shape::Picture { size },
        Arc => {
            let sweep = signed[3].clamp(0.0, TAU);
            Shape::Arc { radius: second, from: signed[2], sweep, thickness }
        }
        Spinner => Shape::Spinner { arms: count, length: second, thickness },
        Car => Shape::Car { length: first, width: second },
        Emitter => Shape::Emitter { width: first },
        Pin => Shape::Pin { radius: first, sprung },
        Rail => Shape::Rail { from: signed[1], to: signed[2], at: along, thickness, sprung },
        Link => Shape::Link { length: along, thickness, coils: count, sag },
        Unknown => return None,
    })
}

/// Its `time` counts from the end of its tick.
pub(super) fn sound(sound: &wire::Sound, files: Files) -> Option<Sound> {
    let voice = match sound.voice {
        wire::Voice::Click => Voice::Click,
        wire::Voice::Thud => Voice::Thud,
        wire::Voice::Bell => Voice::Bell,
        wire::Voice::Beep => Voice::Beep,
        wire::Voice::Pop => Voice::Pop,
        wire::Voice::Piano => Voice::Piano,
        wire::Voice::Sample => Voice::Sample(files(sound.file?, Role::Sound)?),
        wire::Voice::Unknown => return None,
    };
    Some(Sound {
        time: -f64::from(sound.early) / INSTANTS,
        voice,
        pitch: length(sound.pitch).max(1e-15),
        volume: sound.volume.clamp(0.0, 1.0),
        pan: sound.pan.clamp(-1.0, 1.0),
        seconds: sound.seconds.map(length),
    })
}
