//! `kugi seek`: finds a seed whose first pocketed ball lands in a given pocket.

use std::path::PathBuf;

use indicatif::HumanCount;

use super::study::{self, Effort};
use super::{Outcome, interrupt, output};
use crate::fault::{Origin, printable};
use crate::odds::{self, Search};

#[derive(clap::Args)]
#[command(after_help = "The lowest such seed, from --seed on, goes to standard output.\n\n\
Examples:\n  kugi seek pachinko --pocket start\n  \
kugi run my.lua --seed $(kugi seek my.lua --pocket jackpot)")]
pub(super) struct Args {
    /// A Lua file, or the name of a bundled machine
    level: PathBuf,
    /// The pocket that the first pocketed ball must land in
    #[arg(long, value_name = "NAME")]
    pocket: String,
    /// How many seeds to try
    #[arg(long, value_name = "N", default_value_t = 10_000,
        value_parser = clap::value_parser!(u64).range(1..))]
    tries: u64,
    #[command(flatten)]
    effort: Effort,
}

pub(super) fn run(args: &Args) -> Outcome {
    let bar = study::progress(args.tries, "seeds");
    let (study, _) = args.effort.study(&args.level, &bar, output::note)?;
    study::start(&bar);
    let search = odds::seek(&study, &args.pocket, args.tries, |tried| bar.set_position(tried));
    bar.finish_and_clear();
    let Search { tried, found } = search?;
    let (level, pocket) = (Origin::new(study.sources.name(), 0), &args.pocket);
    let Some((seed, time)) = found else {
        let message = format!(
            "{}none of {} seeds from {} sends its first pocketed ball into '{pocket}'",
            if interrupt::requested() { "interrupted: " } else { "" },
            HumanCount(tried),
            study.setup.options.seed
        );
        return Err(level.fault(message).into());
    };
    output::line(&seed.to_string());
    output::note(&printable(&format!(
        "With seed {seed}, the first pocketed ball lands in '{pocket}' after {time:.2} s."
    )));
    let in_play = odds::first_pocketed_in_play(&study, seed);
    if in_play.as_deref() != Some(pocket) && !interrupt::requested() {
        let warning = "the level acts on kugi.mode, and this seed ends otherwise in play";
        output::warning(&level.fault(warning));
    }
    Ok(())
}
