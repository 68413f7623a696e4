//! Bounds the pixels that one list of instances may paint.
//!
//! A million large shapes on one spot would keep a graphics card busy until its driver reset it. So
//! the lowest of such a heap, which the rest mostly hide, are left out.

use glam::Vec2;

use super::View;

/// Pixels for each list, on a graphics card and in software.
const PIXELS: [f32; 2] = [2e9, 2e8];
/// A very large target may still be covered so many times.
const COATS: f32 = 32.0;

/// A turned rectangle of the target, in pixels.
#[derive(Clone, Copy)]
pub(super) struct Quad {
    pub center: Vec2,
    pub half: Vec2,
}

/// Where and how a frame is drawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct FillBudget {
    pub view: View,
    pub target: Vec2,
    /// The default ball's radius in pixels.
    pub unit: f32,
    pub in_software: bool,
}

impl FillBudget {
    pub fn pixels(&self) -> f32 {
        PIXELS[usize::from(self.in_software)].max(COATS * self.target.element_product())
    }

    /// How many quads to leave out from the start, so that the rest fit.
    pub fn excess(&self, quads: impl DoubleEndedIterator<Item = Quad> + ExactSizeIterator) -> u32 {
        let mut left = f64::from(self.pixels());
        let overdraws = |quad| {
            left -= f64::from(self.painted(quad));
            left < 0.0
        };
        { quads }.rposition(overdraws).map_or(0, |index| index as u32 + 1)
    }

    /// At most what a quad covers of the target.
    fn painted(&self, Quad { center, half }: Quad) -> f32 {
        let reach = half.element_sum();
        let around = (center + reach).min(self.target) - (center - reach).max(Vec2::ZERO);
        let sides = (2.0 * half).min(Vec2::splat(self.target.element_sum()));
        around.max(Vec2::ZERO).element_product().min(sides.element_product())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::Viewport;

    #[test]
    fn only_what_is_on_the_target_counts_and_the_lowest_go_first() {
        let view = View { center: Vec2::ZERO, scale: 1.0, viewport: Viewport::whole(1000, 1000) };
        let fill_budget =
            FillBudget { view, target: Vec2::splat(1000.0), unit: 1.0, in_software: true };
        let heap = |count, x, half: [f32; 2]| {
            let quad = Quad { center: Vec2::new(x, 500.0), half: half.into() };
            fill_budget.excess(std::iter::repeat_n(quad, count))
        };
        assert_eq!(heap(1000, 500.0, [1e9, 1e9]), 800);
        assert_eq!(heap(1000, -3000.0, [1000.0, 1000.0]), 0);
        assert_eq!(heap(10_000, 500.0, [1e9, 2.0]), 0);
        assert_eq!(heap(2_000_000, 500.0, [2.0, 2.0]), 0);
    }
}
