//! The joints, how each stands, and which things pass through each other.
//!
//! A joint has the slot of a solid: one with no outline, or the spinner whose stops it is.

use std::collections::BTreeSet;

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::{Mode, Scene};
use crate::physics::budget::cost;
use crate::physics::{Anchor, Groups, Host, JointKind, JointReading, JointState, Placement, Role};

#[derive(Default)]
pub(crate) struct Joints {
    by_slot: Vec<Option<Box<JointState>>>,
    slots: BTreeSet<u32>,
    by_host: FxHashMap<Host, Vec<u32>>,
}

impl Joints {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    pub fn slots(&self) -> impl Iterator<Item = usize> {
        self.slots.iter().map(|&slot| slot as usize)
    }

    #[inline]
    pub fn get(&self, slot: usize) -> Option<&JointState> {
        self.by_slot.get(slot)?.as_deref()
    }

    /// Those that are anchored on a ball or solid.
    #[inline]
    pub fn of(&self, host: Host) -> &[u32] {
        if self.is_empty() { &[] } else { self.by_host.get(&host).map_or(&[], Vec::as_slice) }
    }

    /// Returns the number of joints that it looked through.
    pub fn set(&mut self, slot: usize, state: Option<JointState>) -> usize {
        if self.by_slot.len() <= slot {
            self.by_slot.resize_with(slot + 1, || None);
        }
        let hosts =
            |it: Option<&JointState>| it.map_or([None; 2], |it| it.anchors.map(|it| it.host));
        let (old, new, mut work) = (hosts(self.get(slot)), hosts(state.as_ref()), 0);
        for host in old.into_iter().flatten().filter(|_| old != new) {
            let list = self.by_host.entry(host).or_default();
            let index = list.iter().rposition(|&it| it as usize == slot).unwrap_or(0);
            work += list.len() - index;
            list.remove(index);
            if list.is_empty() {
                self.by_host.remove(&host);
            }
        }
        for host in new.into_iter().flatten().filter(|_| old != new) {
            self.by_host.entry(host).or_default().push(slot as u32);
        }
        self.slots.remove(&(slot as u32));
        self.slots.extend(state.is_some().then_some(slot as u32));
        self.by_slot[slot] = state.map(Box::new);
        work
    }
}

impl Scene {
    /// What moves as one with a ball or solid: the ball, a body, a hinge, a car or a mover.
    #[inline]
    pub fn unit(&self, host: Host) -> Option<Host> {
        let Host::Solid(solid) = host else { return Some(host) };
        let own = &self.solids[solid];
        let root = own.yields_to.filter(|_| own.welded).map_or(solid, |root| root as usize);
        own.mobile.then_some(Host::Solid(root))
    }

    /// The joints on a unit.
    #[inline]
    pub fn joints_on(&self, unit: Host) -> &[u32] {
        match unit {
            Host::Solid(solid) if let Some(rigid) = self.rigid(solid) => &rigid.joints,
            _ => self.joints.of(unit),
        }
    }

    #[inline]
    pub fn is_linked(&self, ball: usize) -> bool {
        !self.joints.of(Host::Ball(ball)).is_empty()
    }

    /// The units at the ends of a joint, unless it has nothing to do.
    pub fn joined(&self, slot: usize) -> Option<[Option<Host>; 2]> {
        let hosts = self.joints.get(slot).filter(|it| it.enabled)?.anchors.map(|it| it.host);
        let is_off = |host: Host| match host {
            Host::Ball(ball) => self.balls.mode(ball) == Mode::Parked,
            Host::Solid(solid) => self.solids[solid].state.role == Role::Off,
        };
        let units = hosts.map(|host| self.unit(host?));
        (units[0] != units[1] && !hosts.into_iter().flatten().any(is_off)).then_some(units)
    }

    /// Whether a unit is awake, or else is not one that sleeps and has any motion.
    pub fn is_moving(&self, unit: Host) -> bool {
        match unit {
            Host::Ball(ball) => self.balls.mode(ball) != Mode::Asleep,
            Host::Solid(solid) => self.rigid(solid).map_or_else(
                || !self.tracked_placement(solid, self.now()).is_still(),
                |rigid| !rigid.asleep,
            ),
        }
    }

    /// Whether a motor with no limit drives a body.
    pub fn is_motored(&self, body: usize) -> bool {
        let joints = self.rigid(body).into_iter().flat_map(|rigid| &rigid.joints);
        let mut joints = joints.filter_map(|&slot| self.joints.get(slot as usize));
        joints.any(|it| it.enabled && it.strength.is_none() && it.motor.is_some_and(|it| it != 0.0))
    }

