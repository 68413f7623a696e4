//! Resting contact: what touches what, the solver, islands and sleep.
//!
//! A step goes from `candidates`, `narrow`, `supports` and `parts`, which pick the pairs that rest, through
//! `solver`, to `paths`. Between steps, `islands` chooses how finely each island is stepped, and `sleep` ends that.
//! `assemblies` does both for bodies.

mod assemblies;
mod blocks;
mod candidates;
mod graph;
mod islands;
mod manifolds;
mod narrow;
mod overlap;
mod pairs;
mod parts;
mod paths;
mod pushes;
mod resume;
mod sleep;
mod solver;
mod store;
mod supports;
mod tangles;

use std::collections::VecDeque;

use glam::DVec2;

use super::bodies::{Mode, Scene};
use super::broadphase::Broadphase;
use super::threads::Team;
use super::thresholds::Level;
use super::{Host, Impact};
use assemblies::Assemblies;
use candidates::Candidates;
pub(crate) use manifolds::{Manifolds, Point, sorted};
pub(crate) use narrow::AHEAD;
use narrow::NarrowPhase;
pub(crate) use overlap::{Easing, Written};
pub(crate) use pairs::Pairs;
pub(crate) use paths::Outlook;
pub(crate) use resume::surroundings;
pub(crate) use solver::{Blow, NEGLIGIBLE};
use solver::{Outcomes, Row, Solver};
use store::Store;

/// A slow touch that the solver found, to be reported as the step begins.
pub(crate) enum NewTouch {
    Balls {
        a: usize,
        b: usize,
        impact: Impact,
    },
    Solid {
        ball: usize,
        solid: usize,
        impact: Impact,
    },
    /// The normal points at the first.
    Parts {
        solids: [usize; 2],
        impact: Impact,
    },
}

#[derive(Default)]
pub(crate) struct Contacts {
    store: Store,
    pub manifolds: Manifolds,
    assemblies: Assemblies,
    /// The stepped balls of each level, and some that have left it since its last step began.
    stepped: [Vec<u32>; Level::COUNT],
    /// A bit for each of those lists that is not empty.
    levels_in_use: u16,
    /// This level, and every finer one, begins a step with the clock's.
    coarsest_due: Level,
    /// By ball: a bit for each of those lists that it is in.
    listed: Vec<u16>,
    /// The balls that get a new path in this step, as a list and as a flag for each ball.
    due: Vec<u32>,
    is_due: Vec<bool>,
    /// By ball: what may happen on the last path that the solver gave it.
    outlooks: Vec<Outlook>,
    /// Balls whose islands need a finer level.
    raises: Vec<(u32, Level)>,
    /// Balls that may have overlap to ease.
    tangled: Vec<u32>,
    touches: VecDeque<NewTouch>,
    /// Balls that a mover has finished passing through.
    passed: Vec<u32>,
    /// Pairs of balls, the first due, that may strike each other in its step.
    doubtful: Vec<[u32; 2]>,
    solver: Solver,
    // Buffers that are kept from step to step.
    candidates: Vec<Candidates>,
    /// The balls that are due, and may have supports or contacts with no seat.
    needy: Vec<u32>,
    rows: Vec<Row>,
    outcomes: Outcomes,
    island: Vec<u32>,
}

impl Contacts {
    pub fn add_ball(&mut self, ball: usize) {
        self.store.add_ball(ball);
        if ball == self.listed.len() {
            self.listed.push(0);
            self.is_due.push(false);
            self.outlooks.push(Outlook::Unknown);
        }
    }

    pub fn remove_ball(&mut self, scene: &mut Scene, ball: usize) {
        if matches!(scene.balls.mode(ball), Mode::Flying | Mode::Parked) {
            return;
        }
        self.enlist(scene, ball);
        while let Some(&edge) = self.store[ball].edges.last() {
            self.wake(scene, edge.other as usize);
            self.store.remove_contact(scene, edge.contact);
        }
        self.store.remove_node(ball);
    }

    /// Lets a stepped ball that touches nothing fly on its own.
    pub fn release(&mut self, scene: &mut Scene, ball: usize) {
        self.store.remove_node(ball);
        self.outlooks[ball] = Outlook::Unknown;
        scene.balls.set_mode(ball, Mode::Flying);
    }

    /// Has a ball's contacts judged afresh, as its size, mass, material or weight has changed.
    pub fn note_changed(&mut self, scene: &mut Scene, ball: usize) {
        self.wake(scene, ball);
        self.store.unseat_all(ball);
        self.note_load(scene, ball, scene.weight_on(ball));
        self.rescale(scene, ball);
    }

    /// Drops a ball's contacts with the balls that it now passes through.
    pub fn drop_passing(&mut self, scene: &mut Scene, ball: usize) {
        for edge in self.store[ball].edges.clone() {
            if scene.pass_through(Host::Ball(ball), Host::Ball(edge.other as usize)) {
                self.store.remove_contact(scene, edge.contact);
            }
        }
    }

    /// Whether a joint's stop bore a load at the end of its last step.
    pub fn is_on_stop(&self, slot: usize) -> bool {
        self.solver.rigid.is_on_stop(slot)
    }

    /// Has a joint's slot start with no forces.
    pub fn forget_joint(&mut self, slot: usize) {
        self.solver.rigid.forget_joint(slot);
    }

    /// Drops a ball's support on a collider that has gone.
    pub fn remove_support(&mut self, scene: &Scene, ball: usize, collider: usize) {
        if scene.balls.mode(ball) != Mode::Flying {
            self.store[ball].supports.retain(|it| it.collider as usize != collider);
        }
    }

