//! Where a solid is at any instant, through any chain of hosts.

use glam::DVec2;

use super::Scene;
use crate::physics::budget::cost;
use crate::physics::geometry::outline::contains;
use crate::physics::geometry::placement::{Placement, rotation};
use crate::physics::geometry::shape::{Nearest, Shape};
use crate::physics::geometry::sweep::Relative;
use crate::physics::{Host, Outline};

impl Scene {
    pub fn placement(&self, solid: usize) -> Placement {
        self.placement_at(solid, self.now())
    }

    pub fn placement_at(&self, solid: usize, time: f64) -> Placement {
        self.budget.charge_placement();
        let body = &self.solids[solid];
        let ((offset, angle), (velocity, spin)) = (body.pose_at(time), body.rates());
        let unturned = Placement { rotation: DVec2::X, ..Placement::default() };
        let mut frame = match body.state.host {
            None => unturned,
            Some(Host::Solid(parent)) => self.placement_at(parent, time),
            Some(Host::Ball(ball)) => self.ball_frame(ball, time),
        };
        if let Some(orbit) = body.state.orbit {
            (frame.angle, frame.spin) = (orbit.phase + orbit.speed * time, orbit.speed);
            frame.rotation = rotation(frame.angle);
        }
        let offset = offset + body.state.orbit.map_or(0.0, |orbit| orbit.distance) * DVec2::X;
        let position = frame.to_world(offset);
        if frame.spin != 0.0 {
            // The Coriolis and centripetal terms, at the furthest that it gets within a step.
            let (rate, speed) = (frame.spin.to_radians().abs(), velocity.length());
            let reach = offset.length() + speed * self.clock.scale().dt;
            frame.wobble += rate * (2.0 * speed + rate * reach);
        }
        let mut placement = Placement {
            position,
            angle: frame.angle + angle,
            rotation: if angle == 0.0 { frame.rotation } else { rotation(frame.angle + angle) },
            velocity: frame.velocity_at(position) + frame.rotation.rotate(velocity),
            spin: frame.spin + spin,
            ..frame
        };
        if let Some(rigid) = body.rigid.as_ref().filter(|rigid| rigid.pivot != DVec2::ZERO) {
            // A body's origin circles its pivot.
            let origin = placement.to_world(-rigid.pivot);
            (placement.velocity, placement.position) = (placement.velocity_at(origin), origin);
            placement.wobble = spin.to_radians().powi(2) * rigid.pivot.length();
        }
        placement
    }

    /// The frame that a ball lends, which does not turn.
    pub(super) fn ball_frame(&self, ball: usize, time: f64) -> Placement {
        let Relative { position, velocity, acceleration, .. } = self.balls.path(ball).at(time);
        Placement { position, velocity, acceleration, rotation: DVec2::X, ..Placement::default() }
    }

    /// The same, but from the solid's track if that is of this instant.
    pub fn tracked_placement(&self, solid: usize, time: f64) -> Placement {
        match &self.solids[solid].track {
            Some(track) if track.time == time || self.solids[solid].dormant => track.placement,
            _ => self.placement_at(solid, time),
        }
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
        let placement = self.tracked_placement(collider.solid as usize, self.now());
        let mut nearest = collider.shape.nearest(placement.to_local(point));
        nearest.normal = placement.rotation.rotate(nearest.normal);
        (nearest, placement.velocity_at(point - nearest.normal * reach))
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

    /// Notes where each mobile solid is now.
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

    fn track(&mut self, solid: usize) -> Placement {
        let (placement, now) = (self.placement(solid), self.now());
        if let Some(track) = self.solids.track_mut(solid) {
            (track.placement, track.time) = (placement, now);
        }
        placement
    }

    /// Notes that a solid's proxies are being made from where it is now, to last for `time`.
    pub fn track_proxies(&mut self, solid: usize, time: f64) -> Placement {
        let placement = self.track(solid);
        if let Some(track) = self.solids.track_mut(solid) {
            (track.filed, track.filed_for) = (placement, time);
        }
        placement
    }
}
