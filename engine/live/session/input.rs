//! Keeping the level's view of the keys and the pointer in step with the user's.

use std::collections::BTreeSet;

use glam::DVec2;

use super::Session;
use crate::frame::Press;
use crate::world::Command;

/// As they are now. A machine that was restarted or taken back may believe otherwise.
#[derive(Default)]
pub(super) struct Input {
    keys: BTreeSet<String>,
    pub pointer: Option<DVec2>,
}

impl Session {
    pub(super) fn press_key(&mut self, key: String, down: bool) {
        if down {
            self.input.keys.insert(key);
        } else {
            self.input.keys.remove(&key);
        }
        // At once, so that a tap between two ticks is not lost.
        self.sync_input();
    }

    pub(super) fn release_keys(&mut self) {
        self.input.keys.clear();
        self.sync_input();
    }

    /// Looking at the past, with keys held or the mouse moving, leaves its future alone.
    pub(super) fn sync_input(&mut self) {
        if self.past.is_some() || self.run.is_replay() || !self.run.goes_on() {
            return;
        }
        let known = self.run.machine().world().input.clone();
        if known.pointer != self.input.pointer {
            self.run.apply(Command::Pointer(self.input.pointer));
        }
        for key in self.input.keys.symmetric_difference(&known.keys_down) {
            self.run.apply(Command::Key { key: key.clone(), down: self.input.keys.contains(key) });
            self.stale = true;
        }
    }

    pub(super) fn click(&mut self, press: &Press) {
        self.leave_past();
        let command = self.run.machine().world().click(press);
        self.command(command);
    }

    /// Changes the world at the moment that is shown.
    pub(super) fn command(&mut self, command: Command) {
        self.leave_past();
        self.sync_input();
        if let Command::Click(at) = command {
            self.input.pointer = Some(at);
        }
        self.run.apply(command);
        (self.stale, self.changed) = (true, true);
    }
}
