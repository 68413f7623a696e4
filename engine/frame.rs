//! The plain picture of one moment: all that drawing, picking and sound need, and nothing else.
//!
//! Positions are board units with y up, and angles are radians anticlockwise.

use std::sync::Arc;

use glam::{DVec2, Vec2};

use crate::media::Media;

/// sRGB with straight alpha.
pub(crate) type Color = [u8; 4];

#[derive(Clone, Debug, Default)]
pub(crate) struct Frame {
    pub tick: u64,
    /// Simulated seconds.
    pub time: f64,
    pub score: f64,
    pub board: Board,
    /// `None` shows the whole board.
    pub camera: Option<Camera>,
    /// Parts that stand still, by rising id. Frames share one list until such a part changes.
    pub scenery: Arc<Vec<Part>>,
    /// Parts that move or have changed while running, by rising id. None is also in `scenery`.
    pub lively: Vec<Part>,
    pub balls: Vec<Ball>,
    pub trails: Vec<Trail>,
    /// By rising id.
    pub labels: Vec<Label>,
    pub flashes: Vec<Flash>,
    pub bursts: Vec<Burst>,
    pub shards: Vec<Shards>,
    pub music: Option<Music>,
}

impl Frame {
    /// The least that the level wants in view, in board units.
    pub fn stage(&self) -> Vec2 {
        self.camera.map_or(self.board.size, |camera| camera.size)
    }

