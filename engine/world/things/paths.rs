//! A part's home, and the offsets from it that its path gives.

use glam::DVec2;

use super::parts::{Part, Pose, check_turning};
use crate::physics::{Freedom, Host, Path, SolidState, TICKS_PER_SECOND};
use crate::world::schema::field::Key;
use crate::world::schema::kinds::Native;
use crate::world::schema::value::Value;
use crate::world::{Thing, World};

impl Part {
    /// Brings its offset up to date, if it is on a native path.
    pub(super) fn update_offset(&mut self, now: f64) {
        self.offset = self.offset_at(now);
    }

    pub(in crate::world) fn offset_at(&self, now: f64) -> Option<Pose> {
        let native = self.native_path.as_ref().map(|path| path.at(now));
        self.offset.map(|offset| native.map_or(offset, |now| (now.shift, now.turn)))
    }
}

impl World {
    /// Whether a part has been put on its path, so that the next offset is a sweep.
    pub fn is_on_path(&self, slot: usize) -> bool {
        self.part(slot).is_some_and(|part| part.offset.is_some())
    }

    /// Sweeps a part to an offset from its home over the coming tick. The first only places it.
    pub fn follow_path(&mut self, slot: usize, (shift, turn): Pose) -> Result<(), String> {
        let Some(part) = self.part_mut(slot).filter(|part| part.enabled) else { return Ok(()) };
        check_turning("path", part.offset.map_or(0.0, |old| (turn - old.1) * TICKS_PER_SECOND))?;
        let Some((shifted, turned)) = part.offset.replace((shift, turn)) else {
            let (home, _) = self.place_on_path(slot, (shift, turn));
            self.physics.drive(slot, (home + shift, None), DVec2::ZERO, 0.0);
            return Ok(());
        };
        let (home, angle) = self.start_of_path(slot);
        let start = (home + shifted, angle.map(|angle| angle + turned));
        self.physics.drive(slot, start, shift - shifted, turn - turned);
        Ok(())
    }

    /// A part's home. A spinner's own turning adds to its path's, so its angle is left out.
    fn start_of_path(&self, slot: usize) -> (DVec2, Option<f64>) {
        let state = self.physics.solid_traits(slot);
        let (position, angle) = self.part(slot).map(|part| part.home).unwrap_or_default();
        (position, (state.spin == 0.0 && state.freedom == Freedom::Fixed).then_some(angle))
    }

    /// Puts a part at an offset from its home, which it returns.
    fn place_on_path(&mut self, slot: usize, offset: Pose) -> (DVec2, Option<f64>) {
        if let Some(part) = self.part_mut(slot) {
            part.offset = Some(offset);
        }
        let (home, mut state) = (self.start_of_path(slot), self.physics.solid(slot));
        state.position = home.0 + offset.0;
        state.angle = home.1.map_or(state.angle, |angle| angle + offset.1);
        self.physics.set_solid(slot, state);
        self.effects.forget_pose(Thing::Part(slot));
        self.liven(slot, true);
        home
    }

    /// Puts a part that has yet to start on its path where its predecessor had got to, moving
    /// as that did.
    pub(in crate::world) fn resume_path(&mut self, slot: usize, offset: Pose, sweep: Option<Pose>) {
        if self.part(slot).is_some_and(|part| part.has_path && part.enabled) {
            let (home, _) = self.place_on_path(slot, offset);
            let is_in_lua = self.part(slot).is_some_and(|part| part.native_path.is_none());
            if let Some((shift, turn)) = sweep.filter(|_| is_in_lua) {
                self.physics.drive(slot, (home + offset.0, None), shift, turn);
            }
            self.part_mut(slot).and_then(|part| part.offset.take());
        }
    }

    /// As [`Self::get`], but with no offset from a path.
    pub fn get_at_home(&self, thing: Thing, key: Key) -> Value {
        let part = if let Thing::Part(slot) = thing { self.part(slot) } else { None };
        match (part.filter(|part| part.has_path && part.native != Native::Shield), key) {
            (Some(part), Key::X) => Value::Number(part.home.0.x),
            (Some(part), Key::Y) => Value::Number(part.home.0.y),
            (Some(part), Key::Angle) => Value::Number(part.home.1),
            _ => self.get(thing, key),
        }
    }

    /// Gives a part a path that the physics follows by itself, or takes it away.
    pub fn set_native_path(&mut self, slot: usize, path: Option<Path>) {
        if let Some(part) = self.part_mut(slot) {
            part.native_path = path.map(Box::new);
            self.await_path(slot);
        }
    }

    /// Has a part start on its native path, if it has one, when paths are next followed.
    pub(super) fn await_path(&mut self, slot: usize) {
        if let Some(part) = self.part(slot).filter(|part| part.native_path.is_some()) {
            self.awaiting_paths.insert(part.identity.id, slot);
        }
    }

    #[inline]
    pub fn has_awaiting_paths(&self) -> bool {
        !self.awaiting_paths.is_empty()
    }

    /// Puts the parts that are new to their native paths in place, and sets them going.
    pub fn start_native_paths(&mut self) {
        while let Some((_, slot)) = self.awaiting_paths.pop_first() {
            let part = self.part(slot).filter(|part| part.enabled && part.offset.is_none());
            if let Some(path) = part.and_then(|part| part.native_path.clone()) {
                let offset = path.at(self.physics.now());
                let home = self.place_on_path(slot, (offset.shift, offset.turn));
                self.physics.set_path(slot, *path, home);
            }
        }
    }

    /// Leaves a part where its path has brought it.
    pub fn leave_path(&mut self, slot: usize) {
        if self.part_mut(slot).and_then(|part| part.offset.take()).is_some() {
            self.physics.stop_driving(slot);
        }
    }

    /// Moves a part's home, and the part with it.
    pub(in crate::world) fn move_home(&mut self, slot: usize, home: DVec2) {
        let now = self.physics.now();
        let Some(part) = self.part_mut(slot).filter(|part| part.native != Native::Shield) else {
            return;
        };
        part.update_offset(now);
        if part.native.is_joint() {
            return self.refit(slot, |joint| joint.point = home.to_array().map(Some));
        }
        let (shift, angle) = (home - std::mem::replace(&mut part.home.0, home), part.home.1);
        let (position, has_mass) = (home + part.offset.unwrap_or_default().0, part.has_mass());
        let mut state = SolidState { position, ..self.physics.solid(slot) };
        if has_mass {
            (state.velocity, state.spin) = (DVec2::ZERO, 0.0);
            state.angle =
                if self.physics.is_jointed(Host::Solid(slot)) { angle } else { state.angle };
        }
        self.physics.set_solid(slot, state);
        self.shift_joints(slot, self.rotation_of_home(slot).rotate(shift));
        self.effects.forget_pose(Thing::Part(slot));
        self.liven(slot, true);
    }
}
