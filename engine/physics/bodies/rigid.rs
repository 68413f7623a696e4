//! Bodies: solids that fall and turn. A hinge or slider to something fixed locks their other freedoms.
//!
//! Between events a body's pivot and angle change at a constant rate, along the chord of the path
//! that the solver found for the step. Its true velocity is kept beside that, and an impact uses it.

use std::borrow::Cow;

use glam::{DVec2, DVec3};

use super::solid::Solid;
use super::{Mobility, Scene, Solids};
use crate::physics::budget::cost;
use crate::physics::geometry::mass::Mass;
use crate::physics::geometry::placement::rotation;
use crate::physics::{Freedom, Host, JointKind, Role, SPEED_LIMIT, TURNING_LIMIT};

/// What is worked out for a body and the parts that are welded to it. Points are in its own frame.
///
/// A *twist* is a velocity and, as its z, a spin in radians a second.
#[derive(Default)]
pub(crate) struct Rigid {
    pub mass: Mass,
    /// What it turns about: its centre of mass, or the hinge that locks it.
    pub pivot: DVec2,
    pub mobility: Mobility,
    /// The joint that it obeys by having no other freedom.
    pub lock: Option<usize>,
    /// How far it reaches from its pivot.
    pub reach: f64,
    /// The length that its tolerances are shares of, as a ball's are of its radius.
    pub size: f64,
    pub colliders: Vec<u32>,
    pub joints: Vec<u32>,
    /// It is still on the solver's path.
    pub guided: bool,
    pub asleep: bool,
    /// Its acceleration with only gravity and springs.
    pub pull: DVec3,
    /// Its true twist less that of its path, as the path began, and the rate at which that changes.
    owed: DVec3,
    acceleration: DVec3,
    /// While a write has left the rest out of date: the velocity that it had before.
    unsettled: Option<DVec2>,
}

impl Rigid {
    pub(super) fn unsettled() -> Box<Self> {
        Box::new(Self { unsettled: Some(DVec2::ZERO), ..Self::default() })
    }

    pub fn is_settled(&self) -> bool {
        self.unsettled.is_none()
    }
}

impl Solid {
    /// The true twist of a body's pivot.
    pub(super) fn twist_at(&self, rigid: &Rigid, time: f64) -> DVec3 {
        let path = self.state.velocity.extend(self.state.spin.to_radians());
        path + rigid.owed + rigid.acceleration * (time - self.since)
    }

    /// The true velocity of a body's centre of mass, and its spin in degrees a second.
    pub(super) fn motion_at(&self, rigid: &Rigid, time: f64) -> (DVec2, f64) {
        if !rigid.is_settled() {
            return (self.state.velocity, self.state.spin);
        }
        let extra = rigid.owed + rigid.acceleration * (time - self.since);
        let spin = self.state.spin + extra.z.to_degrees();
        let arm = rotation(self.pose_at(time).1).rotate(rigid.mass.center - rigid.pivot);
        (self.state.velocity + extra.truncate() + arm.perp() * spin.to_radians(), spin)
    }

    fn set_path(&mut self, twist: DVec3) {
        (self.state.velocity, self.state.spin) = (twist.truncate(), twist.z.to_degrees());
    }
}

impl Solids {
    /// The body that a solid is, or is welded to.
    #[inline]
    pub fn body_of(&self, solid: usize) -> Option<usize> {
        self[solid].yields_to.filter(|_| self[solid].in_body).map(|body| body as usize)
    }

    /// A solid, and all that is welded to it.
    pub(super) fn family(&self, solid: usize) -> Vec<usize> {
        let (mut family, mut next) = (vec![solid], 0);
        while let Some(&member) = family.get(next) {
            let children = self[member].children.iter().map(|&child| child as usize);
            family.extend(children.filter(|&child| self.body_of(child) == Some(solid)));
            next += 1;
        }
        family
    }

    /// Has a body keep its state as a caller gives it, until [`Scene::settle`] works out the rest.
    pub fn unsettle(&mut self, solid: usize, now: f64) {
        let Some(body) = self.body_of(solid) else { return };
        if self[body].rigid.as_ref().is_some_and(|rigid| rigid.is_settled()) {
            let (state, own) = (self[body].state_at(now), self.get_mut(body));
            if let Some(rigid) = &mut own.rigid {
                (rigid.pivot, rigid.unsettled) = (DVec2::ZERO, Some(state.velocity));
                (rigid.owed, rigid.acceleration) = Default::default();
            }
            (own.state, own.since) = (state, now);
            self.unsettled.push(body as u32);
        }
    }

