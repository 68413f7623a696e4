//! Stands in for `plot` in a build with no graphics.

use std::path::Path;

use super::{Failure, Outcome};
use crate::machine::Machine;
use crate::odds::{Heat, Odds, Sweep};

pub(super) enum Plot {}

impl Plot {
    pub fn prepare(out: &Path) -> Result<Self, Failure> {
        Err(super::render::no_graphics(out))
    }

    pub fn board(self, _: &Machine, _: &Odds, _: &Heat, _: &str) -> Outcome {
        match self {}
    }

    pub fn sweep(self, _: &Machine, _: &Sweep, _: &str) -> Outcome {
        match self {}
    }
}
