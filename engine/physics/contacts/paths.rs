//! Runs the solver for each level, and turns its answer into each ball's path for the step.

use glam::DVec2;

use super::narrow::{AHEAD, NarrowPhase};
use super::solver::Row;
use crate::physics::bodies::Mode;
use crate::physics::budget::cost;
use crate::physics::thresholds::{Level, STEP_FALL, SWERVE, TOLERANCE};

/// A path that curves by less than this in a step, in radii, is taken as straight.
const STRAIGHT: f64 = 1e-5;
/// A gain in velocity, in radii a step, that is twice what any steady load gives.
const JOLT: f64 = 2.0 * STEP_FALL;

/// If a step's `gain` in velocity came from a steady force, the ball's [`super::store::Node::lead`].
/// `misfit` is how far the solver's last velocity is from that of a parabola.
///
/// The lead is half a substep's gain, projected on the normals. Every projection of a vector lies on
/// the circle that has it as a diameter, so the misfit must be within or near that circle.
#[inline]
fn steady_lead(misfit: DVec2, gain: DVec2, substeps: f64) -> Option<DVec2> {
    let (share, size) = (0.25 / substeps, gain.length_squared());
    let offset = misfit - gain * share;
    (offset.length_squared() < (share + 0.1).powi(2) * size)
        .then(|| gain * share + offset.clamp_length_max(share * size.sqrt()))
}

impl NarrowPhase<'_> {
    pub(super) fn solve_levels(&mut self) {
        let (mut rows, store) = (std::mem::take(&mut self.contacts.rows), &self.contacts.store);
        // Fixed solids come last, so that they have the last word in a pinch.
        rows.sort_by_key(|row| (store[row.ball].level, row.frame.is_none()));
        let mut rest = &mut rows[..];
        let rigid =
            (!self.contacts.solver.rigid.is_empty()).then_some(self.contacts.assemblies.level);
        let others = self.contacts.due_levels().filter(|&level| Some(level) != rigid);
        // No ball has a finer level than the bodies.
        for level in others.chain(rigid) {
            let count = rest.partition_point(|row| self.contacts.store[row.ball].level == level);
            let own;
            (own, rest) = rest.split_at_mut(count);
            self.solve_level(level, Some(level) == rigid, own);
        }
        self.contacts.rows = rows;
    }

    fn solve_level(&mut self, level: Level, with_rigid: bool, rows: &mut [Row]) {
        let (due, substep) = (std::mem::take(&mut self.contacts.due), level.substep());
        let count = rows.len() + self.contacts.store.graph(level).len();
        let solves = (count > 0 || with_rigid) && self.scene.budget.try_charge(count * cost::TURN);
        if solves {
            let contacts = &mut *self.contacts;
            for (index, ball) in due.iter().map(|&ball| ball as usize).enumerate() {
                due.get(index + AHEAD).inspect(|&&later| contacts.store.fetch(later as usize));
                if contacts.is_held_at(ball, level) {
                    let pull = contacts.pull(self.scene, ball);
                    contacts.solver.include(contacts.store.node_id(ball), pull, substep);
                }
            }
            if with_rigid {
                contacts.solver.rigid.find_nodes(|ball| contacts.store.node_id(ball));
            }
            let graph = contacts.store.graph_mut(level);
            contacts.solver.solve(
                self.scene,
                (level, with_rigid),
                (graph, rows),
                &mut contacts.outcomes,
            );
            self.take_outcomes();
            rows.iter().for_each(|row| self.take_row(row));
        }
        for (index, ball) in due.iter().map(|&ball| ball as usize).enumerate() {
            self.fetch(due.get(index + AHEAD));
            if self.scene.balls.mode(ball) == Mode::Stepped
                && self.contacts.store[ball].level == level
            {
                self.take_path(ball, level, solves);
            }
        }
        self.contacts.due = due;
    }

    fn take_outcomes(&mut self) {
        while let Some(id) = self.contacts.outcomes.load_changed.pop() {
            let loaded = !self.contacts.store.contact(id).touch.loaded;
            self.contacts.store.set_loaded(&mut self.scene.balls, id, loaded);
            if loaded {
                self.begin_touch(id);
            }
        }
        while let Some(id) = self.contacts.outcomes.sunk.pop() {
            self.doubt(self.contacts.store.contact(id).balls.map(|ball| ball as usize));
        }
    }

    /// A ball that contacts have not bent keeps its exact parabola.
    #[inline]
    fn take_path(&mut self, ball: usize, level: Level, solved: bool) {
        let contacts = &mut *self.contacts;
        let (pull, is_held) = (contacts.pull(self.scene, ball), contacts.is_held_at(ball, level));
        let balls = &mut self.scene.balls;
        balls.release(ball, pull);
        let (id, path) = (contacts.store.node_id(ball), *balls.path(ball));
        let (node, dt, rate) = (&mut contacts.store[ball], level.dt(), level.rate());
        let start = path.velocity + std::mem::take(&mut node.lead);
        (node.swerved, node.linked) = (false, false);
        if !(is_held && solved) {
            node.gain += pull * dt;
            if !(is_held || node.tangled || node.push.is_recent() || balls[ball].drag > 0.0) {
                contacts.release(self.scene, ball);
            }
            return;
        }
        let (position, velocity, rim) = contacts.solver.result(id, level.substep());
        let (chord, gain) = ((position - path.position) * rate, velocity - start);
        let unit = path.radius * rate;
        node.swerved = (chord - path.velocity).length_squared() > (SWERVE * unit).powi(2);
        node.gain += gain;
        let bend = (gain - pull * dt).abs() + (chord - start - pull * (0.5 * dt)).abs();
        // An impact takes a ball off a parabola with only part of the step's impulse, while those that
        // pressed on it have had all of theirs. In a pile, that error would add up to a great bounce.
        let is_jostled = balls.status(ball).packed
            && (node.edges.len() > 2 || gain.length_squared() > (JOLT * unit).powi(2));
        if is_jostled {
            balls.guide(ball, chord, DVec2::ZERO, velocity - chord);
        } else if bend.max_element() > TOLERANCE * unit {
            // A parabola that fits the forces has the right energy at any impact on it. Where a blow
            // spoils the fit, the last substep shows what force is left.
            let substeps = level.substeps() as f64;
            let lead = steady_lead(velocity - chord - 0.5 * gain, gain, substeps);
            let last = contacts.solver.last_gain(id) * substeps;
            let is_calm =
                !balls.status(ball).packed && last.length_squared() <= (pull * dt).length_squared();
            let mut curve = if lead.is_some() {
                gain
            } else if is_calm {
                last
            } else {
                DVec2::ZERO
            };
            if curve.length_squared() < (STRAIGHT * unit).powi(2) {
                curve = DVec2::ZERO;
            }
            node.lead = lead.unwrap_or_default();
            let owed = velocity - node.lead - chord - 0.5 * curve;
            balls.guide(ball, chord - 0.5 * curve, curve * rate, owed);
        }
        if rim != balls[ball].spin.to_radians() * path.radius {
            balls.set_spin(ball, (rim / path.radius).to_degrees());
        }
    }
}

impl super::Contacts {
    /// Whether a ball is of this level, and anything holds it.
    #[inline]
    fn is_held_at(&self, ball: usize, level: Level) -> bool {
        let node = &self.store[ball];
        node.level == level && node.is_held()
    }
}
