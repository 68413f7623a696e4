//! The impulses of one impact, solved with the joints and resting contacts that take it up.
//!
//! First all that closes is stopped, by Gauss-Seidel with the joints solved directly. That change is
//! scaled by 1 + e, as in Moreau's law. Friction at the point of impact comes last, as for a ball.

use glam::{DVec2, DVec3};

use super::joints::JointSet;
use super::linkage::{Equation, Linkage};
use super::members::{Constraint, Members};
use crate::physics::Host;
use crate::physics::bodies::Scene;
use crate::physics::budget::cost;

/// The share of an impact's speed that is left to later events and to the next step.
pub(crate) const NEGLIGIBLE: f64 = 1e-3;
/// The most rows to solve in one call, over all sweeps, and the fewest sweeps.
const WORK: usize = 2000;
const SWEEPS: usize = 8;

/// A contact or a stop.
#[derive(Clone, Copy, Default)]
struct Touch {
    rows: [Constraint; 2],
    /// What is added to the speed of each row, and that speed before the impact.
    biases: DVec2,
    before: DVec2,
    friction: f64,
    impulse: DVec2,
    /// The normal impulse that can no longer be taken back.
    least: f64,
    /// It is where the impact is. Its masses then take the joints into account.
    is_struck: bool,
}

impl Touch {
    fn speeds(&self, members: &Members) -> DVec2 {
        DVec2::new(self.rows[0].speed(members), self.rows[1].speed(members)) + self.biases
    }
}

#[derive(Default)]
pub(crate) struct Blow {
    pub members: Members,
    /// By member.
    before: Vec<DVec3>,
    joints: JointSet,
    linkage: Linkage,
    touches: Vec<Touch>,
    /// Motors with no limit hold against this blow.
    pub against_motors: bool,
    is_factored: bool,
    has_bounced: bool,
}

impl Blow {
    pub fn clear(&mut self) {
        self.members.clear();
        self.joints.clear();
        self.before.clear();
        self.linkage.equations.clear();
        self.touches.clear();
        (self.against_motors, self.is_factored, self.has_bounced) = Default::default();
    }

    pub fn add_member(&mut self, scene: &Scene, unit: Option<Host>) -> usize {
        let member = self.members.add(scene, unit);
        self.note_members();
        member
    }

    fn note_members(&mut self) {
        self.before.extend(self.members.all[self.before.len()..].iter().map(|it| it.twist));
    }

    /// What the blow has added to a member's twist.
    pub fn change(&self, member: usize) -> DVec3 {
        self.members[member].twist - self.before[member]
    }

    /// The most that it has changed the speed of any point of a member.
    pub fn jolt(&self, member: usize) -> f64 {
        self.members[member].speed_of(self.change(member))
    }

    /// Adds a contact whose normal points at its first end, and returns its index. The second end's
    /// surface has the velocity `drift` on top of its member's, and runs with `belt_speed`.
    pub fn add_contact(
        &mut self,
        ends: [usize; 2],
        (point, normal): (DVec2, DVec2),
        (friction, belt_speed, drift): (f64, f64, DVec2),
        is_struck: bool,
    ) -> usize {
        let rows =
            [normal, normal.perp()].map(|it| Constraint::along(&self.members, ends, point, it));
        let biases = DVec2::new(-normal.dot(drift), belt_speed - normal.perp_dot(drift));
        self.add_touch(Touch { rows, biases, friction, is_struck, ..Touch::default() })
    }

    fn add_touch(&mut self, mut touch: Touch) -> usize {
        let speed = |it: Constraint| {
            (0..2).map(|end| it.jacobians[end].dot(self.before[it.ends[end]])).sum()
        };
        touch.before = DVec2::from(touch.rows.map(speed)) + touch.biases;
        self.touches.push(touch);
        self.is_factored &= !touch.is_struck;
        self.touches.len() - 1
    }

    /// The speed at which a contact closed before the blow, and the impulse that it has taken.
    pub fn outcome(&self, contact: usize) -> (f64, f64) {
        (-self.touches[contact].before.x, self.touches[contact].impulse.x)
    }

    /// Adds a joint and all that are joined to it, with the stops that they have reached. If it is
    /// `struck`, the impact is at its own stop.
    pub fn add_joint(&mut self, scene: &Scene, slot: usize, struck: bool) {
        let first = self.joints.all.len();
        self.joints.flood(scene, slot, (&mut self.members, &mut self.linkage.equations));
        self.note_members();
        for index in first..self.joints.all.len() {
            self.is_factored = false;
            let joint = &self.joints.all[index];
            let (row, slop, is_struck) =
                (joint.free.row, joint.slop(), struck && joint.slot == slot);
            if self.against_motors && joint.is_unyielding() {
                let speed: f64 =
                    (0..2).map(|it| row.jacobians[it].dot(self.before[row.ends[it]])).sum();
                self.linkage.equations.push(Equation { row, bias: -speed, ..Equation::default() });
            }
            for (_, sign) in
                [joint.room(0), joint.room(1)].into_iter().filter(|it| it.0 < 2.0 * slop)
            {
                let [jacobians, responses] =
                    [row.jacobians, row.responses].map(|it| it.map(|it| it * sign));
                let rows = [Constraint { jacobians, responses, ..row }, Constraint::default()];
                self.add_touch(Touch { rows, is_struck, ..Touch::default() });
            }
        }
    }

