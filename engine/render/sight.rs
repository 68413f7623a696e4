//! How one frame is seen: all that turning its things into instances depends on.

use glam::Vec2;

use super::View;
use crate::frame::{Frame, Pose};

#[derive(Clone, Copy)]
pub(super) struct Sight {
    pub view: View,
    pub blend: f32,
    /// The target's size in pixels.
    pub target: Vec2,
    /// The board's ball radius.
    pub unit: f32,
    /// Pixels for each unit of what is fixed to the view.
    fixed_scale: f32,
}

impl Sight {
    pub fn new(frame: &Frame, view: View, blend: f32, target: Vec2) -> Self {
        let (unit, fixed_scale) = (frame.board.ball_radius, view.viewport.fixed_scale(frame));
        Self { view, blend, target, unit, fixed_scale }
    }

    /// The origin on the board, and the scale, of what has this anchor in the view, or none.
    pub fn frame_at(&self, anchor: Option<Vec2>) -> (Vec2, f32) {
        anchor.map_or((Vec2::ZERO, 1.0), |anchor| {
            (
                self.view.to_board(self.view.screen_to_pixel(anchor)),
                self.fixed_scale / self.view.scale,
            )
        })
    }

    /// Whether a disc may be on the target at any moment of a tick.
    #[inline]
    pub fn shows(&self, [before, now]: [Vec2; 2], radius: f32) -> bool {
        let pixel = self.view.to_pixel(now);
        let reach = (radius + (now - before).abs().element_sum()) * self.view.scale + 2.0;
        (pixel - pixel.clamp(Vec2::ZERO, self.target)).abs().max_element() < reach
    }

    /// The corners of a box round the target, in the frame of a pose at any moment of a tick.
    pub fn box_in(&self, poses: [Pose; 2]) -> [Vec2; 2] {
        let corners = [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE];
        let corners = corners.map(|corner| self.view.to_board(corner * self.target));
        let seen_from = |pose: Pose| {
            corners.map(|corner| Vec2::from_angle(-pose.angle).rotate(corner - pose.position))
        };
        let widen = |[low, high]: [Vec2; 2], point: Vec2| [low.min(point), high.max(point)];
        poses.into_iter().flat_map(seen_from).fold([Vec2::MAX, Vec2::MIN], widen)
    }
}
