//! Runs the solver for each level, and turns its answer into each ball's path for the step.

use std::hint::select_unpredictable;

use glam::DVec2;

use super::Contacts;
use super::narrow::{AHEAD, NarrowPhase};
use super::solver::Row;
use crate::physics::bodies::{Mode, Trajectory};
use crate::physics::budget::cost;
use crate::physics::geometry::shape::Bound;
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

/// What a ball must look out for on the path that the solver has given it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Outlook {
    /// Only solids and the doubtful pairs, and it will probably stay on its leash in the next step too.
    Clear,
    /// The same, but it may need a new anchor for the next step.
    ClearForNow,
    /// It may leave its leash in this step.
    Leaving,
    /// It may meet any neighbour.
    Unknown,
}

impl Outlook {
    #[inline]
    fn on_leash(path: &Trajectory, leash: Bound, dt: f64) -> Self {
        // A parabola lies within the triangle of its ends and the point where their tangents cross.
        let (stride, bend) = (path.velocity * dt, path.acceleration * (0.5 * dt * dt));
        let middle = path.position - leash.center + 0.5 * stride;
        let end = middle + 0.5 * stride + bend;
        let is_off = |point: DVec2| point.length_squared() >= leash.reach * leash.reach;
        let soon =
            select_unpredictable(is_off(end + 1.25 * stride), Self::ClearForNow, Self::Clear);
        select_unpredictable(is_off(middle) | is_off(end), Self::Leaving, soon)
    }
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
                if let Some(&later) = due.get(index + AHEAD) {
                    contacts.store.fetch(later as usize);
                    contacts.solver.fetch(contacts.store.node_id(later as usize));
                }
                let (id, node) = (contacts.store.node_id(ball), &contacts.store[ball]);
                if node.level == level && node.is_held() {
                    let (pull, block) =
                        (self.scene.gravity_on(ball) + node.push.pull(), node.block);
                    contacts.solver.include(id, pull, substep);
                    contacts.store.graph_mut(level).include(id as u32, block);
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
                self.team,
            );
            self.take_outcomes();
            rows.iter().for_each(|row| self.take_row(row));
        }
        for (index, ball) in due.iter().map(|&ball| ball as usize).enumerate() {
            self.fetch(due.get(index + AHEAD));
            if self.scene.balls.mode(ball) == Mode::Stepped {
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

    /// Gives a ball its path, if it is of this level. One that contacts have not bent keeps its exact
    /// parabola.
    #[inline(always)]
    fn take_path(&mut self, ball: usize, level: Level, solved: bool) {
        let Contacts { store, solver, outlooks, .. } = &mut *self.contacts;
        let (id, node, dt, rate) =
            (store.node_id(ball), &mut store[ball], level.dt(), level.rate());
        if node.level != level {
            return;
        }
        let (pull, is_held) = (self.scene.gravity_on(ball) + node.push.pull(), node.is_held());
        let leash = self.broadphase.leash(&self.scene.balls, ball);
        let mut it = self.scene.balls.begin_path(ball, pull);
        let (path, packed) = (*it.path(), it.status().packed);
        let start = path.velocity + std::mem::take(&mut node.lead);
        node.linked = false;
        if !(is_held && solved) {
            node.gain += pull * dt;
            outlooks[ball] = Outlook::on_leash(&path, leash, dt);
            if !(is_held || node.tangled || node.push.is_recent() || it.body().drag > 0.0) {
                self.contacts.release(self.scene, ball);
            }
            return;
        }
        let (position, velocity, rim) = solver.result(id, level.substep());
        let (chord, gain) = ((position - path.position) * rate, velocity - start);
        let unit = path.radius * rate;
        node.gain += gain;
        let bend = || (gain - pull * dt).abs() + (chord - start - pull * (0.5 * dt)).abs();
        // An impact takes a ball off a parabola with only part of the step's impulse, while those that
        // pressed on it have had all of theirs. In a pile, that error would add up to a great bounce.
        if packed & ((node.edges.len() > 2) | (gain.length_squared() > (JOLT * unit).powi(2))) {
            it.guide(chord, DVec2::ZERO, velocity - chord);
        } else if bend().max_element() > TOLERANCE * unit {
            // A parabola that fits the forces has the right energy at any impact on it. Where a blow
            // spoils the fit, the last substep shows what force is left.
            let substeps = level.substeps() as f64;
            let lead = steady_lead(velocity - chord - 0.5 * gain, gain, substeps);
            let last = solver.last_gain(id) * substeps;
            let is_calm = !packed && last.length_squared() <= (pull * dt).length_squared();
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
            it.guide(chord - 0.5 * curve, curve * rate, velocity - node.lead - chord - 0.5 * curve);
        }
        it.set_rim_speed(rim);
        // The search for doubtful pairs allowed for only so much bending.
        let swerved = (chord - path.velocity).length_squared() > (SWERVE * unit).powi(2);
        outlooks[ball] = select_unpredictable(
            swerved,
            Outlook::Unknown,
            Outlook::on_leash(it.path(), leash, dt),
        );
    }
}
