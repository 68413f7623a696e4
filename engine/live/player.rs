//! A machine at some point of a run, across its reloads.

use std::cell::Cell;
use std::rc::Rc;

use super::console::Console;
use super::run_log::{Event, Load, RunLog};
use crate::fault::Fault;
use crate::machine::{Machine, Printer, Rejected};
use crate::world::Command;

/// Of faults, and of warnings, that are kept to be shown.
const MOST_KEPT: usize = 20;

pub(crate) struct Player {
    pub machine: Machine,
    /// Ticks run since the start. One that the level cut short counts too.
    pub tick: u64,
    /// The first event of the run that has not been played.
    pub next: usize,
    /// How many versions of the level came before this one.
    pub reloads: u64,
    /// The last tick at which the hash was as recorded.
    pub agreed: u64,
    /// Of the present version.
    pub faults: Vec<Fault>,
    pub warnings: Vec<Fault>,
    /// Keeps it from saying again what was said when the run first passed this way.
    pub muted: Rc<Cell<bool>>,
    console: Rc<Console>,
}

impl Player {
    pub fn start(load: Load, console: &Rc<Console>, muted: bool) -> Result<Self, Rejected> {
        let muted = Rc::new(Cell::new(muted));
        let (silent, outlet) = (Rc::clone(&muted), Rc::clone(console));
        let print: Printer = Rc::new(move |line| {
            if !silent.get() {
                outlet.print(line);
            }
        });
        Ok(Self {
            machine: Machine::build(load.sources, load.setup, print)?,
            tick: 0,
            next: 0,
            reloads: 0,
            agreed: 0,
            faults: Vec::new(),
            warnings: Vec::new(),
            muted,
            console: Rc::clone(console),
        })
    }

    /// The present version, with the files that it has read so far.
    pub fn load(&self) -> Load {
        Load { sources: self.machine.sources().clone(), setup: self.machine.setup().clone() }
    }

    pub fn step(&mut self) {
        if self.machine.setup().shown {
            self.machine.world_mut().mark_poses();
        }
        self.machine.step();
        self.tick += 1;
        self.tell_faults();
    }

    pub fn apply(&mut self, command: &Command) {
        self.machine.apply(command);
        self.tell_faults();
    }

    /// If it fails, nothing has changed.
    pub fn reload(&mut self, load: Load) -> Result<(), Rejected> {
        self.machine = self.machine.reloaded(load.sources, load.setup)?;
        self.reloads += 1;
        self.faults.clear();
        self.warnings.clear();
        self.tell_faults();
        Ok(())
    }

    /// Plays the next event, if one is due. The error says how it went amiss.
    pub(super) fn play_event(&mut self, run_log: &RunLog) -> Option<Result<(), String>> {
        let (_, event) = run_log.events.get(self.next).filter(|(at, _)| *at <= self.tick)?;
        self.next += 1;
        match event {
            Event::Command(command) => self.apply(command),
            Event::Reload(load) => {
                if let Err(rejected) = self.reload((**load).clone()) {
                    return Some(Err(format!("a reload fails: {}", rejected.fault)));
                }
            }
        }
        Some(Ok(()))
    }

    /// The error says how the hash differs from the recorded one.
    pub fn check(&mut self, recorded: u64) -> Result<(), String> {
        let hash = self.machine.hash();
        if hash != recorded {
            return Err(format!("the hash is {hash:016x} and not {recorded:016x}"));
        }
        self.agreed = self.tick;
        Ok(())
    }

    /// Passes on the faults and warnings that are new.
    pub fn tell_faults(&mut self) {
        let say = |fault: &Fault| {
            if !self.muted.get() {
                self.console.note(&format!("{fault:#}"));
            }
        };
        for fault in self.machine.take_faults() {
            // A behaviour that many parts share fails in the same way for each.
            if !self.faults.contains(&fault) {
                say(&fault);
                self.faults.truncate(MOST_KEPT - 1);
                self.faults.push(fault);
            }
        }
        for warning in self.machine.take_warnings() {
            if !self.warnings.contains(&warning) {
                say(&warning.origin.fault(format!("warning: {}", warning.message)));
                self.warnings.truncate(MOST_KEPT - 1);
                self.warnings.push(warning);
            }
        }
    }
}
