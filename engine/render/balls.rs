//! Balls as instances. While all are plain steel, those are smaller and their shader is simpler.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use rustc_hash::FxHashMap;

use super::Gpu;
use super::atlas::{Atlas, Canvas};
use super::fill_budget::{FillBudget, Quad};
use super::piece::{Look, extras, pose_array};
use super::pipelines::Pipelines;
use super::sight::Sight;
use super::stream::Stream;
use crate::frame::{Ball, Color, Frame, Material};

/// Balls under this radius in pixels cast no shadow. It matches shaders/ball.wgsl.
const SHADOW_RADIUS: f32 = 2.0;
/// How far a ball's shadow or halo reaches, in radii.
const REACH: f32 = 2.2;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Plain {
    pose: [f32; 3],
    previous: [f32; 3],
    radius: f32,
    color: Color,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Styled {
    plain: Plain,
    image: [f32; 4],
    rim: Color,
    /// Its look, whether it has an image or a rim, and a seed for its grain.
    style: [u8; 4],
}

impl Styled {
    /// The first four are those of a plain one.
    pub const ATTRIBUTES: [wgpu::VertexAttribute; 7] = wgpu::vertex_attr_array![
        0 => Float32x3, 1 => Float32x3, 2 => Float32, 3 => Unorm8x4, 4 => Float32x4, 5 => Unorm8x4, 6 => Uint8x4
    ];
}

impl Plain {
    #[inline]
    fn of(ball: &Ball) -> Self {
        let (pose, previous) = (pose_array(ball.pose), pose_array(ball.previous));
        Self { pose, previous, radius: ball.radius, color: ball.color }
    }

    /// A square as large as the ball's and its shadow's together.
    fn quad(&self, fill_budget: &FillBudget) -> Quad {
        let half = Vec2::splat(1.8 * self.radius * fill_budget.view.scale + 1.5);
        Quad { center: fill_budget.view.to_pixel(Vec2::from_slice(&self.pose)), half }
    }
}

#[derive(Default)]
pub(super) struct Balls {
    plain: Stream<Plain>,
    styled: Stream<Styled>,
    pub are_plain: bool,
    largest: f32,
    have_shadows: bool,
    /// A bit for each look among the styled ones, and for images and rims.
    mix: [u32; 2],
    /// For each such mix: the pipelines of shadows and of balls.
    variants: FxHashMap<[u32; 2], [wgpu::RenderPipeline; 2]>,
}

impl Balls {
    pub fn begin(&mut self, frame: &Frame) {
        self.are_plain = frame.board.material == Material::Metal
            && frame.balls.iter().all(|ball| ball.style.is_none());
        self.styled.items.clear();
        (self.largest, self.mix) = (0.0, [0; 2]);
    }

    /// Adds styled instances of those that are in sight.
    pub fn add<'a>(
        &mut self,
        balls: impl Iterator<Item = &'a Ball>,
        usual: Material,
        sight: &Sight,
        atlas: &mut Atlas,
    ) -> Range<u32> {
        let first = self.styled.items.len() as u32;
        let is_seen =
            |it: &&Ball| sight.shows([it.previous.position, it.pose.position], REACH * it.radius);
        for ball in balls.filter(is_seen) {
            let (style, scale) = (ball.style.as_deref(), ball.radius * sight.view.scale);
            let canvas =
                Canvas { center: Vec2::ZERO, size: Vec2::splat(2.0), stretches: false, scale };
            let in_view = || sight.box_in([ball.previous, ball.pose]).map(|it| it / ball.radius);
            let image = style.and_then(|style| atlas.image(style, canvas, in_view));
            let look = Look::from(style.and_then(|it| it.material).unwrap_or(usual)) as u8;
            let rim = style.and_then(|it| it.outline);
            let extras = extras(image, rim);
            self.mix = [self.mix[0] | 1 << look, self.mix[1] | u32::from(extras)];
            self.largest = self.largest.max(ball.radius);
            self.styled.items.push(Styled {
                plain: Plain::of(ball),
                image: image.unwrap_or_default(),
                rim: rim.unwrap_or_default(),
                style: [look, extras, ball.id as u8, 0],
            });
        }
        first..self.styled.items.len() as u32
    }

    pub fn upload(&mut self, gpu: &Gpu, pipelines: &Pipelines, frame: &Frame, budget: &FillBudget) {
        if self.are_plain {
            let mut largest = 0.0_f32;
            let measured = |ball: &Ball| {
                largest = if ball.radius > largest { ball.radius } else { largest };
                Plain::of(ball)
            };
            self.plain.upload_all(gpu, frame.balls.iter().map(measured));
            self.largest = largest;
        } else if !self.styled.items.is_empty() {
            self.styled.upload(gpu);
            self.variants.entry(self.mix).or_insert_with(|| pipelines.styled_balls(gpu, self.mix));
        }
        self.have_shadows = self.largest * budget.view.scale > SHADOW_RADIUS;
        // Unless some are large, none need be looked at.
        let half = Plain { radius: self.largest, ..Plain::zeroed() }.quad(budget).half;
        (self.plain.left_out, self.styled.left_out) = (0, 0);
        if 4.0 * half.element_product() * frame.balls.len() as f32 > budget.pixels() {
            self.plain.left_out =
                budget.excess(frame.balls.iter().map(|it| Plain::of(it).quad(budget)));
            self.styled.limit_fill(budget, |ball| ball.plain.quad(budget));
        }
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, pipelines: &Pipelines, range: &Range<u32>) {
        let first = usize::from(!self.have_shadows);
        if self.are_plain {
            pipelines.balls[first..].iter().for_each(|it| self.plain.draw(pass, it, range.clone()));
        } else if let Some(variant) = self.variants.get(&self.mix) {
            variant[first..].iter().for_each(|it| self.styled.draw(pass, it, range.clone()));
        }
    }
}