    /// Sends a body along the solver's path for a step of length `dt`, in which its true twist
    /// goes steadily from what it is to `last`.
    pub fn guide(&mut self, body: usize, [chord, last, pull]: [DVec3; 3], dt: f64, now: f64) {
        let own = self.get_mut(body).catch_up(now);
        let Some(first) = own.rigid.as_ref().map(|rigid| own.twist_at(rigid, now)) else { return };
        own.set_path(chord);
        if let Some(rigid) = &mut own.rigid {
            (rigid.owed, rigid.acceleration) = (first - chord, (last - first) / dt);
            (rigid.pull, rigid.guided) = (pull, true);
        }
    }

    /// Adds to a body's true twist, and leaves its path as it is.
    pub fn owe(&mut self, body: usize, change: DVec3) {
        if let Some(rigid) = &mut self.get_mut(body).rigid {
            rigid.owed += change;
        }
    }

    /// Has a body gain no speed for the rest of the step, as something now holds it.
    pub fn hold(&mut self, body: usize) {
        if let Some(rigid) = &mut self.get_mut(body).rigid {
            rigid.acceleration = DVec3::ZERO;
        }
    }

    /// Takes a body off its path, with `change` applied to the twist that it truly has.
    fn restart(&mut self, body: usize, now: f64, change: impl FnOnce(DVec3) -> DVec3) {
        let own = self.get_mut(body);
        let Some(rigid) = &own.rigid else { return };
        let twist = change(own.twist_at(rigid, now));
        let (most, fastest) = (TURNING_LIMIT.to_radians(), SPEED_LIMIT * rigid.size);
        let twist = twist.truncate().clamp_length_max(fastest).extend(twist.z.clamp(-most, most));
        own.catch_up(now).set_path(if twist.is_finite() { twist } else { DVec3::ZERO });
        if let Some(rigid) = &mut own.rigid {
            (rigid.owed, rigid.guided) = (DVec3::ZERO, false);
        }
    }

    /// Ends a body's step, which was of length `dt`.
    pub fn finish_body(&mut self, body: usize, dt: f64, now: f64) {
        let Freedom::Body(own) = self[body].state.freedom else { return };
        let kept = if own.drag > 0.0 { libm::exp(-own.drag * dt) } else { 1.0 };
        self.restart(body, now, |twist| twist * kept);
        self.hold(body);
    }

    pub fn set_asleep(&mut self, body: usize, asleep: bool, now: f64) {
        if asleep {
            self.restart(body, now, |_| DVec3::ZERO);
        }
        if let Some(rigid) = &mut self.get_mut(body).rigid {
            rigid.asleep = asleep;
        }
        if !asleep {
            self.family(body).into_iter().for_each(|solid| self.set_dormant(solid, false));
        }
    }
}

impl Scene {
    #[inline]
    pub fn rigid(&self, solid: usize) -> Option<&Rigid> {
        self.solids[solid].rigid.as_deref()
    }

    /// Takes a body off its path for an impact, which adds `change` to its twist.
    pub fn strike_body(&mut self, body: usize, change: DVec3) {
        let was_guided = self.rigid(body).is_some_and(|rigid| rigid.guided);
        self.solids.restart(body, self.now(), |twist| twist + change);
        if let Some(rigid) = self.solids.get_mut(body).rigid.as_mut().filter(|_| was_guided) {
            rigid.acceleration = rigid.pull;
        }
        self.track_riders(body);
    }

    /// Takes the parts of sleeping bodies off the mobile list, once their proxies are up to date.
    pub fn retire_sleepers(&mut self) {
        for index in (0..self.solids.mobile().len()).rev() {
            let solid = self.solids.mobile()[index] as usize;
            if self
                .solids
                .body_of(solid)
                .and_then(|body| self.rigid(body))
                .is_some_and(|it| it.asleep)
            {
                self.solids.set_dormant(solid, true);
            }
        }
    }

    /// The force of gravity on a body.
    pub fn weight_of_body(&self, body: usize) -> DVec2 {
        match (self.solids[body].state.freedom, self.rigid(body)) {
            (Freedom::Body(own), Some(it)) => self.gravity * (own.gravity_scale * it.mass.total),
            _ => DVec2::ZERO,
        }
    }

