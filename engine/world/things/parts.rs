//! Parts as a level sees them: making them, their fields, and removing them.

use std::sync::Arc;

use glam::DVec2;

use super::bodies::Weight;
use super::form::Form;
use super::groups::{get_groups, set_groups};
use super::style::{get_style, is_of_style, set_style};
use super::twins::Twin;
use crate::fault::Origin;
use crate::frame::Style;
use crate::physics::{Host, Path, Role, SolidState, TURNING_LIMIT};
use crate::world::schema::field::{Key, scaled};
use crate::world::schema::kinds::{HEADINGS, Native};
use crate::world::schema::value::{Paint, Value};
use crate::world::{Identity, Thing, World, store};

const PART_LIMIT: usize = 1_000_000;
const COMPLEXITY_LIMIT: usize = 4_000_000;
const LETTERING_LIMIT: usize = 64 << 20;
pub(crate) const MASS_AND_PATH: &str =
    "a part with a 'mass' moves freely, so it cannot have a 'path'";

/// A position and an angle.
pub(in crate::world) type Pose = (DVec2, f64);

#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub score: f64,
    pub native: Native,
    pub enabled: bool,
    pub visible: bool,
    pub solid: bool,
    pub glow: bool,
    /// It is fixed to the view.
    pub screen: bool,
    pub locked: Option<bool>,
    /// It has an `on_click`.
    pub clickable: bool,
    /// A script wants to hear of its hits.
    pub listened_to: bool,
    pub has_path: bool,
    pub identity: Identity,
    /// The native kind's name, or that of a kind defined on it.
    pub kind: Arc<str>,
    pub form: Form,
    pub paint: Paint,
    pub style: Option<Arc<Style>>,
    pub sound: Value,
    /// Where it is with no offset from a path.
    pub(in crate::world) home: Pose,
    /// The offset that its path last gave, while it follows one.
    pub(super) offset: Option<Pose>,
    /// Its path, if the physics can follow that by itself.
    pub(super) native_path: Option<Box<Path>>,
    /// Only if any of it is set.
    pub(super) weight: Option<Box<Weight>>,
    pub(super) twin: Option<Box<Twin>>,
}

pub(super) fn check_turning(field: &str, rate: f64) -> Result<f64, String> {
    let why = || format!("turning limit: '{field}' may give at most 1,000,000 degrees a second");
    Some(rate).filter(|rate| rate.abs() <= TURNING_LIMIT).ok_or_else(why)
}

impl Part {
    /// The name that a pocket counts its balls under.
    pub fn pocket_name(&self) -> Arc<str> {
        self.identity.name.clone().unwrap_or_else(|| self.kind.clone())
    }

    /// Sets a field that the physics knows nothing of, or else hands the value back.
    fn set_plain(&mut self, key: Key, value: Value) -> Option<Value> {
        match (key, value) {
            (Key::Name, name) => self.identity.name = name.to_text(),
            (Key::Tag, tag) => self.identity.tag = tag.to_text(),
            (Key::Color, Value::Paint(paint)) => self.paint = paint,
            (Key::Visible, value) => self.visible = value.is_true(),
            (Key::Glow, value) => self.glow = value.is_true(),
            (Key::Locked, value) => self.locked = (value != Value::Nil).then(|| value.is_true()),
            (Key::Sound, sound) => self.sound = sound,
            (Key::Score, score) => self.score = score.to_f64(),
            (Key::Text | Key::Size | Key::Align | Key::Rate | Key::Count | Key::Spread, value) => {
                self.form.set(key, value);
            }
            (key, value) if is_of_style(key) => set_style(&mut self.style, key, value),
            (_, value) => return Some(value),
        }
        None
    }

