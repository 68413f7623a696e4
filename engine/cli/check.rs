//! `kugi check`: loads each level, runs it briefly, and warns of faults in its design.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::level::Settings;
use super::{Failure, Outcome, output};
use crate::fault::printable;
use crate::machine::Setup;
use crate::odds;

#[derive(clap::Args)]
#[command(
    after_help = "It exits 1 if any level has a fault. Warnings alone leave the status 0.\n\n\
Examples:\n  kugi check my.lua\n  kugi check levels/*.lua --seed 7"
)]
pub(super) struct Args {
    /// Lua files, or names of bundled machines
    #[arg(required = true, value_name = "LEVEL")]
    levels: Vec<PathBuf>,
    #[command(flatten)]
    settings: Settings,
}

pub(super) fn run(args: &Args) -> Outcome {
    let mut faulty = 0;
    for level in &args.levels {
        match check(level, &args.settings) {
            Err(Failure::Fault(message)) if args.levels.len() > 1 => {
                output::note(&message);
                faulty += 1;
            }
            outcome => outcome?,
        }
    }
    match faulty {
        0 => Ok(()),
        _ => Err(Failure::Fault(format!("faults in {faulty} of {} levels", args.levels.len()))),
    }
}

fn check(level: &Path, settings: &Settings) -> Outcome {
    let setup = Setup { is_checked: true, ..settings.setup() };
    let mut machine = settings.load_quietly(level, setup, Rc::new(output::line))?;
    let found = odds::check(&mut machine);
    let advice = [machine.script().hidden_names(), machine.script().ignored_writes()].concat();
    let warnings = [machine.take_warnings(), advice, found.clone().unwrap_or_default()].concat();
    warnings.iter().for_each(output::warning);
    found?;
    let verdict = match warnings.len() {
        0 => "ok".into(),
        1 => "1 warning".into(),
        count => format!("{count} warnings"),
    };
    output::line(&format!("{}: {verdict}", printable(machine.sources().name())));
    Ok(())
}
