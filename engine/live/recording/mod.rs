//! Recordings: one JSON value a line, only ever appended, so that a killed run loses little.

mod read;
mod write;

use serde::{Deserialize, Serialize};

use crate::machine::Setup;
use crate::sources::Sources;
use crate::world::Command;
pub(crate) use read::Recording;
pub(super) use write::Recorder;

const FORMAT: u64 = 2;
/// The first line begins with this, in every format.
const MAGIC: &str = r#"{"kugi":"recording""#;

#[derive(Deserialize)]
struct Header {
    format: u64,
    /// The version of kugi that wrote it.
    #[serde(default)]
    engine: String,
}

/// Every line after the first. `tick` counts the ticks since the last start.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Line {
    /// Without `sources`, it has those of the last start or reload.
    Start {
        setup: Setup,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        sources: Option<Sources>,
    },
    Reload {
        tick: u64,
        setup: Setup,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        sources: Option<Sources>,
    },
    /// More files of the last start or reload.
    Files(Sources),
    Input {
        tick: u64,
        command: Command,
    },
    Check {
        tick: u64,
        hash: String,
    },
    /// What came after this tick and its lines no longer counts.
    Rewind {
        tick: u64,
    },
    End {
        tick: u64,
        hash: String,
    },
}
