//! Hinges, sliders and links as a level sees them. Each is a part with no outline.

use std::collections::BTreeSet;

use glam::DVec2;

use super::form::Form;
use super::parts::{Part, Pose, check_turning};
use crate::physics::{
    Anchor, Host, JointKind, JointState, Mass, Placement, SolidState, rotation, unrotate,
};
use crate::world::schema::field::Key;
use crate::world::schema::kinds::Native;
use crate::world::schema::value::Value;
use crate::world::{Thing, World};

/// A stiffer spring would need more steps than a tick can have.
const STIFFEST: f64 = 1000.0;

#[derive(Clone, Debug, Default)]
pub(crate) struct Joint {
    /// A link's offset is on its host, or else a point of the board.
    pub anchors: [Anchor; 2],
    /// A hinge's `x` and `y`, where they are given.
    pub point: [Option<f64>; 2],
    /// A slider's direction.
    angle: f64,
    pub stops: [Option<f64>; 2],
    motor: Option<f64>,
    strength: Option<f64>,
    pub spring: Option<f64>,
    damping: f64,
    length: Option<f64>,
    pub rope: bool,
    /// A link's, or the size at which a hinge or slider is drawn.
    pub thickness: f64,
    /// Where its hosts were when it was fitted to them.
    poses: [Pose; 2],
    /// The angle between them that reads as 0, and the distance of its ends then.
    zero: f64,
    span: f64,
    /// A slider's anchor on its part.
    middle: DVec2,
}

/// Refuses stops that leave no room.
pub(super) fn check_stops(stops: [Option<f64>; 2]) -> Result<[f64; 2], String> {
    let [min, max] = [stops[0].unwrap_or(f64::NEG_INFINITY), stops[1].unwrap_or(f64::INFINITY)];
    if min > max {
        Err(format!("'min' must not be above 'max', but {min} is above {max}"))
    } else {
        Ok([min, max])
    }
}

impl Joint {
    pub fn length(&self) -> f64 {
        self.length.unwrap_or(self.span)
    }

    pub(super) fn set(&mut self, key: Key, value: &Value) {
        let (number, point) =
            (value.number(), if let Value::Vector(it) = *value { Some(it) } else { None });
        match key {
            Key::Part | Key::From | Key::To => {
                let anchor = &mut self.anchors[usize::from(key == Key::To)];
                let host = if let Value::Thing(thing) = value { thing.host() } else { None };
                let kept = if anchor.host.is_some() { anchor.offset } else { DVec2::ZERO };
                *anchor = Anchor { host, offset: point.unwrap_or(kept) };
            }
            Key::FromAt | Key::ToAt => {
                self.anchors[usize::from(key == Key::ToAt)].offset = point.unwrap_or_default()
            }
            Key::X | Key::Y => self.point[usize::from(key == Key::Y)] = number,
            Key::Min | Key::Max => self.stops[usize::from(key == Key::Max)] = number,
            Key::Angle => self.angle = value.to_f64(),
            Key::Motor => self.motor = number,
            Key::Strength => self.strength = number,
            Key::Spring => self.spring = number,
            Key::Damping => self.damping = value.to_f64(),
            Key::Length => self.length = number,
            Key::Rope => self.rope = value.is_true(),
            Key::Thickness => self.thickness = value.to_f64(),
            _ => {}
        }
    }

    /// Where an end was on the board when it was fitted.
    fn place(&self, end: usize, offset: DVec2) -> DVec2 {
        self.poses[end].0 + rotation(self.poses[end].1).rotate(offset)
    }

    /// Where it was put: a hinge's pin, a slider's zero or a link's first end.
    fn home(&self, native: Native) -> DVec2 {
        match (native, self.anchors[1].host) {
            (Native::Hinge, Some(Host::Ball(_))) => self.poses[1].0,
            (Native::Hinge, _) => {
                DVec2::from([0, 1].map(|it| self.point[it].unwrap_or(self.poses[0].0[it])))
            }
            (Native::Slider, _) => self.place(0, self.middle),
            _ => self.place(0, self.anchors[0].offset),
        }
    }

    fn measure_span(&mut self) {
        self.span =
            self.place(0, self.anchors[0].offset).distance(self.place(1, self.anchors[1].offset));
    }

    /// What tells it from another that was declared at the same place.
    pub(super) fn signature(&self) -> [f64; 4] {
        let far = self.place(1, self.anchors[1].offset);
        [far.x, far.y, self.angle, self.length()]
    }

