//! Many machines at once: where balls end, a seed for a pocket, and faults in a board's design.

mod background;
mod batch;
mod check;
mod heat;
mod interval;
mod pool;
mod seek;
mod tally;
mod traps;
mod wedges;

use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Arc;

use glam::DVec2;

use crate::fault::Fault;
use crate::machine::{Machine, Printer, Setup};
use crate::rules::Rules;
use crate::sources::Sources;
pub(crate) use background::{Background, Progress};
pub(crate) use check::check;
pub(crate) use heat::Heat;
pub(crate) use pool::cores;
pub(crate) use seek::{Search, first_pocketed_in_play, seek};
use tally::Tally;
pub(crate) use tally::{Mean, Odds, Share};

/// Takes what the first run prints. All others print to nowhere.
pub(crate) type SharedPrinter = Arc<dyn Fn(&str) + Send + Sync>;

/// A level, and how to run many copies of it.
pub(crate) struct Study<'a> {
    pub sources: Sources,
    pub setup: Setup,
    /// Simulated seconds after which a ball is stuck, and a level with no new ball is done.
    pub timeout: f64,
    pub threads: usize,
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
        built.map_err(|rejected| rejected.fault)?.checked()
    }

    fn no_ball(&self, machine: &Machine) -> Fault {
        machine.top().fault(if machine.stopped() {
            "the level stops before it makes a ball".into()
        } else {
            format!("the level makes no ball in {} s", self.timeout)
        })
    }
}

/// Which balls to follow.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    pub balls: u64,
    pub solo: bool,
    /// Also map their paths.
    pub heat: bool,
}

pub(crate) const USUAL_BALLS: u64 = 10_000;
pub(crate) const USUAL_TIMEOUT: f64 = 120.0;

/// Follows the sample's balls, and shows `watch` the tally after each batch.
///
/// If the study is cancelled, the tally holds the batches that were complete.
pub(crate) fn follow(
    study: &Study,
    sample: Sample,
    mut watch: impl FnMut(&Tally) + Send,
) -> Result<Tally, Fault> {
    let (mut tally, mut fault) = (Tally::default(), None);
    let job = |index, halted: &dyn Fn() -> bool| batch::run(study, sample, index, halted);
    pool::in_order(study, u64::MAX, job, |batch| {
        match batch {
            Ok(batch) => tally.add(batch, sample.balls - tally.balls()),
            Err(error) => fault = Some(error),
        }
        watch(&tally);
        let done = fault.is_some() || tally.balls() == sample.balls;
        if done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    fault.map_or(Ok(tally), Err)
}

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
