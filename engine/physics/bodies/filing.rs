//! How long a mobile solid's proxies last, and how much room they need for that.
//!
//! Most are made for one step. A solid whose motion is *foreseen* gets ones that last for many, or
//! for good if they then hold all that it can ever sweep. It costs nothing while no ball is near.

use glam::DVec2;

use super::Scene;
use crate::physics::geometry::shape::Bound;
use crate::physics::{Host, Placement};

// In the board's ball radii.
/// How far a foreseen solid goes before it is filed again.
const STRIDE: f64 = 2.0;
/// One that never goes further than this is filed for good.
const SHORT_WAY: f64 = 4.0;
/// So is one that stays within a disc of this radius, if it has no more than so many colliders.
const COMPACT: (f64, usize) = (12.0, 16);

/// Where a solid was when its proxies were made, and how far it can stray until they expire.
#[derive(Clone, Copy, Default)]
pub(crate) struct Filing {
    pub placement: Placement,
    /// How far its origin can go, and how much further a point can for each unit of distance from that.
    shift: f64,
    swing: f64,
    /// If it is filed for good, the disc that its origin stays in.
    range: Option<Bound>,
    pub expires: f64,
}

impl Filing {
    /// How far any point of a collider can go, given its bound in the solid's frame.
    #[inline]
    pub fn travel(&self, bound: &Bound) -> f64 {
        if self.swing == 0.0 {
            return self.shift;
        }
        self.shift + self.swing * (bound.center.length() + bound.reach)
    }

    pub fn is_still(&self) -> bool {
        self.placement.is_still()
    }

    /// That collider's proxy.
    pub fn proxy(&self, bound: &Bound) -> Bound {
        let Some(range) = self.range else {
            let center = self.placement.to_world(bound.center);
            return Bound { center, reach: bound.reach + self.travel(bound) };
        };
        Range { origin: range, spin: self.swing, speed: 0.0 }.hold(&self.placement, bound)
    }
}

/// What a foreseen frame never exceeds.
#[derive(Clone, Copy)]
struct Range {
    origin: Bound,
    speed: f64,
    /// In radians a second.
    spin: f64,
}

impl Range {
    /// A disc that holds one of this frame for all time, given where the frame is now.
    fn hold(&self, now: &Placement, disc: &Bound) -> Bound {
        let Bound { center, reach } = self.origin;
        if self.spin == 0.0 {
            Bound { center: center + now.rotation.rotate(disc.center), reach: reach + disc.reach }
        } else {
            Bound { center, reach: reach + disc.center.length() + disc.reach }
        }
    }
}

impl Scene {
    /// Notes that a solid's proxies are being made from where it is now.
    pub fn file(&mut self, solid: usize) -> Filing {
        let (placement, time) = (self.track(solid), self.clock.step_end() - self.now());
        let filing = if self.solids[solid].foreseen {
            self.file_ahead(solid, placement, time)
        } else {
            let (shift, swing) = (placement.travel(0.0, time), placement.swing(time));
            Filing { placement, shift, swing, range: None, expires: self.clock.step_end() }
        };
        self.solids.set_filing(solid, filing);
        filing
    }

    fn file_ahead(&self, solid: usize, placement: Placement, least_time: f64) -> Filing {
        let (range, own, unit) = (self.range(solid), &self.solids[solid], self.usual.radius);
        let bounds =
            || own.colliders.iter().map(|&it| self.solids.collider(it as usize).shape.bound());
        let reach = bounds().map(|it| it.center.length() + it.reach).fold(0.0, f64::max);
        let (shift, swing) = (2.0 * range.origin.reach, if range.spin == 0.0 { 0.0 } else { 2.0 });
        let is_compact = own.colliders.len() <= COMPACT.1
            && bounds().all(|it| range.hold(&placement, &it).reach <= COMPACT.0 * unit);
        if is_compact || shift + swing * reach <= SHORT_WAY * unit {
            let (range, expires) = (Some(range.origin), f64::INFINITY);
            return Filing { placement, shift, swing, range, expires };
        }
        let time = (STRIDE * unit / (range.speed + range.spin * reach)).max(least_time);
        let (shift, swing) = (shift.min(range.speed * time), swing.min(range.spin * time));
        Filing { placement, shift, swing, range: None, expires: self.now() + time }
    }

    fn range(&self, solid: usize) -> Range {
        let (own, now) = (&self.solids[solid], self.now());
        let still = |center| Range { origin: Bound { center, reach: 0.0 }, speed: 0.0, spin: 0.0 };
        if !own.mobile {
            return still(self.placement(solid).position);
        }
        let (mut host, frame) = match own.state.host {
            Some(Host::Solid(parent)) => (self.range(parent), self.host_frame(solid, now)),
            _ => (still(DVec2::ZERO), self.host_frame(solid, now)),
        };
        if let Some(orbit) = own.state.orbit {
            host.spin = orbit.speed.to_radians().abs();
        }
        let (offsets, speed) = own.offsets();
        Range {
            origin: host.hold(&frame, &offsets),
            speed: host.speed + host.spin * (offsets.center.length() + offsets.reach) + speed,
            spin: host.spin + own.top_spin(now).to_radians(),
        }
    }
}
