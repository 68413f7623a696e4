//! What the tests share: running levels in this process, and running the binary in a folder.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use kugi::{BallReport, Machine, Options, PartReport, Report};
use tempfile::TempDir;

pub fn options(seed: u64) -> Options {
    let mut options = Options::default();
    options.seed = seed;
    options
}

#[track_caller]
pub fn load(level: &str) -> Machine {
    Machine::from_source("test.lua", level, &options(1)).unwrap_or_else(|fault| panic!("{fault}"))
}

/// Runs a machine for `seconds` more. An `assert` that fails in Lua fails the test.
#[track_caller]
pub fn advance(machine: &mut Machine, seconds: f64) -> Report {
    let report = machine.run(seconds).and_then(|()| machine.report());
    report.unwrap_or_else(|fault| panic!("{fault}"))
}

#[track_caller]
pub fn sim(level: &str, seconds: f64) -> Report {
    advance(&mut load(level), seconds)
}

/// The `file:line: message` with which a level fails within `seconds`.
#[track_caller]
pub fn fault(level: &str, seconds: f64) -> String {
    let machine = Machine::from_source("test.lua", level, &options(1));
    let result =
        machine.and_then(|mut machine| machine.run(seconds).and_then(|()| machine.report()));
    result.err().unwrap_or_else(|| panic!("no fault in: {level}")).to_string()
}

#[track_caller]
pub fn ball<'a>(report: &'a Report, name: &str) -> &'a BallReport {
    report.balls.iter().find(|ball| ball.name.as_deref() == Some(name)).expect(name)
}

#[track_caller]
pub fn part<'a>(report: &'a Report, name: &str) -> &'a PartReport {
    report.parts.iter().find(|part| part.name == name).expect(name)
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}

/// Settings for a property test that tries the same `cases` on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}

/// A temporary folder to run the binary in.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Writes a file, and any folders above it.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// The binary, in this folder and with no display.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kugi"));
        command.args(args).current_dir(self.path());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    pub fn kugi(&self, args: &[&str]) -> Ran {
        self.command(args).output().unwrap().into()
    }
}

/// Copies a recording to `film.kugi`, with a higher version of the rules in its first line.
pub fn under_other_rules(folder: &Folder, recording: &Path) {
    let text = std::fs::read_to_string(recording).unwrap();
    folder.write("film.kugi", text.replacen(r#""rules":"#, r#""rules":900"#, 1));
}

/// How a run of the binary ended.
#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code(), out: text(&output.stdout), err: text(&output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, Some(0), "{self:?}");
        self
    }

    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.ok().out).unwrap()
    }
}
