//! Pipelines cut down to one form and look each, for adapters that draw in software.
//!
//! A software rasteriser runs every branch of a shader for every pixel, so it pays for cars and
//! lamps while it fills a plain box. A graphics card does not, and draws all parts in one call.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Gpu;
use super::piece::Piece;
use super::pipelines::Pipelines;
use super::stream::Stream;

/// Changing pipelines has a cost too, so pieces after this many changes use the general one.
const MAX_RUNS: usize = 400;

/// A form, a look and extras. `None` stands for the general pipeline.
type Variant = Option<[u8; 3]>;

/// Pieces of parts, in runs that share a pipeline.
#[derive(Default)]
pub(super) struct Runs {
    pub stream: Stream<Piece>,
    runs: Vec<(Range<u32>, Variant)>,
}

#[derive(Default)]
pub(super) struct Variants(FxHashMap<Variant, wgpu::RenderPipeline>);

impl Variants {
    /// Uploads the pieces, and makes any pipeline that they are the first to need.
    pub fn upload(&mut self, gpu: &Gpu, pipelines: &Pipelines, pieces: &mut Runs) {
        pieces.runs.clear();
        let mut start = 0;
        let limit = if pipelines.in_software { MAX_RUNS } else { 0 };
        for run in pieces.stream.items.chunk_by(|a, b| a.variant() == b.variant()).take(limit) {
            let (variant, end) = (run[0].variant(), start + run.len() as u32);
            if let Some(style) = variant {
                self.0.entry(variant).or_insert_with(|| pipelines.part_variant(gpu, style));
            }
            pieces.runs.push((start..end, variant));
            start = end;
        }
        pieces.runs.push((start..u32::MAX, None));
        pieces.stream.upload(gpu);
    }

    pub fn draw(
        &self,
        pass: &mut wgpu::RenderPass,
        pipelines: &Pipelines,
        pieces: &Runs,
        range: &Range<u32>,
    ) {
        for (run, variant) in &pieces.runs {
            let shared = run.start.max(range.start)..run.end.min(range.end);
            pieces.stream.draw(pass, self.0.get(variant).unwrap_or(&pipelines.part), shared);
        }
    }
}
