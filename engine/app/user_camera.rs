//! The user's zoom and pan, which take over from the view that the level asks for.

use glam::Vec2;

use crate::frame::{Board, Frame};
use crate::render::{View, Viewport};

/// The least zoom, as a share of the one that fits the board.
const FURTHEST: f32 = 0.2;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum UserCamera {
    #[default]
    Level,
    /// `zoom` is 1 when the board fits, so that the view follows the window's size.
    Free { center: Vec2, zoom: f32 },
}

impl UserCamera {
    pub fn view(self, frame: &Frame, viewport: Viewport, blend: f32) -> View {
        match self {
            Self::Level => View::of(frame, viewport, blend),
            Self::Free { center, zoom } => {
                View { center, scale: View::fit(&frame.board, viewport).scale * zoom, viewport }
            }
        }
    }

    /// Back to the level's view, or from its camera to the whole board.
    pub fn fit(&mut self, frame: &Frame) {
        *self = match self {
            Self::Level if frame.camera.is_some() => {
                Self::Free { center: frame.board.size / 2.0, zoom: 1.0 }
            }
            _ => Self::Level,
        };
    }

    /// Magnifies about a pixel, until a ball fills the view or the board is small in it.
    pub fn zoom(&mut self, view: &mut View, board: &Board, factor: f32, pixel: Vec2) {
        let least = (FURTHEST * View::fit(board, view.viewport).scale).min(view.scale);
        let most = (0.5 * view.viewport.size.min_element() / board.ball_radius).max(view.scale);
        *view = view.zoomed((view.scale * factor).max(least).min(most) / view.scale, pixel);
        self.keep(view, board);
    }

    pub fn pan(&mut self, view: &mut View, board: &Board, from: Vec2, to: Vec2) {
        view.center += view.to_board(from) - view.to_board(to);
        self.keep(view, board);
    }

    fn keep(&mut self, view: &View, board: &Board) {
        let zoom = view.scale / View::fit(board, view.viewport).scale;
        *self = Self::Free { center: view.center, zoom };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn zooming_stops_at_both_ends_with_the_same_point_under_the_pointer() {
        let board = Board { size: Vec2::new(16.0, 24.0), ball_radius: 0.2, ..Board::default() };
        let frame = Frame { board, ..Frame::default() };
        let (viewport, pointer) = (Viewport::whole(400, 300), Vec2::new(150.0, 40.0));
        let fitted = UserCamera::Level.view(&frame, viewport, 1.0);
        for (factor, end) in [(1.5, 750.0), (0.5, FURTHEST * fitted.scale)] {
            let (mut user_camera, mut view) = (UserCamera::Level, fitted);
            (0..100).for_each(|_| user_camera.zoom(&mut view, &frame.board, factor, pointer));
            let view = user_camera.view(&frame, viewport, 1.0);
            assert!((view.scale / end - 1.0).abs() < 1e-4, "{}", view.scale);
            assert!(view.to_board(pointer).abs_diff_eq(fitted.to_board(pointer), 1e-3));
        }
    }
}
