//! Writing a recording as the run goes.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

use super::wire::{self, FORMAT, Header, Line};
use crate::fault::{Fault, Origin};
use crate::live::run_log::Load;
use crate::machine::Machine;
use crate::rules;
use crate::sources::Sources;
use crate::world::Command;

/// A killed run loses no more than this many ticks.
const TICKS_PER_CHECK: u64 = 30;

pub(in crate::live) struct Recorder {
    file: File,
    origin: Origin,
    /// The files that a reader has for the last start or reload, if that is known.
    written: Option<Sources>,
}

impl Recorder {
    /// Makes an empty file, which [`Self::begin`] starts to fill.
    pub fn create(path: &Path, start: &Load) -> Result<Self, Fault> {
        let origin = Origin::new(path.to_string_lossy(), 0);
        if could_be_source(path, &start.sources) {
            return Err(origin.fault("a recording may not take the place of a Lua source"));
        }
        let file = File::create(path).map_err(|error| unwritable(&origin, &error))?;
        Ok(Self { file, origin, written: None })
    }

    pub fn begin(&mut self, start: &Load) -> Result<(), Fault> {
        let engine = env!("CARGO_PKG_VERSION").into();
        self.put(&Header { format: FORMAT, engine, rules: Some(rules::VERSION) })?;
        self.start(start)
    }

    pub fn start(&mut self, load: &Load) -> Result<(), Fault> {
        let sources = self.unless_written(&load.sources);
        self.put(&Line::Start { setup: (&load.setup).into(), sources })
    }

    pub fn reload(&mut self, tick: u64, load: &Load) -> Result<(), Fault> {
        let sources = self.unless_written(&load.sources);
        self.put(&Line::Reload { tick, setup: (&load.setup).into(), sources })
    }

    /// Adds those of the running version's files that are not yet in the recording.
    pub fn files(&mut self, sources: &Sources) -> Result<(), Fault> {
        let all = sources.clone().sealed();
        let new = self.written.as_ref().map_or_else(|| all.clone(), |known| all.beyond(known));
        self.written = Some(all);
        if new.file_count() == 0 {
            Ok(())
        } else {
            self.put(&Line::Files(wire::Sources::of(&new, None)))
        }
    }

    pub fn command(&mut self, tick: u64, command: &Command) -> Result<(), Fault> {
        self.put(&Line::Input { tick, command: command.clone().into() })
    }

    /// Follows every tick.
    pub fn tick(&mut self, tick: u64, machine: &Machine) -> Result<(), Fault> {
        if tick.is_multiple_of(TICKS_PER_CHECK) { self.hash(tick, machine) } else { Ok(()) }
    }

    pub fn hash(&mut self, tick: u64, machine: &Machine) -> Result<(), Fault> {
        self.put(&Line::Check { tick, hash: format!("{:016x}", machine.hash()) })
    }

    pub fn rewind(&mut self, tick: u64) -> Result<(), Fault> {
        self.written = None;
        self.put(&Line::Rewind { tick })
    }

    pub fn end(&mut self, tick: u64, machine: &Machine) -> Result<(), Fault> {
        self.put(&Line::End { tick, hash: format!("{:016x}", machine.hash()) })
    }

    /// A slider reloads many times a second, with the same files each time.
    fn unless_written(&mut self, sources: &Sources) -> Option<wire::Sources> {
        let sealed = sources.clone().sealed();
        let same = |known: &Sources| sealed.is_within(known) && known.is_within(&sealed);
        let known = self.written.as_ref().is_some_and(same);
        let sources = (!known).then(|| wire::Sources::of(&sealed, self.written.as_ref()));
        self.written = Some(sealed);
        sources
    }

    fn put(&mut self, line: &impl Serialize) -> Result<(), Fault> {
        let written = serde_json::to_vec(line).map_err(io::Error::from).and_then(|mut bytes| {
            bytes.push(b'\n');
            self.file.write_all(&bytes)
        });
        written.map_err(|error| unwritable(&self.origin, &error))
    }
}

fn unwritable(origin: &Origin, error: &io::Error) -> Fault {
    origin.fault(format!("the recording cannot be written: {error}"))
}

/// Any Lua file could be required later. A level may have any name, and links of either kind.
fn could_be_source(path: &Path, sources: &Sources) -> bool {
    let is_lua = |path: &Path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("lua"));
    let size = |path: &Path| fs::metadata(path).ok().filter(|it| it.is_file()).map(|it| it.len());
    let has_same_bytes = |source: &Path| {
        size(path).is_some_and(|length| size(source) == Some(length))
            && fs::read(path).ok() == fs::read(source).ok()
    };
    is_lua(path)
        || fs::canonicalize(path).is_ok_and(|target| is_lua(&target))
        || sources.tried().any(has_same_bytes)
}
