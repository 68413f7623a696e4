//! Parts as pieces, painted in order of id, with the fixed ones uploaded only when they change.

use std::f32::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

use glam::Vec2;

use super::fill_budget::FillBudget;
use super::piece::{Form, Look, Pen, Piece};
use super::pipelines::Pipelines;
use super::polygon::Cutter;
use super::variants::{Runs, Variants};
use super::{Gpu, joints};
use crate::frame::{Board, Color, Edges, Frame, Part, Shape};

/// Half the thickness of the thinnest rail, in ball radii.
const HAIRLINE: f32 = 0.16;
const EDGE_COLOR: Color = [150, 160, 180, 255];
/// Each change between fixed and moving parts costs two draw calls. Past this many, moving parts go on top.
const MAX_LAYERS: usize = 2048;
const MAX_ARMS: u32 = 1024;

/// Fixed pieces, and the moving ones that are painted next.
#[derive(Debug, PartialEq)]
struct Layer {
    scenery: Range<u32>,
    lively: Range<u32>,
}

#[derive(Default)]
pub(super) struct Parts {
    pub cutter: Cutter,
    scenery: Runs,
    /// What `scenery` was made from: the parts and the ball radius.
    source: (Arc<Vec<Part>>, f32),
    /// What `scenery` was last held to.
    fill_budget: Option<FillBudget>,
    /// The first piece of each fixed part, and then their total.
    starts: Vec<u32>,
    lively: Runs,
    layers: Vec<Layer>,
    variants: Variants,
}

impl Parts {
    pub fn prepare(&mut self, gpu: &Gpu, pipelines: &Pipelines, frame: &Frame) {
        if self.build_scenery(frame) {
            self.variants.upload(gpu, pipelines, &mut self.scenery);
        }
        self.cutter.begin_frame();
        self.build_lively(frame);
        self.variants.upload(gpu, pipelines, &mut self.lively);
    }

    /// Follows `prepare`.
    pub fn limit_fill(&mut self, fill_budget: &FillBudget, blend: f32) {
        if self.fill_budget.replace(*fill_budget) != Some(*fill_budget) {
            self.scenery.stream.limit_fill(fill_budget, |piece| piece.quad(fill_budget, 1.0));
        }
        self.lively.stream.limit_fill(fill_budget, |piece| piece.quad(fill_budget, blend));
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, pipelines: &Pipelines) {
        for layer in &self.layers {
            self.variants.draw(pass, pipelines, &self.scenery, &layer.scenery);
            self.variants.draw(pass, pipelines, &self.lively, &layer.lively);
        }
    }

    /// Returns whether anything changed.
    fn build_scenery(&mut self, frame: &Frame) -> bool {
        let unit = frame.board.ball_radius;
        if Arc::ptr_eq(&self.source.0, &frame.scenery) && self.source.1 == unit {
            return false;
        }
        self.source = (frame.scenery.clone(), unit);
        self.cutter.begin_frame();
        self.fill_budget = None;
        self.scenery.stream.items.clear();
        self.starts.clear();
        self.starts.push(0);
        for part in frame.scenery.iter() {
            trace(
                &mut pen_for(&mut self.scenery.stream.items, part),
                &part.shape,
                unit,
                &mut self.cutter,
            );
            self.starts.push(self.scenery.stream.items.len() as u32);
        }
        true
    }

    fn build_lively(&mut self, frame: &Frame) {
        let pieces = &mut self.lively.stream.items;
        pieces.clear();
        let total = self.starts[frame.scenery.len()];
        let mut layer = Layer { scenery: 0..0, lively: 0..0 };
        self.layers.clear();
        let mut begin = |below: u32, first: u32| {
            let below = if self.layers.len() < MAX_LAYERS { below } else { total };
            if below > layer.scenery.end {
                layer.lively.end = first;
                let next = Layer { scenery: layer.scenery.end..below, lively: first..u32::MAX };
                self.layers.push(std::mem::replace(&mut layer, next));
            }
        };
        for part in &frame.lively {
            begin(
                self.starts[frame.scenery.partition_point(|fixed| fixed.id < part.id)],
                pieces.len() as u32,
            );
            trace(
                &mut pen_for(pieces, part),
                &part.shape,
                frame.board.ball_radius,
                &mut self.cutter,
            );
        }
        begin(total, pieces.len() as u32);
        trace_edges(pieces, &frame.board);
        layer.lively.end = pieces.len() as u32;
        self.layers.push(layer);
    }
}