    /// Works out a body's mass and freedoms from its parts and joints, if a write has unsettled it.
    pub fn settle(&mut self, body: usize) -> bool {
        let Some(&Rigid { unsettled: Some(before), lock, asleep, .. }) = self.rigid(body) else {
            return false;
        };
        let mut rigid = Rigid { asleep, ..self.weigh(body) };
        let Rigid { mass, .. } = rigid;
        rigid.lock = rigid.joints.iter().map(|&it| it as usize).find(|&it| self.locks(it, body));
        let (mut frame, state) = (self.placement(body), &self.solids[body].state);
        let (mut velocity, mut spin) = (state.velocity, state.spin);
        (rigid.pivot, rigid.mobility) = (mass.center, Mobility::free(mass.total, mass.inertia));
        frame.position = frame.to_world(mass.center);
        if let Some((slot, joint)) = rigid.lock.and_then(|it| Some((it, self.joints.get(it)?))) {
            let (reading, start) = (self.reading(slot), self.placement(body));
            let excess = reading.value - reading.value.clamp(joint.stops[0], joint.stops[1]);
            let [own, base] = reading.anchors;
            if joint.kind == JointKind::Hinge {
                rigid.pivot = start.to_local(own);
                let (inertia, arm) = (mass.inertia_about(rigid.pivot), frame.position - own);
                // A spin that is given alone is kept. Otherwise the angular momentum is.
                if velocity != DVec2::ZERO && (velocity, lock) != (before, rigid.lock) {
                    let swing = (mass.total * arm.perp_dot(velocity)).to_degrees();
                    spin = (mass.inertia * spin + swing) / inertia;
                }
                (frame.position, frame.angle, velocity) = (base, frame.angle - excess, DVec2::ZERO);
                rigid.mobility = Mobility::turning(inertia);
            } else {
                frame.angle -= reading.turn;
                let arm = rotation(frame.angle).rotate(mass.center - start.to_local(own));
                frame.position = base + reading.axis * (reading.value - excess) + arm;
                (velocity, spin) = (reading.axis * reading.axis.dot(velocity), 0.0);
                rigid.mobility = Mobility::sliding(mass.total, reading.axis);
            }
        }
        rigid.reach += rigid.pivot.distance(mass.center);
        let own = self.solids.get_mut(body);
        (own.state.position, own.state.angle) = (frame.position, frame.angle);
        (own.state.velocity, own.state.spin) = (velocity, spin);
        own.rigid = Some(Box::new(rigid));
        self.track_riders(body);
        true
    }

    /// The joints on a unit, even if a write has unsettled it.
    pub fn find_joints(&self, unit: Host) -> Cow<'_, [u32]> {
        match unit {
            Host::Solid(body) if self.rigid(body).is_some_and(|it| it.unsettled.is_some()) => {
                let family = self.solids.family(body).into_iter();
                family.flat_map(|it| self.joints.of(Host::Solid(it))).copied().collect()
            }
            _ => self.joints_on(unit).into(),
        }
    }

    /// Sums up a body's parts. Its reach is from its centre of mass.
    fn weigh(&self, body: usize) -> Rigid {
        let (frame, mut rigid, mut bounds) = (self.placement(body), Rigid::default(), Vec::new());
        for solid in self.solids.family(body) {
            let (part, own) = (&self.solids[solid], self.placement(solid));
            let outline = &part.state.outline;
            self.budget.charge(outline.complexity() * cost::TURN);
            let to_body =
                |it: DVec2| if solid == body { it } else { frame.to_local(own.to_world(it)) };
            if let (Freedom::Body(given), false) =
                (part.state.freedom, part.state.role == Role::Off)
            {
                let Mass { total, center, inertia } = Mass::of(outline, given.mass);
                let (center, inertia) = (to_body(center), given.inertia.unwrap_or(inertia));
                rigid.mass = rigid.mass.plus(Mass { total, center, inertia });
            }
            for shape in outline.shapes() {
                bounds.push((to_body(shape.bound().center), shape.bound().reach));
                rigid.size = rigid.size.max(shape.depth());
            }
            let blocks = |&&it: &&u32| self.solids.collider(it as usize).purpose.blocks();
            rigid.colliders.extend(part.colliders.iter().filter(blocks));
            rigid.joints.extend(self.joints.of(Host::Solid(solid)));
        }
        let reaches =
            bounds.iter().map(|(center, reach)| center.distance(rigid.mass.center) + reach);
        rigid.reach = reaches.fold(0.0, f64::max);
        rigid.size = rigid.size.max(self.usual.radius).min(rigid.reach);
        rigid
    }

    /// Whether a joint holds a body to something that never moves, and leaves it one freedom.
    fn locks(&self, slot: usize, body: usize) -> bool {
        self.joints.get(slot).is_some_and(|it| !matches!(it.kind, JointKind::Link { .. }))
            && self.joined(slot) == Some([Some(Host::Solid(body)), None])
    }
}
