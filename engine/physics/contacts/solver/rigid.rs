//! The solver's share of a step for all that is not a plain ball: bodies, hinges, cars and linked balls.

use glam::{DVec2, DVec3};

use super::joints::{JointForces, JointSet};
use super::linkage::Linkage;
use super::members::Members;
use super::parts::PartRow;
use super::{Bodies, Motion, Timing};
use crate::physics::bodies::{Mobility, Scene, wrench};
use crate::physics::budget::cost;
use crate::physics::geometry::placement::rotation;
use crate::physics::thresholds::Level;
use crate::physics::{Freedom, Host, Placement};

/// What acts on a member besides constraints.
#[derive(Clone, Copy, Default)]
struct Drive {
    /// A steady force, and the arm from the pivot at which it acts.
    force: DVec2,
    arm: DVec2,
    /// The twist that the scene has it move with.
    scheduled: DVec3,
    /// The impulses of that force and of springs so far.
    applied: DVec3,
    /// If its pivot is driven, the index of its first pose.
    poses: Option<usize>,
    /// The node of a ball.
    node: Option<usize>,
}

#[derive(Default)]
pub(crate) struct RigidSolver {
    pub members: Members,
    pub rows: Vec<PartRow>,
    joints: JointSet,
    linkage: Linkage,
    /// By member.
    drives: Vec<Drive>,
    /// The placements of each driven member, at every substep and at the end.
    poses: Vec<Placement>,
    springs: Vec<f64>,
    /// Joints that contradict each other could otherwise drive their ends to any speed.
    top_speed: f64,
    /// By joint.
    forces: Vec<JointForces>,
    /// The members that balls rest on, and the balls that are members.
    pressed: Vec<usize>,
    balls: Vec<usize>,
    /// The highest rate, in radians a second, at which a joint's tension would shake its ends.
    pub shaking: f64,
}

/// A car gets its thrust in kicks, and has just had half of this step's. The solver takes that back,
/// and pulls steadily instead. Returns the velocity that it gives back, and the acceleration.
fn thrust(scene: &Scene, solid: usize) -> (DVec2, DVec2) {
    let state = &scene.solids[solid].state;
    let Freedom::Car(car) = state.freedom else { return Default::default() };
    let pull = rotation(state.angle) * (car.thrust - car.thrust.clamp(-car.rolling, car.rolling));
    (pull * (-0.5 * scene.clock.dt()), pull)
}