    /// Notes that two balls have met, and stay together.
    pub fn touch_balls(&mut self, scene: &mut Scene, a: usize, b: usize) {
        self.enlist(scene, a);
        self.enlist(scene, b);
        let id = self.store.find(a, b).unwrap_or_else(|| self.store.add_contact(a, b));
        self.store.set_touching(id);
        for ball in [a, b] {
            self.store[ball].landed_before = scene.clock.tick() + 1;
        }
    }

    /// The same for a ball and a collider.
    pub fn touch_collider(&mut self, scene: &mut Scene, ball: usize, collider: usize) {
        self.enlist(scene, ball);
        let index = self.store.ensure_support(&scene.budget, ball, collider);
        self.store[ball].supports[index].touch.touching = true;
        self.store[ball].landed_before = scene.clock.tick() + 1;
    }

    /// Lets a mover pass through a ball, until they are clear of each other.
    pub fn let_pass(&mut self, scene: &mut Scene, ball: usize, collider: usize) {
        self.enlist(scene, ball);
        let index = self.store.ensure_support(&scene.budget, ball, collider);
        self.store[ball].supports[index].passing = true;
    }

    /// Takes a ball's present touches as reported, as for one that a reload has carried over.
    pub fn assume_touches(&mut self, scene: &mut Scene, broadphase: &Broadphase, ball: usize) {
        let (radius, own) = (scene.balls.radius(ball), scene.balls.path(ball).at(scene.now()));
        let scale = self.pairs(scene, broadphase).scale(ball);
        for collider in broadphase.barriers_near(ball).iter().map(|link| link.other()) {
            let point = scene.contact_point(ball, collider);
            let slow = scale.under(scene.load(ball, collider, &point), radius).rest_speed(radius);
            if point.gap < scale.margin(radius) && point.approach().abs() < slow {
                self.touch_collider(scene, ball, collider);
            }
        }
        for other in broadphase.balls_near(ball).iter().map(|link| link.other()) {
            let motion = own.minus(&scene.balls.path(other).at(scene.now()));
            let (normal, gap) = scene.balls.between(ball, other, motion.position);
            let is_slow = motion.velocity.dot(normal).abs() < scale.crowd_speed(radius);
            // A heap is left for easing, which makes contacts of only a few of its overlaps.
            if gap < scale.margin(radius) && gap > -0.2 * radius && is_slow {
                self.touch_balls(scene, ball, other);
            }
        }
    }

    #[inline]
    pub fn pairs<'a>(&'a self, scene: &'a Scene, broadphase: &'a Broadphase) -> Pairs<'a> {
        Pairs::new(scene, broadphase, &self.store)
    }

    /// Whether no ball is stepped.
    #[inline]
    pub fn is_idle(&self) -> bool {
        self.levels_in_use == 0
    }

    /// Whether no body is awake either.
    #[inline]
    pub fn is_at_rest(&self) -> bool {
        self.is_idle() && self.assemblies.awake.is_empty()
    }

    pub fn due(&self) -> &[u32] {
        &self.due
    }

    #[inline]
    pub fn is_due(&self, ball: usize) -> bool {
        self.is_due[ball]
    }

    /// When the path of a stepped ball ends.
    #[inline]
    pub fn path_end(&self, scene: &Scene, ball: usize) -> f64 {
        scene.clock.end_of(self.store[ball].level)
    }

    /// The acceleration of a ball that nothing holds.
    #[inline]
    pub fn pull(&self, scene: &Scene, ball: usize) -> DVec2 {
        scene.gravity_on(ball) + self.store[ball].push.pull()
    }

    #[inline]
    pub fn outlook(&self, ball: usize) -> Outlook {
        self.outlooks[ball]
    }

    pub fn doubtful_pairs(&self) -> &[[u32; 2]] {
        &self.doubtful
    }

    #[inline]
    pub fn next_touch(&mut self) -> Option<NewTouch> {
        self.touches.pop_front()
    }

    /// A ball that a mover has passed through, and may have left inside itself.
    #[inline]
    pub fn next_passed(&mut self) -> Option<usize> {
        self.passed.pop().map(|ball| ball as usize)
    }

    /// Gives each ball that is due, and each body that is awake, its path for the step that has just begun.
    #[inline]
    pub fn solve(&mut self, scene: &mut Scene, broadphase: &Broadphase, team: Team) {
        self.doubtful.clear();
        if !(self.due.is_empty() && self.assemblies.awake.is_empty() && scene.joints.is_empty()) {
            let mut narrow = NarrowPhase { scene, broadphase, contacts: self, team };
            if narrow.pick_contacts() {
                narrow.solve_levels();
                narrow.take_corners();
            }
            self.solver.rigid.clear();
        }
    }

    pub fn validate(&self, scene: &Scene) {
        self.store.validate(&scene.balls);
        for ball in (0..self.listed.len()).filter(|&ball| scene.balls.is_live(ball)) {
            let node = &self.store[ball];
            let is_listed = self.listed[ball] >> node.level.index() & 1 == 1;
            assert!(is_listed || scene.balls.mode(ball) != Mode::Stepped, "ball {ball} is lost");
            for support in node.supports.iter().filter(|_| scene.balls.mode(ball) == Mode::Asleep) {
                assert!(scene.solids.collider(support.collider as usize).purpose.blocks());
            }
        }
        for (level, balls) in self.stepped.iter().enumerate() {
            assert_eq!(
                balls.len(),
                self.listed.iter().filter(|&&bits| bits >> level & 1 == 1).count()
            );
            assert_eq!(!balls.is_empty(), self.levels_in_use >> level & 1 == 1);
        }
        assert_eq!(self.due.len(), self.is_due.iter().filter(|&&it| it).count());
    }
}
