//! What the solver does to contacts between balls, a batch at a time.

use super::passes::{Shared, View};
use super::{CLOSED, Timing};
use crate::physics::contacts::graph::Batch;
use crate::physics::geometry::simd::{Lanes, set_bits};
use crate::physics::thresholds::{FLUSH, MARGIN, SLACK};

/// The normals of a batch, its gaps, and one over the distances of its centres.
struct Geometry<L> {
    x: L,
    y: L,
    gap: L,
    inverse_distance: L,
}

impl Batch {
    #[inline(always)]
    fn measure<L: Lanes>(&self, bodies: View) -> Geometry<L> {
        let [ax, ay] = bodies.positions.gather::<L>(self.a, 0);
        let [bx, by] = bodies.positions.gather::<L>(self.b, 0);
        let (x, y) = (ax - bx, ay - by);
        let distance = (x * x + y * y).sqrt();
        // Balls at one point get a normal of 0, as do unused lanes.
        let inverse_distance = L::splat(1.0) / distance.max(L::splat(1e-100));
        let gap = distance - L::load(self.reach);
        Geometry { x: x * inverse_distance, y: y * inverse_distance, gap, inverse_distance }
    }

    #[inline(always)]
    fn keep<L: Lanes>(&mut self, geometry: &Geometry<L>) {
        self.normal = [geometry.x.store(), geometry.y.store()];
        (self.gap, self.inverse_distance) =
            (geometry.gap.store(), geometry.inverse_distance.store());
    }

    /// Applies an impulse (x, y) to `a` and its opposite to `b`, of which `friction` is across the normal.
    #[inline(always)]
    fn apply<L: Lanes>(&self, motions: Shared, [a, b]: [[L; 4]; 2], [x, y, friction]: [L; 3]) {
        // A disc's moment of inertia is m·r²/2.
        let (twist, nodes) = (friction + friction, [self.a, self.b]);
        motions.scatter(nodes[0], [a[0] + x * a[3], a[1] + y * a[3], a[2] - twist * a[3], a[3]]);
        motions.scatter(nodes[1], [b[0] - x * b[3], b[1] - y * b[3], b[2] - twist * b[3], b[3]]);
    }

    #[inline(always)]
    fn gather_pair<L: Lanes>(&self, motions: Shared) -> [[L; 4]; 2] {
        [motions.gather_all(self.a), motions.gather_all(self.b)]
    }

    /// Has the first substep add the impulses of the last step, by taking them from the one before.
    #[inline(always)]
    pub(super) fn warm_start<L: Lanes>(&mut self, bodies: View) {
        let geometry @ Geometry { x, y, .. } = self.measure::<L>(bodies);
        self.keep(&geometry);
        (self.first_gap, self.turned) = (self.gap, Default::default());
        let (push, friction) = (-L::load(self.push), -L::load(self.friction_impulse));
        let pair = self.gather_pair(bodies.earlier);
        self.apply(
            bodies.earlier,
            pair,
            [x * push - y * friction, y * push + x * friction, friction],
        );
    }

    /// Takes the new total of the normal impulse, solves friction, and returns the changes of both.
    /// Between discs a push does not change the slip, so both come from the same velocities.
    #[inline(always)]
    fn accumulate<L: Lanes>(&mut self, push: L, slip: L) -> (L, L) {
        let (grip, old) = (L::load(self.friction) * push, L::load(self.friction_impulse));
        // A disc's rim is three times easier to move than its centre.
        let friction = (old - L::load(self.mass) * L::splat(1.0 / 3.0) * slip).max(-grip).min(grip);
        let changes = (push - L::load(self.push), friction - old);
        (self.push, self.friction_impulse) = (push.store(), friction.store());
        changes
    }

