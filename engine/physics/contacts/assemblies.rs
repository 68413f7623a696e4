//! Which bodies are awake, and how finely they are stepped.
//!
//! Bodies and the islands of balls that contacts or joints tie to them are an *assembly*, and all of
//! it sleeps or none. Every body that is awake takes the clock's steps, and so do those balls.

use std::f64::consts::TAU;

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::Contacts;
use super::manifolds::Manifold;
use super::sleep::BodyRest;
use super::solver::BODY_PHASE;
use crate::physics::bodies::{Mode, Scene};
use crate::physics::budget::cost;
use crate::physics::thresholds::{Level, Load, Scale};
use crate::physics::{Host, STEP_LIMIT};

/// The most radians in a step: of a joint's swing, of a spring's phase, and of a taut joint's shaking.
const SWING: f64 = 1.0;
const PHASE: f64 = 1.2;
const SHAKE: f64 = 2.5;
/// Loads call for at most so many times the steps, as those of a jam have no bound.
const MOST_REFINING: u32 = 4;
/// Ticks for which a level is kept after it was last needed, at the least.
const LINGER: u64 = 12;

#[derive(Clone, Default)]
pub(super) struct BodyNode {
    pub rest: BodyRest,
    /// It, or something near it, has been placed, or it is still tangled.
    pub placed: bool,
    /// The time until which its contacts push by position, so that a squeeze in a tangle leaves no speed.
    pub eased_until: f64,
    /// Its touches in the next step need no report.
    pub quiet: bool,
    /// It bore a load in the last step.
    pub loaded: bool,
    /// The sum of the forces of other parts on it, smoothed over some steps.
    pub burden: f64,
    /// It has a corner that is near something, and too fast for the solver.
    pub restless: bool,
    pub seen_in: Option<u32>,
    listed: bool,
}

/// One that sleeps.
#[derive(Default)]
struct Assembly {
    hosts: Vec<Host>,
    manifolds: Vec<(Manifold, bool)>,
}

#[derive(Default)]
pub(super) struct Assemblies {
    /// By solid.
    pub nodes: Vec<BodyNode>,
    pub awake: Vec<u32>,
    /// Balls that have woken with an assembly, and must be in its next step.
    pub woken: Vec<u32>,
    /// That of the bodies in this step.
    pub level: Level,
    /// The finest that they have needed in this spell of ticks and in the last.
    needs: [Level; 2],
    spell: u64,
    asleep: FxHashMap<Host, Assembly>,
    /// For each thing in one of those, the key that it is under.
    leaders: FxHashMap<Host, Host>,
    /// A buffer.
    pub pairs: Vec<[u32; 2]>,
}

impl Assemblies {
    pub fn scale(&self, scene: &Scene, size: f64) -> Scale {
        Scale::new(self.level, Load::steady(scene.weight), size)
    }

    fn list(&mut self, scene: &Scene, body: usize) {
        if !std::mem::replace(&mut self.nodes[body].listed, true) {
            self.nodes[body].rest = BodyRest::new(scene, body);
            self.awake.push(body as u32);
        }
    }
}

/// A union-find of the things that may sleep together.
#[derive(Default)]
struct Sets {
    indices: FxHashMap<Host, usize>,
    /// Each thing, its parent, and whether something keeps its set awake.
    all: Vec<(Host, usize, bool)>,
}

impl Sets {
    fn root(&mut self, host: Host) -> usize {
        let mut index = *self.indices.entry(host).or_insert(self.all.len());
        if index == self.all.len() {
            self.all.push((host, index, false));
        }
        while self.all[index].1 != index {
            self.all[index].1 = self.all[self.all[index].1].1;
            index = self.all[index].1;
        }
        index
    }

    fn join(&mut self, a: Host, b: Host, busy: bool) {
        let (a, b) = (self.root(a), self.root(b));
        self.all[b].1 = a;
        self.all[a].2 |= self.all[b].2 || busy;
    }

    /// Joins two units, either of which may be a mover or nothing.
    fn tie(&mut self, scene: &Scene, units: [Option<Host>; 2], busy: bool) {
        let sleeps = |unit: &Host| !matches!(*unit, Host::Solid(it) if scene.rigid(it).is_none());
        let is_driven = units.iter().flatten().any(|it| !sleeps(it) && scene.is_moving(*it));
        let mut sleepers = units.into_iter().flatten().filter(sleeps);
        if let Some(first) = sleepers.next() {
            self.join(first, sleepers.next().unwrap_or(first), busy || is_driven);
        }
    }
}

impl Contacts {
    pub fn awake_bodies(&self) -> &[u32] {
        &self.assemblies.awake
    }

    /// Whether a corner of a body was too fast for the solver in this step.
    pub fn is_restless(&self, body: usize) -> bool {
        self.assemblies.nodes[body].restless
    }

    /// Wakes a body that has been written, or is near something that has. If either was `placed`,
    /// they may overlap.
    pub fn disturb_body(&mut self, scene: &mut Scene, body: usize, placed: bool) {
        self.rouse(scene, Host::Solid(body));
        let node = &mut self.assemblies.nodes[body];
        (node.rest, node.placed) = (BodyRest::new(scene, body), node.placed || placed);
    }

