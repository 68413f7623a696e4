//! Pieces, the instances that everything but balls and text is made of, and a pen that makes them.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use super::fill_budget::{FillBudget, Quad};
use super::stream::MAX_BYTES;
use crate::frame::{Color, Finish, Material, Pose};

const MAX_PIECES: usize = MAX_BYTES / size_of::<Piece>();
/// Arcs are cut into bends of at most this angle, so that their quads are tight.
const BEND_ANGLE: f32 = TAU / 24.0;

/// The shape of a piece. The numbers match shaders/piece.wgsl.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Disc,
    Box,
    Car,
    Nozzle,
    /// One segment of a line.
    Stroke,
    /// A stroke that curves anticlockwise round the part's origin.
    Bend,
    /// One side of a polygon, whose inside is on its left.
    Edge,
    Triangle,
}

/// How a piece is shaded. The numbers match shaders/materials.wgsl.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Look {
    Metal,
    Lit,
    Paint,
    Sensor,
    Pocket,
    Wood,
    Glass,
    Neon,
    Picture,
    Flare,
    Trail,
    Spark,
    Glint,
}

impl From<Material> for Look {
    fn from(material: Material) -> Self {
        match material {
            Material::Metal => Self::Metal,
            Material::Flat => Self::Paint,
            Material::Wood => Self::Wood,
            Material::Glass => Self::Glass,
            Material::Neon => Self::Neon,
        }
    }
}

/// The bits that say whether an instance has an image and a rim.
pub(super) fn extras(image: Option<[f32; 4]>, rim: Option<Color>) -> u8 {
    u8::from(image.is_some()) | u8::from(rim.is_some()) << 1
}

impl From<Finish> for Look {
    fn from(finish: Finish) -> Self {
        match finish {
            Finish::Solid(material) => material.into(),
            Finish::Lit => Self::Lit,
            Finish::Paint => Self::Paint,
            Finish::Sensor => Self::Sensor,
            Finish::Pocket => Self::Pocket,
        }
    }
}

/// One quad. Points are in the part's own frame.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct Piece {
    pose: [f32; 3],
    previous: [f32; 3],
    /// The two ends, or else a centre and half a size.
    ends: [[f32; 2]; 2],
    /// The line's points before and after `ends`, which repeat them where it stops; or a triangle's third corner.
    neighbours: [[f32; 2]; 2],
    /// A radius, half a thickness, or the depth of a bevel.
    width: f32,
    /// The length of the line before this piece.
    along: f32,
    /// A conveyor's speed and how far it has faded, a glow's strength, or a streak's strength at each end.
    pub amounts: [f32; 2],
    color: Color,
    /// Form, look, whether it is one-way, and its [`extras`].
    style: [u8; 4],
    /// The scale and offset that take its frame to the atlas.
    image: [f32; 4],
    rim: Color,
    /// Where in the timber it was cut, and 1 if the grain runs along y.
    timber: [f32; 2],
}

impl Piece {
    pub const ATTRIBUTES: [wgpu::VertexAttribute; 10] = wgpu::vertex_attr_array![
        0 => Float32x3, 1 => Float32x3, 2 => Float32x4, 3 => Float32x4, 4 => Float32x4, 5 => Unorm8x4, 6 => Uint8x4,
        7 => Float32x4, 8 => Unorm8x4, 9 => Float32x2
    ];

    /// No less than shaders/piece.wgsl paints for it.
    pub fn quad(&self, fill_budget: &FillBudget, blend: f32) -> Quad {
        let ([a, b], scale) = (self.ends.map(Vec2::from), fill_budget.view.scale);
        let [form, look, ..] = self.style;
        let is = |forms: &[Form]| forms.iter().any(|&other| other as u8 == form);
        let width = (self.width * scale).max(0.8);
        let halo = match look {
            _ if look > Look::Flare as u8 => 0.0,
            _ if is(&[Form::Disc]) => {
                1.1 * width.min(4.0 * fill_budget.unit) + 2.2 * fill_budget.unit
            }
            _ if look == Look::Metal as u8 => fill_budget.unit,
            _ => 2.6 * fill_budget.unit,
        };
        let (middle, half) = if is(&[Form::Triangle]) {
            let c = Vec2::from(self.neighbours[0]);
            let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
            let height = (b - a).perp_dot(c - a).abs() / longest;
            ((a + b + c) / 3.0, Vec2::new(longest, height / 8.0) * scale + 1.0)
        } else if is(&[Form::Stroke, Form::Bend, Form::Edge]) {
            let span = a.distance(b) * scale;
            let bulge = if is(&[Form::Bend]) { span / 30.0 } else { 0.0 };
            (a.midpoint(b), Vec2::new(span / 2.0, bulge) + width + halo + 1.0)
        } else {
            (a, if is(&[Form::Disc]) { Vec2::splat(width) } else { b * scale } + halo + 2.0)
        };
        let [x, y, angle] = Vec3::from(self.previous).lerp(self.pose.into(), blend).into();
        let turned = if angle == 0.0 { middle } else { Vec2::from_angle(angle).rotate(middle) };
        Quad { center: fill_budget.view.to_pixel(Vec2::new(x, y) + turned), half }
    }

