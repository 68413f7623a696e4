//! A machine with its log: either making the log as it goes, or following that of a recording.

use std::path::Path;
use std::rc::Rc;

use super::console::Console;
use super::player::Player;
use super::recording::{Checks, Recorder, Recording};
use super::run_log::{Event, Load, RunLog};
use crate::fault::Fault;
use crate::frame::Sound;
use crate::machine::{Machine, Rejected, Report};
use crate::physics::TICKS_PER_SECOND;
use crate::world::Command;

pub(crate) struct Run {
    pub(super) player: Player,
    pub(super) console: Rc<Console>,
    /// Rises with each start.
    pub(super) number: u64,
    /// Why the recording could not be written, or how the replay diverged from it.
    pub trouble: Option<Fault>,
    /// Those of the last tick, timed from its end.
    pub sounds: Vec<Sound>,
    /// A window may want its frames. A machine is also shown for the sake of a recording's film.
    pub is_watched: bool,
    log: Log,
}

/// How a run ended.
pub(crate) struct Summary {
    pub report: Result<Report, Fault>,
    /// The physics had passed a limit, or a replay diverged. The console has been told why.
    pub failed: bool,
    /// The run is sound, but its recording could not be written. The console has been told why.
    pub unrecorded: bool,
    pub unsaved_edits: usize,
}

enum Log {
    Live {
        run_log: RunLog,
        recorder: Option<Box<Recorder>>,
        /// How many files the run knows the present version to have asked for.
        files: usize,
    },
    Replay {
        recording: Box<Recording>,
        run_log: usize,
        checks: Checks,
    },
}

impl Run {
    fn new(player: Player, console: Rc<Console>, log: Log) -> Self {
        let is_watched = player.machine.setup().shown;
        Self { player, console, number: 0, trouble: None, sounds: Vec::new(), is_watched, log }
    }

    pub fn start(load: Load, console: Console) -> Result<Self, Fault> {
        let console = Rc::new(console);
        let player = Player::start(load, &console, false).map_err(|rejected| rejected.fault)?;
        let files = player.machine.sources().file_count();
        let log = Log::Live { run_log: RunLog::new(player.load()), recorder: None, files };
        let mut run = Self::new(player, console, log);
        // A failure this early is the level's failure to start.
        match run.player.machine.take_faults().into_iter().next() {
            Some(fault) => Err(fault),
            None => {
                run.player.tell_faults();
                Ok(run)
            }
        }
    }

    pub fn replay(recording: Recording, console: Console) -> Result<Self, Fault> {
        let console = Rc::new(console);
        let player = Player::start(recording.run_logs[0].start.clone(), &console, false)
            .map_err(|rejected| recording.origin.fault(does_not_load(&rejected)))?;
        let log =
            Log::Replay { checks: recording.checks(0), recording: recording.into(), run_log: 0 };
        let mut run = Self::new(player, console, log);
        run.follow_recording();
        Ok(run)
    }

    /// Starts a recording, before the first tick or command of a machine that is shown.
    pub fn record(&mut self, path: &Path) -> Result<(), Fault> {
        if let Log::Live { run_log, recorder, .. } = &mut self.log {
            *recorder = Some(Box::new(Recorder::create(path, &run_log.start)?));
            self.write(Recorder::begin);
        }
        Ok(())
    }

    pub fn machine(&self) -> &Machine {
        &self.player.machine
    }

    /// The first failure of the version that is running. It has been told on the console.
    pub fn fault(&self) -> Option<&Fault> {
        self.player.faults.first()
    }

    pub(super) fn run_log(&self) -> &RunLog {
        match &self.log {
            Log::Live { run_log, .. } => run_log,
            Log::Replay { recording, run_log, .. } => &recording.run_logs[*run_log],
        }
    }

    pub(super) fn is_replay(&self) -> bool {
        matches!(self.log, Log::Replay { .. })
    }

    /// Whether a tick can follow.
    pub fn goes_on(&self) -> bool {
        match &self.log {
            Log::Live { .. } => !self.machine().stopped() && self.machine().broken().is_none(),
            Log::Replay { .. } => self.player.tick < self.run_log().length,
        }
    }

    pub fn step(&mut self) {
        self.write(Recorder::before_tick);
        self.player.step();
        self.sounds = self.player.machine.take_sounds();
        if let Log::Live { recorder: Some(recorder), .. } = &mut self.log {
            recorder.hear(&self.sounds);
        }
        self.follow_recording();
        self.note_new_files();
    }

    pub(super) fn apply(&mut self, command: Command) {
        if command.is_sane() && !self.is_replay() {
            self.write(|recorder, player| recorder.command(player.tick, &command));
            self.player.apply(&command);
            self.append(Event::Command(command));
            self.note_new_files();
        }
    }

    pub(super) fn reload(&mut self, load: Load) -> Result<(), Rejected> {
        self.player.reload(load)?;
        self.write(Recorder::reload);
        self.append(Event::Reload(Box::new(self.player.load())));
        self.count_files();
        Ok(())
    }

