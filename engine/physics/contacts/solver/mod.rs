//! Resting contact: a warm-started soft step with Coulomb friction, after Erin Catto's Solver2D.
//!
//! Each substep solves with a spring that pushes overlap out, moves the bodies, and solves again
//! without the spring, so that pushing out leaves no velocity behind.
//!
//! Curves are kept as in RATTLE (Andersen, 1983). Normals and gaps are taken from the true positions
//! after each move, and the first pass aims at where the surface will be. That makes the whole a
//! leapfrog scheme, which neither gains nor loses energy. Its positions run half a substep ahead of
//! its velocities, and are brought back in line when the step ends.

mod balls;
mod blow;
mod joints;
mod linkage;
mod members;
mod parts;
mod passes;
mod rigid;
mod solids;

use std::f64::consts::PI;

use glam::DVec2;

use super::graph::Graph;
use crate::memory::fetch_item;
use crate::physics::bodies::Scene;
use crate::physics::geometry::simd::{self, Kernel, Lanes};
use crate::physics::threads::Team;
use crate::physics::thresholds::{CROWD_STRIDE, Level, PUSH_OUT};
pub(crate) use blow::{Blow, NEGLIGIBLE};
pub(super) use parts::PartRow;
use passes::Pass;
use rigid::RigidSolver;
pub(super) use solids::Row;
use solids::Solids;

/// A loaded contact counts as closed under this gap, in radii. Else rounding would make it rattle.
const CLOSED: f64 = 0.005;
/// The damping ratio of one contact. A deep pile swings so much more slowly that it gets about 1% of it.
/// Stiffer springs would only make such a pile bounce for longer.
const DAMPING: f64 = 20.0;
/// The spring of a body's contacts. A stack sways so slowly that the passes do not settle it. Pushing
/// overlap out then feeds the sway, and the spring's give damps it by more only if phase² < 2.
pub(super) const BODY_PHASE: f64 = 1.0;
const BODY_DAMPING: f64 = 5.0;

/// The contacts of which a step has something to tell.
#[derive(Default)]
pub(super) struct Outcomes {
    /// These have taken up a load, or shed it.
    pub load_changed: Vec<u32>,
    /// The solver has failed to hold these apart.
    pub sunk: Vec<u32>,
}

/// A velocity: x, y, a turn, and the inverse mass. A ball's turn is its rim's speed. Or a position.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Motion([f64; 4]);

impl Motion {
    #[inline(always)]
    fn linear(&self) -> DVec2 {
        DVec2::new(self.0[0], self.0[1])
    }

    #[inline(always)]
    fn add(&mut self, linear: DVec2, turn: f64) {
        let [x, y, turning, rest] = self.0;
        self.0 = [x + linear.x, y + linear.y, turning + turn, rest];
    }

    /// Applies an impulse to a ball, of which `friction` is across the normal.
    #[inline(always)]
    fn strike(&mut self, impulse: DVec2, friction: f64) {
        let inverse_mass = self.0[3];
        self.add(impulse * inverse_mass, -2.0 * friction * inverse_mass);
    }
}

/// A damped spring, taken implicitly.
#[derive(Clone, Copy)]
struct Spring {
    /// The speed at which each unit of overlap is pushed out.
    bias_rate: f64,
    /// The share of a rigid contact's impulse that it gives.
    mass_scale: f64,
}

impl Spring {
    /// `phase` is the angle that it would swing through in a substep.
    fn new(phase: f64, damping: f64, substep: f64) -> Self {
        let damped = 2.0 * damping + phase;
        Self {
            bias_rate: phase / substep / damped,
            mass_scale: phase * damped / (1.0 + phase * damped),
        }
    }
}

/// The constants of one level.
#[derive(Clone, Copy)]
struct Timing {
    substep: f64,
    substep_rate: f64,
    /// The fastest that overlap is pushed out, in radii a second.
    push_speed: f64,
    between_balls: Spring,
    /// Twice as stiff, so that under a load balls overlap each other sooner than a wall.
    with_solids: Spring,
    with_bodies: Spring,
}

impl Timing {
    fn new(level: Level) -> Self {
        let substep = level.substep();
        Self {
            substep,
            substep_rate: substep.recip(),
            push_speed: PUSH_OUT * level.rate(),
            between_balls: Spring::new(PI / 2.0, DAMPING, substep),
            with_solids: Spring::new(PI, DAMPING, substep),
            with_bodies: Spring::new(BODY_PHASE, BODY_DAMPING, substep),
        }
    }
}

/// It has a cache line to itself, as the next may be another thread's.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Body {
    position: Motion,
    velocity: Motion,
}

/// A body's velocity a substep earlier. Warm starting applies gravity and all impulses so far again,
/// and their sum is just what the last substep added.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Earlier(Motion);

/// The state of each node, and after them of each member of the rigid solver, as balls see it.
#[derive(Default)]
struct Bodies {
    now: Vec<Body>,
    earlier: Vec<Earlier>,
}

impl Bodies {
    fn resize(&mut self, count: usize) {
        self.now.resize(count, Body::default());
        self.earlier.resize(count, Earlier::default());
    }
}

#[derive(Default)]
pub(super) struct Solver {
    bodies: Bodies,
    solids: Solids,
    pub rigid: RigidSolver,
}

