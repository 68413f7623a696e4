//! The events of joints: reaching a stop, and keeping true between an impact and the next step.

use super::Events;
use super::bodies::JAMMED;
use super::schedule::{Plan, Target};
use crate::physics::bodies::Mode;
use crate::physics::budget::cost;
use crate::physics::clock::Phase;
use crate::physics::geometry::sweep::Relative;
use crate::physics::{Host, JointKind, JointReading, JointState, Placement};

/// Things that an impact has taken off the solver's path go straight. After turning by so many
/// radians they are reflected back onto their joints, which keeps their energy.
const STRAY: f64 = 0.05;
/// The most times in a step.
const MOST_STRAYS: f64 = 16.0;

impl Events<'_> {
    /// Has the joints of a unit whose path has changed look ahead again.
    #[inline]
    pub(super) fn replan_joints(&mut self, unit: Host) {
        for index in 0..self.scene.joints_on(unit).len() {
            self.outdate(self.scene.joints_on(unit)[index] as usize);
        }
    }

    /// Notes that a unit's velocity has been written within a step, so that its joints take that up
    /// before it goes on.
    pub(super) fn note_jolt(&mut self, unit: Host) {
        if self.scene.clock.phase() == Phase::Playing
            && let Some(&slot) = self.scene.joints_on(unit).first()
        {
            self.schedule.jolted.push(slot);
        }
    }

    #[cold]
    pub(super) fn take_up_jolts(&mut self) {
        while let Some(slot) = self.schedule.jolted.pop() {
            self.strike_joint(slot as usize, 0.0);
        }
    }

    pub(super) fn plan_joint(&mut self, slot: usize) {
        let is_jammed =
            self.progress(slot).tally.inelastic >= JAMMED || self.scene.budget.is_strained();
        let (scene, mut plan) = (&*self.scene, Plan::default());
        let is_guided = |unit: Host| match unit {
            Host::Ball(ball) => {
                scene.balls.status(ball).guided || scene.balls.mode(ball) == Mode::Asleep
            }
            Host::Solid(solid) => scene.rigid(solid).is_none_or(|it| it.guided || it.asleep),
        };
        if let Some((joint, units)) =
            scene.joints.get(slot).zip(scene.joined(slot)).filter(|_| !is_jammed)
        {
            let is_rigid = !matches!(joint.kind, JointKind::Link { rope, .. } if rope || joint.spring.is_some());
            let are_guided = units.into_iter().flatten().all(is_guided);
            let strays = is_rigid && !scene.is_lock(slot) && !are_guided;
            // The solver's path keeps a taut rope so.
            let is_taut = are_guided && !is_rigid && self.contacts.is_on_stop(slot);
            let has_stops = !is_taut && joint.bounds().iter().any(|stop| stop.is_finite());
            if (strays || has_stops) && scene.budget.try_charge(cost::SWEEP) {
                let reading = scene.reading(slot);
                let to_stop =
                    self.time_to_stop(joint, &reading, joint.slop(scene.joint_size(units).0));
                let to_stray = if strays {
                    (STRAY / reading.swing).max(scene.clock.dt() / MOST_STRAYS)
                } else {
                    f64::INFINITY
                };
                let target = if to_stop <= to_stray { Target::Stop } else { Target::Look };
                plan = Plan::at(scene.now() + to_stop.min(to_stray), target);
            }
        }
        self.progress(slot).plan = plan;
        self.schedule.queue.add_solid(slot, plan.time);
    }

    /// At a stop, a joint may sink in by its slop, as the solver will see to that.
    fn time_to_stop(&self, joint: &JointState, reading: &JointReading, slop: f64) -> f64 {
        let left = self.scene.clock.step_end() - self.scene.now();
        let [low, high] = joint.bounds();
        if let (JointKind::Link { length, .. }, true) = (joint.kind, high.is_finite()) {
            let [a, b] = joint.anchors.map(|it| self.scene.anchor_frame(it));
            let path =
                |it: Placement| Relative::parabola(it.position, it.velocity, it.acceleration);
            let is_taut = reading.value > -2.0 * slop;
            let reach = length + if is_taut { reading.value.max(0.0) + slop } else { 0.0 };
            let time = path(a).minus(&path(b)).time_to_leave(
                Default::default(),
                reach,
                2.0 * left,
                1e-3 * slop,
            );
            return if is_taut && reading.rate * left > 4.0 * slop { 0.0 } else { time };
        }
        let room = if reading.rate > 0.0 { high - reading.value } else { reading.value - low };
        let (room, speed) = (room.max(0.0), reading.rate.abs());
        let slack = if room < 2.0 * slop { 0.5 * slop } else { 0.0 };
        if speed * left > room + slack { room / speed } else { f64::INFINITY }
    }

    pub(super) fn play_joint_event(&mut self, slot: usize, time: f64) {
        let plan = self.progress(slot).plan;
        let Some(units) = self.scene.joined(slot).filter(|_| plan.time == time) else { return };
        let (is_stop, reading) = (plan.target == Target::Stop, self.scene.reading(slot));
        self.progress(slot).plan = Plan::default();
        self.outdate(slot);
        if self.scene.is_lock(slot)
            && self.scene.solids[slot].mobile
            && self.scene.solids[slot].yields_to != Some(slot as u32)
        {
            // A spinner with a motor gives way to nothing but its own stop.
            self.scene.solids.stop_turning(slot, self.scene.now());
            self.redirect(slot);
        } else {
            self.strike_joint(slot, if is_stop { 0.0 } else { 1.0 });
        }
        let (now, tally) = (self.scene.now(), &mut self.progress(slot).tally);
        tally.count(now, reading.rate.abs(), 1.0, !is_stop);
        let is_jammed = tally.inelastic >= JAMMED;
        for unit in units.into_iter().flatten().filter(|_| is_stop) {
            match unit {
                Host::Solid(body) if is_jammed && self.scene.rigid(body).is_some() => {
                    self.halt(body)
                }
                Host::Solid(body) if self.scene.is_lock(slot) => self.scene.solids.hold(body),
                _ => {}
            }
        }
    }

    /// Makes the motion of all that is joined here agree with its joints and stops.
    fn strike_joint(&mut self, slot: usize, restitution: f64) {
        let Some(units) = self.scene.joined(slot) else { return };
        units.into_iter().for_each(|unit| self.interrupt_unit(unit));
        let (mut it, reading) = (self.begin_blow(), self.scene.reading(slot));
        let reach = self.scene.joint_size(units).1;
        let is_hinge =
            self.scene.joints.get(slot).is_some_and(|joint| joint.kind == JointKind::Hinge);
        let speed = if is_hinge { reading.rate.to_radians() * reach } else { reading.rate };
        let speed = speed.abs().max(STRAY * reading.swing * reach);
        it.blow.add_joint(self.scene, slot, true);
        self.solve_blow(&mut it, speed, (restitution, 0.0));
        self.finish_blow(it, speed, units.into());
    }
}
