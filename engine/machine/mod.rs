//! One running level: loading it, ticking it, and building its successor on a reload.

mod audit;
#[cfg(test)]
mod bundled_tests;
#[cfg(test)]
mod limit_tests;
mod loading;
mod probe;
mod report;
#[cfg(test)]
mod rules_tests;
mod tick;

use std::cell::{Ref, RefCell, RefMut};
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use crate::fault::{Fault, Origin};
use crate::frame::Sound;
use crate::physics::TICKS_PER_SECOND;
use crate::rules::Rules;
use crate::script::Script;
pub(crate) use crate::script::{Fields, Kept, KindInfo, Param, Printer, Property};
use crate::sources::Sources;
use crate::world::{Adjust, Command, World};
pub(crate) use probe::Probe;
pub use report::{BallReport, PartReport, Report};

/// The stack of a thread that runs a machine. Lua's deepest recursion takes about 1 MB.
pub(crate) const STACK_BYTES: usize = 16 << 20;

/// How to run a level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Options {
    /// Decides every random number.
    pub seed: u64,
    /// Values for the level's `kugi.param` calls, by name.
    pub params: BTreeMap<String, f64>,
}

impl Default for Options {
    fn default() -> Self {
        Self { seed: 1, params: BTreeMap::new() }
    }
}

/// All that decides a run, beside its sources and commands.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Setup {
    pub rules: Rules,
    pub options: Options,
    /// Drags that were not in the source, in a recording of format 1 or 2.
    pub unsaved: Vec<Adjust>,
    /// Under `odds` and `seek`: which run of this layout it is.
    pub trial: Option<u64>,
    /// Keep what frames and sounds need. It has no effect on the run.
    pub shown: bool,
    /// For `check`: decode files even if it is not shown, and watch for writes that have no effect.
    pub is_checked: bool,
    /// The most threads that the physics may use, if over 1. It has no effect on the run either.
    pub threads: usize,
}

/// A level that did not load, with every file that it tried, for a watcher.
pub(crate) struct Rejected {
    pub fault: Fault,
    pub sources: Box<Sources>,
}

/// A running level.
///
/// ```
/// let level = "kugi.ball { x = 8, y = 20 }";
/// let mut machine = kugi::Machine::from_source("drop.lua", level, &kugi::Options::default())?;
/// machine.run(1.0)?;
/// assert_eq!(machine.report()?.balls[0].y, 15.0);
/// # Ok::<(), kugi::Fault>(())
/// ```
pub struct Machine {
    script: Script,
    world: Rc<RefCell<World>>,
    sources: Rc<RefCell<Sources>>,
    setup: Setup,
    print: Printer,
    /// The limit that the physics has passed. It cannot go on.
    broken: Option<Fault>,
    faults: Vec<Fault>,
    /// Measures the ticks while it is there. It has no effect on the run.
    pub(crate) probe: Option<Probe>,
}

impl Machine {
    /// Loads a level from a path, or a bundled machine by its name. It prints to standard output.
    pub fn load(level: impl AsRef<Path>, options: &Options) -> Result<Self, Fault> {
        Self::batch(Sources::open(level.as_ref()), options, Rc::new(|line| println!("{line}")))
    }

    /// Loads a level from its text. Errors call it `name`, and it can require only bundled scripts.
    pub fn from_source(name: &str, text: &str, options: &Options) -> Result<Self, Fault> {
        Self::batch(Sources::inline(name, text), options, Rc::new(|line| println!("{line}")))
    }

    fn batch(sources: Sources, options: &Options, print: Printer) -> Result<Self, Fault> {
        Self::build(sources, Setup { options: options.clone(), ..Setup::default() }, print)
            .map_err(|rejected| rejected.fault)?
            .checked()
    }

    /// Fails if a callback already has, as a batch command must.
    pub(crate) fn checked(mut self) -> Result<Self, Fault> {
        self.first_fault().map(|()| self)
    }

