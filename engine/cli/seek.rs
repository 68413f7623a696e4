//! `kugi seek`: finds a seed whose run ends as the user wishes.

use std::path::PathBuf;

use indicatif::HumanCount;

use super::study::{self, Effort};
use super::{Outcome, interrupt, output};
use crate::fault::{Origin, printable};
use crate::odds::{self, Goal, Search};

#[derive(clap::Args)]
#[command(after_help = "The lowest such seed, from --seed on, goes to standard output.\n\n\
Examples:\n  kugi seek pachinko --pocket start\n  \
kugi seek plinko --where 'score > 150' --timeout 20\n  \
kugi run my.lua --seed $(kugi seek my.lua --pocket jackpot)")]
#[command(group(clap::ArgGroup::new("goal").required(true).multiple(true)))]
pub(super) struct Args {
    /// A Lua file, or the name of a bundled machine
    level: PathBuf,
    /// The pocket that the first pocketed ball must land in
    #[arg(long, value_name = "NAME", group = "goal")]
    pocket: Option<String>,
    /// What must be true at the run's stop or timeout, of `time`, `score`, `state` and `pockets`
    #[arg(long = "where", value_name = "LUA", group = "goal", allow_hyphen_values = true)]
    condition: Option<String>,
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
    let goal = Goal { pocket: args.pocket.as_deref(), condition: args.condition.as_deref() };
    let search = odds::seek(&study, goal, args.tries, |tried| bar.set_position(tried));
    bar.finish_and_clear();
    let Search { tried, found } = search?;
    let level = Origin::new(study.sources.name(), 0);
    let both =
        |parts: [Option<String>; 2]| parts.into_iter().flatten().collect::<Vec<_>>().join(" and ");
    let Some((seed, time)) = found else {
        let message = format!(
            "{}none of {} seeds from {} {}",
            if interrupt::requested() { "interrupted: " } else { "" },
            HumanCount(tried),
            study.setup.options.seed,
            both([
                goal.pocket.map(|pocket| format!("sends its first pocketed ball into '{pocket}'")),
                goal.condition.map(|condition| format!("makes `{condition}` true")),
            ])
        );
        return Err(level.fault(message).into());
    };
    output::line(&seed.to_string());
    let outcome = both([
        goal.pocket.map(|pocket| format!("the first pocketed ball lands in '{pocket}'")),
        goal.condition.map(|condition| format!("`{condition}` is true")),
    ]);
    output::note(&printable(&format!("With seed {seed}, {outcome} after {time:.2} s.")));
    if !odds::holds_in_play(&study, goal, seed) && !interrupt::requested() {
        let warning = "the level acts on kugi.mode, and this seed ends otherwise in play";
        output::warning(&level.fault(warning));
    }
    Ok(())
}
