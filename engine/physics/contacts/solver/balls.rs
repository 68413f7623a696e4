//! The solver's passes over contacts between balls, a batch at a time.

use std::array::from_fn;
use std::marker::PhantomData;

use super::{Bodies, CLOSED, Motion, Timing};
use crate::physics::contacts::graph::{Batch, Graph};
use crate::physics::geometry::simd::{self, Kernel, Lanes, WIDTH, set_bits};
use crate::physics::threads::share;
use crate::physics::thresholds::{CROWD_STRIDE, FLUSH, Level, MARGIN, SLACK};

/// The fewest batches that are worth handing to another thread.
const SHARE: usize = 64;

/// The contacts of which a step has something to tell.
#[derive(Default)]
pub(crate) struct Outcomes {
    /// These have taken up a load, or shed it.
    pub load_changed: Vec<u32>,
    /// The solver has failed to hold these apart.
    pub sunk: Vec<u32>,
}

/// One array of [`Bodies`], as the threads of a pass share it.
///
/// It is read and written only at the nodes of batches, and [`View::of`] has checked that those are
/// within it. No two threads have the same node, as no two batches of a colour do.
#[derive(Clone, Copy)]
struct Shared<'a>(*mut Motion, PhantomData<&'a mut [Motion]>);

// SAFETY: see above.
unsafe impl Sync for Shared<'_> {}

impl Shared<'_> {
    /// Two of the numbers of each node, from the place `first`.
    #[inline(always)]
    fn gather<L: Lanes>(self, nodes: [u32; WIDTH], first: usize) -> [L; 2] {
        // SAFETY: see above.
        let motion = |lane: usize| unsafe { &(*self.0.add(nodes[lane] as usize)).0 };
        L::pairs(from_fn(|lane| [motion(lane)[first], motion(lane)[first + 1]]))
    }

    #[inline(always)]
    fn gather_all<L: Lanes>(self, nodes: [u32; WIDTH]) -> [L; 4] {
        let ([x, y], [turn, inverse_mass]) = (self.gather(nodes, 0), self.gather(nodes, 2));
        [x, y, turn, inverse_mass]
    }

    #[inline(always)]
    fn scatter<L: Lanes>(self, nodes: [u32; WIDTH], columns: [L; 4]) {
        let rows = L::transpose(columns);
        for lane in 0..WIDTH {
            // SAFETY: see above.
            unsafe { (*self.0.add(nodes[lane] as usize)).0 = rows[lane].store() };
        }
    }
}

#[derive(Clone, Copy)]
struct View<'a> {
    positions: Shared<'a>,
    velocities: Shared<'a>,
    earlier: Shared<'a>,
}

impl<'a> View<'a> {
    /// For the batches of one graph.
    #[inline]
    fn of(Bodies { positions, velocities, earlier }: &'a mut Bodies, graph: &Graph) -> Self {
        let [positions, velocities, earlier] = [positions, velocities, earlier].map(|motions| {
            assert!(graph.highest_node() < motions.len());
            Shared(motions.as_mut_ptr(), PhantomData)
        });
        Self { positions, velocities, earlier }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Pass {
    WarmStart,
    Solve,
    Relax,
}

impl Pass {
    /// Goes through a graph, a colour at a time.
    #[inline]
    pub fn run(self, graph: &mut Graph, bodies: &mut Bodies, timing: &Timing, threads: usize) {
        if graph.len() == 0 {
            return;
        }
        let bodies = View::of(bodies, graph);
        for (batches, are_disjoint) in graph.colors() {
            let parts = if are_disjoint { threads.min(batches.len() / SHARE) } else { 1 };
            share(parts, batches, &|batches| simd::run(Part { pass: self, batches, bodies, timing }));
        }
    }
}

/// One thread's share of a colour.
struct Part<'a> {
    pass: Pass,
    batches: &'a mut [Batch],
    bodies: View<'a>,
    timing: &'a Timing,
}

impl Kernel for Part<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { pass, batches, bodies, timing: &timing } = self;
        for batch in batches {
            match pass {
                Pass::WarmStart => batch.warm_start::<L>(bodies),
                Pass::Solve => batch.solve::<L>(bodies, &timing),
                Pass::Relax => batch.relax::<L>(bodies, &timing),
            }
        }
    }
}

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
    fn apply<L: Lanes>(
        &self,
        motions: Shared,
        [a, b]: [[L; 4]; 2],
        [x, y, friction]: [L; 3],
    ) {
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
    fn warm_start<L: Lanes>(&mut self, bodies: View) {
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
    fn solve<L: Lanes>(&mut self, bodies: View, timing: &Timing) {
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
    fn relax<L: Lanes>(&mut self, bodies: View, timing: &Timing) {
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

    #[inline(always)]
    pub(super) fn report<L: Lanes>(&self, timing: &Timing, outcomes: &mut Outcomes) {
        let loaded = L::load(self.push).over(L::load(self.least_force) * L::splat(timing.substep));
        let floor =
            L::load(self.first_gap).min(L::splat(0.0)) - L::load(self.radius) * L::splat(SLACK);
        self.list(loaded ^ u64::from(self.loaded), &mut outcomes.load_changed);
        self.list(floor.over(L::load(self.gap)), &mut outcomes.sunk);
    }

    #[inline(always)]
    fn list(&self, lanes: u64, contacts: &mut Vec<u32>) {
        for lane in set_bits(lanes & u64::from(self.used)) {
            contacts.push(self.contacts[lane]);
        }
    }
}

/// Picks out the few contacts that the narrow phase must judge again.
pub(super) struct Review<'a> {
    pub bodies: &'a mut Bodies,
    pub graph: &'a mut Graph,
    pub level: Level,
    pub doubts: &'a mut Vec<u32>,
}

impl Kernel for Review<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let fast = L::splat(CROWD_STRIDE * self.level.rate());
        let bodies = View::of(self.bodies, self.graph);
        self.graph.for_batches(
            #[inline(always)]
            |batch| {
                let Geometry { x, y, gap, .. } = batch.measure::<L>(bodies);
                let [a, b] = batch.gather_pair::<L>(bodies.velocities);
                let (parting, radius) =
                    ((a[0] - b[0]) * x + (a[1] - b[1]) * y, L::load(batch.radius));
                let [touching, loaded, tangled] =
                    [batch.touching, batch.loaded, batch.tangled].map(u64::from);
                let is_far = gap.over(radius * L::splat(MARGIN));
                let leaves = loaded & parting.over(radius * fast);
                let is_quick = !loaded & parting.max(-parting).over(L::load(batch.slow));
                let closes = !touching & (radius * L::splat(FLUSH)).over(gap);
                batch.list(is_far | leaves | is_quick | closes | tangled, self.doubts);
            },
        );
    }
}
