//! A heat map over the board, and its texture.

use std::sync::Arc;

use super::Gpu;
use super::pipelines::{Pipelines, Sheet};

/// A grid that covers the board. Its values are scaled so that the greatest is hottest.
#[derive(Clone, Debug)]
pub(crate) struct HeatMap {
    pub columns: usize,
    /// Row by row, from the bottom left.
    pub values: Arc<[f32]>,
}

/// The heat map last drawn, which is uploaded again only when it is replaced.
#[derive(Default)]
pub(super) struct HeatTexture(Option<(HeatMap, Sheet)>);

impl HeatTexture {
    pub fn prepare(&mut self, gpu: &Gpu, pipelines: &Pipelines, map: Option<&HeatMap>) {
        self.0.take_if(|(old, _)| {
            !map.is_some_and(|new| {
                Arc::ptr_eq(&old.values, &new.values) && old.columns == new.columns
            })
        });
        let (Some(map), None) = (map, &self.0) else { return };
        let size = [map.columns, map.values.len().checked_div(map.columns).unwrap_or(0)];
        if size.iter().all(|side| (1..=gpu.max_side() as usize).contains(side)) {
            let peak = map.values.iter().copied().fold(0.0, f32::max);
            // The root keeps rare paths visible beside the mouth of an emitter.
            let levels: Vec<u8> = map
                .values
                .iter()
                .map(|value| ((value / peak).sqrt() * 255.0).round() as u8)
                .collect();
            let size = size.map(|side| side as u32);
            let sheet = pipelines.sheets.sheet(gpu, size, wgpu::TextureFormat::R8Unorm);
            sheet.write(gpu, [0, 0], size, &levels);
            self.0 = Some((map.clone(), sheet));
        }
    }

    pub fn sheet(&self) -> Option<&Sheet> {
        self.0.as_ref().map(|(_, sheet)| sheet)
    }
}
