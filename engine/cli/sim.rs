//! `kugi sim`: runs a level at full speed and reports.

use std::path::PathBuf;

use super::level::{Settings, Threads, seconds};
use super::{Outcome, output};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  kugi sim classic --seconds 60\n  kugi sim my.lua --seed 7 --set rate=2 --json"
)]
pub(super) struct Args {
    /// A Lua file, or the name of a bundled machine
    pub level: PathBuf,
    /// Simulated seconds to run for
    #[arg(long, value_name = "S", default_value_t = 30.0, value_parser = seconds)]
    pub seconds: f64,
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
    machine.run(args.seconds)?;
    output::warnings(&mut machine);
    output::report(&machine.report()?, args.json)
}
