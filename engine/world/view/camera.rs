//! Where the level wants the view.

use glam::DVec2;

use crate::frame::Camera;
use crate::physics::TICKS_PER_SECOND;
use crate::world::{Thing, World};

/// The share of the way to what it follows that is left after a tick, unless the level says.
const USUAL_LAG: f64 = 0.95;

/// What `kugi.camera` asked for.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CameraRequest {
    pub follow: Option<Thing>,
    pub x: Option<f64>,
    pub y: Option<f64>,
    pub width: Option<f64>,
    pub height: Option<f64>,
    pub ease: Option<f64>,
}

impl CameraRequest {
    /// With no `width`, a view that runs down a course keeps the course's width, as far as a film of the
    /// usual shape would. A close-up keeps a square, and a view that pans keeps only its height.
    fn size(&self, board: DVec2) -> DVec2 {
        let height = self.height.or(self.width.map(|width| width * 9.0 / 16.0)).unwrap_or(board.y);
        let is_close_up = height < board.y && board.y < 2.0 * board.x;
        let heights = match (self.follow, self.x) {
            (Some(_), None) => 0.0,
            (None, _) if is_close_up => 1.0,
            _ => 2.0,
        };
        DVec2::new(self.width.unwrap_or(board.x.min(heights * height)), height)
    }
}

impl World {
    /// Eases after what it follows, but never lets that near the edge of the view.
    pub(in crate::world) fn aim_camera(&mut self) {
        let Some(request) = self.effects.camera_request else { return self.effects.camera = None };
        let mut size = request.size(self.board.size);
        let followed = self.position(request.follow.unwrap_or(Thing::Board));
        let locked =
            |free: DVec2| DVec2::new(request.x.unwrap_or(free.x), request.y.unwrap_or(free.y));
        let old =
            self.effects.camera.filter(|_| request.follow.is_some() || request.ease.is_some());
        let target = locked(followed);
        let previous = old.map_or(target, |camera| camera.center.as_dvec2());
        let center = if let Some(seconds) = request.ease {
            let lag = libm::exp(-1.0 / (seconds * TICKS_PER_SECOND));
            size = size.lerp(old.map_or(size, |camera| camera.size.as_dvec2()), lag);
            // A new aim is eased to from any distance. Only what runs away is kept in view by force.
            let (old_aim, behind) = self.effects.camera_aim;
            let is_new = request.follow.is_none() || old_aim != request.follow;
            let room = if is_new { f64::MAX } else { (0.4 * size.y).max(behind * lag) };
            target + ((previous - target) * lag).clamp_length_max(room)
        } else {
            locked(target + ((previous - target) * USUAL_LAG).clamp_length_max(0.3 * size.y))
        };
        self.effects.camera_aim = (request.follow, center.distance(target));
        let [center, previous, size] = [center, previous, size].map(|it| it.as_vec2());
        self.effects.camera =
            Some(Camera { center, previous, size, has_width: request.width.is_some() });
    }
}
