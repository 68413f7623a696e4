//! Reading a recording, which may be cut short, damaged or made by a stranger.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use super::wire::{self, FORMAT, Header, Line, MAGIC};
use crate::fault::{Fault, Origin};
use crate::live::run_log::{Event, Load, RunLog};
use crate::machine::Setup;
use crate::rules::{self, Rules};

/// Lines are never further apart, so a small file cannot ask for a long run.
const LONGEST_GAP: u64 = 120;
const LONGEST_LINE: u64 = 2 << 30;
const LONGEST_HEADER: u64 = 1000;

pub(crate) struct Recording {
    pub(in crate::live) origin: Origin,
    /// The version of kugi that wrote it.
    pub(in crate::live) engine: String,
    /// At least one.
    pub(in crate::live) run_logs: Vec<RunLog>,
    /// The run ended, and was not killed.
    pub finished: bool,
}

impl Recording {
    /// Whether a file begins as a recording does, whatever its name, or is a damaged one: it is named
    /// `.kugi`, and opens with a brace as no Lua can.
    pub fn is_at(path: &Path) -> bool {
        let mut start = [0; MAGIC.len()];
        // Reading from a pipe would take away what is read.
        let is_read =
            path.is_file() && File::open(path).and_then(|mut it| it.read(&mut start)).is_ok();
        let is_named = path.extension().is_some_and(|it| it == "kugi");
        let opens = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&start).starts_with(b"{");
        is_read && (start == MAGIC.as_bytes() || (is_named && opens))
    }

    pub fn open(path: &Path) -> Result<Self, Fault> {
        let origin = Origin::new(path.to_string_lossy(), 0);
        let file = File::open(path).map_err(|error| unreadable(&origin, &error))?;
        Self::read(origin, BufReader::new(file))
    }

    pub(in crate::live) fn read(origin: Origin, mut input: impl BufRead) -> Result<Self, Fault> {
        let mut next_line = |limit| {
            let mut bytes = Vec::new();
            let read = input.by_ref().take(limit).read_until(b'\n', &mut bytes);
            read.map(|_| bytes).map_err(|error| unreadable(&origin, &error))
        };
        let (rules, engine) =
            header(&next_line(LONGEST_HEADER)?).map_err(|why| origin.fault(why))?;
        let mut recording =
            Self { origin: origin.clone(), engine, run_logs: Vec::new(), finished: false };
        for number in 2..u32::MAX {
            let bytes = next_line(LONGEST_LINE)?;
            let is_last = !bytes.ends_with(b"\n") && (bytes.len() as u64) < LONGEST_LINE;
            let added = match serde_json::from_slice(&bytes) {
                Ok(line) => recording.add(line),
                Err(error) if error.is_eof() && is_last => break,
                Err(_) if bytes.trim_ascii().is_empty() => Ok(()),
                Err(error) => Err(without_place(&error)),
            };
            added.map_err(|why| {
                let place = Origin { line: number, ..origin.clone() };
                place.fault(format!("the recording is damaged: {why}"))
            })?;
        }
        if recording.run_logs.is_empty() {
            return Err(origin.fault("the recording is cut off before the end of its level"));
        }
        recording.each_setup(|setup| setup.rules = rules);
        Ok(recording)
    }

    /// In ticks, over all its restarts.
    pub fn length(&self) -> u64 {
        self.run_logs.iter().map(|run_log| run_log.length).sum()
    }

    /// Has the replay keep what frames and sounds need.
    pub fn show(&mut self) {
        self.each_setup(|setup| setup.shown = true);
    }

    pub fn set_threads(&mut self, threads: usize) {
        self.each_setup(|setup| setup.threads = threads);
    }

    fn each_setup(&mut self, change: impl Fn(&mut Setup)) {
        for run_log in &mut self.run_logs {
            change(&mut run_log.start.setup);
            for (_, event) in &mut run_log.events {
                if let Event::Reload(load) = event {
                    change(&mut load.setup);
                }
            }
        }
    }

    fn add(&mut self, line: Line) -> Result<(), String> {
        if self.finished {
            return Err("it goes on after its end".into());
        }
        match line {
            Line::Start { setup, sources } => {
                let start = self.load(setup, sources)?;
                self.run_logs.push(RunLog::new(start));
            }
            Line::Reload { tick, setup, sources } => {
                let load = self.load(setup, sources)?;
                self.add_event(tick, Event::Reload(Box::new(load)))?;
            }
            Line::Files(files) => self.run_log()?.last_load().sources.absorb(&files.restore(None)),
            Line::Input { tick, command } => {
                self.add_event(tick, Event::Command(command.into()))?
            }
            Line::Check { tick, hash } => self.add_hash(tick, &hash)?,
            Line::Rewind { tick } => self.reach(tick)?.cut(tick),
            Line::End { tick, hash } => {
                self.add_hash(tick, &hash)?;
                self.finished = true;
            }
        }
        Ok(())
    }

    fn run_log(&mut self) -> Result<&mut RunLog, String> {
        self.run_logs.last_mut().ok_or_else(|| "it does not begin with a level".into())
    }

    fn load(&mut self, setup: wire::Setup, sources: Option<wire::Sources>) -> Result<Load, String> {
        let setup = Setup::from(setup);
        if !setup.unsaved.iter().all(|adjust| adjust.is_sane()) {
            return Err("a part is moved out of range".into());
        }
        let sources = match sources {
            Some(sources) => {
                sources.restore(self.run_logs.last_mut().map(|it| &it.last_load().sources))
            }
            None => self.run_log()?.last_load().sources.clone(),
        };
        Ok(Load { sources, setup })
    }

    /// The last run, if it can have got as far as this tick.
    fn reach(&mut self, tick: u64) -> Result<&mut RunLog, String> {
        let run_log = self.run_log()?;
        if tick > run_log.length + LONGEST_GAP {
            return Err(format!("it jumps from tick {} to {tick}", run_log.length));
        }
        Ok(run_log)
    }

    fn add_event(&mut self, tick: u64, event: Event) -> Result<(), String> {
        let run_log = self.reach(tick)?;
        if tick < run_log.length {
            return Err(format!("it goes back from tick {} to {tick}", run_log.length));
        }
        run_log.events.push((tick, event));
        run_log.length = tick;
        Ok(())
    }

    fn add_hash(&mut self, tick: u64, hash: &str) -> Result<(), String> {
        let hash = u64::from_str_radix(hash, 16).map_err(|_| "a hash is not hexadecimal")?;
        self.add_event(tick, Event::Hash(hash))
    }
}

