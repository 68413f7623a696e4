//! What users have stored with a release. None of these fixtures may ever be made again.

use std::path::Path;
use std::rc::Rc;

use super::recording::replay;
use super::*;
use crate::live::Recording;
use crate::live::run_log::Event;
use crate::machine::{Machine, Options};
use crate::rules::Rules;

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/recordings")
}

fn recordings() -> Vec<PathBuf> {
    let paths: Vec<_> = folder().read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(paths.len() >= 28);
    paths
}

/// Whether the system's `pow` is like the one that made power.kugi: glibc's, with FMA.
fn has_like_pow() -> bool {
    let digest = (1..=10_000).map(|i| (f64::from(i) / 41.0).powf(std::hint::black_box(1.7)));
    digest.fold(0u64, |sum, power| sum.wrapping_add(power.to_bits())) == 0x5928_2392_d310_a446
}

#[test]
fn every_recording_replays_to_its_hashes() {
    for path in recordings().iter().filter(|it| !it.ends_with("power.kugi") || has_like_pow()) {
        let report = replay(&std::fs::read(path).unwrap());
        assert!(report.unwrap_or_else(|fault| panic!("{path:?}: {fault}")).time > 0.0);
    }
}

#[test]
fn the_frozen_physics_gives_the_released_hashes_of_random_boards() {
    let board = Recording::open(&folder().join("board1.kugi")).unwrap().run_logs.remove(0).start;
    let rows = include_str!("../../../tests/fixtures/format2-boards.txt").lines().skip(1);
    assert_eq!(rows.clone().count(), 400);
    for row in rows {
        let words: Vec<_> = row.split(' ').collect();
        let params = ["length", "time", "driven"].into_iter().zip(&words[1..]);
        let params = params.map(|(name, value)| (name.into(), value.parse().unwrap())).collect();
        let options = Options { seed: words[0].parse().unwrap(), params };
        let setup = Setup { rules: Rules::Format2, options, ..Setup::default() };
        let mut machine =
            Machine::build(board.sources.clone(), setup, Rc::new(|_| {})).ok().unwrap();
        (0..240).for_each(|_| machine.step());
        assert_eq!(format!("{:016x}", machine.hash()), words[4], "{row}");
    }
}

/// The same level, but with today's bundled scripts in place of the recorded ones.
fn modernised(load: &Load) -> (Sources, Setup) {
    let Load { sources, setup } = load;
    let own = sources.files().filter(|(name, _)| !name.starts_with("(bundled)/"));
    let own = own.map(|(name, content)| (name.clone(), content.clone()));
    let folders = sources.folders().map(Into::into).collect();
    let setup = Setup { rules: Rules::Current, ..setup.clone() };
    (Sources::restored(sources.name().into(), folders, own), setup)
}

#[test]
fn every_recorded_level_runs_under_the_present_rules() {
    for path in recordings() {
        for run_log in Recording::open(&path).unwrap().run_logs {
            let (sources, setup) = modernised(&run_log.start);
            let mut machine = Machine::build(sources, setup, Rc::new(|_| {}))
                .unwrap_or_else(|rejected| panic!("{path:?}: {}", rejected.fault));
            let mut ticks = 0;
            for (tick, event) in run_log.events.iter().take_while(|(tick, _)| *tick <= 1200) {
                for _ in std::mem::replace(&mut ticks, *tick)..*tick {
                    machine.tick().unwrap_or_else(|fault| panic!("{path:?}: {fault}"));
                }
                match event {
                    Event::Command(command) => machine.apply(command),
                    Event::Reload(load) => {
                        let (sources, setup) = modernised(load);
                        machine = (machine.reloaded(sources, setup))
                            .unwrap_or_else(|rejected| panic!("{path:?}: {}", rejected.fault));
                    }
                }
            }
            for _ in ticks..run_log.length.min(1200) {
                machine.tick().unwrap_or_else(|fault| panic!("{path:?}: {fault}"));
            }
            assert!(machine.report().unwrap().time > 0.0, "{path:?}");
        }
    }
}
