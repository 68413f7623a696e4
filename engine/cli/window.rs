//! The window of `run` and `replay`.

use super::{Failure, Outcome};
use crate::app::{Display, Unavailable};
use crate::live::Live;

pub(super) struct Window(Display);

impl Window {
    /// The inner error says why there is none, which is not a failure.
    pub fn connect() -> Result<Result<Self, &'static str>, Failure> {
        match Display::connect() {
            Ok(display) => Ok(Ok(Self(display))),
            Err(Unavailable::NoDisplay) => Ok(Err("there is no display")),
            Err(Unavailable::Missing(message)) => Err(Failure::Fault(message)),
        }
    }

    /// Returns when the run has ended, or the window has failed.
    pub fn show(self, live: &Live) -> Outcome {
        self.0.show(live).map_err(Failure::Fault)
    }
}