/// Reads the first line for the rules to play by, and the version of kugi that wrote it.
fn header(line: &[u8]) -> Result<(Rules, String), String> {
    if !line.starts_with(MAGIC.as_bytes()) {
        return Err("this is not a recording; `kugi run --record FILE` makes one".into());
    }
    let Header { format, engine, rules } = serde_json::from_slice(line).map_err(|error| {
        format!("the recording's first line is damaged: {}", without_place(&error))
    })?;
    match (format, rules) {
        (1, _) => Ok((Rules::Format1, engine)),
        (2, _) => Ok((Rules::Format2, engine)),
        (FORMAT, Some(rules::VERSION)) => Ok((Rules::Current, engine)),
        (FORMAT, Some(other)) => Err(format!(
            "the recording was made under version {other} of the rules, and this kugi has version \
             {}, so it would not play the same. Replay it with the build of kugi {engine} that made it",
            rules::VERSION
        )),
        (FORMAT, None) => Err("the recording is damaged: its first line names no rules".into()),
        (0, _) => Err("the recording is damaged: there is no format 0".into()),
        _ => Err(format!(
            "the recording has format {format}, from kugi {engine}, and this kugi reads up to \
             {FORMAT}. It needs a newer kugi"
        )),
    }
}

/// The parser counts lines within the one that it was given, and may quote all of it.
fn without_place(error: &serde_json::Error) -> String {
    let text = error.to_string();
    text.rsplit_once(" at line ").map_or(&*text, |(why, _)| why).chars().take(200).collect()
}

fn unreadable(origin: &Origin, error: &io::Error) -> Fault {
    match error.kind() {
        io::ErrorKind::NotFound => origin.fault("no such file"),
        _ => origin.fault(format!("cannot be read: {error}")),
    }
}