    /// Whether a joint has an end that moves.
    pub fn is_stirred(&self, slot: usize) -> bool {
        self.joined(slot)
            .is_some_and(|units| units.into_iter().flatten().any(|it| self.is_moving(it)))
    }

    /// Whether a joint's first end obeys it by having no other freedom, as a spinner does too.
    pub fn is_lock(&self, slot: usize) -> bool {
        let Some(Host::Solid(solid)) = self.joints.get(slot).and_then(|it| it.anchors[0].host)
        else {
            return false;
        };
        let rigid = self.solids.body_of(solid).and_then(|body| self.rigid(body));
        solid == slot || rigid.is_some_and(|rigid| rigid.lock == Some(slot))
    }

    /// The size of the smaller end of a joint, and how far its first end reaches.
    pub fn joint_size(&self, units: [Option<Host>; 2]) -> (f64, f64) {
        let sizes = units.map(|unit| match unit? {
            Host::Ball(ball) => Some((self.balls.radius(ball), self.balls.radius(ball))),
            Host::Solid(solid) => self.rigid(solid).map(|rigid| (rigid.size, rigid.reach)),
        });
        let size =
            sizes.iter().flatten().map(|it| it.0).reduce(f64::min).unwrap_or(self.usual.radius);
        (size, sizes[0].map_or(size, |it| it.1))
    }

    /// Where an anchor is and how it moves. A ball lends only its centre.
    pub fn anchor_frame(&self, Anchor { host, offset }: Anchor) -> Placement {
        let frame = match host {
            None => Placement { rotation: DVec2::X, ..Placement::default() },
            Some(Host::Solid(solid)) => self.tracked_placement(solid, self.now()),
            Some(Host::Ball(ball)) => self.ball_frame(ball, self.now()),
        };
        let position = frame.to_world(offset);
        Placement { position, velocity: frame.velocity_at(position), ..frame }
    }

    /// How a joint stands, along the paths that its ends are on.
    pub fn reading(&self, slot: usize) -> JointReading {
        let Some(joint) = self.joints.get(slot) else { return JointReading::default() };
        let [a, b] = joint.anchors.map(|anchor| self.anchor_frame(anchor));
        let (offset, turn) = (a.position - b.position, a.angle - b.angle - joint.angle);
        let velocity = a.velocity - b.velocity_at(a.position);
        let mut swing = a.spin.abs().max(b.spin.abs()).to_radians();
        let (axis, value, rate) = match joint.kind {
            JointKind::Hinge => (DVec2::X, turn, a.spin - b.spin),
            JointKind::Slider { axis } => {
                let axis = b.rotation.rotate(axis);
                (axis, axis.dot(offset), axis.dot(velocity))
            }
            JointKind::Link { length, .. } => {
                let (axis, distance) = (offset.normalize_or(DVec2::Y), offset.length());
                let across = axis.perp_dot(a.velocity - b.velocity).abs();
                swing = swing.max(across / distance.max(length).max(f64::MIN_POSITIVE));
                (axis, distance - length, axis.dot(velocity))
            }
        };
        JointReading { anchors: [a.position, b.position], axis, turn, value, rate, swing }
    }

    /// Whether groups or a joint let two things pass through each other.
    #[inline]
    pub fn pass_through(&self, a: Host, b: Host) -> bool {
        (self.has_groups && Groups::pass(self.groups(a), self.groups(b)))
            || (!self.joints.is_empty() && self.are_joined(a, b))
    }

    /// A part of a body that has no groups of its own has the body's.
    pub fn groups(&self, host: Host) -> Option<&Groups> {
        match host {
            Host::Ball(ball) => self.balls.traits(ball)?.groups.as_deref(),
            Host::Solid(solid) => {
                let of = |solid: usize| self.solids[solid].state.groups.as_deref();
                of(solid).or_else(|| of(self.solids.body_of(solid)?))
            }
        }
    }

    fn are_joined(&self, a: Host, b: Host) -> bool {
        let whole = |host: Host| match host {
            Host::Solid(solid) => Host::Solid(self.solids.body_of(solid).unwrap_or(solid)),
            ball => ball,
        };
        let (a, b) = (whole(a), whole(b));
        let (own, theirs) = (self.joints_on(a), self.joints_on(b));
        // The list of a body that has just been written is out of date, and that of a ball never is.
        let fewer =
            if own.len() < theirs.len() || matches!(a, Host::Ball(_)) { own } else { theirs };
        self.budget.metered(fewer, cost::VISIT).any(|&slot| {
            self.joints.get(slot as usize).filter(|joint| joint.enabled).is_some_and(|joint| {
                let ends = joint.anchors.map(|anchor| anchor.host.map(whole));
                ends.contains(&Some(a)) && ends.contains(&Some(b))
            })
        })
    }
}
