//! `kugi sim`: runs a level at full speed and reports.

use std::path::{Path, PathBuf};

use super::level::{Settings, Threads, seconds};
use super::trace::Trace;
use super::{Outcome, interrupt, output, study};
use crate::machine::{Machine, ticks_in};
use crate::physics::TICKS_PER_SECOND;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  kugi sim classic --seconds 60\n  kugi sim my.lua --seed 7 --set rate=2 --json\n  \
kugi sim my.lua --seconds 5 --trace path.csv --every 0.1"
)]
pub(super) struct Args {
    /// A Lua file, or the name of a bundled machine
    pub level: PathBuf,
    /// Simulated seconds to run for
    #[arg(long, value_name = "S", default_value_t = 30.0, value_parser = seconds)]
    pub seconds: f64,
    /// Write each ball's motion, and the values of `kugi.plot`, into a CSV file
    #[arg(long, value_name = "FILE")]
    pub trace: Option<PathBuf>,
    /// Simulated seconds between the rows of the trace, to the nearest tick [default: 1/60]
    #[arg(long, value_name = "S", requires = "trace", value_parser = super::study::some_seconds)]
    pub every: Option<f64>,
    /// Print the report as JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub settings: Settings,
    #[command(flatten)]
    pub threads: Threads,
}

pub(super) fn run(args: &Args) -> Outcome {
    let mut machine =
        args.settings.load(&args.level, args.settings.setup(), output::printer(args.json))?;
    machine.set_threads(args.threads.most());
    match &args.trace {
        Some(path) => trace(&mut machine, path, args.seconds, args.every.unwrap_or(1.0 / 60.0))?,
        None => machine.run(args.seconds)?,
    }
    output::warnings(&mut machine);
    output::report(&machine.report()?, args.json)
}

/// After a fault or Ctrl+C, the trace holds the run up to there.
fn trace(machine: &mut Machine, path: &Path, seconds: f64, every: f64) -> Outcome {
    let bar = study::progress(seconds.ceil() as u64, "seconds");
    study::start(&bar);
    let mut trace = Trace::create(path)?;
    let (last, every) = (ticks_in(seconds), every.max(1.0 / TICKS_PER_SECOND));
    let (mut rows, mut ran) = (0.0, Ok(()));
    loop {
        let tick = machine.world().physics.tick();
        if tick == ticks_in(rows * every) {
            trace.sample(machine)?;
            rows += 1.0;
        }
        if tick >= last || machine.stopped() || ran.is_err() || interrupt::requested() {
            break;
        }
        // A second at most, so that Ctrl+C is heard.
        let ticks = ticks_in(rows * every).min(last) - tick;
        ran = machine.run((ticks as f64 / TICKS_PER_SECOND).min(1.0));
        bar.set_position(machine.time() as u64);
    }
    trace.finish(machine)?;
    bar.finish_and_clear();
    if interrupt::requested() {
        output::note(&format!("interrupted after {:.2} s", machine.time()));
    }
    Ok(ran?)
}