    /// Starts again from time 0. If it fails, nothing has changed.
    pub(super) fn restart(&mut self, load: Load) -> Result<(), Rejected> {
        let successor = Player::start(load, &self.console, false)?;
        self.write(|recorder, player| {
            recorder.check(player)?;
            recorder.start(&successor)
        });
        if let Log::Live { run_log, .. } = &mut self.log {
            *run_log = RunLog::new(successor.load());
        }
        self.player = successor;
        self.player.tell_faults();
        self.number += 1;
        self.count_files();
        Ok(())
    }

    /// Plays the recording from its beginning.
    pub(super) fn replay_again(&mut self) {
        self.enter_take(0);
        self.follow_recording();
    }

    /// Goes on with a player that is earlier in the run. A live run's future is dropped.
    pub(super) fn go_back_to(&mut self, player: Player) {
        player.muted.set(false);
        player.machine.take_sounds();
        self.player = player;
        if let Log::Live { run_log, .. } = &mut self.log {
            run_log.cut(self.player.tick);
        }
        self.count_files();
        self.write(Recorder::rewind);
    }

    /// Ends the recording, if there is one.
    pub fn finish(mut self) -> Summary {
        let report = self.machine().report();
        self.write(|recorder, player| recorder.end(player, report.as_ref().ok()));
        let live = Some(self.machine()).filter(|_| !self.is_replay());
        Summary {
            report,
            failed: live.map_or(self.trouble.is_some(), |machine| machine.broken().is_some()),
            unrecorded: live.is_some() && self.trouble.is_some(),
            unsaved_edits: 0,
        }
    }

    fn append(&mut self, event: Event) {
        if let Log::Live { run_log, .. } = &mut self.log {
            run_log.events.push((self.player.tick, event));
            self.player.next = run_log.events.len();
        }
    }

    fn count_files(&mut self) {
        if let Log::Live { files, .. } = &mut self.log {
            *files = self.player.machine.sources().file_count();
        }
    }

    /// Adds any module that a callback has just required to the version that did so.
    fn note_new_files(&mut self) {
        if let Log::Live { run_log, files, .. } = &mut self.log
            && *files != self.player.machine.sources().file_count()
        {
            run_log.last_load().sources = self.player.machine.sources().clone();
            self.count_files();
            self.write(|recorder, player| recorder.files(&player.machine.sources()));
        }
    }

    /// A recording that cannot be written ends there, and the run goes on.
    fn write(&mut self, line: impl FnOnce(&mut Recorder, &Player) -> Result<(), Fault>) {
        let Log::Live { recorder: slot, .. } = &mut self.log else { return };
        let Some(recorder) = slot else { return };
        if let Err(fault) = line(recorder, &self.player) {
            *slot = None;
            self.note_trouble(fault);
        } else if let Some(warning) = recorder.take_warning() {
            self.console.note(&warning.to_string());
        }
    }

    fn note_trouble(&mut self, fault: Fault) {
        if self.trouble.is_none() {
            self.console.note(&fault.to_string());
            self.trouble = Some(fault);
        }
    }

    /// Plays what is due, and moves on from each run that has ended.
    fn follow_recording(&mut self) {
        while let Log::Replay { recording, run_log, checks } = &mut self.log {
            self.player.tell_faults();
            let (next, run_logs) = (*run_log + 1, recording.run_logs.len());
            let played = match checks.due(self.player.tick, self.player.next) {
                Ok(Some(hash)) => Some(self.player.check(hash)),
                Ok(None) => self.player.play_event(&recording.run_logs[*run_log]),
                Err(fault) => return self.note_trouble(fault),
            };
            match played {
                Some(Ok(())) => {}
                Some(Err(why)) => self.diverge(&why),
                None => {
                    if self.goes_on() || next == run_logs || !self.enter_take(next) {
                        break;
                    }
                }
            }
        }
    }

    fn enter_take(&mut self, index: usize) -> bool {
        let Log::Replay { recording, run_log, checks } = &mut self.log else { return false };
        *checks = recording.checks(index);
        match Player::start(recording.run_logs[index].start.clone(), &self.console, false) {
            Ok(player) => (self.player, *run_log, self.number) = (player, index, self.number + 1),
            Err(rejected) => {
                self.diverge(&does_not_load(&rejected));
                return false;
            }
        }
        true
    }

    fn diverge(&mut self, why: &str) {
        let Log::Replay { recording, run_log, .. } = &self.log else { return };
        let [from, to] =
            [self.player.agreed, self.player.tick].map(|t| t as f64 / TICKS_PER_SECOND);
        let when = if from < to {
            format!("between {from:.2} s and {to:.2} s")
        } else {
            format!("at {to:.2} s")
        };
        let which = if *run_log > 0 { format!(" after restart {run_log}") } else { String::new() };
        let (then, now) = (&recording.engine, env!("CARGO_PKG_VERSION"));
        let fault = recording.origin.fault(format!(
            "the replay diverges {when}{which}: {why} (recorded by kugi {then}; this is {now})"
        ));
        self.note_trouble(fault);
    }
}

fn does_not_load(rejected: &Rejected) -> String {
    format!("the recorded level does not load: {}", rejected.fault)
}
