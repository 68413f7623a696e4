//! Runs the small levels in tests/cases through the binary, each under a cap on memory and time.

use std::process::Command;

use crate::support::Ran;

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases");

/// `kugi sim`, killed if it takes over 4 GB or 60 s of the processor, where a shell can see to that.
fn capped_sim(args: &[&str]) -> Ran {
    let kugi = env!("CARGO_BIN_EXE_kugi");
    let mut command = Command::new(if cfg!(unix) { "sh" } else { kugi });
    if cfg!(unix) {
        command.args(["-c", r#"ulimit -v 4194304; ulimit -t 60; exec "$@""#, "sh", kugi]);
    }
    command.arg("sim").args(args).current_dir(CASES).output().unwrap().into()
}

/// Whether a text starts with `file:line: `.
fn is_placed(error: &str) -> bool {
    let line = error.split_once(".lua:").and_then(|(_, rest)| rest.split_once(": "));
    line.is_some_and(|(line, _)| line.parse::<u32>().is_ok())
}

fn run_all(file: &str) {
    let listing = capped_sim(&[file, "--seconds=0"]).ok().out;
    let cases: Vec<Vec<_>> = listing.lines().map(|line| line.split('\t').collect()).collect();
    let (mut ran_any, mut failures) = (false, Vec::new());
    for case in cases {
        let [number, message, name] = case[..] else { continue };
        let ran = capped_sim(&[file, &format!("--set=case={number}")]);
        let as_wanted = match message {
            "" => ran.status == Some(0) && ran.out.starts_with("passed\n"),
            _ => ran.status == Some(1) && is_placed(&ran.err) && ran.err.contains(message),
        };
        ran_any = true;
        if !as_wanted {
            failures.push(format!("{file}, case {number}, {name}: {ran:?}"));
        }
    }
    assert!(ran_any && failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn handles() {
    run_all("handles.lua");
}

#[test]
fn events() {
    run_all("events.lua");
}

#[test]
fn limits() {
    run_all("limits.lua");
}

#[test]
fn heaps() {
    run_all("heaps.lua");
}

#[test]
fn crowds() {
    run_all("crowds.lua");
}