    fn set_physical(
        &mut self,
        state: &mut SolidState,
        key: Key,
        value: Value,
    ) -> Result<(), String> {
        let (number, is_car) = (value.to_f64(), self.native == Native::Car);
        let (shift, turn) = self.offset.unwrap_or_default();
        let can_be_body = self.native.can_be_body();
        match key {
            Key::Enabled => self.enabled = value.is_true(),
            _ if let Form::Joint(joint) = &mut self.form => {
                let end = joint.anchors[usize::from(key == Key::ToAt)].host;
                if matches!(key, Key::FromAt | Key::ToAt) && !matches!(end, Some(Host::Solid(_))) {
                    return Err(
                        "'from_at' and 'to_at' are offsets on a part, and this end is not one"
                            .into(),
                    );
                }
                joint.set(key, &value);
            }
            Key::Mass | Key::Inertia | Key::Drag | Key::GravityScale if can_be_body => {
                self.set_weight(key, &value)
            }
            Key::Group | Key::Ignores => set_groups(&mut state.groups, key, value),
            Key::X | Key::Y | Key::Angle if self.native == Native::Shield => {}
            Key::X => (state.position.x, self.home.0.x) = (number, number - shift.x),
            Key::Y => (state.position.y, self.home.0.y) = (number, number - shift.y),
            Key::Angle if is_car && number % 90.0 != 0.0 => {
                return Err(format!("a car's 'angle' must be a multiple of 90, not {number}"));
            }
            Key::Angle => (state.angle, self.home.1) = (number, number - turn),
            Key::Heading => {
                let quarters = HEADINGS.iter().position(|&heading| Value::text(heading) == value);
                state.angle = 90.0 * quarters.unwrap_or(0) as f64;
            }
            Key::Parent => {
                state.host = if let Value::Thing(thing) = value { thing.host() } else { None };
                match (self.native, state.host) {
                    (Native::Car, Some(_)) => {
                        return Err("a car moves freely, so it cannot have a 'parent'".into());
                    }
                    (Native::Shield, None) => {
                        return Err("a shield needs a part or ball to go 'around'".into());
                    }
                    _ => {}
                }
            }
            Key::Vx if is_car || can_be_body => state.velocity.x = number,
            Key::Vy if is_car || can_be_body => state.velocity.y = number,
            Key::Spin => state.spin = check_turning("spin", number)?,
            Key::Motor | Key::Speed => {
                check_turning(if key == Key::Motor { "motor" } else { "speed" }, number)?;
                self.form.set(key, value);
            }
            Key::Solid => self.solid = value.is_true(),
            Key::Screen => self.screen = value.is_true(),
            Key::Restitution => state.restitution = value.number(),
            Key::Friction => state.friction = value.number(),
            Key::Kick => state.kick = number,
            Key::SurfaceSpeed => state.surface_speed = number,
            _ => self.form.set(key, value),
        }
        Ok(())
    }

    fn shape(&self, state: &mut SolidState) {
        self.form.shape(state);
        if self.native.can_be_body() {
            state.freedom = self.freedom();
        }
        state.role = match self.form {
            _ if !self.enabled => Role::Off,
            Form::Region { .. } => Role::Sensor,
            Form::Emitter(_) | Form::Joint(_) => Role::Ghost,
            _ if self.is_scenery() => Role::Ghost,
            _ => Role::Barrier,
        };
    }

    /// Whether it is only there to be seen.
    pub fn is_scenery(&self) -> bool {
        match self.form {
            Form::Label { .. } | Form::Picture { .. } => true,
            Form::Region { .. } | Form::Emitter(_) | Form::Joint(_) => false,
            _ => !self.solid,
        }
    }
}