    /// Factors the joints, and finds the masses that the struck rows have with them.
    fn factor(&mut self, scene: &Scene) {
        let entries = self.linkage.arrange(&self.members);
        scene.budget.charge((entries + self.members.all.len()) * cost::SWEEP);
        self.is_factored = true;
        if self.linkage.equations.is_empty() {
            return;
        }
        self.linkage.factor();
        let twists: Vec<_> = self.members.all.iter().map(|member| member.twist).collect();
        for row in self.touches.iter_mut().filter(|it| it.is_struck).flat_map(|it| &mut it.rows) {
            self.members.all.iter_mut().for_each(|member| member.twist = DVec3::ZERO);
            row.apply(&mut self.members, 1.0);
            self.linkage.solve(&mut self.members, false);
            let ease = row.speed(&self.members);
            row.mass = if ease > 1e-9 * row.ease { ease.recip() } else { 0.0 };
        }
        self.members.all.iter_mut().zip(twists).for_each(|(member, twist)| member.twist = twist);
        self.linkage.solve(&mut self.members, true);
    }

    /// Sweeps until no row changes its speed by more than `tolerance`.
    pub fn solve(&mut self, scene: &Scene, tolerance: f64) {
        if !self.is_factored {
            self.factor(scene);
        }
        let Self { members, linkage, touches, has_bounced, .. } = self;
        let size = touches.len() + linkage.equations.len();
        for _ in 0..(WORK / size.max(1)).max(SWEEPS) {
            let mut worst: f64 = 0.0;
            // The impact goes first, so that what holds has the last word.
            for struck in [true, false] {
                for touch in touches.iter_mut().filter(|it| it.is_struck == struck) {
                    for axis in 0..if struck && !*has_bounced { 1 } else { 2 } {
                        let (row, grip) = (&touch.rows[axis], touch.friction * touch.impulse.x);
                        let (least, most) = [(touch.least, f64::INFINITY), (-grip, grip)][axis];
                        let (old, speed) =
                            (touch.impulse[axis], row.speed(members) + touch.biases[axis]);
                        let new = (old - row.mass * speed).max(least).min(most);
                        if new != old {
                            worst = worst.max((new - old).abs() * row.ease);
                            row.set(members, &mut touch.impulse[axis], new);
                            if struck {
                                linkage.solve(members, true);
                            }
                        }
                    }
                }
            }
            if worst > 0.0 {
                linkage.solve(members, true);
            }
            if worst <= tolerance || !scene.budget.try_charge(size * cost::SWEEP) {
                break;
            }
        }
    }

    /// Holds a blow that adds energy to the top speed. A motor or mover that closes a wedge has no
    /// other bound.
    pub fn restrain(&mut self, scene: &Scene) {
        let top = self.members.top_speed(scene, self.before.iter().copied());
        let fastest = self.members.all.iter().map(|it| it.speed_of(it.twist)).fold(0.0, f64::max);
        if fastest <= top {
            return;
        }
        let members = || self.members.all.iter().zip(&self.before);
        let gain: f64 = members()
            .map(|(it, &was)| it.mobility.energy(it.twist) - it.mobility.energy(was))
            .sum();
        let energy: f64 = members().map(|(it, &was)| it.mobility.energy(was)).sum();
        if gain > 1e-6 * energy {
            let yielding = self.members.all.iter_mut().filter(|it| it.yields());
            yielding.for_each(|it| it.twist *= (top / it.speed_of(it.twist)).min(1.0));
        }
    }

    /// Gives back a share of the change so far, but never more than keeps the energy. What is
    /// struck then parts at `kick` or faster.
    pub fn bounce(&mut self, restitution: f64, kick: f64) {
        let (mut work, mut stored) = (0.0, 0.0);
        for touch in &self.touches {
            work -= touch.impulse.dot(touch.before);
            stored += touch.impulse.dot(touch.speeds(&self.members) - touch.before);
        }
        let even = if stored > 0.0 { 2.0 * work / stored } else { 2.0 };
        let scale = (1.0 + restitution.min(1.0)).min(even.max(1.0));
        for (member, &before) in self.members.all.iter_mut().zip(&self.before) {
            member.twist = before + (member.twist - before) * scale;
        }
        for touch in &mut self.touches {
            touch.impulse *= scale;
            touch.least = touch.impulse.x;
            touch.biases.x -= if touch.is_struck { kick } else { 0.0 };
        }
        self.has_bounced = true;
    }
}
