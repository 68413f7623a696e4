//! Reading a recording, which may be cut short, damaged or made by a stranger.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde_json::value::RawValue;

use super::checks::Checks;
use super::lines::{Cursor, Lines, Span, unreadable, without_place};
use super::wire::{self, FORMAT, Header, Headline, Line, MAGIC};
use crate::fault::{Fault, Origin};
use crate::live::run_log::{Event, Load, RunLog};
use crate::machine::{Report, Setup};
use crate::rules::{self, Rules};

/// Lines are never further apart, so a small file cannot ask for a long run.
const LONGEST_GAP: u64 = 120;
const LONGEST_HEADER: u64 = 1000;

/// The levels and input of a recording. Its hashes and film stay in the file until they are wanted.
pub(crate) struct Recording {
    pub origin: Origin,
    /// The version of kugi that wrote it.
    pub engine: String,
    /// It was made under rules that this kugi lacks, so only its film can play.
    pub needs_film: bool,
    pub has_film: bool,
    /// At least one.
    pub(in crate::live) run_logs: Vec<RunLog>,
    /// The run ended, and was not killed.
    pub finished: bool,
    /// The level ended it.
    pub stopped: bool,
    /// Kept only if it needs its film.
    report: Option<Box<RawValue>>,
    lines: Lines,
    /// Where each run is in the file.
    spans: Vec<Vec<Span>>,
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
        if path.is_file() { Self::of_file(origin, file) } else { Self::read(origin, file) }
    }

    /// Takes what can be read only once, such as a pipe.
    pub(in crate::live) fn read(origin: Origin, mut input: impl Read) -> Result<Self, Fault> {
        let mut copy = || {
            let (mut file, mut start) = (tempfile::tempfile()?, Vec::new());
            input.by_ref().take(MAGIC.len() as u64).read_to_end(&mut start)?;
            let rest = if start == MAGIC.as_bytes() { u64::MAX } else { 0 };
            io::copy(&mut start.chain(input.by_ref().take(rest)), &mut file).map(|_| file)
        };
        let file = copy().map_err(|error| unreadable(&origin, &error))?;
        Self::of_file(origin, file)
    }

    fn of_file(origin: Origin, file: File) -> Result<Self, Fault> {
        let mut lines = Lines::new(origin.clone(), file);
        let (rules, engine) =
            header(&lines.bytes(LONGEST_HEADER)?).map_err(|why| origin.fault(why))?;
        lines.is_lenient = rules.is_none();
        let (needs_film, (run_logs, finished, stopped, report, spans)) =
            (rules.is_none(), Default::default());
        let mut recording = Self {
            origin,
            engine,
            needs_film,
            has_film: false,
            run_logs,
            finished,
            stopped,
            report,
            lines,
            spans,
        };
        while let Some(line) = recording.lines.next()? {
            recording.add(line).map_err(|why| recording.lines.damaged(&why))?;
        }
        if recording.run_logs.is_empty() {
            return Err(recording
                .origin
                .fault("the recording is cut off before the end of its level"));
        }
        recording.each_setup(|setup| setup.rules = rules.unwrap_or_default());
        Ok(recording)
    }

    pub(super) fn cursor(&self, run: usize) -> Cursor {
        Cursor::new(&self.lines, &self.spans[run])
    }

    pub(in crate::live) fn checks(&self, run: usize) -> Checks {
        Checks::new(self.cursor(run))
    }

    /// Every version of the level.
    pub(super) fn loads(&self) -> impl Iterator<Item = &Load> {
        self.run_logs.iter().flat_map(|run_log| {
            let reloads = run_log.events.iter().filter_map(|(_, event)| match event {
                Event::Reload(load) => Some(&**load),
                Event::Command(_) => None,
            });
            [&run_log.start].into_iter().chain(reloads)
        })
    }

    /// The report that a film ends with, as it was written.
    pub fn report(&self) -> Result<&RawValue, Fault> {
        let why = if self.finished { "it could not be made" } else { "the run was cut short" };
        let none = || self.origin.fault(format!("the recording has no report, as {why}"));
        self.report.as_deref().ok_or_else(none)
    }

    /// The same, without its state, balls and parts.
    pub fn headline(&self) -> Result<Report, Fault> {
        serde_json::from_str::<Headline>(self.report()?.get()).map(Into::into).map_err(|error| {
            self.origin
                .fault(format!("the recording's report is damaged: {}", without_place(&error)))
        })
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
        let place = self.lines.place;
        let span = |first| Span { from: place, to: place, first, last: u64::MAX };
        match line {
            Line::Start { setup, sources } => {
                let start = self.load(setup, sources)?;
                self.run_logs.push(RunLog::new(start));
                self.spans.push(vec![span(0)]);
            }
            Line::Reload { tick, setup, sources } => {
                let load = self.load(setup, sources)?;
                self.go_on(tick)?.events.push((tick, Event::Reload(Box::new(load))));
            }
            Line::Files(files) => self.run_log()?.last_load().sources.absorb(&files.restore(None)),
            Line::Input { .. } if self.needs_film => {}
            Line::Input { tick, command } => {
                self.go_on(tick)?.events.push((tick, Event::Command(command.into())));
            }
            Line::Check { tick, .. } => self.go_on(tick).map(drop)?,
            Line::Film(_) => self.has_film = self.run_log().map(|_| true)?,
            Line::Rewind { tick } => {
                self.reach(tick)?.cut(tick);
                if let Some(spans) = self.spans.last_mut() {
                    spans.truncate(spans.partition_point(|span| span.first <= tick));
                    spans.last_mut().into_iter().for_each(|span| span.last = tick);
                    spans.push(span(tick));
                }
            }
            Line::End { tick, stopped, report, .. } => {
                self.go_on(tick)?;
                (self.finished, self.stopped) = (true, stopped);
                self.report = report.filter(|_| self.needs_film);
            }
        }
        if let Some(span) = self.spans.last_mut().and_then(|spans| spans.last_mut()) {
            span.to = place;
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

    /// The last run, having gone on to this tick.
    fn go_on(&mut self, tick: u64) -> Result<&mut RunLog, String> {
        let run_log = self.reach(tick)?;
        if tick < run_log.length {
            return Err(format!("it goes back from tick {} to {tick}", run_log.length));
        }
        run_log.length = tick;
        Ok(run_log)
    }
}

/// Reads the first line for its rules, if this kugi has them, and the version of kugi that wrote it.
fn header(line: &[u8]) -> Result<(Option<Rules>, String), String> {
    if !line.starts_with(MAGIC.as_bytes()) {
        return Err("this is not a recording; `kugi run --record FILE` makes one".into());
    }
    let Header { format, engine, rules } = serde_json::from_slice(line).map_err(|error| {
        format!("the recording's first line is damaged: {}", without_place(&error))
    })?;
    match (format, rules) {
        (1, _) => Ok((Some(Rules::Format1), engine)),
        (2, _) => Ok((Some(Rules::Format2), engine)),
        (FORMAT, Some(version)) => {
            Ok(((version == rules::VERSION).then_some(Rules::Current), engine))
        }
        (FORMAT, None) => Err("the recording is damaged: its first line names no rules".into()),
        (0, _) => Err("the recording is damaged: there is no format 0".into()),
        _ => Err(format!(
            "the recording has format {format}, from kugi {engine}, and this kugi reads up to \
             {FORMAT}. It needs a newer kugi"
        )),
    }
}
