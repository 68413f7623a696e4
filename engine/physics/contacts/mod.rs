//! Resting contact: which balls are stepped, what they rest on, the solver, and sleep.

mod chords;
mod narrow;
mod pairs;
mod sleep;
mod solver;

use std::collections::VecDeque;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::Impact;
use super::bodies::{Balls, Mode, Scene};
use super::broadphase::Broadphase;
use narrow::{NarrowPhase, Source};
pub(crate) use pairs::Pairs;
use sleep::Rest;
use solver::{Seat, Solver};

/// A slow touch that the solver found, to be reported as the step begins.
pub(crate) enum Touch {
    Balls { a: usize, b: usize, impact: Impact },
    Solid { ball: usize, solid: usize, impact: Impact },
}

#[derive(Clone, Default)]
struct Node {
    /// It is in `Contacts::stepped`.
    listed: bool,
    /// The solver bent its path further than the search for doubtful pairs allowed for.
    swerved: bool,
    /// The step in or after which it, or a collider near it, was last placed.
    placed_in: u32,
    rest: Rest,
}

#[derive(Default)]
pub(crate) struct Contacts {
    /// By ball.
    nodes: Vec<Node>,
    stepped: Vec<u32>,
    sleepers: usize,
    touches: VecDeque<Touch>,
    /// Balls that a mover has finished passing through.
    passed: VecDeque<usize>,
    /// Pairs of balls, the first stepped, that may strike each other in this step.
    doubtful: Vec<[u32; 2]>,
    solver: Solver,
    sources: Vec<Source>,
    /// By ball: its body in the solver, while it is stepped.
    bodies: Vec<u32>,
    /// By body: it touches something, or nearly does, and so stays stepped.
    engaged: Vec<bool>,
    /// The bodies of hinges and cars, by solid. Each is changed alone, so their order is of no account.
    levers: FxHashMap<usize, u32>,
    /// The contacts of things that were placed overlapping, with their gaps.
    tangles: Vec<(Seat, f64)>,
    /// By body, if anything is tangled: how many balls it overlaps, and the push of those left out.
    heaped: Vec<(u32, DVec2)>,
}

impl Contacts {
    pub fn add_ball(&mut self, ball: usize) {
        if ball == self.nodes.len() {
            self.nodes.push(Node::default());
        }
        self.nodes[ball] = Node { listed: self.nodes[ball].listed, ..Node::default() };
    }

    pub fn remove_ball(&mut self, scene: &mut Scene, broadphase: &Broadphase, ball: usize) {
        self.wake_pile_round(scene, broadphase, ball);
        self.sleepers -= usize::from(scene.balls.mode(ball) == Mode::Asleep);
    }

    pub fn note_placed(&mut self, scene: &Scene, ball: usize) {
        self.nodes[ball].placed_in = scene.clock.step();
    }

    pub fn stepped(&self) -> &[u32] {
        &self.stepped
    }

    pub fn has_swerved(&self, ball: usize) -> bool {
        self.nodes[ball].swerved
    }

    pub fn doubtful_pairs(&self) -> &[[u32; 2]] {
        &self.doubtful
    }

    #[inline]
    pub fn has_tangles(&self) -> bool {
        !self.tangles.is_empty()
    }

    #[inline]
    pub fn next_touch(&mut self) -> Option<Touch> {
        self.touches.pop_front()
    }

    /// A ball that a mover has passed through, and may have left inside itself.
    #[inline]
    pub fn next_passed(&mut self) -> Option<usize> {
        self.passed.pop_front()
    }

    /// Leaves only stepped balls in their list, in order, and returns the others.
    pub fn drop_unstepped(&mut self, balls: &Balls) -> Vec<usize> {
        let is_unstepped = |ball: &mut u32| balls.mode(*ball as usize) != Mode::Stepped;
        let dropped: Vec<_> =
            self.stepped.extract_if(.., is_unstepped).map(|ball| ball as usize).collect();
        dropped.iter().for_each(|&ball| self.nodes[ball].listed = false);
        self.stepped.sort();
        dropped
    }

    /// Gives each stepped ball its path for the step that has just begun.
    pub fn solve(&mut self, scene: &mut Scene, broadphase: &mut Broadphase) {
        self.doubtful.clear();
        if !self.stepped.is_empty() {
            NarrowPhase { scene, broadphase, contacts: self }.solve_contacts();
        }
    }

    pub fn assume_touches(&mut self, scene: &mut Scene, broadphase: &mut Broadphase, ball: usize) {
        NarrowPhase { scene, broadphase, contacts: self }.assume_touches(ball);
    }

    pub fn finish_step(&mut self, scene: &mut Scene, broadphase: &Broadphase) {
        // Balls that are woken here join the list, but have had no step to finish.
        for index in 0..self.stepped.len() {
            let ball = self.stepped[index] as usize;
            if scene.balls.mode(ball) == Mode::Stepped {
                scene.balls.catch_up_fully(ball, scene.now());
                scene.balls.apply_drag(ball, scene.clock.scale().dt);
                self.judge_rest(scene, broadphase, ball);
            }
        }
    }

    pub fn validate(&self, scene: &Scene) {
        let modes = (0..self.nodes.len()).map(|ball| scene.balls.mode(ball));
        assert_eq!(self.sleepers, modes.clone().filter(|&mode| mode == Mode::Asleep).count());
        assert!(modes.zip(&self.nodes).all(|(mode, node)| node.listed || mode != Mode::Stepped));
        assert_eq!(self.stepped.len(), self.nodes.iter().filter(|node| node.listed).count());
    }
}