    /// Takes a body's present touches as reported.
    pub fn assume_part_touches(&mut self, scene: &mut Scene, body: usize) {
        self.rouse(scene, Host::Solid(body));
        self.assemblies.nodes[body].quiet = true;
    }

    /// Has the solver look at a unit, and at its assembly if that sleeps.
    pub fn rouse(&mut self, scene: &mut Scene, unit: Host) {
        match unit {
            Host::Ball(ball) => self.enlist(scene, ball),
            Host::Solid(body) if scene.rigid(body).is_some() => {
                if self.assemblies.nodes.len() <= body {
                    self.assemblies.nodes.resize(body + 1, BodyNode::default());
                }
                if !self.assemblies.nodes[body].listed && !self.wake_assembly(scene, unit) {
                    self.assemblies.list(scene, body);
                }
            }
            Host::Solid(_) => {}
        }
    }

    /// Returns whether the unit was in one that slept.
    pub(super) fn wake_assembly(&mut self, scene: &mut Scene, unit: Host) -> bool {
        let leader = self.assemblies.leaders.get(&unit);
        let Some(assembly) = leader.and_then(|it| self.assemblies.asleep.remove(it)) else {
            return false;
        };
        scene.budget.charge((assembly.hosts.len() + assembly.manifolds.len()) * cost::TURN);
        for host in &assembly.hosts {
            self.assemblies.leaders.remove(host);
        }
        for host in assembly.hosts {
            match host {
                Host::Ball(ball) => {
                    self.enlist(scene, ball);
                    self.assemblies.woken.push(ball as u32);
                }
                Host::Solid(body) => {
                    scene.solids.set_asleep(body, false, scene.now());
                    self.assemblies.list(scene, body);
                }
            }
        }
        assembly
            .manifolds
            .into_iter()
            .for_each(|(it, touching)| self.manifolds.restore(it, touching));
        true
    }

    /// Chooses the level of the bodies for the coming step, given the `finest` that balls need, and
    /// returns the finest of all.
    #[inline]
    pub fn choose_level(&mut self, scene: &Scene, finest: Level) -> Level {
        let mut level = finest.max(scene.clock.level());
        if !scene.solids.has_yielding()
            && scene.joints.is_empty()
            && self.assemblies.awake.is_empty()
        {
            return level;
        }
        let Assemblies { nodes, awake, needs, spell, .. } = &mut self.assemblies;
        let (mut need, mut stiffness) = (Level::default(), 0.0f64);
        awake.retain(|&body| {
            let (node, rigid) = (&mut nodes[body as usize], scene.rigid(body as usize));
            (node.listed, node.restless) = (rigid.is_some(), false);
            if let Some(rigid) = rigid {
                let weight = scene.weight_of_body(body as usize).length();
                let gravity = weight / rigid.mass.total;
                need = need.max(Level::for_load(gravity, rigid.size));
                // A column of n boxes on springs of rate ω buckles when n³·g/size reaches 1.5·ω².
                let height = if weight > 0.0 { 0.5 * node.burden / weight } else { 0.0 };
                stiffness = stiffness.max(2.0 * height.powi(3) * gravity / rigid.size);
            }
            node.listed
        });
        let most = Level::with_steps(
            (MOST_REFINING * need.max(scene.clock.level()).steps()).min(STEP_LIMIT),
        );
        need = need.max(Level::for_substep_rate(stiffness.sqrt() / BODY_PHASE).min(most));
        need = need
            .max(Level::for_rate(std::mem::take(&mut self.solver.rigid.shaking), SHAKE).min(most));
        for slot in scene.joints.slots().filter(|&slot| scene.is_stirred(slot)) {
            let spring = scene.joints.get(slot).and_then(|joint| joint.spring).unwrap_or(0.0);
            let swing = if scene.is_lock(slot) { 0.0 } else { scene.reading(slot).swing };
            need = need.max(Level::for_rate((TAU * spring / PHASE).max(swing / SWING), 1.0));
        }
        if std::mem::replace(spell, scene.clock.tick() / LINGER) != *spell {
            *needs = [Level::default(), needs[0]];
        }
        needs[0] = needs[0].max(need);
        level = level.max(needs[0]).max(needs[1]).max(scene.clock.coarsest_at_boundary());
        self.assemblies.level = level;
        level
    }

    #[inline]
    pub fn finish_bodies(&mut self, scene: &mut Scene) {
        for &body in &self.assemblies.awake {
            scene.solids.finish_body(body as usize, scene.clock.dt(), scene.now());
        }
    }

    /// Whether a ball's island can sleep only with an assembly.
    pub(super) fn is_coupled(&self, scene: &Scene, ball: usize) -> bool {
        scene.is_linked(ball)
            || (scene.solids.has_bodies() && self.bodies_under(scene, ball).next().is_some())
    }

