//! Where a solid is at any instant, through any chain of hosts, and how it moves on.

use glam::DVec2;

use super::geometry::placement::{Placement, rotation};
use super::labour::cost;
use super::shape::{Nearest, Shape};
use super::solid::Solid;
use super::sweep::Relative;
use super::{Freedom, Host, Physics, Role, TICKS_PER_SECOND};

/// One tick's sweep from one pose to the next.
#[derive(Clone, Copy, Default)]
pub(super) struct Drive {
    velocity: DVec2,
    spin: f64,
}

/// What is kept of a mobile solid's recent motion.
#[derive(Default)]
pub(super) struct Track {
    pub drive: Option<Drive>,
    /// Its placement at `time`, to spare the sines.
    pub placement: Placement,
    pub time: f64,
    /// Where it was when its pieces were last filed, and for how long that filing holds.
    pub filed: Placement,
    pub filed_for: f64,
}

impl Solid {
    /// Velocity and spin in its host's frame.
    fn rates(&self) -> (DVec2, f64) {
        if self.state.role == Role::Off {
            return (DVec2::ZERO, 0.0);
        }
        let drive = self.track.as_ref().and_then(|track| track.drive).unwrap_or_default();
        (self.state.velocity + drive.velocity, self.state.spin + drive.spin)
    }

    fn pose_at(&self, time: f64) -> (DVec2, f64) {
        let ((velocity, spin), elapsed) = (self.rates(), time - self.since);
        (self.state.position + velocity * elapsed, self.state.angle + spin * elapsed)
    }

    /// Restarts its motion from `time`.
    pub(super) fn catch_up(&mut self, time: f64) {
        (self.state.position, self.state.angle) = self.pose_at(time);
        self.since = time;
    }
}

impl Physics {
    /// Position and angle relative to the host.
    pub fn local_pose(&self, solid: usize) -> (DVec2, f64) {
        self.solids[solid].pose_at(self.now)
    }

    pub fn placement(&self, solid: usize) -> Placement {
        self.placement_at(solid, self.now)
    }

    pub(super) fn placement_at(&self, solid: usize, time: f64) -> Placement {
        self.clock.placements.update(|count| count + 1);
        self.toil(cost::PROBE);
        let body = &self.solids[solid];
        let ((offset, angle), (velocity, spin)) = (body.pose_at(time), body.rates());
        let mut frame = match body.state.host {
            None => Placement { rotation: DVec2::X, ..Placement::default() },
            Some(Host::Solid(parent)) => self.placement_at(parent, time),
            Some(Host::Ball(ball)) => {
                let Relative { position, velocity, acceleration, .. } = self.paths[ball].at(time);
                Placement {
                    position,
                    velocity,
                    acceleration,
                    rotation: DVec2::X,
                    ..Placement::default()
                }
            }
        };
        if let Some(orbit) = body.state.orbit {
            (frame.angle, frame.spin) = (orbit.phase + orbit.speed * time, orbit.speed);
            frame.rotation = rotation(frame.angle);
        }
        let offset = offset + body.state.orbit.map_or(0.0, |orbit| orbit.distance) * DVec2::X;
        let position = frame.to_world(offset);
        if frame.spin != 0.0 {
            let (rate, speed) = (frame.spin.to_radians().abs(), velocity.length());
            frame.wobble += rate * (2.0 * speed + rate * (offset.length() + speed * self.scale.dt));
        }
        Placement {
            position,
            angle: frame.angle + angle,
            rotation: if angle == 0.0 { frame.rotation } else { rotation(frame.angle + angle) },
            velocity: frame.velocity_at(position) + frame.rotation.rotate(velocity),
            spin: frame.spin + spin,
            ..frame
        }
    }

    /// A mobile solid's placement, from its track if that is of this instant.
    pub(super) fn tracked_placement(&self, solid: usize, time: f64) -> Placement {
        match &self.solids[solid].track {
            Some(track) if track.time == time => track.placement,
            _ => self.placement_at(solid, time),
        }
    }

    pub(super) fn shape_now(&self, piece: usize) -> Shape {
        let piece = &self.pieces[piece];
        if !piece.mobile {
            return piece.shape;
        }
        let placement = self.tracked_placement(piece.solid as usize, self.now);
        piece.shape.placed(placement.position, placement.rotation)
    }

