//! Running under a ledger, as `odds` and `seek` do.

use super::Machine;
use crate::physics::Event;
use crate::world::Sampling;

impl Machine {
    /// Keeps an account of every ball from now on. The setup must name a trial.
    pub(crate) fn open_ledger(&self, sampling: Sampling) {
        let salt = self.setup.options.seed.rotate_left(32) ^ self.setup.trial.unwrap_or(0);
        self.world_mut().open_ledger(sampling, salt);
        self.close_entry();
    }

    /// Plays an event, and gives the points that it scores to its ball.
    pub(super) fn play_on_account(&self, event: Event) {
        self.world_mut().credit(match event {
            Event::Hit { ball, .. } | Event::Cross { ball, .. } => Some(ball),
            Event::Collide { a, .. } => Some(a),
            Event::Crash { .. } => None,
        });
        self.play(event);
        self.close_entry();
    }

    /// Follows whatever may have scored or made balls.
    pub(super) fn close_entry(&self) {
        let mut world = self.world_mut();
        world.credit(None);
        world.keep_solo();
        if !world.departed.is_empty() {
            drop(world);
            self.script.see_off_departed();
        }
    }

    /// Whether only a ball or the player could make anything happen.
    pub(crate) fn is_idle(&self) -> bool {
        self.script.is_idle() && self.world().is_idle()
    }
}
