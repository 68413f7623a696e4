//! The window of `run`, `play` and `replay`.

use super::{Failure, Outcome};
use crate::app::{Display, Mode, Unavailable};
use crate::live::Live;

pub(super) struct Window(Display, Mode);

impl Window {
    /// The inner error says why there is none, which is not a failure.
    pub fn connect() -> Result<Result<Self, &'static str>, Failure> {
        match Display::connect() {
            Ok(display) => Ok(Ok(Self(display, Mode::Workshop))),
            Err(Unavailable::NoDisplay) => Ok(Err("there is no display")),
            Err(Unavailable::Missing(message)) => Err(Failure::Fault(message)),
        }
    }

    pub fn give_to_players(&mut self, fullscreen: bool) {
        self.1 = Mode::Play { fullscreen };
    }

    /// Returns when the run has ended, or the window has failed.
    pub fn show(self, live: &Live) -> Outcome {
        self.0.show(live, self.1).map_err(Failure::Fault)
    }
}
