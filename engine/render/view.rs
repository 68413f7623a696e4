//! Which part of the board is shown, and where: the mapping between board units and pixels.

use glam::Vec2;

use crate::frame::{Board, Frame, Press};

/// The space left round a fitted board, as a share of the viewport's shorter side.
const MARGIN: f32 = 0.03;
/// How near, in points, the pointer must be to touch something.
pub(crate) const REACH: f32 = 7.0;

/// A rectangle of the target, in physical pixels from its top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Viewport {
    pub origin: Vec2,
    pub size: Vec2,
    /// Physical pixels per point, for the sizes of overlay marks.
    pub density: f32,
}

impl Viewport {
    /// The whole of a target.
    pub fn whole(width: u32, height: u32) -> Self {
        Self { origin: Vec2::ZERO, size: Vec2::new(width as f32, height as f32), density: 1.0 }
    }

    /// Pixels for each unit of what is fixed to the view: those of the level's own view, but for any
    /// margin. A very wide board is taken to have the shape of its film.
    pub fn fixed_scale(&self, frame: &Frame) -> f32 {
        let stage = frame.stage();
        usable((self.size / stage.with_x(stage.x.min(2.0 * stage.y))).min_element())
    }

    fn middle(&self) -> Vec2 {
        self.origin + self.size / 2.0
    }
}

/// The viewport places the view and screen labels. It does not clip: the whole target is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct View {
    /// The board point in the middle of the viewport.
    pub center: Vec2,
    /// Pixels per board unit.
    pub scale: f32,
    pub viewport: Viewport,
}

impl View {
    /// The view that the level asks for: its camera, or else the whole board.
    pub fn of(frame: &Frame, viewport: Viewport, blend: f32) -> Self {
        let Some(camera) = frame.camera else { return Self::fit(&frame.board, viewport) };
        let scale = usable((viewport.size.max(Vec2::ONE) / camera.size).min_element());
        Self { center: camera.previous.lerp(camera.center, blend), scale, viewport }
    }

    /// The whole board, with a small margin unless it bleeds.
    pub fn fit(board: &Board, viewport: Viewport) -> Self {
        let size = viewport.size.max(Vec2::ONE);
        let room = size - if board.bleed { 0.0 } else { 2.0 * MARGIN * size.min_element() };
        Self {
            center: board.size / 2.0,
            scale: usable((room / board.size).min_element()),
            viewport,
        }
    }

    pub fn to_pixel(self, point: Vec2) -> Vec2 {
        self.viewport.middle() + (point - self.center) * Vec2::new(self.scale, -self.scale)
    }

    pub fn to_board(self, pixel: Vec2) -> Vec2 {
        self.center + (pixel - self.viewport.middle()) / Vec2::new(self.scale, -self.scale)
    }

    /// The pixel at a screen label's position, which runs from 0 to 1 across and up the viewport.
    pub fn screen_to_pixel(self, position: Vec2) -> Vec2 {
        self.viewport.origin + Vec2::new(position.x, 1.0 - position.y) * self.viewport.size
    }

    /// [`REACH`] in board units.
    pub fn reach(self) -> f64 {
        f64::from(REACH * self.viewport.density / self.scale)
    }

    pub fn press(self, frame: &Frame, pixel: Vec2) -> Press {
        let share = ((pixel - self.viewport.origin) / self.viewport.size).as_dvec2();
        Press {
            at: self.to_board(pixel).as_dvec2(),
            reach: self.reach(),
            in_view: share.with_y(1.0 - share.y),
            view_size: (self.viewport.size / self.viewport.fixed_scale(frame)).as_dvec2(),
        }
    }

    /// Magnified by `factor`, with the board point under `pixel` staying there.
    pub fn zoomed(self, factor: f32, pixel: Vec2) -> Self {
        let zoomed = Self { scale: usable(self.scale * factor), ..self };
        Self { center: self.center + self.to_board(pixel) - zoomed.to_board(pixel), ..zoomed }
    }
}

fn usable(scale: f32) -> f32 {
    if scale.is_normal() && scale > 0.0 { scale } else { 1.0 }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::Camera;

    fn board() -> Board {
        Board { size: Vec2::new(16.0, 24.0), ..Board::default() }
    }

    #[test]
    fn a_board_fits_beside_a_panel_with_y_up() {
        let viewport =
            Viewport { origin: Vec2::new(300.0, 0.0), size: Vec2::new(500.0, 500.0), density: 1.0 };
        let view = View::fit(&board(), viewport);
        assert!(view.to_pixel(Vec2::new(8.0, 24.0)).abs_diff_eq(Vec2::new(550.0, 15.0), 1e-3));
        assert!(view.to_board(Vec2::new(550.0, 485.0)).abs_diff_eq(Vec2::new(8.0, 0.0), 1e-4));
    }

    #[test]
    fn zooming_holds_the_point_under_the_pointer() {
        let view = View::fit(&board(), Viewport::whole(640, 480));
        let pointer = Vec2::new(100.0, 50.0);
        assert!(
            view.zoomed(3.0, pointer).to_board(pointer).abs_diff_eq(view.to_board(pointer), 1e-4)
        );
    }

    #[test]
    fn a_camera_is_blended() {
        let camera = Camera {
            center: Vec2::new(2.0, 4.0),
            previous: Vec2::ZERO,
            size: Vec2::Y * 10.0,
            has_width: false,
        };
        let view = View::of(
            &Frame { camera: Some(camera), ..Frame::default() },
            Viewport::whole(100, 200),
            0.5,
        );
        assert_eq!((view.center, view.scale), (Vec2::new(1.0, 2.0), 20.0));
    }

    #[test]
    fn an_empty_window_or_board_still_maps_pixels() {
        for (board, height) in [(board(), 0), (Board::default(), 100)] {
            assert!(
                View::fit(&board, Viewport::whole(100, height)).to_board(Vec2::ONE).is_finite()
            );
        }
    }
}