impl World {
    /// Adds a part with `values`, which have been checked, over its kind's defaults.
    pub fn add_part(
        &mut self,
        native: Native,
        kind: Arc<str>,
        values: Vec<(Key, Value)>,
        origin: Origin,
    ) -> Result<usize, String> {
        if self.parts_by_id.len() >= PART_LIMIT {
            return Err("part limit: a board may hold at most 1,000,000 parts".into());
        }
        let mut part = Part {
            score: 0.0,
            native,
            enabled: true,
            visible: true,
            solid: true,
            glow: false,
            screen: false,
            locked: None,
            clickable: false,
            style: None,
            listened_to: false,
            has_path: false,
            identity: Identity { origin, ..Identity::default() },
            kind,
            form: Form::blank(native, scaled(1.0, self.board.ball_radius)),
            paint: Paint::default(),
            sound: Value::Nil,
            home: Pose::default(),
            offset: None,
            native_path: None,
            weight: None,
            twin: None,
        };
        let restitution = (native == Native::Car).then_some(self.board.restitution);
        let mut state = SolidState { restitution, ..SolidState::default() };
        let defaults = native
            .fields()
            .filter_map(|field| Some((field.key, field.initial_value(self.board.ball_radius)?)));
        for (key, value) in defaults.chain(values) {
            if let Some(value) = part.set_plain(key, value) {
                part.set_physical(&mut state, key, value)?;
            }
        }
        self.complete(&mut part, &mut state, None)?;
        self.bill_checks(&part);
        self.check_host(None, state.host)?;
        self.check_pocket_names(native)?;
        let lettering = self.lettering_with(0, part.form.lettering())?;
        self.add_complexity(0, &state)?;
        self.lettering = lettering;

        let (position, motion) =
            (state.position, [state.velocity.x, state.velocity.y, state.spin, state.angle]);
        let (motion, parent) = (part.joint().map_or(motion, |joint| joint.signature()), state.host);
        let slot = self.physics.add_solid(state);
        self.physics.set_joint(slot, part.joint_state(slot, parent)?);
        let shape = (&part.kind, part.form.points());
        self.enrol(Thing::Part(slot), &mut part.identity, shape, position, motion);
        let (id, name) = (part.identity.id, part.identity.name.take());
        self.parts_by_id.insert(id, slot);
        if native == Native::Emitter {
            self.emitters.insert(id, slot);
        }
        store(&mut self.parts, slot, part);
        self.rename(Thing::Part(slot), name);
        self.effects.forget_pose(Thing::Part(slot));
        self.update_watch(slot);
        self.note_lettering(slot);
        if !self.loading {
            self.lively.insert(id);
        }
        Ok(slot)
    }

    /// Works out and checks all that follows from a part's fields, after `key` has been written or
    /// with `None` when it is new.
    fn complete(
        &self,
        part: &mut Part,
        state: &mut SolidState,
        key: Option<Key>,
    ) -> Result<(), String> {
        if part.screen && !part.is_scenery() {
            return Err(
                "only scenery can be fixed to the 'screen': a label, a picture, or a shape \
                with solid = false"
                    .into(),
            );
        }
        part.shape(state);
        if part.native.can_be_body() {
            self.check_body(part, state, key)?;
        }
        self.fit_joint(part, state, key)?;
        part.joint_state(0, None).map(drop)
    }

    pub(in crate::world) fn remove_part(&mut self, slot: usize) {
        self.see_off(Thing::Part(slot));
        let Some(part) = self.parts.get_mut(slot).and_then(Option::take) else { return };
        self.complexity -= self.physics.solid_traits(slot).outline.complexity();
        self.lettering -= part.form.lettering();
        self.clickable -= usize::from(part.clickable);
        self.physics.remove_solid(slot);
        self.parts_by_id.remove(&part.identity.id);
        self.emitters.remove(&part.identity.id);
        if !self.lively.remove(&part.identity.id) {
            self.effects.scenery = None;
        }
    }