pub(super) fn pen_for<'a>(pieces: &'a mut Vec<Piece>, part: &Part) -> Pen<'a> {
    let pen = Pen::new(pieces, part.finish.into(), part.color);
    Pen { pose: part.pose, previous: part.previous, amounts: [part.surface_speed, 0.0], ..pen }
}

/// Draws a shape. `unit` is the board's ball radius.
pub(super) fn trace(pen: &mut Pen, shape: &Shape, unit: f32, cutter: &mut Cutter) {
    if pen.is_full() || pen.color[3] == 0 {
        return;
    }
    let half = |thickness: f32| (thickness / 2.0).max(HAIRLINE * unit);
    let bevel = unit * if pen.look == Look::Metal { 0.5 } else { 1.5 };
    match *shape {
        Shape::Disc { radius } => pen.disc(Vec2::ZERO, radius),
        Shape::Line { ref points, closed, thickness, one_way } => {
            pen.one_way = one_way;
            pen.line(Form::Stroke, points, closed, half(thickness));
        }
        Shape::Polygon { ref points } => {
            let mesh = cutter.mesh(points);
            if pen.look != Look::Flare {
                mesh.triangles.iter().for_each(|&corners| pen.triangle(corners));
            }
            pen.line(Form::Edge, &mesh.outline, true, bevel.min(mesh.girth));
        }
        Shape::Rect { size } => {
            pen.block(Form::Box, Vec2::ZERO, size, bevel.min(size.min_element() / 2.0))
        }
        Shape::Arc { radius, from, sweep, thickness } => {
            pen.arc(radius, from, sweep, half(thickness))
        }
        Shape::Spinner { arms, length, thickness } => {
            let arms = arms.min(MAX_ARMS);
            for arm in 0..arms {
                pen.stroke(
                    Vec2::ZERO,
                    Vec2::from_angle(TAU * arm as f32 / arms as f32) * length,
                    half(thickness),
                );
            }
            pen.disc(Vec2::ZERO, (half(thickness) * 1.5).max(length * 0.16));
        }
        Shape::Car { length, width } => {
            pen.block(Form::Car, Vec2::ZERO, Vec2::new(length, width), bevel)
        }
        Shape::Pin { .. } | Shape::Rail { .. } | Shape::Link { .. } => {
            joints::trace(pen, shape, unit)
        }
        Shape::Emitter { width } => {
            let size = Vec2::new(2.6 * unit, width.max(2.0 * unit) + unit);
            pen.block(Form::Nozzle, Vec2::new(-size.x / 2.0, 0.0), size, bevel);
        }
    }
}

/// Rails just outside the board, where it has edges.
fn trace_edges(pieces: &mut Vec<Piece>, board: &Board) {
    let width = board.size.min_element() * 0.007;
    let (low, high) = (Vec2::splat(-width), board.size + width);
    let mut pen = Pen::new(pieces, Look::Metal, EDGE_COLOR);
    match board.edges {
        Edges::Sides => {
            for x in [low.x, high.x] {
                pen.stroke(Vec2::new(x, 0.0), Vec2::new(x, board.size.y), width);
            }
        }
        Edges::Box => pen.line(
            Form::Stroke,
            &[low, low.with_x(high.x), high, low.with_y(high.y)],
            true,
            width,
        ),
        Edges::None => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::{Finish, Pose};

    fn frame(scenery: &[u64], lively: &[u64]) -> Frame {
        let peg = |&id: &u64| Part {
            id,
            pose: Pose::default(),
            previous: Pose::default(),
            shape: Shape::Disc { radius: 1.0 },
            finish: Finish::Metal,
            color: [255; 4],
            surface_speed: 0.0,
        };
        Frame {
            board: Board { edges: Edges::None, ..Board::default() },
            scenery: Arc::new(scenery.iter().map(peg).collect()),
            lively: lively.iter().map(peg).collect(),
            ..Frame::default()
        }
    }

    #[test]
    fn fixed_and_moving_parts_interleave_by_id() {
        let (mut parts, frame) = (Parts::default(), frame(&[2, 3, 6], &[1, 4, 5]));
        parts.build_scenery(&frame);
        parts.build_lively(&frame);
        let layers = [(0..0, 0..1), (0..2, 1..3), (2..3, 3..3)]
            .map(|(scenery, lively)| Layer { scenery, lively });
        assert_eq!(parts.layers, layers);
    }

    #[test]
    fn scenery_is_built_again_only_when_it_is_replaced() {
        let (mut parts, first) = (Parts::default(), frame(&[1], &[]));
        assert!(parts.build_scenery(&first));
        assert!(!parts.build_scenery(&first.clone()));
        assert!(parts.build_scenery(&frame(&[1], &[])));
    }
}
