//! Stands in for the window in a build without graphics.

use super::{Failure, Outcome};
use crate::live::Live;

pub(super) enum Window {}

impl Window {
    /// The inner error says why there is none, which is not a failure.
    pub fn connect() -> Result<Result<Self, &'static str>, Failure> {
        Ok(Err("this kugi was built without graphics"))
    }

    pub fn give_to_players(&mut self, _: bool) {}

    /// Returns when the run has ended, or the window has failed.
    pub fn show(self, _: &Live) -> Outcome {
        match self {}
    }
}