    fn state(&self, native: Native, enabled: bool) -> Result<JointState, String> {
        let local = |end: usize, way: DVec2| unrotate(rotation(self.poses[end].1), way);
        let pinned = [0, 1].map(|end| Anchor {
            offset: local(end, self.home(native) - self.poses[end].0),
            ..self.anchors[end]
        });
        let (kind, anchors) = match native {
            Native::Hinge => (JointKind::Hinge, pinned),
            Native::Slider => (JointKind::Slider { axis: local(1, rotation(self.angle)) }, pinned),
            _ => (JointKind::Link { length: self.length(), rope: self.rope }, self.anchors),
        };
        if self.spring.is_some_and(|hertz| hertz > STIFFEST) {
            return Err("spring limit: 'spring' may be at most 1,000 hertz".into());
        } else if native == Native::Hinge {
            check_turning("motor", self.motor.unwrap_or(0.0))?;
        } else if native == Native::Link && self.length() == 0.0 && self.spring.is_none() {
            return Err("a link's ends are at one place; give it a 'length', or use a hinge".into());
        }
        let Self { zero: angle, motor, strength, spring, damping, .. } = *self;
        Ok(JointState {
            kind,
            anchors,
            angle,
            stops: check_stops(self.stops)?,
            motor,
            strength,
            spring,
            damping,
            enabled,
        })
    }
}

impl Part {
    pub fn joint(&self) -> Option<&Joint> {
        if let Form::Joint(joint) = &self.form { Some(joint) } else { None }
    }

    /// What the physics is to have in its slot: a joint, or a spinner's stops.
    pub(super) fn joint_state(
        &self,
        slot: usize,
        parent: Option<Host>,
    ) -> Result<Option<JointState>, String> {
        match self.form {
            Form::Joint(ref joint) => joint.state(self.native, self.enabled).map(Some),
            Form::Spinner { stops, .. } if stops != [None; 2] => {
                let hosts =
                    [Some(Host::Solid(slot)), parent.filter(|it| matches!(it, Host::Solid(_)))];
                let anchors = hosts.map(|host| Anchor { host, offset: DVec2::ZERO });
                Ok(Some(JointState {
                    anchors,
                    stops: check_stops(stops)?,
                    ..JointState::default()
                }))
            }
            _ => Ok(None),
        }
    }
}

impl World {
    /// Fits a joint to its ends as they stand, after `key` has been written or with `None` when it is new.
    pub(super) fn fit_joint(
        &self,
        part: &mut Part,
        state: &mut SolidState,
        key: Option<Key>,
    ) -> Result<(), String> {
        let (native, Form::Joint(joint)) = (part.native, &mut part.form) else { return Ok(()) };
        let has_new_ends = matches!(key, None | Some(Key::Part | Key::From | Key::To));
        if key.is_none() && joint.damping > 0.0 && joint.spring.is_none() {
            return Err(
                "'damping' needs a 'spring'; to slow a plain joint, give its body a 'drag'".into(),
            );
        }
        if has_new_ends {
            self.check_ends(native, joint)?;
        }
        if has_new_ends || matches!(key, Some(Key::X | Key::Y)) {
            joint.poses = joint.anchors.map(|anchor| match anchor.host {
                None => Pose::default(),
                Some(Host::Ball(ball)) => (self.physics.ball_pose(ball).0, 0.0),
                Some(Host::Solid(solid)) => {
                    let Placement { position, angle, .. } = self.physics.placement(solid);
                    (position, angle)
                }
            });
        }
        if has_new_ends {
            joint.zero = joint.poses[0].1 - joint.poses[1].1;
        }
        if key.is_none() || (key == Some(Key::Length) && joint.length.is_none()) {
            joint.measure_span();
        }
        if let (Some(Host::Solid(solid)), true) =
            (joint.anchors[0].host, has_new_ends && native != Native::Link)
        {
            let (outline, unit) =
                (&self.physics.solid_traits(solid).outline, self.board.ball_radius);
            let depth = outline.shapes().first().map_or(0.0, |shape| shape.depth());
            joint.thickness =
                if depth > 0.0 { (1.5 * depth).clamp(0.4 * unit, 1.2 * unit) } else { unit };
            joint.middle =
                Some(Mass::of(outline, 1.0).center).filter(|it| it.is_finite()).unwrap_or_default();
        }
        (state.position, part.home.0) = (joint.home(native), joint.home(native));
        Ok(())
    }

    fn check_ends(&self, native: Native, joint: &Joint) -> Result<(), String> {
        let (name, hosts) = (native.name(), joint.anchors.map(|anchor| anchor.host));
        let body = |host| {
            if let Some(Host::Solid(solid)) = host { self.physics.body_of(solid) } else { None }
        };
        let native_of = |host: Option<Host>| self.native(host?.into());
        // One that is not enabled is no body for now.
        let has_mass = |host| matches!(host, Some(Host::Solid(it)) if self.part(it).is_some_and(Part::has_mass));
        Err(if hosts.into_iter().any(|host| native_of(host).is_some_and(Native::is_joint)) {
            format!("a {name} joins parts and balls, not other joints")
        } else if native != Native::Link && body(hosts[0]).is_none() && !has_mass(hosts[0]) {
            let hint = if native_of(hosts[0]) == Some(Native::Ball) {
                "; for a ball, use a link"
            } else {
                ""
            };
            format!(
                "a {name}'s 'part' must be a peg, wall, polygon, box or arc with a 'mass'{hint}"
            )
        } else if hosts[0].is_some() && hosts[0] == hosts[1] {
            format!("a {name} cannot join a thing to itself")
        } else if body(hosts[0]).is_some() && body(hosts[0]) == body(hosts[1]) {
            format!("a {name} cannot join a body to itself, and these are two parts of one")
        } else if native == Native::Slider && native_of(hosts[1]) == Some(Native::Ball) {
            "a slider's 'to' must be a part, not a ball".into()
        } else {
            return Ok(());
        })
    }