    /// The nearest point of a piece, and the velocity of the piece there.
    #[inline]
    pub(super) fn probe(&self, piece: usize, point: DVec2) -> (Nearest, DVec2) {
        let piece = &self.pieces[piece];
        if !piece.mobile {
            return (piece.shape.nearest(point), DVec2::ZERO);
        }
        let placement = self.tracked_placement(piece.solid as usize, self.now);
        let mut nearest = piece.shape.nearest(placement.to_local(point));
        nearest.normal = placement.rotation.rotate(nearest.normal);
        (nearest, placement.velocity_at(point - nearest.normal * nearest.distance))
    }

    /// Sweeps a solid from `start` by `shift` and `turn` over the coming tick, striking what it
    /// meets. `start` is where it already is, and only keeps rounding error from building up.
    pub fn drive(&mut self, solid: usize, start: (DVec2, Option<f64>), shift: DVec2, turn: f64) {
        let body = &mut self.solids[solid];
        body.catch_up(self.now);
        (body.state.position, body.state.angle) = (start.0, start.1.unwrap_or(body.state.angle));
        body.track.get_or_insert_default().drive =
            Some(Drive { velocity: shift * TICKS_PER_SECOND, spin: turn * TICKS_PER_SECOND });
        if !body.mobile {
            self.rebuild(solid);
        }
    }

    pub fn stop_driving(&mut self, solid: usize) {
        let body = &mut self.solids[solid];
        body.catch_up(self.now);
        if body.track.as_mut().and_then(|track| track.drive.take()).is_some() {
            self.rebuild(solid);
        }
    }

    /// Notes where each mobile solid is as a step begins.
    pub(super) fn track_mobile_solids(&mut self) {
        for index in 0..self.mobile.len() {
            let solid = self.mobile[index] as usize;
            if !self.solids[solid].pieces.is_empty() {
                self.track(solid);
            }
        }
    }

    pub(super) fn track(&mut self, solid: usize) -> Placement {
        let placement = self.placement(solid);
        if let Some(track) = &mut self.solids[solid].track {
            (track.placement, track.time) = (placement, self.now);
        }
        placement
    }

    /// Slows free spinners at the end of a step.
    pub(super) fn damp_hinges(&mut self) {
        /// Degrees a second under which damping brings a spinner to a stop.
        const STOPPED: f64 = 1e-6;
        for &solid in &self.mobile {
            let body = &mut self.solids[solid as usize];
            let Freedom::Hinge { damping, .. } = body.state.freedom else { continue };
            if damping > 0.0 && body.state.spin != 0.0 && body.state.role != Role::Off {
                body.catch_up(self.now);
                let spin = body.state.spin * libm::exp(-damping * self.scale.dt);
                body.state.spin = if spin.abs() < STOPPED { 0.0 } else { spin };
            }
        }
    }

    /// How the hinge or car behind a solid gives way to an impulse at `point`.
    pub(super) fn give(&self, solid: usize, point: DVec2) -> Give {
        let Some(body) = self.solids[solid].yields_to else { return Give::default() };
        let body = body as usize;
        match self.solids[body].state.freedom {
            Freedom::Hinge { inertia, .. } => {
                let arm = point - self.tracked_placement(body, self.now).position;
                Give { body: Some(body), inverse_mass: 0.0, inverse_inertia: inertia.recip(), arm }
            }
            Freedom::Car(car) => {
                Give { body: Some(body), inverse_mass: car.mass.recip(), ..Give::default() }
            }
            Freedom::Fixed | Freedom::Body(_) => Give::default(),
        }
    }

    /// Adds to a car's velocity or a hinge's spin, in radians a second.
    pub(super) fn nudge(&mut self, body: usize, velocity: DVec2, spin: f64) {
        let body = &mut self.solids[body];
        body.catch_up(self.now);
        body.state.velocity += velocity;
        body.state.spin += spin.to_degrees();
    }
}

/// A solid's response to an impulse at one point. All zero for one that does not give way.
#[derive(Clone, Copy, Default)]
pub(super) struct Give {
    pub body: Option<usize>,
    pub inverse_mass: f64,
    pub inverse_inertia: f64,
    pub arm: DVec2,
}

impl Give {
    /// The speed that a unit impulse along `direction` gives the point, that way.
    pub fn along(&self, direction: DVec2) -> f64 {
        self.inverse_mass + self.inverse_inertia * self.arm.perp_dot(direction).powi(2)
    }

    /// The change of velocity and spin that `impulse` makes.
    pub fn response(&self, impulse: DVec2) -> (DVec2, f64) {
        (impulse * self.inverse_mass, self.arm.perp_dot(impulse) * self.inverse_inertia)
    }

    /// The change that `impulse` makes to the point's velocity.
    pub fn point_response(&self, impulse: DVec2) -> DVec2 {
        let (velocity, spin) = self.response(impulse);
        velocity + self.arm.perp() * spin
    }
}