impl RigidSolver {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.members.all.is_empty()
    }

    pub fn clear(&mut self) {
        self.members.clear();
        self.rows.clear();
        self.joints.clear();
        self.linkage.equations.clear();
    }

    /// Adds a joint, and all that are joined to it.
    pub fn add_joint(&mut self, scene: &Scene, slot: usize) {
        self.joints.flood(scene, slot, (&mut self.members, &mut self.linkage.equations));
    }

    /// Whether a joint's stop bore a load at the end of its last step.
    pub fn is_on_stop(&self, slot: usize) -> bool {
        self.forces.get(slot).is_some_and(|forces| forces[2] != 0.0)
    }

    pub fn forget_joint(&mut self, slot: usize) {
        self.forces.get_mut(slot).map(std::mem::take);
    }

    /// Tells it the node of each ball that is a member.
    pub fn find_nodes(&mut self, node_of: impl Fn(usize) -> usize) {
        let node =
            |host| if let Some(Host::Ball(ball)) = host { Some(node_of(ball)) } else { None };
        self.drives.clear();
        self.drives.extend(
            self.members.all.iter().map(|it| Drive { node: node(it.host), ..Drive::default() }),
        );
    }

    /// Puts the members half a substep ahead, as the balls are, and readies the rows.
    pub(super) fn prepare(&mut self, scene: &Scene, level: Level, bodies: &Bodies) {
        let (h, substeps) = (level.substep(), level.substeps());

        let fastest = self.members.top_speed(scene, self.members.all.iter().map(|it| it.twist));
        // Gravity and a swing may still add to that a little.
        self.top_speed = if self.joints.all.is_empty() { f64::INFINITY } else { 1.001 * fastest };
        self.poses.clear();
        self.balls.clear();
        self.pressed.clear();
        for joint in &mut self.joints.all {
            if self.forces.len() <= joint.slot {
                self.forces.resize(joint.slot + 1, JointForces::default());
            }
            joint.begin(
                &self.members,
                self.forces[joint.slot],
                &mut self.linkage.equations,
                [h, scene.clock.level().substep()],
            );
        }
        for (index, (member, drive)) in
            self.members.all.iter_mut().zip(&mut self.drives).enumerate()
        {
            drive.scheduled = member.twist;
            match (member.host, drive.node) {
                (_, Some(node)) => {
                    // Its spin is the balls' solver's affair, and no joint has a hold on it.
                    member.mobility =
                        Mobility::free(bodies.now[node].velocity.0[3].recip(), f64::INFINITY);
                    member.twist = bodies.now[node].velocity.linear().extend(0.0);
                    self.balls.push(index);
                }
                (Some(Host::Solid(solid)), _) if let Some(rigid) = scene.rigid(solid) => {
                    drive.force = scene.weight_of_body(solid);
                    let frame = scene.tracked_placement(solid, scene.now());
                    drive.arm = frame.rotation.rotate(rigid.mass.center - rigid.pivot);
                }
                (Some(Host::Solid(solid)), _) if scene.solids[solid].is_car => {
                    let (start, pull) = thrust(scene, solid);
                    member.twist += start.extend(0.0);
                    drive.force = pull / member.mobility.inverse_mass();
                }
                (Some(Host::Solid(solid)), _) => {
                    drive.poses = Some(self.poses.len());
                    let time = |index: usize| scene.now() + (index as f64 + 0.5) * h;
                    self.poses.extend((0..=substeps).map(|it| scene.placement_at(solid, time(it))));
                }
                _ => {}
            }
        }
        if self.rows.iter().any(|row| row.eases) {
            self.spread_easing();
        }
        let entries = self.linkage.arrange(&self.members);
        let things = self.members.all.len() + self.rows.len() + self.joints.all.len();
        scene.budget.charge(substeps * (things * cost::TURN + entries * cost::PROBE));
        self.advance(bodies, 0, 0.5 * h, h.recip());
    }

    /// Has the contacts round each tangle push by position too.
    #[cold]
    fn spread_easing(&mut self) {
        const REACH: usize = 8;
        let mut is_eased = vec![false; self.members.all.len()];
        for _ in 0..REACH {
            for row in &mut self.rows {
                row.projects |= row.eases || row.normal.ends.iter().any(|&end| is_eased[end]);
                for end in row.normal.ends {
                    is_eased[end] |= row.projects && self.members[end].yields();
                }
            }
        }
    }

    /// Moves the members for `time`, to where they are as a substep begins, and measures the rows there.
    pub(super) fn advance(&mut self, bodies: &Bodies, substep: usize, time: f64, rate: f64) {
        for (member, drive) in self.members.all.iter_mut().zip(&self.drives).skip(1) {
            let mut shift = member.shift + member.twist * time;
            if let Some(pose) = drive.poses.map(|first| &self.poses[first + substep]) {
                shift = (pose.position - member.start).extend(shift.z);
                member.twist = pose.velocity.extend(member.twist.z);
            } else if let Some(node) = drive.node {
                shift = (bodies.now[node].position.linear() - member.start).extend(0.0);
            }
            member.move_to(shift);
        }
        self.rows.iter_mut().for_each(|row| row.measure(&self.members));
        for joint in &mut self.joints.all {
            joint.measure(&self.members);
            joint.state_equations(&mut self.linkage.equations, rate);
        }
        self.linkage.factor();
    }

    /// Does something to the members, with the balls among them as the balls' solver has them.
    ///
    /// What they gain is kept out of that solver's warm start, as joints have their own.
    fn with_balls(&mut self, bodies: &mut Bodies, work: impl FnOnce(&mut Self)) {
        let node = |drives: &[Drive], member: usize| drives[member].node.unwrap_or_default();
        for &ball in &self.balls {
            self.members[ball].twist =
                bodies.now[node(&self.drives, ball)].velocity.linear().extend(0.0);
        }
        work(self);
        for &ball in &self.balls {
            let node = node(&self.drives, ball);
            let change = self.members[ball].twist.truncate() - bodies.now[node].velocity.linear();
            bodies.now[node].velocity.add(change, 0.0);
            bodies.earlier[node].0.add(change, 0.0);
        }
    }

    /// Applies a substep of gravity and springs, and the impulses of the last substep again.
    pub(super) fn warm_start(&mut self, bodies: &mut Bodies, substep: usize, timing: &Timing) {
        self.springs.clear();
        self.springs.extend(self.joints.all.iter().map(|it| it.spring(&self.members, timing)));
        self.with_balls(bodies, |this| {
            let Self { members, drives, poses, joints, springs, .. } = this;
            for (member, drive) in members.all.iter_mut().zip(drives.iter_mut()) {
                let impulse =
                    wrench(member.rotation.rotate(drive.arm), drive.force * timing.substep);
                member.push(impulse);
                drive.applied += impulse;
                if let Some([now, next, ..]) = drive.poses.map(|first| &poses[first + substep..]) {
                    let chord = (next.position - now.position) * timing.substep_rate;
                    member.twist = chord.extend(member.twist.z);
                }
            }
            for (joint, &spring) in
                joints.all.iter().zip(springs.iter()).filter(|it| it.0.is_driven())
            {
                let row = &joint.free.row;
                row.apply(members, spring);
                for (end, jacobian) in row.ends.into_iter().zip(row.jacobians) {
                    drives[end].applied += jacobian * spring;
                }
                joint.warm_start(members);
            }
            this.linkage.equations.iter().for_each(|it| it.row.apply(members, it.impulse));
            this.rows.iter().for_each(|row| row.warm_start(members));
        });
    }

    /// One pass over contacts between parts: with the spring if `biased`, else after the move.
    ///
    /// The second goes backwards. Warm starting would make a one-way sweep shake a tall stack apart.
    pub(super) fn solve_contacts(&mut self, timing: &Timing, biased: bool) {
        if biased {
            self.rows.iter_mut().for_each(|row| row.solve(&mut self.members, timing));
        } else {
            self.rows.iter_mut().rev().for_each(|row| row.relax(&mut self.members, timing));
        }
    }

    /// The same for joints.
    pub(super) fn solve_joints(&mut self, bodies: &mut Bodies, timing: &Timing, biased: bool) {
        if self.joints.all.is_empty() {
            return;
        }
        self.with_balls(bodies, |Self { members, joints, linkage, top_speed, .. }| {
            for joint in &mut joints.all {
                joint.solve_motor(members, timing);
                if biased {
                    joint.aim(members, &mut linkage.equations, timing);
                }
            }
            linkage.solve_within_bounds(members, biased);
            for member in joints.all.iter().flat_map(|joint| joint.ends) {
                let member = &mut members[member];
                let speed = member.speed_of(member.twist);
                if speed > *top_speed && member.yields() {
                    member.twist *= *top_speed / speed;
                }
            }
        });
    }

    /// Notes that a ball rests on a member.
    pub(super) fn press(&mut self, member: usize) {
        self.pressed.push(member);
    }

    pub(super) fn sort_pressed(&mut self) {
        self.pressed.sort_unstable();
        self.pressed.dedup();
    }

    /// Runs a pass over the rows of balls, which see a member as how it strays from its scheduled
    /// motion. Those of the members are from `first` on in `bodies`, and `time` has passed.
    #[inline(always)]
    pub(super) fn lend(
        &mut self,
        bodies: &mut Bodies,
        (first, time): (usize, f64),
        pass: impl FnOnce(&mut Bodies, &Members),
    ) {
        let free = |drive: &Drive| if drive.poses.is_some() { DVec3::Z } else { DVec3::ONE };
        for &index in &self.pressed {
            let (member, drive) = (&self.members[index], &self.drives[index]);
            let motion = |it: DVec3| Motion((it * free(drive)).extend(0.0).into());
            bodies.now[first + index].position = motion(member.shift - drive.scheduled * time);
            bodies.now[first + index].velocity = motion(member.twist - drive.scheduled);
        }
        pass(bodies, &self.members);
        for &index in &self.pressed {
            let (member, drive) = (&mut self.members[index], &self.drives[index]);
            let strayed = DVec3::from_slice(&bodies.now[first + index].velocity.0);
            member.twist += (strayed - (member.twist - drive.scheduled)) * free(drive);
        }
    }

    /// Keeps the joints' forces, and gives each solid its motion for the step.
    pub(super) fn finish(&mut self, scene: &mut Scene, level: Level) {
        let (h, dt, now) = (level.substep(), level.dt(), scene.now());
        for joint in &self.joints.all {
            let forces = joint.forces(&self.linkage.equations, h.recip());
            self.forces[joint.slot] = forces;
            self.shaking = self.shaking.max(joint.shaking(forces));
        }
        for (member, drive) in self.members.all.iter().zip(&self.drives) {
            let Some(Host::Solid(solid)) = member.host.filter(|_| member.yields()) else {
                continue;
            };
            let shift = member.shift - member.twist * (0.5 * h);
            if scene.rigid(solid).is_some() {
                let motion = [shift / dt, member.twist, member.mobility.to(drive.applied) / dt];
                let is_sound = motion.iter().all(|it| it.is_finite());
                scene.solids.guide(
                    solid,
                    if is_sound { motion } else { Default::default() },
                    dt,
                    now,
                );
                continue;
            }
            // A car or hinge has its last velocity for the whole step, so it is set back to end where it should.
            let (change, shift) = (member.twist - drive.scheduled, shift - drive.scheduled * dt);
            if scene.solids[solid].is_car {
                let (start, pull) = thrust(scene, solid);
                let change = change.truncate() - start - pull * dt;
                let shift = shift.truncate() - (start + pull * (0.5 * dt) + change) * dt;
                // It goes only back along that way. Pushing it out of an overlap could put it in a wall.
                let (way, most) = (-change).normalize_and_length();
                scene.accelerate(solid, (change, 0.0));
                scene.solids.displace(
                    solid,
                    (way * shift.dot(way).clamp(0.0, most * dt), 0.0),
                    now,
                );
            } else {
                let turn = shift.z - change.z * scene.solids[solid].coast(dt).0;
                scene.accelerate(solid, (DVec2::ZERO, change.z));
                scene.solids.displace(solid, (DVec2::ZERO, turn), now);
            }
        }
    }
}