    #[inline]
    pub(in crate::world) fn get_of_part(&self, slot: usize, key: Key) -> Value {
        let Some(part) = self.part(slot) else { return Value::Nil };
        let state = self.physics.solid_traits(slot);
        let pose = || match part.native {
            Native::Shield => {
                let placement = self.physics.placement(slot);
                (placement.position, placement.angle)
            }
            _ => self.physics.local_pose(slot),
        };
        match key {
            Key::Kind => Value::Text(part.kind.clone()),
            Key::Color => Value::Paint(part.paint.clone()),
            Key::Visible => Value::Bool(part.visible),
            Key::Enabled => Value::Bool(part.enabled),
            Key::Locked => part.locked.map_or(Value::Nil, Value::Bool),
            Key::Twin => self.twin(slot).map_or(Value::Nil, |it| Value::Thing(Thing::Part(it.0))),
            _ if is_of_style(key) => get_style(part.style.as_deref(), key),
            _ if let Form::Joint(joint) = &part.form => {
                self.get_of_joint(slot, part.native, joint, key)
            }
            Key::Mass | Key::Inertia | Key::Drag | Key::GravityScale
                if part.native.can_be_body() =>
            {
                part.get_weight(key)
            }
            Key::Vx | Key::Vy | Key::Spin if part.native.can_be_body() => {
                let SolidState { velocity, spin, .. } =
                    self.physics.solid(self.physics.body_of(slot).unwrap_or(slot));
                Value::Number(if key == Key::Spin {
                    spin
                } else {
                    velocity[usize::from(key == Key::Vy)]
                })
            }
            Key::Group | Key::Ignores => get_groups(state.groups.as_deref(), key),
            Key::X => Value::Number(pose().0.x),
            Key::Y => Value::Number(pose().0.y),
            Key::Angle => Value::Number(pose().1),
            Key::Heading => {
                Value::text(HEADINGS[(state.angle / 90.0).rem_euclid(4.0) as usize % 4])
            }
            Key::Parent => state.host.map_or(Value::Nil, |host| Value::Thing(host.into())),
            Key::Vx if part.native == Native::Car => Value::Number(state.velocity.x),
            Key::Vy if part.native == Native::Car => Value::Number(state.velocity.y),
            Key::Spin => Value::Number(self.physics.spin(slot)),
            Key::Glow => Value::Bool(part.glow),
            Key::Solid => Value::Bool(part.solid),
            Key::Screen => Value::Bool(part.screen),
            Key::Sound => part.sound.clone(),
            Key::Score => Value::Count(part.score),
            Key::Hits => Value::Count(self.physics.hits(slot) as f64),
            Key::Restitution => state.restitution.into(),
            Key::Friction => state.friction.into(),
            Key::Kick => Value::Number(state.kick),
            Key::SurfaceSpeed => Value::Number(state.surface_speed),
            _ => part.form.get(key),
        }
    }

