//! Where a frame is at one instant, and how points move in it.

use glam::DVec2;

use super::shape::unrotate;
use super::sweep::Relative;

/// The unit vector at an angle: exact at quarter turns, and the same on every platform.
pub(crate) fn rotation(degrees: f64) -> DVec2 {
    if degrees == 0.0 {
        return DVec2::X;
    }
    let quarters = (degrees / 90.0).round();
    let (sin, cos) = libm::sincos((degrees - 90.0 * quarters).to_radians());
    match quarters as i64 & 3 {
        0 => DVec2::new(cos, sin),
        1 => DVec2::new(0.0 - sin, cos),
        2 => DVec2::new(-cos, 0.0 - sin),
        _ => DVec2::new(sin, -cos),
    }
}

/// A solid's frame in the world at one instant.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Placement {
    pub position: DVec2,
    pub angle: f64,
    pub rotation: DVec2,
    pub velocity: DVec2,
    pub spin: f64,
    /// The known part of the origin's acceleration.
    pub acceleration: DVec2,
    /// A bound on the rest of it: for one step, or for good if the solid's motion is foreseen.
    pub wobble: f64,
    /// A bound on how fast its spin changes, in radians.
    pub braking: f64,
    /// The bounds hold only until then.
    pub corner: Option<Corner>,
}

/// A sudden change of velocity that is to come.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Corner {
    pub after: f64,
    pub jump: f64,
}

impl Corner {
    /// Of a motion that is the sum of two.
    pub fn join(self, other: Self) -> Self {
        Self { after: self.after.min(other.after), jump: self.jump + other.jump }
    }
}

impl Placement {
    pub fn to_local(self, point: DVec2) -> DVec2 {
        unrotate(self.rotation, point - self.position)
    }

    pub fn to_world(self, point: DVec2) -> DVec2 {
        self.position + self.rotation.rotate(point)
    }

    pub fn velocity_at(&self, point: DVec2) -> DVec2 {
        self.velocity + (point - self.position).perp() * self.spin.to_radians()
    }

    pub fn is_still(&self) -> bool {
        let unmoving = self.velocity == DVec2::ZERO && self.acceleration == DVec2::ZERO;
        unmoving && self.spin == 0.0 && self.wobble == 0.0 && self.corner.is_none()
    }

    /// The time for which its velocity will not jump.
    #[inline]
    pub fn smooth_for(&self) -> f64 {
        self.corner.map_or(f64::INFINITY, |corner| corner.after)
    }

    /// How far turning can take a point in `time`, for each unit of its distance from the origin.
    #[inline]
    pub fn swing(&self, time: f64) -> f64 {
        (self.spin.to_radians().abs() * time).min(2.0)
    }

    /// The furthest that a point within `reach` of the origin can go in `time`.
    pub fn travel(&self, reach: f64, time: f64) -> f64 {
        let jump = self.corner.filter(|it| it.after < time).map_or(0.0, |it| it.jump);
        let pull = self.acceleration.length() + self.wobble;
        self.swing(time) * reach + (self.velocity.length() + jump + 0.5 * pull * time) * time
    }

    /// The motion in the world of a point fixed in this frame.
    pub fn carry(&self, local: DVec2) -> Relative {
        let position = self.to_world(local);
        let wobble = self.wobble + (self.spin.to_radians().powi(2) + self.braking) * local.length();
        Relative {
            position,
            velocity: self.velocity_at(position),
            acceleration: self.acceleration,
            wobble,
        }
    }

    /// A point's motion as seen in this frame, with bounds that hold for `time`.
    pub fn observe(&self, point: &Relative, time: f64) -> Relative {
        let position = self.to_local(point.position);
        let drift = unrotate(self.rotation, point.velocity - self.velocity);
        let acceleration = unrotate(self.rotation, point.acceleration - self.acceleration);
        let (spin, mut wobble) = (self.spin.to_radians(), self.wobble + point.wobble);
        if spin != 0.0 || self.braking != 0.0 {
            // The known acceleration turns away; then come the Coriolis, centrifugal and Euler terms.
            let (pull, rate) = (acceleration.length(), spin.abs() + self.braking * time);
            let speed = drift.length() + (pull + wobble) * time;
            let reach = position.length() + speed * time;
            wobble += rate * (pull * time + 2.0 * speed + rate * reach) + self.braking * reach;
        }
        Relative { position, velocity: drift - position.perp() * spin, acceleration, wobble }
    }
}
