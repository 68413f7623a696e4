//! Rules out most of a ball's neighbours before any is looked at closely.

use glam::DVec2;

use super::contacts::SWERVE;
use super::sweep::Relative;
use super::thresholds::TOLERANCE;

/// `motion` is the ball's as the neighbour sees it, and `reach` the sum of their radii.
pub(super) fn cannot_meet(motion: &Relative, reach: f64, time: f64) -> bool {
    let Relative { position: q, velocity: v, acceleration: a, .. } = *motion;
    let room = q.dot(q) - reach * reach;
    let (qv, qa, va) = ((-q.dot(v)).max(0.0), (-q.dot(a)).max(0.0), (-v.dot(a)).max(0.0));
    let is_too_far = room > (qv + qv + (qa + va * time) * time) * time;
    let is_apart = room > 4.0 * TOLERANCE * reach * reach;
    is_too_far || (is_apart && a == DVec2::ZERO && v.dot(v) * room > qv * qv)
}

pub(super) fn cannot_touch(motion: &Relative, reach: f64, margin: f64, dt: f64) -> bool {
    let Relative { position: q, velocity: v, .. } = *motion;
    let (near, swerving) = (reach + margin, (1.0 + SWERVE) * reach);
    let closing = 2.0 * dt * (-q.dot(v)).max(0.0);
    q.dot(q) > near * near && q.dot(q) - closing > swerving * swerving
}