impl Solver {
    #[inline]
    pub fn fetch(&self, node: usize) {
        fetch_item(&self.bodies.now, node);
    }

    /// Gives a node the state with which its ball begins the step.
    #[inline(always)]
    pub fn set_body(&mut self, node: usize, scene: &Scene, ball: usize, lead: DVec2) {
        if node >= self.bodies.now.len() {
            self.bodies.resize(node + 1);
        }
        let (path, body) = (scene.balls.path(ball), &scene.balls[ball]);
        let (velocity, rim) = (path.velocity + lead, body.spin.to_radians() * path.radius);
        self.bodies.now[node].position = Motion([path.position.x, path.position.y, 0.0, 0.0]);
        self.bodies.now[node].velocity = Motion([velocity.x, velocity.y, rim, body.inverse_mass]);
    }

    /// Lists the seated contacts that may have to end, or to be left to events.
    pub fn review(&mut self, graph: &mut Graph, level: Level, team: Team, doubts: &mut Vec<u32>) {
        if graph.len() > 0 {
            let pass = Pass::Review { fast: CROWD_STRIDE * level.rate() };
            pass.run(graph, &mut self.bodies, &Timing::new(level), team);
            graph.blocks().iter_mut().for_each(|block| doubts.append(&mut block.picked[0]));
        }
    }

    /// Readies a node that the next [`Self::solve`] is to move, under the acceleration `pull`.
    #[inline]
    pub fn include(&mut self, node: usize, pull: DVec2, substep: f64) {
        let Body { position, velocity } = &mut self.bodies.now[node];
        position.add(velocity.linear() * (0.5 * substep), 0.0);
        let mut earlier = *velocity;
        earlier.add(-pull * substep, 0.0);
        self.bodies.earlier[node] = Earlier(earlier);
    }

    /// Solves one step of a level, and if `with_rigid` of the bodies, hinges and cars too.
    pub fn solve(
        &mut self,
        scene: &mut Scene,
        (level, with_rigid): (Level, bool),
        (graph, rows): (&mut Graph, &mut [Row]),
        outcomes: &mut Outcomes,
        team: Team,
    ) {
        let nodes = self.bodies.now.len();
        if with_rigid {
            self.bodies.resize(nodes + self.rigid.members.all.len());
            self.rigid.prepare(scene, level, &self.bodies);
        }
        self.solids.prepare(scene, level, rows, (&mut self.bodies, nodes), &mut self.rigid);
        let members = with_rigid.then_some(nodes);
        simd::run(Solve { solver: self, level, graph, rows, members, team });
        self.solids.finish(level, rows);
        if with_rigid {
            self.rigid.finish(scene, level);
        }
        self.bodies.resize(nodes);
        for block in graph.blocks() {
            block.moving.clear();
            outcomes.load_changed.append(&mut block.picked[0]);
            outcomes.sunk.append(&mut block.picked[1]);
        }
    }

    /// The velocity that a node gained in the last substep.
    #[inline]
    pub fn last_gain(&self, node: usize) -> DVec2 {
        self.bodies.now[node].velocity.linear() - self.bodies.earlier[node].0.linear()
    }

    /// A node's position, velocity and rim speed at the end of the step.
    #[inline]
    pub fn result(&self, node: usize, substep: f64) -> (DVec2, DVec2, f64) {
        let Body { position, velocity } = self.bodies.now[node];
        (position.linear() - velocity.linear() * (0.5 * substep), velocity.linear(), velocity.0[2])
    }
}

struct Solve<'a> {
    solver: &'a mut Solver,
    level: Level,
    graph: &'a mut Graph,
    rows: &'a mut [Row],
    /// Where the members of the rigid solver begin among the bodies, if it takes part.
    members: Option<usize>,
    team: Team<'a>,
}

impl Kernel for Solve<'_> {
    type Output = ();

    /// Solids come last in each pass, and so have the last word.
    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { solver: Solver { bodies, solids, rigid }, level, graph, rows, members, team } =
            self;
        let timing = Timing::new(level);
        Pass::WarmStart.run(graph, bodies, &timing, team);
        for substep in 0..level.substeps() {
            Pass::Solve.run(graph, bodies, &timing, team);
            let time = (substep as f64 + 0.5) * timing.substep;
            if let Some(first) = members {
                rigid.warm_start(bodies, substep, &timing);
                solids.warm_start(rows, &mut rigid.members);
                rigid.solve_contacts(&timing, true);
                rigid.lend(bodies, (first, time), |it, _| solids.solve(rows, it, substep, &timing));
                rigid.solve_joints(bodies, &timing, true);
            } else {
                solids.solve(rows, bodies, substep, &timing);
            }
            Pass::Relax { is_last: substep + 1 == level.substeps() }
                .run(graph, bodies, &timing, team);
            if let Some(first) = members {
                rigid.advance(bodies, substep + 1, timing.substep, timing.substep_rate);
                rigid.solve_contacts(&timing, false);
                rigid.lend(bodies, (first, time + timing.substep), |bodies, members| {
                    solids.relax(rows, (bodies, members), substep + 1, &timing);
                });
                rigid.solve_joints(bodies, &timing, false);
            } else {
                solids.relax(rows, (bodies, &rigid.members), substep + 1, &timing);
            }
        }
    }
}
