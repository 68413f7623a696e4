//! A map of where balls travel.

use glam::DVec2;

use crate::physics::TICKS_PER_SECOND;
use crate::world::World;

/// Cells along the board's longer side.
const CELLS: f64 = 400.0;
/// What crossing one cell adds. Sums of integers do not depend on their order.
const CROSSING: f64 = 64.0;

/// The distance that balls have covered in each cell of a grid over the board.
pub(crate) struct Heat {
    pub columns: usize,
    /// Row by row, from the bottom left.
    pub cells: Vec<u64>,
    /// Columns and rows.
    extent: DVec2,
    cells_per_unit: DVec2,
}

impl Heat {
    pub(super) fn new(world: &World) -> Self {
        let size = world.board.size;
        let extent = (size / size.max_element() * CELLS).round().max(DVec2::ONE);
        let cells = vec![0; extent.element_product() as usize];
        Self { columns: extent.x as usize, cells, extent, cells_per_unit: extent / size }
    }

    /// Adds each ball's way through the last tick.
    pub(super) fn trace(&mut self, world: &World) {
        for (slot, _) in world.balls() {
            let ball = world.physics.ball(slot);
            let end = ball.position * self.cells_per_unit;
            let way = ball.velocity * self.cells_per_unit / TICKS_PER_SECOND;
            let steps = way.length().ceil().clamp(1.0, 16.0);
            let weight = (CROSSING * (way.length() / steps).min(1.0)) as u64;
            for step in 0..steps as u32 {
                let point = end - way * (f64::from(step) / steps);
                if point.cmpge(DVec2::ZERO).all() && point.cmplt(self.extent).all() {
                    self.cells[point.y as usize * self.columns + point.x as usize] += weight;
                }
            }
        }
    }

    pub(super) fn add(&mut self, other: &Self) {
        if self.extent == other.extent {
            self.cells.iter_mut().zip(&other.cells).for_each(|(cell, more)| *cell += more);
        }
    }
}