    /// Keeps a hinge's pin where it is now, through a write that fits it again.
    pub(super) fn prepare_joint(&self, slot: usize, joint: &mut Joint, key: Key) {
        if matches!(key, Key::X | Key::Y | Key::Part | Key::To) {
            joint.point = self.physics.joint(slot).anchors[1].to_array().map(Some);
        }
    }

    pub(super) fn get_of_joint(
        &self,
        slot: usize,
        native: Native,
        joint: &Joint,
        key: Key,
    ) -> Value {
        let reading = || self.physics.joint(slot);
        match key {
            Key::Part | Key::From | Key::To => match joint.anchors[usize::from(key == Key::To)] {
                Anchor { host: Some(host), .. } => Value::Thing(host.into()),
                Anchor { offset, .. } if native == Native::Link => Value::Place(offset),
                _ => Value::Nil,
            },
            Key::FromAt | Key::ToAt => match joint.anchors[usize::from(key == Key::ToAt)] {
                Anchor { host: Some(Host::Solid(_)), offset } => Value::Place(offset),
                _ => Value::Nil,
            },
            Key::X | Key::Y => Value::Number(reading().anchors[1][usize::from(key == Key::Y)]),
            Key::Angle if native == Native::Slider => Value::Number(joint.angle),
            Key::Angle | Key::Offset => Value::Number(reading().value),
            Key::Spin | Key::Speed => Value::Number(reading().rate),
            Key::Min | Key::Max => joint.stops[usize::from(key == Key::Max)].into(),
            Key::Motor => joint.motor.into(),
            Key::Strength => joint.strength.into(),
            Key::Spring => joint.spring.into(),
            Key::Damping => Value::Number(joint.damping),
            Key::Length => Value::Number(joint.length()),
            Key::Rope => Value::Bool(joint.rope),
            Key::Thickness => Value::Number(joint.thickness),
            _ => Value::Nil,
        }
    }

    /// Where a part is and how it moves, as reports tell it. A joint stands at its second anchor.
    pub fn motion_of(&self, slot: usize) -> Placement {
        let placement = self.physics.placement(slot);
        match self.part(slot).map(|part| part.native) {
            Some(native) if native.is_joint() => {
                let reading = self.physics.joint(slot);
                let (angle, spin) = if native == Native::Hinge {
                    (reading.value, reading.rate)
                } else {
                    (0.0, 0.0)
                };
                Placement { position: reading.anchors[1], angle, spin, ..placement }
            }
            _ if self.physics.body_of(slot) == Some(slot) => {
                let SolidState { velocity, spin, .. } = self.physics.solid(slot);
                Placement { velocity, spin, ..placement }
            }
            _ => placement,
        }
    }

    /// Fits a joint again as if its source had been changed, and the level loaded again.
    pub(super) fn refit(&mut self, slot: usize, change: impl FnOnce(&mut Joint)) {
        let Some(part) = self.part_mut(slot) else { return };
        let Form::Joint(joint) = &mut part.form else { return };
        change(joint);
        joint.measure_span();
        part.home.0 = joint.home(part.native);
        if let Ok(state) = part.joint_state(slot, None) {
            self.physics.set_joint(slot, state);
        }
    }

    /// Tells the joints of a part, and of all that rides on it, that its home has moved.
    pub(super) fn shift_joints(&mut self, slot: usize, shift: DVec2) {
        let host = Host::Solid(slot);
        for joint in self.physics.joints_of(host).to_vec() {
            self.refit(joint as usize, |joint| {
                let end = usize::from(joint.anchors[1].host == Some(host));
                joint.poses[end].0 += shift;
            });
        }
        for rider in self.physics.riders(host).to_vec() {
            self.shift_joints(rider as usize, shift);
        }
    }

    /// The joints, balls and parts of bodies that are tied to the `seeds`, and those themselves.
    pub(in crate::world) fn mechanism_of(&self, mut seeds: Vec<Thing>) -> BTreeSet<Thing> {
        let mut found: BTreeSet<_> = seeds.iter().copied().collect();
        while let Some(host) = seeds.pop().and_then(Thing::host) {
            let mut next: Vec<_> =
                self.physics.joints_of(host).iter().map(|&it| Host::Solid(it as usize)).collect();
            if let Host::Solid(slot) = host {
                let is_free = |it: &Host| !matches!(*it, Host::Solid(it) if self.physics.body_of(it).is_none());
                let ends =
                    self.part(slot).and_then(Part::joint).into_iter().flat_map(|it| it.anchors);
                let riders = self.physics.riders(host).iter().map(|&it| Host::Solid(it as usize));
                next.extend(ends.filter_map(|it| it.host).chain(riders).filter(is_free));
                next.extend(self.physics.body_of(slot).map(Host::Solid));
            }
            seeds.extend(next.into_iter().map(Thing::from).filter(|&it| found.insert(it)));
        }
        found
    }
}
