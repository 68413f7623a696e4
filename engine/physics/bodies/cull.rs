//! Rules out most of a ball's colliders at a glance. A curve of many points puts hundreds in its list.
//!
//! Colliders are kept in their solid's frame, so the ball is taken there once for a run of them.

use glam::DVec2;

use super::{Collider, Scene};
use crate::physics::geometry::shape::{Bound, Shape};
use crate::physics::geometry::sweep::Relative;

/// A share of a radius that is far more than rounding error.
const ROOM: f64 = 1e-6;

/// The solid whose frame a collider is in, if that is not the world's.
#[inline(always)]
fn frame_of(collider: &Collider) -> Option<u32> {
    collider.mobile.then_some(collider.solid)
}

/// A disc round a ball's centre, now.
pub(crate) struct Vicinity {
    center: DVec2,
    frame: Option<u32>,
    local: Bound,
}

impl Vicinity {
    #[inline]
    pub fn new(center: DVec2, reach: f64) -> Self {
        Self { center, frame: None, local: Bound { center, reach: reach * (1.0 + ROOM) } }
    }

    #[inline(always)]
    pub fn may_hold(&mut self, scene: &Scene, collider: usize) -> bool {
        let collider = scene.solids.collider(collider);
        if frame_of(collider) != self.frame {
            self.frame = frame_of(collider);
            self.local.center = self.frame.map_or(self.center, |solid| {
                scene.with_placement(solid as usize, |frame| frame.to_local(self.center))
            });
        }
        self.local.overlaps(&collider.shape.bound())
    }
}

/// A ball's path from now on.
pub(crate) struct Course<'a> {
    own: &'a Relative,
    radius: f64,
    frame: Option<u32>,
    /// Its motion in that frame, and how far ahead a sweep would follow it there.
    local: Relative,
    span: f64,
    /// Bounds on its speed and acceleration in the frame.
    speed: f64,
    pull: f64,
}

impl<'a> Course<'a> {
    #[inline]
    pub fn new(own: &'a Relative, radius: f64) -> Self {
        Self::within(own, radius * (1.0 + ROOM), None, (*own, f64::INFINITY))
    }

    #[inline]
    fn within(own: &'a Relative, radius: f64, frame: Option<u32>, seen: (Relative, f64)) -> Self {
        let (local, span) = seen;
        let most = |vector: DVec2| vector.abs().element_sum();
        let (speed, pull) = (most(local.velocity), most(local.acceleration) + local.wobble);
        Self { own, radius, frame, local, span, speed, pull }
    }

    /// False only if a sweep would find nothing within `horizon`, which must not grow from call to call.
    #[inline(always)]
    pub fn may_meet(&mut self, scene: &Scene, collider: usize, horizon: f64) -> bool {
        let collider = scene.solids.collider(collider);
        if frame_of(collider) != self.frame {
            self.enter(scene, frame_of(collider), horizon);
        }
        let (local, time) = (&self.local, horizon.min(self.span));
        let reach = self.radius + (self.speed + 0.5 * self.pull * time) * time;
        let Bound { center, reach: size } = collider.shape.bound();
        if center.distance_squared(local.position) > (reach + size).powi(2) {
            return false;
        }
        if let Shape::Disc { .. } = collider.shape {
            // A parabola strays from its chord by at most a·t²/8.
            let (start, chord) = (
                local.position - center,
                (local.velocity + local.acceleration * (0.5 * time)) * time,
            );
            let share = (-start.dot(chord) / chord.length_squared()).clamp(0.0, 1.0);
            let stray = (0.125 * self.pull + 0.375 * local.wobble) * time * time;
            let is_clear =
                (start + chord * share).length_squared() > (self.radius + size + stray).powi(2);
            return !is_clear;
        }
        let nearest = collider.shape.nearest(local.position);
        // Any other shape is convex, and so lies behind the plane through its nearest point.
        let fall = if let Shape::Arc(_) = collider.shape {
            reach - self.radius
        } else {
            let pull = (local.wobble - nearest.normal.dot(local.acceleration)).max(0.0);
            (0.5 * pull * time - nearest.normal.dot(local.velocity)) * time
        };
        let room = nearest.distance - self.radius;
        !(room > 0.0 && room > fall)
    }

    fn enter(&mut self, scene: &Scene, frame: Option<u32>, horizon: f64) {
        let seen = frame.map_or((*self.own, f64::INFINITY), |solid| {
            scene.with_placement(solid as usize, |frame| {
                let [span, wanted] = scene.sweep_spans(solid as usize, frame, horizon);
                let mut local = frame.observe(self.own, span);
                if span < wanted {
                    // Nothing is known of the frame after that, so the ball must look again then.
                    local.wobble = f64::INFINITY;
                }
                (local, wanted)
            })
        });
        *self = Self::within(self.own, self.radius, frame, seen);
    }
}
