//! Random calls from every callback, made by tests/cases/fuzz.lua.

use kugi::{Counts, Machine};

use crate::support::options;

/// A flipper checks what was written to it only when it next moves, outside the writer's `pcall`.
const FLIPPER_CHECKS: &[&str] =
    &["flipper: 'length' must be more than 0", "flipper: 'speed' must be more than 0"];
/// What parts that move at 10¹⁵, or balls that far outgrow their box, run into.
const LIMITS: &[&str] = &["speed limit", "event limit", "work limit"];

/// Returns how many calls went through, and the hash.
fn fuzz(seed: u64, wild: bool) -> (u64, String) {
    let mut options = options(seed);
    options.params.insert("wild".into(), wild.into());
    let is_excused = |fault: &kugi::Fault| {
        let says = |starts: &[&str]| starts.iter().any(|start| fault.message().starts_with(start));
        says(FLIPPER_CHECKS) || (wild && says(LIMITS))
    };
    let mut machine =
        match Machine::from_source("fuzz.lua", include_str!("../cases/fuzz.lua"), &options) {
            Ok(machine) => machine,
            Err(fault) if is_excused(&fault) => return (0, fault.to_string()),
            Err(fault) => panic!("seed {seed}: {fault}"),
        };
    for fault in (0..120).filter_map(|_| machine.tick().err()) {
        assert!(is_excused(&fault), "seed {seed}: {fault}");
    }
    let report = machine.report().unwrap();
    let Counts { spawned, live, pocketed, lost, removed, .. } = report.counts;
    assert_eq!(spawned, live + pocketed + lost + removed, "seed {seed}");
    assert_eq!(live, report.balls.len() as u64, "seed {seed}");
    assert_eq!(pocketed, report.pockets.values().sum::<u64>(), "seed {seed}");
    (report.state["done"].as_u64().unwrap(), report.hash)
}

#[test]
fn random_calls_keep_the_books_and_repeat_exactly() {
    let runs: Vec<_> = (1..=20).map(|seed| fuzz(seed, false)).collect();
    assert!(runs.iter().map(|(done, _)| done).sum::<u64>() > 2000);
    assert_eq!(fuzz(1, false), runs[0]);
}

#[test]
fn so_do_calls_with_numbers_at_the_ends_of_their_range() {
    assert!((1..=20).map(|seed| fuzz(seed, true).0).sum::<u64>() > 2000);
}
