//! A machine with its log: either making the log as it goes, or following that of a recording.

use std::path::Path;
use std::rc::Rc;

use super::console::Console;
use super::player::Player;
use super::recording::{Recorder, Recording};
use super::take::{Event, Load, Take};
use crate::fault::Fault;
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
    log: Log,
}

/// How a run ended.
pub(crate) struct Summary {
    pub report: Result<Report, Fault>,
    /// The physics had passed a limit, or a replay diverged. The console has been told why.
    pub failed: bool,
    /// The run is sound, but its recording could not be written. The console has been told why.
    pub unrecorded: bool,
    pub unsaved_moves: usize,
}

enum Log {
    Live {
        take: Take,
        recorder: Option<Box<Recorder>>,
        /// How many files the take knows the present version to have asked for.
        files: usize,
    },
    Replay {
        recording: Recording,
        take: usize,
    },
}

impl Run {
    pub fn start(load: Load, console: Console) -> Result<Self, Fault> {
        let console = Rc::new(console);
        let player = Player::start(load, &console, false).map_err(|rejected| rejected.fault)?;
        let files = player.machine.sources().file_count();
        let log = Log::Live { take: Take::new(player.load()), recorder: None, files };
        let mut run = Self { player, console, number: 0, trouble: None, log };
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
        let player = Player::start(recording.takes[0].start.clone(), &console, false)
            .map_err(|rejected| recording.origin.fault(does_not_load(&rejected)))?;
        let log = Log::Replay { recording, take: 0 };
        let mut run = Self { player, console, number: 0, trouble: None, log };
        run.follow_recording();
        Ok(run)
    }

    /// Starts a recording. It must come before the first tick or command.
    pub fn record(&mut self, path: &Path) -> Result<(), Fault> {
        if let Log::Live { take, recorder, .. } = &mut self.log {
            *recorder = Some(Box::new(Recorder::create(path, &take.start)?));
            let start = take.start.clone();
            self.write(|recorder, _| recorder.begin(&start));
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

    pub(super) fn take(&self) -> &Take {
        match &self.log {
            Log::Live { take, .. } => take,
            Log::Replay { recording, take } => &recording.takes[*take],
        }
    }

    pub(super) fn is_replay(&self) -> bool {
        matches!(self.log, Log::Replay { .. })
    }

    /// Whether a tick can follow.
    pub fn goes_on(&self) -> bool {
        match &self.log {
            Log::Live { .. } => !self.machine().stopped() && self.machine().broken().is_none(),
            Log::Replay { .. } => self.player.tick < self.take().length,
        }
    }

    pub fn step(&mut self) {
        self.player.step();
        if self.is_replay() {
            return self.follow_recording();
        }
        self.note_new_files();
        self.write(|recorder, player| recorder.tick(player.tick, &player.machine));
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
        let load = self.player.load();
        self.write(|recorder, player| recorder.reload(player.tick, &load));
        self.append(Event::Reload(Box::new(load)));
        self.count_files();
        Ok(())
    }

    /// Starts again from time 0. If it fails, nothing has changed.
    pub(super) fn restart(&mut self, load: Load) -> Result<(), Rejected> {
        let successor = Player::start(load, &self.console, false)?;
        self.write(|recorder, player| {
            recorder.hash(player.tick, &player.machine)?;
            recorder.start(&successor.load())
        });
        if let Log::Live { take, .. } = &mut self.log {
            *take = Take::new(successor.load());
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

    /// Goes on with a player that is earlier in the take. A live run's future is dropped.
    pub(super) fn go_back_to(&mut self, player: Player) {
        player.muted.set(false);
        player.machine.world_mut().effects.take_sounds();
        self.player = player;
        if let Log::Live { take, .. } = &mut self.log {
            take.cut(self.player.tick);
        }
        self.count_files();
        self.write(|recorder, player| recorder.rewind(player.tick));
    }

    /// Ends the recording, if there is one.
    pub fn finish(mut self) -> Summary {
        self.write(|recorder, player| recorder.end(player.tick, &player.machine));
        let live = Some(self.machine()).filter(|_| !self.is_replay());
        Summary {
            report: self.machine().report(),
            failed: live.map_or(self.trouble.is_some(), |machine| machine.broken().is_some()),
            unrecorded: live.is_some() && self.trouble.is_some(),
            unsaved_moves: live.map_or(0, |machine| machine.world().unsaved_moves().len()),
        }
    }

    fn append(&mut self, event: Event) {
        if let Log::Live { take, .. } = &mut self.log {
            take.events.push((self.player.tick, event));
            self.player.next = take.events.len();
        }
    }

    fn count_files(&mut self) {
        if let Log::Live { files, .. } = &mut self.log {
            *files = self.player.machine.sources().file_count();
        }
    }

    /// Adds any module that a callback has just required to the version that did so.
    fn note_new_files(&mut self) {
        if let Log::Live { take, files, .. } = &mut self.log
            && *files != self.player.machine.sources().file_count()
        {
            take.last_load().sources = self.player.machine.sources().clone();
            self.count_files();
            self.write(|recorder, player| recorder.files(&player.machine.sources()));
        }
    }

    /// A recording that cannot be written ends there, and the run goes on.
    fn write(&mut self, line: impl FnOnce(&mut Recorder, &Player) -> Result<(), Fault>) {
        if let Log::Live { recorder: slot, .. } = &mut self.log
            && let Some(recorder) = slot
            && let Err(fault) = line(recorder, &self.player)
        {
            *slot = None;
            self.note_trouble(fault);
        }
    }

    fn note_trouble(&mut self, fault: Fault) {
        if self.trouble.is_none() {
            self.console.note(&fault.to_string());
            self.trouble = Some(fault);
        }
    }

    /// Plays what is due, and moves on from each take that has ended.
    fn follow_recording(&mut self) {
        while let Log::Replay { recording, take } = &self.log {
            self.player.tell_faults();
            let (next, takes) = (take + 1, recording.takes.len());
            match self.player.play_event(&recording.takes[*take]) {
                Some(Ok(())) => {}
                Some(Err(why)) => self.diverge(&why),
                None => {
                    if self.goes_on() || next == takes || !self.enter_take(next) {
                        break;
                    }
                }
            }
        }
    }

    fn enter_take(&mut self, index: usize) -> bool {
        let Log::Replay { recording, take } = &mut self.log else { return false };
        match Player::start(recording.takes[index].start.clone(), &self.console, false) {
            Ok(player) => (self.player, *take, self.number) = (player, index, self.number + 1),
            Err(rejected) => {
                self.diverge(&does_not_load(&rejected));
                return false;
            }
        }
        true
    }

    fn diverge(&mut self, why: &str) {
        let Log::Replay { recording, take } = &self.log else { return };
        let [from, to] =
            [self.player.agreed, self.player.tick].map(|t| t as f64 / TICKS_PER_SECOND);
        let when = if from < to {
            format!("between {from:.2} s and {to:.2} s")
        } else {
            format!("at {to:.2} s")
        };
        let which = if *take > 0 { format!(" after restart {take}") } else { String::new() };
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
