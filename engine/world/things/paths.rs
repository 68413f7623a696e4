//! A part's home, and the offsets from it that its path gives.

use glam::DVec2;

use super::parts::{Pose, check_turning};
use crate::physics::{Freedom, Host, SolidState, TICKS_PER_SECOND};
use crate::world::schema::kinds::Native;
use crate::world::{Thing, World};

impl World {
    /// Whether a part has been put on its path, so that the next offset is a sweep.
    pub fn is_on_path(&self, slot: usize) -> bool {
        self.part(slot).is_some_and(|part| part.offset.is_some())
    }

    /// Sweeps a part to an offset from its home over the coming tick. The first only places it.
    pub fn follow_path(&mut self, slot: usize, (shift, turn): Pose) -> Result<(), String> {
        let Some(part) = self.part_mut(slot).filter(|part| part.enabled) else { return Ok(()) };
        check_turning("path", part.offset.map_or(0.0, |old| (turn - old.1) * TICKS_PER_SECOND))?;
        let (home, before) = (part.home, part.offset.replace((shift, turn)));
        let state = self.physics.solid_traits(slot);
        // A spinner's own turning adds to its path's.
        let turns_by_itself = state.spin != 0.0 || state.freedom != Freedom::Fixed;
        if let Some((shifted, turned)) = before {
            let start = (home.0 + shifted, (!turns_by_itself).then_some(home.1 + turned));
            self.physics.drive(slot, start, shift - shifted, turn - turned);
            return Ok(());
        }
        let mut state = self.physics.solid(slot);
        state.position = home.0 + shift;
        if !turns_by_itself {
            state.angle = home.1 + turn;
        }
        let start = (state.position, None);
        self.physics.set_solid(slot, state);
        self.physics.drive(slot, start, DVec2::ZERO, 0.0);
        self.effects.forget_pose(Thing::Part(slot));
        self.liven(slot, true);
        Ok(())
    }

    /// Leaves a part where its path has brought it.
    pub fn leave_path(&mut self, slot: usize) {
        if self.part_mut(slot).and_then(|part| part.offset.take()).is_some() {
            self.physics.stop_driving(slot);
        }
    }

    /// Moves a part's home, and the part with it.
    pub(in crate::world) fn move_home(&mut self, slot: usize, home: DVec2) {
        let Some(part) = self.part_mut(slot).filter(|part| part.native != Native::Shield) else {
            return;
        };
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
