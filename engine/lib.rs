//! Kugi: an engine for 2D ball machines, with exact physics and levels in Lua.
//!
//! Load a level into a [`Machine`], run it, and read its [`Report`].
#![warn(missing_docs)]
#![cfg_attr(
    not(feature = "gui"),
    allow(dead_code, unused_imports, reason = "the window's share of the core")
)]

#[cfg(feature = "gui")]
mod app;
#[cfg(not(target_family = "wasm"))]
mod cli;
mod draft;
mod edit;
#[cfg(feature = "gui")]
mod export;
mod fault;
mod frame;
mod legacy;
mod live;
mod machine;
mod media;
mod memory;
mod odds;
mod physics;
#[cfg(test)]
mod reference;
#[cfg(feature = "graphics")]
mod render;
mod rules;
mod script;
#[cfg(feature = "graphics")]
mod sound;
mod sources;
#[cfg(target_family = "wasm")]
mod web;
mod world;

#[cfg(not(target_family = "wasm"))]
#[doc(hidden)]
pub use cli::main as cli_main;
pub use fault::Fault;
pub use machine::{BallReport, Machine, Options, PartReport, Report};
pub use world::Counts;

/// Settings for a property test that tries the same `cases` on every run.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