    /// Runs one tick, which is 1/120 s, unless the level has stopped.
    ///
    /// A callback that fails is an error once, and is then switched off. A passed limit of the
    /// physics is an error from then on.
    pub fn tick(&mut self) -> Result<(), Fault> {
        self.step();
        self.first_fault()
    }

    /// Runs for `seconds` more, to the nearest tick, or until the level stops.
    pub fn run(&mut self, seconds: f64) -> Result<(), Fault> {
        let last = self.world().physics.tick().saturating_add(ticks_in(seconds));
        while self.world().physics.tick() < last && !self.stopped() {
            self.tick()?;
            self.skip_quiet_ticks(last);
        }
        Ok(())
    }

    /// Lets large piles use up to so many threads, in place of one. No bit of the result changes.
    pub fn set_threads(&mut self, threads: usize) {
        self.setup.threads = threads;
        self.world_mut().physics.set_threads(threads);
    }

    /// Simulated seconds so far.
    pub fn time(&self) -> f64 {
        self.world().physics.now()
    }

    /// Whether the level has called `kugi.stop`.
    pub fn stopped(&self) -> bool {
        self.world().stopped
    }

    /// The limit that the physics has passed, if it has.
    pub(crate) fn broken(&self) -> Option<&Fault> {
        self.broken.as_ref()
    }

    #[inline]
    fn first_fault(&mut self) -> Result<(), Fault> {
        let is_well = self.faults.is_empty() && self.broken.is_none() && !self.script.has_faults();
        if is_well && !self.world().files.has_unchecked() {
            return Ok(());
        }
        self.take_faults().into_iter().next().or_else(|| self.broken.clone()).map_or(Ok(()), Err)
    }

    /// Carries out a command, between ticks.
    pub(crate) fn apply(&mut self, command: &Command) {
        let repeats = matches!(command, Command::Key { key, down } if self.world().input.keys_down.contains(key) == *down);
        if command.is_sane() && !repeats && self.broken.is_none() {
            self.world_mut().physics.allow_work();
            let added = self.world_mut().apply(command);
            self.script.react(command, added);
        }
    }

    /// Failures since the last call, each given once.
    #[inline]
    pub(crate) fn take_faults(&mut self) -> Vec<Fault> {
        let mut faults = self.script.take_faults();
        faults.append(&mut self.faults);
        if self.world().files.has_unchecked() {
            faults.extend(self.world_mut().check_files());
        }
        faults
    }

    /// The sounds since the last call, timed from now, so that none is after 0.
    pub(crate) fn take_sounds(&self) -> Vec<Sound> {
        let (now, sounds) = (self.time(), self.world_mut().effects.sounds.take());
        sounds.into_iter().map(|sound| Sound { time: sound.time - now, ..sound }).collect()
    }

    pub(crate) fn take_warnings(&mut self) -> Vec<Fault> {
        std::mem::take(&mut self.world_mut().warnings)
    }

    /// The first line of the level, for what concerns all of it.
    pub(crate) fn top(&self) -> Origin {
        Origin::new(self.sources.borrow().name(), 1)
    }

    /// Never to be held across a tick or a command.
    #[inline]
    pub(crate) fn world(&self) -> Ref<'_, World> {
        self.world.borrow()
    }

    /// For what has no effect on the run, such as making a frame.
    #[inline]
    pub(crate) fn world_mut(&self) -> RefMut<'_, World> {
        self.world.borrow_mut()
    }

    pub(crate) fn script(&self) -> &Script {
        &self.script
    }

    /// Every file that the level has tried so far.
    pub(crate) fn sources(&self) -> Ref<'_, Sources> {
        self.sources.borrow()
    }

    pub(crate) fn setup(&self) -> &Setup {
        &self.setup
    }
}

/// The number of ticks nearest to a time.
pub(crate) fn ticks_in(seconds: f64) -> u64 {
    (seconds * TICKS_PER_SECOND).round() as u64
}