    fn bodies_under(&self, scene: &Scene, ball: usize) -> impl Iterator<Item = usize> {
        let solids =
            self.store[ball].supports.iter().map(|it| scene.solids.owner(it.collider as usize));
        let yielding =
            solids.filter_map(|solid| scene.solids[solid].yields_to).map(|it| it as usize);
        yielding.filter(|&body| scene.rigid(body).is_some())
    }

    /// Puts to sleep each assembly that is in equilibrium.
    pub(super) fn judge_assemblies(&mut self, scene: &mut Scene) {
        let mut sets = self.find_assemblies(scene);
        let mut found = std::collections::BTreeMap::<usize, Vec<Host>>::new();
        for index in 0..sets.all.len() {
            let (host, root) = (sets.all[index].0, sets.root(sets.all[index].0));
            if !sets.all[root].2 {
                found.entry(root).or_default().push(host);
            }
        }
        let Assemblies { nodes, .. } = &self.assemblies;
        found.retain(|_, hosts| {
            let bodies = hosts
                .iter()
                .filter_map(|it| if let Host::Solid(it) = *it { Some(it) } else { None });
            let gains: Vec<(f64, [DVec3; 2])> = bodies
                .filter_map(|it| Some((scene.rigid(it)?.mass.total, nodes[it].rest.gains)))
                .collect();
            BodyRest::are_balanced(scene, &gains)
        });
        if found.is_empty() {
            return;
        }
        for hosts in found.into_values() {
            for &host in &hosts {
                self.assemblies.leaders.insert(host, hosts[0]);
                match host {
                    Host::Ball(ball) => {
                        self.fall_asleep(scene, ball);
                        // It may wake while the clock's steps are longer than they are now.
                        self.store[ball].level =
                            Level::for_load(scene.weight, scene.balls.radius(ball));
                    }
                    Host::Solid(body) => {
                        scene.solids.set_asleep(body, true, scene.now());
                        self.assemblies.nodes[body].listed = false;
                    }
                }
            }
            self.assemblies.asleep.insert(hosts[0], Assembly { hosts, manifolds: Vec::new() });
        }
        let Assemblies { nodes, awake, asleep, leaders, .. } = &mut self.assemblies;
        awake.retain(|&body| nodes[body as usize].listed);
        let leader = |manifold: &Manifold| {
            let mut bodies = manifold.solids.into_iter().filter_map(|it| scene.solids.body_of(it));
            bodies.find_map(|body| leaders.get(&Host::Solid(body)))
        };
        self.manifolds.extract(
            |it| leader(it).is_some(),
            |manifold, touching| {
                if let Some(assembly) = leader(&manifold).and_then(|it| asleep.get_mut(it)) {
                    assembly.manifolds.push((manifold, touching));
                }
            },
        );
    }

    fn find_assemblies(&mut self, scene: &Scene) -> Sets {
        let (mut sets, mut island) = (Sets::default(), Vec::new());
        for body in self.assemblies.awake.iter().map(|&it| it as usize) {
            let is_drowsy = self.assemblies.nodes[body].rest.update(scene, body);
            sets.join(Host::Solid(body), Host::Solid(body), !is_drowsy);
        }
        for Manifold { solids, points, .. } in &self.manifolds.all {
            let is_belt = scene.belt_speed(*solids) != 0.0 && scene.part_material(*solids).1 > 0.0;
            let units = solids.map(|solid| scene.unit(Host::Solid(solid)));
            sets.tie(scene, units, is_belt && points.iter().any(|point| point.loaded));
        }
        for slot in scene.joints.slots().filter(|&slot| scene.is_stirred(slot)) {
            let motor = scene.joints.get(slot).and_then(|joint| joint.motor).unwrap_or(0.0);
            let is_running = motor != 0.0 && scene.reading(slot).rate / motor > 0.01;
            sets.tie(scene, scene.joined(slot).unwrap_or_default(), is_running);
        }
        self.store.forget_floods();
        for ball in
            self.levels().flat_map(|level| &self.stepped[level.index()]).map(|&it| it as usize)
        {
            if scene.balls.mode(ball) != Mode::Stepped || !self.is_coupled(scene, ball) {
                continue;
            }
            self.store.flood(&scene.budget, ball, &mut island);
            let busy = !island.is_empty() && !self.may_sleep(scene, &island);
            island
                .iter()
                .for_each(|&it| sets.join(Host::Ball(ball), Host::Ball(it as usize), busy));
            self.bodies_under(scene, ball)
                .for_each(|it| sets.join(Host::Ball(ball), Host::Solid(it), false));
        }
        // What has only just been touched or joined, and is not yet in the solver, is not judged.
        for index in 0..sets.all.len() {
            let host = sets.all[index].0;
            let is_judged = match host {
                Host::Ball(ball) => scene.balls.mode(ball) == Mode::Stepped,
                Host::Solid(body) => self.assemblies.nodes.get(body).is_some_and(|it| it.listed),
            };
            sets.join(host, host, !is_judged);
        }
        sets
    }
}