    pub(in crate::world) fn set_of_part(
        &mut self,
        slot: usize,
        key: Key,
        value: Value,
    ) -> Result<(), String> {
        // These mean something even with the value that they read: it stops following another.
        let pins = matches!(key, Key::Skid | Key::Width | Key::Height);
        if self.get_of_part(slot, key) == value && !pins {
            return Ok(());
        }
        if let (Key::Text, Value::Text(text), Some(part)) = (key, &value, self.part(slot)) {
            self.lettering = self.lettering_with(part.form.lettering(), text.len())?;
        }
        let Some(part) = self.part_mut(slot) else { return Ok(()) };
        if part.native == Native::Shield && matches!(key, Key::X | Key::Y | Key::Angle) {
            return Err(
                "a shield's 'x', 'y' and 'angle' follow from its orbit; write 'distance' or 'phase'"
                    .into(),
            );
        }
        let Some(value) = part.set_plain(key, value) else {
            match key {
                Key::Score => self.update_watch(slot),
                Key::Sound | Key::Locked => {}
                Key::Text | Key::Font => self.note_lettering(slot),
                _ => self.liven(slot, false),
            }
            return Ok(());
        };
        // Changed on a copy, so that an error leaves the part as it was.
        let (mut part, mut state) = (part.clone(), self.physics.solid(slot));
        part.update_offset(self.physics.now());
        let (old_complexity, old_state) = (state.outline.complexity(), state.clone());
        self.physics.add_effort(4 + old_complexity as u64 / 4);
        if let (Key::Speed, Form::Shield { orbit, .. }) = (key, &mut part.form) {
            orbit.phase += (orbit.speed - value.to_f64()) * self.physics.now();
        }
        if let Form::Joint(joint) = &mut part.form {
            self.prepare_joint(slot, joint, key);
        }
        part.set_physical(&mut state, key, value)?;
        if matches!(key, Key::Mass | Key::Points | Key::Part | Key::To) {
            self.bill_checks(&part);
        }
        self.complete(&mut part, &mut state, Some(key))?;
        if key == Key::Parent {
            self.physics.add_effort(self.family_size(slot) as u64);
            self.check_host(Some(slot), state.host)?;
        }
        self.add_complexity(old_complexity, &state)?;
        if matches!(key, Key::Enabled | Key::Heading) {
            self.effects.forget_pose(Thing::Part(slot));
        }
        if key == Key::Mass && part.has_mass() && part.has_path {
            return Err(MASS_AND_PATH.into());
        }
        let (stops, joint) = (!part.enabled, part.joint_state(slot, state.host)?);
        self.parts[slot] = Some(part);
        if pins && state == old_state {
            return Ok(());
        }
        self.physics.set_solid(slot, state);
        self.physics.set_joint(slot, joint);
        if stops {
            self.leave_path(slot);
        } else if key == Key::Enabled {
            self.await_path(slot);
        }
        self.liven(slot, true);
        Ok(())
    }

    /// Notes which callbacks a part has.
    pub fn listen_to(&mut self, slot: usize, listened_to: bool, has_path: bool) {
        if let Some(part) = self.part_mut(slot) {
            (part.listened_to, part.has_path) = (listened_to, has_path);
            self.update_watch(slot);
        }
    }

    fn update_watch(&mut self, slot: usize) {
        let watched = self.part(slot).is_some_and(|part| part.listened_to || part.score != 0.0);
        self.physics.set_watched(slot, watched);
    }

    /// Takes a part that changes out of the scenery, and perhaps what rides on it too.
    pub(super) fn liven(&mut self, slot: usize, with_riders: bool) {
        let Some(id) = self.part(slot).map(|part| part.identity.id).filter(|_| !self.loading)
        else {
            return;
        };
        self.physics.add_effort(1);
        if self.lively.insert(id) {
            self.effects.scenery = None;
        }
        for index in 0..if with_riders { self.physics.riders(Host::Solid(slot)).len() } else { 0 } {
            self.liven(self.physics.riders(Host::Solid(slot))[index] as usize, true);
        }
    }

    fn add_complexity(&mut self, old: usize, state: &SolidState) -> Result<(), String> {
        let total = self.complexity - old + state.outline.complexity();
        if total > COMPLEXITY_LIMIT {
            return Err(
                "point limit: the parts of a board may have at most 4,000,000 points in all".into(),
            );
        }
        self.complexity = total;
        Ok(())
    }

    /// The bytes in all labels, once one of them has gone from `old` to `new`.
    fn lettering_with(&self, old: usize, new: usize) -> Result<usize, String> {
        let total = Some(self.lettering - old + new).filter(|&total| total <= LETTERING_LIMIT);
        total.ok_or_else(|| "text limit: the labels of a board may hold at most 64 MB".into())
    }

    /// Counts are kept by name for good, so a pocket that is renamed for each ball would fill memory.
    pub(in crate::world) fn check_pocket_names(&self, native: Native) -> Result<(), String> {
        if native == Native::Pocket && self.pockets.len() >= PART_LIMIT {
            return Err("pocket limit: balls may be counted under at most 1,000,000 names".into());
        }
        Ok(())
    }
}
