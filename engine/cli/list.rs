//! `kugi list`: names the bundled machines.

use super::{Outcome, output};
use crate::sources::machine_summaries;

pub(super) fn run() -> Outcome {
    for (name, summary) in machine_summaries() {
        output::line(&format!("{name:<10} {summary}"));
    }
    Ok(())
}