    /// Lets what is only for show run on and fade, while all else stands still.
    pub fn linger(&mut self, seconds: f64) {
        if let Some(music) = &mut self.music {
            music.position += seconds;
            music.volume *= libm::expf(-2.0 * seconds as f32);
        }
        let seconds = seconds as f32;
        let fading = libm::expf(-3.0 * seconds / Flash::SECONDS as f32);
        self.flashes.iter_mut().for_each(|flash| flash.strength *= fading);
        self.bursts.iter_mut().for_each(|burst| burst.age += seconds / burst.seconds);
        self.shards.iter_mut().for_each(|shards| shards.age += seconds / Shards::SECONDS as f32);
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Board {
    pub title: Arc<str>,
    /// The board reaches from the origin to this corner.
    pub size: Vec2,
    /// The default ball's radius: the scale for hairlines, shadows and sparks.
    pub ball_radius: f32,
    pub gravity: Vec2,
    pub background: Color,
    pub edges: Edges,
    /// That of balls and solid parts that have none of their own.
    pub material: Material,
    /// It is drawn with no margin, border or vignette.
    pub bleed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Material {
    #[default]
    Metal,
    Flat,
    Wood,
    Glass,
    Neon,
}

/// The looks that few things have.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Style {
    pub image: Option<Media>,
    /// The x, y, width and height of the part of the image that is used, in pixels from its top left.
    pub crop: Option<[f64; 4]>,
    pub material: Option<Material>,
    pub outline: Option<Color>,
    pub layer: i16,
    /// A label's font, and the width at which its lines wrap, in the units of its `size`.
    pub font: Option<Media>,
    pub wrap: Option<f64>,
}

pub(crate) fn layer_of(style: &Option<Arc<Style>>) -> i16 {
    style.as_ref().map_or(0, |style| style.layer)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Edges {
    #[default]
    Sides,
    Box,
    None,
}

/// A press of the pointer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Press {
    /// On the board, and how far from there still counts.
    pub at: DVec2,
    pub reach: f64,
    /// From 0 to 1 across and up the view.
    pub in_view: DVec2,
    /// The view's size, in the units of what is fixed to it.
    pub view_size: DVec2,
}

/// Where the level wants the view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Camera {
    pub center: Vec2,
    /// The centre one tick earlier.
    pub previous: Vec2,
    /// The board units that must be in view. The width may be 0.
    pub size: Vec2,
    /// The level chose that width, so a picture should take its shape.
    pub has_width: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Pose {
    pub position: Vec2,
    pub angle: f32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Ball {
    pub id: u64,
    pub pose: Pose,
    /// The pose one tick earlier. Drawing blends from it, for smooth motion between ticks.
    pub previous: Pose,
    pub radius: f32,
    pub color: Color,
    pub style: Option<Arc<Style>>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Part {
    pub id: u64,
    pub pose: Pose,
    /// The pose one tick earlier.
    pub previous: Pose,
    pub shape: Shape,
    pub finish: Finish,
    pub color: Color,
    /// Speed of a conveyor's surface, clockwise round the part; 0 for most.
    pub surface_speed: f32,
    pub style: Option<Arc<Style>>,
    /// If it is fixed to the view: the place, from 0 to 1 across and up that, which its pose is relative to.
    pub anchor: Option<Vec2>,
}

/// Geometry in the part's own frame.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Shape {
    Disc {
        radius: f32,
    },
    /// A line with round ends. `one_way` blocks balls from its left.
    Line {
        points: Arc<[Vec2]>,
        closed: bool,
        thickness: f32,
        one_way: bool,
    },
    /// Filled; concave or convex, in either winding.
    Polygon {
        points: Arc<[Vec2]>,
    },
    Rect {
        size: Vec2,
    },
    /// Its image, stretched to this size.
    Picture {
        size: Vec2,
    },
    /// Anticlockwise from `from`, through `sweep` (up to a full turn).
    Arc {
        radius: f32,
        from: f32,
        sweep: f32,
        thickness: f32,
    },
    /// Evenly spaced arms with round ends, the first along +x.
    Spinner {
        arms: u32,
        length: f32,
        thickness: f32,
    },
    /// Its front points along +x.
    Car {
        length: f32,
        width: f32,
    },
    /// A nozzle that points along +x, with a mouth `width` across.
    Emitter {
        width: f32,
    },
    /// A hinge.
    Pin {
        radius: f32,
        sprung: bool,
    },
    /// A slider, along x. Its part is `at` some place between the two ends.
    Rail {
        from: f32,
        to: f32,
        at: f32,
        thickness: f32,
        sprung: bool,
    },
    /// A rod along +x; a spring if it has `coils`; or a slack rope, whose middle is off by `sag`.
    Link {
        length: f32,
        thickness: f32,
        coils: u32,
        sag: Vec2,
    },
}

/// How a part's surface looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Finish {
    /// Raised: pegs, rails, slabs.
    Solid(Material),
    /// A lamp: parts that kick or boost, and shields.
    Lit,
    /// Flat paint on the board, for parts that are not solid.
    Paint,
    /// A faint, outlined region.
    Sensor,
    /// A hole with a rim in the part's colour.
    Pocket,
}

/// Where a ball has lately been.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Trail {
    /// Its ball's.
    pub id: u64,
    /// Oldest first. The last point is the ball's place now, and the one before is a tick older.
    pub points: Vec<Vec2>,
    pub radius: f32,
    pub color: Color,
    pub layer: i16,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Label {
    pub id: u64,
    /// Lines are separated by `\n`. The block is centred vertically on the position.
    pub text: Arc<str>,
    pub pose: Pose,
    /// The pose one tick earlier.
    pub previous: Pose,
    /// The font size, in board units.
    pub size: f32,
    pub align: Align,
    pub color: Color,
    pub style: Option<Arc<Style>>,
    /// As a part's, one tick earlier and now.
    pub anchor: Option<[Vec2; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Align {
    Left,
    Center,
    Right,
}

/// The fading glow of a part that was hit, or a pocket that took a ball.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Flash {
    pub part: Part,
    /// Where the ball touched.
    pub point: Vec2,
    /// From 1, at a hard hit, down to 0.
    pub strength: f32,
}

impl Flash {
    pub const SECONDS: f64 = 0.35;
}

/// A spray of sparks. Their flight follows from `seed` and `age` alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Burst {
    pub position: Vec2,
    pub color: Color,
    /// From 0 to 1 over its `seconds`.
    pub age: f32,
    pub seconds: f32,
    pub count: u32,
    /// About how far the sparks fly.
    pub reach: f32,
    pub seed: u32,
}

/// The pieces of a part that has been shattered. Their flight follows from `age` and the part alone.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Shards {
    pub part: Part,
    /// From 0 to 1 over [`Shards::SECONDS`].
    pub age: f32,
}

impl Shards {
    pub const SECONDS: f64 = 1.2;
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Music {
    pub file: Media,
    pub repeats: bool,
    pub volume: f32,
    /// Seconds since it began.
    pub position: f64,
}

/// One note for the mixer.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Sound {
    /// Simulated seconds.
    pub time: f64,
    pub voice: Voice,
    /// In hertz. A sample is taken to be of [`MIDDLE_C`].
    pub pitch: f32,
    /// From 0 to 1.
    pub volume: f32,
    /// From -1 (left) to 1 (right).
    pub pan: f32,
    /// How long it is held. Without that, it rings out.
    pub seconds: Option<f32>,
}

pub(crate) const MIDDLE_C: f64 = 261.625_565_300_598_6;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Voice {
    /// Steel on steel or brass.
    Click,
    /// A knock on wood.
    Thud,
    Bell,
    /// An arcade square wave.
    Beep,
    /// A rubber bumper.
    Pop,
    Piano,
    Sample(Media),
}