    /// The form, look and extras of a part's piece, unless it also has conveyor or one-way marks.
    pub fn variant(&self) -> Option<[u8; 3]> {
        let [form, look, one_way, extras] = self.style;
        (one_way == 0 && self.amounts[0] == 0.0).then_some([form, look, extras])
    }
}

pub(super) fn pose_array(pose: Pose) -> [f32; 3] {
    [pose.position.x, pose.position.y, pose.angle]
}

/// Adds pieces that share a pose and a look to a list.
pub(super) struct Pen<'a> {
    pub pieces: &'a mut Vec<Piece>,
    pub pose: Pose,
    pub previous: Pose,
    pub look: Look,
    pub color: Color,
    /// See [`Piece::amounts`].
    pub amounts: [f32; 2],
    pub one_way: bool,
    pub image: Option<[f32; 4]>,
    pub rim: Option<Color>,
    pub timber: [f32; 2],
    /// What every length is multiplied by.
    pub scale: f32,
}

impl<'a> Pen<'a> {
    /// A pen that draws in board coordinates.
    pub fn new(pieces: &'a mut Vec<Piece>, look: Look, color: Color) -> Self {
        Self {
            pieces,
            pose: Pose::default(),
            previous: Pose::default(),
            look,
            color,
            amounts: [0.0; 2],
            one_way: false,
            image: None,
            rim: None,
            timber: [0.0; 2],
            scale: 1.0,
        }
    }

    pub fn is_full(&self) -> bool {
        self.pieces.len() >= MAX_PIECES
    }

    pub fn disc(&mut self, center: Vec2, radius: f32) {
        self.push(Form::Disc, [center; 4], radius, 0.0);
    }

    /// A box, car or nozzle.
    pub fn block(&mut self, form: Form, center: Vec2, size: Vec2, bevel: f32) {
        self.push(form, [center, center, size / 2.0, size / 2.0], bevel, 0.0);
    }

    pub fn triangle(&mut self, [a, b, c]: [Vec2; 3]) {
        self.push(Form::Triangle, [c, a, b, c], 0.0, 0.0);
    }

    pub fn stroke(&mut self, from: Vec2, to: Vec2, width: f32) {
        self.push(Form::Stroke, [from, from, to, to], width, 0.0);
    }

    /// Strokes or edges, joined without seams.
    pub fn line(&mut self, form: Form, points: &[Vec2], closed: bool, width: f32) {
        let points = distinct(points, closed);
        let count = points.len();
        if count == 1 {
            return self.stroke(points[0], points[0], width);
        }
        let closed = closed && count > 2;
        // The index is one too high, so that the point before the first can be named.
        let point =
            |i: usize| points[if closed { (i + count - 1) % count } else { i.clamp(1, count) - 1 }];
        let mut along = 0.0;
        for i in 0..if closed { count } else { count.saturating_sub(1) } {
            self.push(form, [point(i), point(i + 1), point(i + 2), point(i + 3)], width, along);
            along += point(i + 1).distance(point(i + 2));
        }
    }

    /// A true arc round the pen's position.
    pub fn arc(&mut self, radius: f32, from: f32, sweep: f32, width: f32) {
        let sweep = sweep.clamp(0.0, TAU);
        let count = ((sweep / BEND_ANGLE).ceil() as i32).max(1);
        let step = sweep / count as f32;
        let closed = sweep > TAU - 1e-4;
        let point = |i: i32| {
            let i = if closed { i.rem_euclid(count) } else { i.clamp(0, count) };
            Vec2::from_angle(from + step * i as f32) * radius
        };
        for i in 0..count {
            self.push(
                Form::Bend,
                [i - 1, i, i + 1, i + 2].map(point),
                width,
                radius * step * i as f32,
            );
        }
    }

    fn push(&mut self, form: Form, points: [Vec2; 4], width: f32, along: f32) {
        if self.is_full() {
            return;
        }
        let [before, a, b, after] = points.map(|point| point * self.scale);
        self.pieces.push(Piece {
            pose: pose_array(self.pose),
            previous: pose_array(self.previous),
            ends: [a.into(), b.into()],
            neighbours: [before.into(), after.into()],
            width: width * self.scale,
            along: along * self.scale,
            amounts: self.amounts,
            color: self.color,
            style: [form as u8, self.look as u8, self.one_way.into(), extras(self.image, self.rim)],
            image: self.image.unwrap_or_default(),
            rim: self.rim.unwrap_or_default(),
            timber: self.timber,
        });
    }
}

/// The finite points, without repeats in a row.
pub(super) fn distinct(points: &[Vec2], closed: bool) -> Vec<Vec2> {
    let mut points: Vec<Vec2> = points.iter().copied().filter(|point| point.is_finite()).collect();
    points.dedup();
    if closed && points.len() > 1 && points.first() == points.last() {
        points.pop();
    }
    points
}
