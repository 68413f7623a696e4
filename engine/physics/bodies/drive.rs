//! Changes to the motion of a solid that is not a body.

use glam::DVec2;

use super::Solids;
use super::solid::{Drive, Solid};
use crate::physics::{Path, TICKS_PER_SECOND};

/// A position, and an angle unless the solid keeps its own.
pub(crate) type Start = (DVec2, Option<f64>);

impl Solids {
    /// Restarts a solid's motion from `now`, for a change to it.
    fn alter(&mut self, solid: usize, now: f64) -> &mut Solid {
        self.expire(solid);
        self.get_mut(solid).catch_up(now)
    }

    /// Has a solid go from `start` by `shift` and `turn` over the coming tick.
    pub fn drive(&mut self, solid: usize, start: Start, by: (DVec2, f64), now: f64) {
        let body = self.get_mut(solid).catch_up(now);
        let was_driven = body.is_driven();
        (body.state.position, body.state.angle) = (start.0, start.1.unwrap_or(body.state.angle));
        let (velocity, spin) = (by.0 * TICKS_PER_SECOND, by.1 * TICKS_PER_SECOND);
        let drive = body.track.get_or_insert_default().drive.get_or_insert_default();
        let change = DVec2::new(velocity.distance(drive.velocity), (spin - drive.spin).abs());
        *drive = Drive { velocity, spin, change, jolt: change.min(drive.change) };
        if body.mobile && body.is_driven() != was_driven {
            self.sort_riders(solid);
            self.expire(solid);
        }
    }

    /// The shift and turn that a solid was last given to make in a tick.
    pub fn sweep(&self, solid: usize) -> Option<(DVec2, f64)> {
        let drive = self[solid].track.as_ref()?.drive.as_ref()?;
        Some((drive.velocity / TICKS_PER_SECOND, drive.spin / TICKS_PER_SECOND))
    }

    /// Works out again whether the motion of a solid, and of all that rides on it, is foreseen.
    fn sort_riders(&mut self, solid: usize) {
        self.derive_mobility(solid);
        if let Some(track) = &self[solid].track {
            track.time.set(f64::NAN);
        }
        for index in 0..self[solid].children.len() {
            self.sort_riders(self[solid].children[index] as usize);
        }
    }

    /// Puts a solid on a path from its `home`. It must be there already.
    pub fn set_path(&mut self, solid: usize, path: Path, home: Start, now: f64) {
        let body = self.alter(solid, now);
        body.state.position = home.0;
        body.state.angle = home.1.unwrap_or(body.state.angle - path.at(now).turn);
        let (track, bounds) = (body.track.get_or_insert_default(), path.bounds());
        (track.drive, track.path) = (None, Some((path, bounds)));
    }

    /// Leaves a solid where it has been driven, or its path has brought it. Returns whether either had.
    pub fn stop_driving(&mut self, solid: usize, now: f64) -> bool {
        let body = self.get_mut(solid).catch_up(now);
        (body.state.position, body.state.angle) = body.pose_at(now);
        body.track.as_mut().is_some_and(|it| it.drive.take().is_some() | it.path.take().is_some())
    }

    /// Adds to a car's velocity or a hinge's spin, which is in radians a second.
    pub fn accelerate(&mut self, solid: usize, (velocity, spin): (DVec2, f64), now: f64) {
        let state = &mut self.alter(solid, now).state;
        state.velocity += velocity;
        state.spin += spin.to_degrees();
    }

    pub fn set_velocity(&mut self, solid: usize, velocity: DVec2, now: f64) {
        self.alter(solid, now).state.velocity = velocity;
    }

    pub fn stop_turning(&mut self, solid: usize, now: f64) {
        self.alter(solid, now).state.spin = 0.0;
    }

    pub fn set_position(&mut self, solid: usize, position: DVec2, now: f64) {
        self.alter(solid, now).state.position = position;
    }

    /// Shifts a car, or turns a hinge by so many radians, with no sweep.
    pub fn displace(&mut self, solid: usize, (shift, turn): (DVec2, f64), now: f64) {
        let state = &mut self.alter(solid, now).state;
        state.position += shift;
        state.angle += turn.to_degrees();
    }
}
