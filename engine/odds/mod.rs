//! Many machines at once: where balls end, a seed for a pocket, and faults in a board's design.

mod background;
mod batch;
mod check;
mod drift;
mod heat;
mod interval;
mod names;
mod places;
mod pool;
mod sample;
mod schedule;
mod seek;
mod sweep;
mod tally;
mod traps;
pub(crate) mod tune;
mod wedges;

use std::rc::Rc;
use std::sync::Arc;

use glam::DVec2;

use crate::fault::Fault;
use crate::machine::{Machine, Printer, Setup};
use crate::rules::Rules;
use crate::sources::Sources;
use crate::world::Command;
pub(crate) use background::{Background, Progress};
pub(crate) use batch::{Ball, OTHER_ENDS};
pub(crate) use check::check;
pub(crate) use heat::Heat;
pub(crate) use names::{check_pocket, natural_order};
pub(crate) use places::{Patch, Place, lay_out_tags};
pub(crate) use pool::cores;
pub(crate) use sample::{Sample, follow};
pub(crate) use seek::{Goal, Search, holds_in_play, seek};
pub(crate) use sweep::{Step, Sweep};
pub(crate) use tally::{Mean, Odds, Share, Tally, percent};

/// Takes what the first run prints. All others print to nowhere.
pub(crate) type SharedPrinter = Arc<dyn Fn(&str) + Send + Sync>;

/// A level, and how to run many copies of it.
#[derive(Clone)]
pub(crate) struct Study<'a> {
    pub sources: Sources,
    pub setup: Setup,
    /// Simulated seconds after which a ball is stuck, and a level with no new ball is done.
    pub timeout: f64,
    pub threads: usize,
    /// Notches of gravity that the player has added.
    pub gravity: i32,
    pub print: Option<SharedPrinter>,
    /// Asked at every tick.
    pub cancelled: &'a (dyn Fn() -> bool + Sync),
}

impl Study<'_> {
    fn machine(&self, seed: u64, trial: Option<u64>, first: bool) -> Result<Machine, Fault> {
        // The level of an old recording is studied under today's rules.
        let mut setup = Setup { rules: Rules::Current, trial, shown: false, ..self.setup.clone() };
        // Each machine has a thread of its own already.
        (setup.options.seed, setup.threads) = (seed, 1);
        let print: Printer = match self.print.clone().filter(|_| first) {
            Some(print) => Rc::new(move |line| print(line)),
            None => Rc::new(|_| {}),
        };
        let built = Machine::build(self.sources.clone(), setup, print);
        let mut machine = built.map_err(|rejected| rejected.fault)?;
        if self.gravity != 0 {
            machine.apply(&Command::Gravity(self.gravity));
        }
        machine.checked()
    }

    /// The same study at another value of a parameter. It prints nothing.
    pub fn with(&self, name: &str, value: f64) -> Self {
        let mut study = Self { print: None, ..self.clone() };
        study.setup.options.params.insert(name.into(), value);
        study
    }

    fn no_ball(&self, machine: &Machine) -> Fault {
        machine.top().fault(if machine.stopped() {
            "the level stops before it makes a ball".into()
        } else {
            format!("the level makes no ball in {} s", self.timeout)
        })
    }
}

pub(crate) const USUAL_BALLS: u64 = 10_000;
pub(crate) const USUAL_TIMEOUT: f64 = 120.0;

/// A length as messages show it: to a hundredth of a ball's radius, or finer.
fn length(length: f64, ball_radius: f64) -> String {
    let digits = (2.0 - libm::log10(ball_radius).floor()).max(0.0) as usize;
    let text = format!("{length:.digits$}");
    let text = if digits > 0 { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if text == "-0" { "0" } else { text }.into()
}

pub(crate) fn place(place: DVec2, ball_radius: f64) -> String {
    format!("({}, {})", length(place.x, ball_radius), length(place.y, ball_radius))
}
