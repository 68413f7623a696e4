//! Tips a ball off a point of balance that it has landed on, as the least unevenness would.
//!
//! A ball that was placed there has had no impact, so it stays, as on a tee.

use super::Events;
use crate::physics::bodies::ContactPoint;
use crate::physics::budget::cost;
use crate::physics::thresholds::TOLERANCE;

/// The nudge, as a share of √(g·ρ), where ρ is the radius of the ball's path over the top. The tilt
/// grows as e^(t·√(g/ρ)), so even a rolling ball is off within 6·√(ρ/g).
const NUDGE: f64 = 0.02;
/// How far to each side, in radii, to look for a way down.
const PROBE: f64 = 0.1;

impl Events<'_> {
    /// Nudges a ball that has just come to stay at `point`, if that is the top of something.
    #[inline]
    pub(super) fn tip_over(&mut self, ball: usize, point: &ContactPoint) {
        let (scene, normal) = (&*self.scene, point.nearest.normal);
        let (across, center) = (normal.perp(), scene.center(ball));
        let (gravity, weight) = (scene.gravity_on(ball), scene.weight_on(ball));
        let tilt = across.dot(gravity) / weight;
        if weight == 0.0 || normal.dot(gravity) > 0.0 || tilt.abs() > NUDGE {
            return;
        }
        let step = PROBE * scene.balls.radius(ball);
        // How far the ground falls away on each side, the right first.
        let [right, left] = [-step, step].map(|step| {
            let links = scene.budget.metered(self.broadphase.barriers_near(ball), cost::PROBE);
            let colliders =
                links.map(|link| link.other()).filter(|&it| scene.solids.blocks(ball, it));
            let distances = colliders.map(|it| scene.probe(it, center + across * step).distance);
            distances.fold(f64::INFINITY, f64::min) - point.nearest.distance
        });
        let least = 1e-5 * step;
        if right.max(left) < least || right.max(left) == f64::INFINITY {
            return;
        }
        let unit = (weight * step * step / (2.0 * right.max(left))).sqrt();
        let velocity = scene.balls.path(ball).velocity;
        // The part of its motion that grows.
        let leaning = across.dot(velocity - point.surface) + tilt * unit;
        let side = if right.min(left) < least {
            if left > right { 1.0 } else { -1.0 }
        } else if leaning.abs() > TOLERANCE * unit {
            leaning.signum()
        } else {
            toss(scene.seed ^ (ball as u64) << 40 ^ scene.clock.tick())
        };
        if leaning.abs() < NUDGE * unit && leaning * side > -TOLERANCE * unit {
            self.scene
                .balls
                .set_velocity(ball, velocity + across * (side * NUDGE * unit - leaning));
        }
    }
}

/// 1 or -1, by the finaliser of SplitMix64. It draws on none of the level's random streams.
fn toss(key: u64) -> f64 {
    let key = (key ^ key >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let key = (key ^ key >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    if key >> 63 == 0 { 1.0 } else { -1.0 }
}
