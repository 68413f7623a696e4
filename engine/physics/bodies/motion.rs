//! Where a solid is at any instant, through any chain of hosts.

use glam::DVec2;

use super::Scene;
use super::solid::Solid;
use crate::physics::budget::cost;
use crate::physics::geometry::outline::contains;
use crate::physics::geometry::path::Offset;
use crate::physics::geometry::placement::{Corner, Placement, rotation};
use crate::physics::geometry::shape::{Nearest, Shape};
use crate::physics::geometry::sweep::Relative;
use crate::physics::thresholds::WINDOW_STEPS;
use crate::physics::{Host, Outline, TICKS_PER_SECOND};

/// A bound on the Coriolis, centripetal and Euler terms of a solid that is at `offset` in a frame, and
/// has this velocity there.
#[inline]
fn whirl(frame: &Placement, solid: &Solid, (offset, velocity): (DVec2, DVec2)) -> f64 {
    if frame.spin == 0.0 && frame.braking == 0.0 {
        return 0.0;
    }
    let (reach, speed) = if solid.path().is_some() {
        let (offsets, speed) = solid.offsets();
        (offsets.center.length() + offsets.reach, speed)
    } else {
        (offset.length() + velocity.length() / TICKS_PER_SECOND, velocity.length())
    };
    let rate = frame.spin.to_radians().abs();
    rate * (2.0 * speed + rate * reach) + frame.braking * reach
}

impl Scene {
    pub fn placement(&self, solid: usize) -> Placement {
        self.placement_at(solid, self.now())
    }

    pub fn placement_at(&self, solid: usize, time: f64) -> Placement {
        self.budget.charge_placement();
        let body = &self.solids[solid];
        let (local @ Offset { turn: angle, velocity, spin, .. }, own_spin) = body.local_at(time);
        let bounds = body.path().map(|(_, bounds)| bounds);
        let corner =
            local.to_corner.zip(bounds).map(|(after, it)| Corner { after, jump: 2.0 * it.speed });
        let (wobble, braking) = (
            bounds.map_or(0.0, |it| it.acceleration),
            body.damping() * own_spin.abs().to_radians(),
        );
        let (position, acceleration) = (local.shift, DVec2::ZERO);
        let mut placement = if body.state.host.is_none() && body.state.orbit.is_none() {
            let rotation = rotation(angle);
            Placement {
                position,
                angle,
                rotation,
                velocity,
                spin,
                acceleration,
                wobble,
                braking,
                corner,
            }
        } else {
            let frame = self.host_frame(solid, time);
            let offset = position + body.state.orbit.map_or(0.0, |it| it.distance) * DVec2::X;
            let position = frame.to_world(offset);
            Placement {
                position,
                angle: frame.angle + angle,
                rotation: if angle == 0.0 { frame.rotation } else { rotation(frame.angle + angle) },
                velocity: frame.velocity_at(position) + frame.rotation.rotate(velocity),
                spin: frame.spin + spin,
                acceleration: frame.acceleration,
                wobble: frame.wobble + wobble + whirl(&frame, body, (offset, velocity)),
                braking: frame.braking + braking,
                corner: corner.into_iter().chain(frame.corner).reduce(Corner::join),
            }
        };
        if let Some(rigid) = body.rigid.as_ref().filter(|rigid| rigid.pivot != DVec2::ZERO) {
            // A body's origin circles its pivot.
            let origin = placement.to_world(-rigid.pivot);
            (placement.velocity, placement.position) = (placement.velocity_at(origin), origin);
            placement.wobble = spin.to_radians().powi(2) * rigid.pivot.length();
        }
        placement
    }

    /// The frame that a solid's own pose is in.
    #[inline]
    pub(super) fn host_frame(&self, solid: usize, time: f64) -> Placement {
        let state = &self.solids[solid].state;
        let mut frame = match state.host {
            None => Placement { rotation: DVec2::X, ..Placement::default() },
            Some(Host::Solid(it)) if self.solids[it].foreseen => self.tracked_placement(it, time),
            Some(Host::Solid(parent)) => self.placement_at(parent, time),
            Some(Host::Ball(ball)) => self.ball_frame(ball, time),
        };
        if let Some(orbit) = state.orbit {
            (frame.angle, frame.spin) = (orbit.phase + orbit.speed * time, orbit.speed);
            (frame.rotation, frame.braking) = (rotation(frame.angle), 0.0);
        }
        frame
    }

