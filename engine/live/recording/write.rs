//! Writing a recording as the run goes.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

use super::film::FilmWriter;
use super::wire::{self, FORMAT, Hash, Header, Line};
use crate::fault::{Fault, Origin};
use crate::frame::Sound;
use crate::live::player::Player;
use crate::live::run_log::Load;
use crate::machine::Report;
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
    film: FilmWriter,
    heard: Vec<Sound>,
    has_warned: bool,
}

impl Recorder {
    /// Makes an empty file, which [`Self::begin`] starts to fill.
    pub fn create(path: &Path, start: &Load) -> Result<Self, Fault> {
        let origin = Origin::new(path.to_string_lossy(), 0);
        if could_be_source(path, &start.sources) {
            return Err(origin.fault("a recording may not take the place of a Lua source"));
        }
        let file = File::create(path).map_err(|error| unwritable(&origin, &error))?;
        let (written, film, heard, has_warned) = Default::default();
        Ok(Self { file, origin, written, film, heard, has_warned })
    }

    pub fn begin(&mut self, player: &Player) -> Result<(), Fault> {
        let engine = env!("CARGO_PKG_VERSION").into();
        self.put(&Header { format: FORMAT, engine, rules: Some(rules::VERSION) })?;
        self.start(player)
    }

    pub fn start(&mut self, player: &Player) -> Result<(), Fault> {
        let load = player.load();
        let sources = self.unless_written(&load.sources);
        self.put(&Line::Start { setup: (&load.setup).into(), sources })?;
        self.cut_to(player)
    }

    pub fn reload(&mut self, player: &Player) -> Result<(), Fault> {
        let load = player.load();
        let sources = self.unless_written(&load.sources);
        self.put(&Line::Reload { tick: player.tick, setup: (&load.setup).into(), sources })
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

    /// Comes before every tick, so that the film has the last one with all that was done after it.
    pub fn before_tick(&mut self, player: &Player) -> Result<(), Fault> {
        self.film.earn();
        if player.tick > 0 && player.tick.is_multiple_of(TICKS_PER_CHECK) {
            return self.check(player);
        }
        self.film(player, self.film.is_due())
    }

    /// Takes the sounds of the tick that has just run.
    pub fn hear(&mut self, sounds: &[Sound]) {
        sounds.clone_into(&mut self.heard);
    }

    /// Writes the film up to now, and then the hash, which is what says that the run got here.
    pub fn check(&mut self, player: &Player) -> Result<(), Fault> {
        self.film(player, self.film.is_due())?;
        self.flush_film()?;
        self.put(&Line::Check { tick: player.tick, hash: Hash(player.machine.hash()) })
    }

    pub fn rewind(&mut self, player: &Player) -> Result<(), Fault> {
        self.written = None;
        self.heard.clear();
        self.flush_film()?;
        self.put(&Line::Rewind { tick: player.tick })?;
        self.cut_to(player)
    }

    pub fn end(&mut self, player: &Player, report: Option<&Report>) -> Result<(), Fault> {
        self.film(player, true)?;
        self.flush_film()?;
        let Player { tick, machine, .. } = player;
        let report = report.and_then(|report| serde_json::value::to_raw_value(report).ok());
        let (hash, stopped) = (Hash(machine.hash()), machine.stopped());
        self.put(&Line::End { tick: *tick, hash, stopped, report })
    }

    /// Given once.
    pub fn take_warning(&mut self) -> Option<Fault> {
        let is_new = self.film.has_overflowed && !std::mem::replace(&mut self.has_warned, true);
        let why = "warning: there is too much on the board for the film, which shows it bare";
        is_new.then(|| self.origin.fault(why))
    }

    fn cut_to(&mut self, player: &Player) -> Result<(), Fault> {
        self.film.cut();
        self.film(player, true)?;
        self.flush_film()
    }

    fn film(&mut self, player: &Player, is_seen: bool) -> Result<(), Fault> {
        let frame = is_seen.then(|| player.machine.world_mut().frame());
        let line = self.film.add(player.tick, frame.as_ref(), &std::mem::take(&mut self.heard));
        self.put_film(line)
    }

    fn flush_film(&mut self) -> Result<(), Fault> {
        let line = self.film.finish_line();
        self.put_film(line)
    }

    fn put_film(&mut self, line: io::Result<Option<String>>) -> Result<(), Fault> {
        let line = line.map_err(|error| unwritable(&self.origin, &error))?;
        line.map_or(Ok(()), |line| self.put(&Line::Film(line)))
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