    /// The pass with the spring. An open gap may just close.
    #[inline(always)]
    pub(super) fn solve<L: Lanes>(&mut self, bodies: View, timing: &Timing) {
        let [a, b] = self.gather_pair::<L>(bodies.velocities);
        let (nx, ny, gap) = (L::load(self.normal[0]), L::load(self.normal[1]), L::load(self.gap));
        let (tx, ty, ease) = (L::load(self.turned[0]), L::load(self.turned[1]), a[3] + b[3]);
        let (x, y) = (a[0] - b[0] + tx * ease, a[1] - b[1] + ty * ease);
        let across = y * nx - x * ny;
        // Going past each other opens the gap by ½·v²·h²/distance in a substep.
        let opening =
            across * across * L::load(self.inverse_distance) * L::splat(0.5 * timing.substep);
        let fastest = L::load(self.radius) * L::splat(-timing.push_speed);
        let spring = (gap * L::splat(timing.between_balls.bias_rate)).max(fastest);
        let opened = gap - L::load(self.radius) * L::splat(FLUSH);
        let bias = opened.if_positive(gap * L::splat(timing.substep_rate), spring);
        let scale = opened.if_positive(L::splat(1.0), L::splat(timing.between_balls.mass_scale));
        let error = x * nx + y * ny + (opening + bias);
        let total = ((L::load(self.push) - L::load(self.mass) * error) * scale).max(L::splat(0.0));
        let (push, friction) = self.accumulate(total, across - a[2] - b[2]);
        let impulse = [nx * push - ny * friction + tx, ny * push + nx * friction + ty, friction];
        self.apply(bodies.velocities, [a, b], impulse);
    }

    /// The pass after the move, with new normals and no spring.
    #[inline(always)]
    pub(super) fn relax<L: Lanes>(&mut self, bodies: View, timing: &Timing) {
        let geometry @ Geometry { x: nx, y: ny, gap, .. } = self.measure::<L>(bodies);
        let (dx, dy) = (nx - L::load(self.normal[0]), ny - L::load(self.normal[1]));
        let (push, friction, zero) =
            (L::load(self.push), L::load(self.friction_impulse), L::splat(0.0));
        self.turned = [(dx * push - dy * friction).store(), (dy * push + dx * friction).store()];
        self.keep(&geometry);

        let [a, b] = self.gather_pair::<L>(bodies.velocities);
        let (x, y) = (a[0] - b[0], a[1] - b[1]);
        let closed = push.if_positive(L::load(self.radius) * L::splat(CLOSED), zero);
        let bias = (gap - closed).if_positive(gap * L::splat(timing.substep_rate), zero);
        let total = (push - L::load(self.mass) * (x * nx + y * ny + bias)).max(zero);
        let (push, friction) = self.accumulate(total, y * nx - x * ny - a[2] - b[2]);
        let impulse = [nx * push - ny * friction, ny * push + nx * friction, friction];
        self.apply(bodies.velocities, [a, b], impulse);
    }

    /// Picks out the few contacts that the narrow phase must judge again. One that parts faster than
    /// `fast` radii a second is let go even under a load.
    #[inline(always)]
    pub(super) fn review<L: Lanes>(&self, bodies: View, fast: f64, doubts: &mut Vec<u32>) {
        let Geometry { x, y, gap, .. } = self.measure::<L>(bodies);
        let ([ax, ay], [bx, by]) =
            (bodies.velocities.gather::<L>(self.a, 0), bodies.velocities.gather(self.b, 0));
        let (parting, radius) = ((ax - bx) * x + (ay - by) * y, L::load(self.radius));
        let [touching, loaded, tangled] = [self.touching, self.loaded, self.tangled].map(u64::from);
        let is_far = gap.over(radius * L::splat(MARGIN));
        let leaves = loaded & parting.over(radius * L::splat(fast));
        let is_quick = !loaded & parting.max(-parting).over(L::load(self.slow));
        let closes = !touching & (radius * L::splat(FLUSH)).over(gap);
        self.list(is_far | leaves | is_quick | closes | tangled, doubts);
    }

    /// Lists those that have taken up a load or shed it, and those that have not been held apart.
    #[inline(always)]
    pub(super) fn report<L: Lanes>(&self, timing: &Timing, [changed, sunk]: &mut [Vec<u32>; 2]) {
        let loaded = L::load(self.push).over(L::load(self.least_force) * L::splat(timing.substep));
        let floor =
            L::load(self.first_gap).min(L::splat(0.0)) - L::load(self.radius) * L::splat(SLACK);
        self.list(loaded ^ u64::from(self.loaded), changed);
        self.list(floor.over(L::load(self.gap)), sunk);
    }

    #[inline(always)]
    fn list(&self, lanes: u64, contacts: &mut Vec<u32>) {
        for lane in set_bits(lanes & u64::from(self.used)) {
            contacts.push(self.contacts[lane]);
        }
    }
}
