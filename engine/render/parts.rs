//! Parts as pieces, painted in order of id, with the fixed ones uploaded only when they change.

use std::ops::Range;
use std::sync::Arc;

use super::Gpu;
use super::fill_budget::FillBudget;
use super::piece::Piece;
use super::pipelines::Pipelines;
use super::polygon::Cutter;
use super::shapes::{pen_for, trace, trace_edges};
use super::variants::{Runs, Variants};
use crate::frame::{Frame, Part};

/// Each change between fixed and moving parts costs two draw calls. Past this many, moving parts go on top.
const MAX_BATCHES: usize = 2048;

/// Fixed pieces, and the moving ones that are painted next.
#[derive(Debug, PartialEq)]
pub(super) struct Batch {
    scenery: Range<u32>,
    lively: Range<u32>,
}

#[derive(Default)]
pub(super) struct Parts {
    pub cutter: Cutter,
    scenery: Runs,
    /// What `scenery` was made from: the parts and the ball radius.
    source: (Arc<Vec<Part>>, f32),
    is_uploaded: bool,
    /// What `scenery` was last held to.
    fill_budget: Option<FillBudget>,
    /// The first piece of each fixed part, and then their total.
    starts: Vec<u32>,
    lively: Runs,
    variants: Variants,
}

impl Parts {
    pub fn begin(&mut self, frame: &Frame) {
        self.is_uploaded &= !self.build_scenery(frame);
        self.cutter.begin_frame();
        self.lively.stream.items.clear();
    }

    pub fn upload(
        &mut self,
        gpu: &Gpu,
        pipelines: &Pipelines,
        fill_budget: &FillBudget,
        blend: f32,
    ) {
        if !std::mem::replace(&mut self.is_uploaded, true) {
            self.variants.upload(gpu, pipelines, &mut self.scenery);
        }
        self.variants.upload(gpu, pipelines, &mut self.lively);
        if self.fill_budget.replace(*fill_budget) != Some(*fill_budget) {
            self.scenery.stream.limit_fill(fill_budget, |piece| piece.quad(fill_budget, 1.0));
        }
        self.lively.stream.limit_fill(fill_budget, |piece| piece.quad(fill_budget, blend));
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, pipelines: &Pipelines, batch: &Batch) {
        self.variants.draw(pass, pipelines, &self.scenery, &batch.scenery);
        self.variants.draw(pass, pipelines, &self.lively, &batch.lively);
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
        let pieces = &mut self.scenery.stream.items;
        pieces.clear();
        self.starts.clear();
        self.starts.push(0);
        for part in frame.scenery.iter() {
            trace(&mut pen_for(pieces, part, unit), &part.shape, unit, &mut self.cutter);
            self.starts.push(pieces.len() as u32);
        }
        true
    }

    /// The batch of the pieces that `add` adds.
    pub fn batch(&mut self, add: impl FnOnce(&mut Vec<Piece>, &mut Cutter)) -> Batch {
        let (first, pieces) =
            (self.lively.stream.items.len() as u32, &mut self.lively.stream.items);
        add(pieces, &mut self.cutter);
        Batch { scenery: 0..0, lively: first..pieces.len() as u32 }
    }

    /// The batches of the scenery, with some parts among it by id, and then the board's edges.
    pub fn among_scenery(
        &mut self,
        frame: &Frame,
        parts: &[&Part],
        mut add: impl FnMut(&mut Vec<Piece>, &mut Cutter, &Part),
    ) -> Vec<Batch> {
        let (pieces, total) = (&mut self.lively.stream.items, self.starts[frame.scenery.len()]);
        let first = pieces.len() as u32;
        let (mut batches, mut batch) = (Vec::new(), Batch { scenery: 0..0, lively: first..first });
        let mut begin = |below: u32, first: u32| {
            let below = if batches.len() < MAX_BATCHES { below } else { total };
            if below > batch.scenery.end {
                batch.lively.end = first;
                let next = Batch { scenery: batch.scenery.end..below, lively: first..first };
                batches.push(std::mem::replace(&mut batch, next));
            }
        };
        for part in parts {
            let below = self.starts[frame.scenery.partition_point(|fixed| fixed.id < part.id)];
            begin(below, pieces.len() as u32);
            add(pieces, &mut self.cutter, part);
        }
        begin(total, pieces.len() as u32);
        trace_edges(pieces, &frame.board);
        batch.lively.end = pieces.len() as u32;
        batches.push(batch);
        batches
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::{Board, Edges, Finish, Pose, Shape};

    fn frame(scenery: &[u64], lively: &[u64]) -> Frame {
        let peg = |&id: &u64| Part {
            id,
            pose: Pose::default(),
            previous: Pose::default(),
            shape: Shape::Disc { radius: 1.0 },
            finish: Finish::Paint,
            color: [255; 4],
            surface_speed: 0.0,
            style: None,
            anchor: None,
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
        parts.begin(&frame);
        let found =
            parts.among_scenery(&frame, &Vec::from_iter(&frame.lively), |pieces, cutter, part| {
                trace(&mut pen_for(pieces, part, 1.0), &part.shape, 1.0, cutter)
            });
        let batches = [(0..0, 0..1), (0..2, 1..3), (2..3, 3..3)]
            .map(|(scenery, lively)| Batch { scenery, lively });
        assert_eq!(found, batches);
    }

    #[test]
    fn scenery_is_built_again_only_when_it_is_replaced() {
        let (mut parts, first) = (Parts::default(), frame(&[1], &[]));
        assert!(parts.build_scenery(&first));
        assert!(!parts.build_scenery(&first.clone()));
        assert!(parts.build_scenery(&frame(&[1], &[])));
    }
}
