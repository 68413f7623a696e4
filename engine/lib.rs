//! Kugi: an engine for 2D ball machines.

#[cfg(feature = "gui")]
mod export;
mod edit;
mod fault;
mod frame;
mod physics;
#[cfg(feature = "gui")]
mod render;
mod script;
#[cfg(feature = "gui")]
mod sound;
mod sources;
mod world;

pub use fault::Fault;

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