    /// The frame that a ball lends, which does not turn.
    pub(super) fn ball_frame(&self, ball: usize, time: f64) -> Placement {
        let Relative { position, velocity, acceleration, .. } = self.balls.path(ball).at(time);
        Placement { position, velocity, acceleration, rotation: DVec2::X, ..Placement::default() }
    }

    /// The same, but from the solid's track if that is of this instant.
    #[inline]
    pub fn tracked_placement(&self, solid: usize, time: f64) -> Placement {
        let own = &self.solids[solid];
        match &own.track {
            Some(track) if track.time.get() == time || own.dormant => track.placement.get(),
            Some(_) if own.foreseen && time == self.now() => self.track(solid),
            _ => self.placement_at(solid, time),
        }
    }

    /// Reads the same for this instant, with no copy of it in the usual case.
    #[inline(always)]
    pub fn with_placement<R>(&self, solid: usize, read: impl FnOnce(&Placement) -> R) -> R {
        let track = self.solids[solid].track.as_ref();
        match track.filter(|track| track.time.get() == self.now()) {
            Some(track) => read(&track.placement.get()),
            None => read(&self.tracked_placement(solid, self.now())),
        }
    }

    /// How far ahead a solid can be followed from its present `frame`, and how much of `horizon` needs
    /// that. One whose motion is not foreseen gets a new proxy when the step ends.
    #[inline]
    pub fn sweep_spans(&self, solid: usize, frame: &Placement, horizon: f64) -> [f64; 2] {
        if frame.is_still() {
            return [horizon; 2];
        }
        let (wanted, longest) = if self.solids[solid].foreseen {
            (horizon, WINDOW_STEPS * self.clock.scale().dt)
        } else {
            (horizon.min(self.clock.step_end() - self.now()), f64::INFINITY)
        };
        [wanted.min(longest).min(frame.smooth_for()), wanted]
    }

    /// A collider's shape in the world.
    pub fn shape_now(&self, collider: usize) -> Shape {
        let collider = self.solids.collider(collider);
        if !collider.mobile {
            return collider.shape;
        }
        let placement = self.tracked_placement(collider.solid as usize, self.now());
        collider.shape.placed(placement.position, placement.rotation)
    }

    /// The nearest point of a collider.
    #[inline]
    pub fn probe(&self, collider: usize, point: DVec2) -> Nearest {
        self.probe_moving(collider, point, 0.0).0
    }

    /// The same, and the collider's velocity at `reach` from the point, towards it.
    #[inline]
    pub fn probe_moving(&self, collider: usize, point: DVec2, reach: f64) -> (Nearest, DVec2) {
        let collider = self.solids.collider(collider);
        if !collider.mobile {
            return (collider.shape.nearest(point), DVec2::ZERO);
        }
        self.with_placement(
            collider.solid as usize,
            #[inline(always)]
            |placement| {
                let mut nearest = collider.shape.nearest(placement.to_local(point));
                nearest.normal = placement.rotation.rotate(nearest.normal);
                (nearest, placement.velocity_at(point - nearest.normal * reach))
            },
        )
    }

    /// Whether a ball's centre is inside a sensor's collider.
    pub fn is_within(&self, ball: usize, sensor: usize) -> bool {
        self.probe(sensor, self.center(ball)).distance < 0.0
    }

    /// Whether a solid is a polygon, and holds a point.
    pub fn encloses(&self, solid: usize, point: DVec2) -> bool {
        matches!(&self.solids[solid].state.outline, Outline::Polygon { points }
            if self.budget.try_charge(points.len() * cost::GLANCE)
                && contains(points, self.placement(solid).to_local(point)))
    }

    /// Notes where each mobile solid is now. A foreseen one is tracked only when it is asked for.
    pub fn track_mobile_solids(&mut self) {
        for index in 0..self.solids.mobile().len() {
            let solid = self.solids.mobile()[index] as usize;
            let own = &self.solids[solid];
            if !own.colliders.is_empty() || own.welded || !self.joints.is_empty() {
                self.track(solid);
            }
        }
    }

    /// The same for one solid and all that rides on it.
    pub fn track_riders(&mut self, solid: usize) {
        self.track(solid);
        for index in 0..self.solids[solid].children.len() {
            self.track_riders(self.solids[solid].children[index] as usize);
        }
    }

    pub(super) fn track(&self, solid: usize) -> Placement {
        let placement = self.placement(solid);
        if let Some(track) = &self.solids[solid].track {
            track.placement.set(placement);
            track.time.set(self.now());
        }
        placement
    }
}
