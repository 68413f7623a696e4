//! `kugi odds`: tells where balls end.

use std::path::PathBuf;

use indicatif::HumanCount;

#[cfg(feature = "gui")]
use super::plot::Plot;
use super::study::{self, Effort};
use super::{Outcome, output};
use crate::fault::printable;
use crate::odds::{self, Odds, Sample, Share, USUAL_BALLS};

const BAR_WIDTH: f64 = 28.0;
const TRAPS_SHOWN: usize = 10;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  kugi odds pachinko\n  \
kugi odds my.lua --balls 100000 --solo --json\n  \
kugi odds my.lua --set gap=0.5 --plot odds.png")]
pub(super) struct Args {
    /// A Lua file, or the name of a bundled machine
    level: PathBuf,
    /// How many balls to follow to their end
    #[arg(long, value_name = "N", default_value_t = USUAL_BALLS,
        value_parser = clap::value_parser!(u64).range(1..=1_000_000_000_000))]
    balls: u64,
    /// Keep one ball on the board at a time
    #[arg(long)]
    solo: bool,
    /// Draw the board, with the shares and a heat map of paths, into a .png
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Print the odds as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    effort: Effort,
}

pub(super) fn run(args: &Args) -> Outcome {
    let bar = study::progress(args.balls, "balls");
    let print = if args.json { output::note } else { output::line };
    let (study, machine) = args.effort.study(&args.level, &bar, print)?;
    let plot = args.plot.as_deref().map(Plot::prepare).transpose()?;
    let sample = Sample { balls: args.balls, solo: args.solo, heat: plot.is_some() };
    study::start(&bar);
    let tally = odds::follow(&study, sample, |tally| bar.set_position(tally.balls()));
    bar.finish_and_clear();
    let tally = tally?;

    let odds = tally.odds();
    if odds.balls < args.balls {
        let (done, wanted) = (HumanCount(odds.balls), HumanCount(args.balls));
        output::note(&format!("interrupted after {done} of {wanted} balls"));
    }
    let heading = format!(
        "{} ball{}{}, seed {}",
        HumanCount(odds.balls),
        if odds.balls == 1 { "" } else { "s" },
        if args.solo { " one at a time" } else { "" },
        study.setup.options.seed
    );
    if args.json {
        output::json(&odds)?;
    } else if odds.balls > 0 {
        output::line(&format!("{}: {heading}\n", printable(study.sources.name())));
        table(&odds, machine.world().board.ball_radius).iter().for_each(|line| output::line(line));
    }
    match (plot, &tally.heat) {
        (Some(plot), Some(heat)) => plot.finish(&machine, &odds, heat, &heading),
        _ => Ok(()),
    }
}

/// The pockets, with numbers in their names in order, and then the other ends that any ball met.
pub(super) fn rows(odds: &Odds) -> Vec<(String, Share)> {
    let mut rows: Vec<_> =
        odds.pockets.iter().map(|(name, &share)| (name.to_string(), share)).collect();
    rows.sort_by_cached_key(|(name, _)| {
        let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
        (stem.to_owned(), name.len(), name.clone())
    });
    let others = ["(lost)", "(removed)", "(stuck)"].into_iter().zip(odds.others);
    rows.extend(others.filter(|(_, end)| end.count > 0).map(|(name, end)| (name.into(), end)));
    rows
}

/// With as many decimals as the interval's width deserves.
pub(super) fn score_per_ball(odds: &Odds) -> String {
    let odds::Mean { mean, low, high } = odds.score_per_ball;
    if high - low <= 1e-6 * mean.abs() {
        return format!("{}", (1e6 * mean).round() / 1e6);
    }
    let digits = (1.0 - libm::log10(high - low).floor()).clamp(0.0, 6.0);
    format!("{mean:.0$} ({low:.0$} to {high:.0$})", digits as usize)
}

fn table(odds: &Odds, ball_radius: f64) -> Vec<String> {
    let rows: Vec<_> = rows(odds).into_iter().map(|(name, end)| (one_line(&name), end)).collect();
    let names = rows.iter().map(|(name, _)| name.chars().count()).fold(6, usize::max).min(40);
    let counts = HumanCount(odds.balls).to_string().len().max(5);
    let most = rows.iter().map(|(_, end)| end.share).fold(0.0, f64::max);
    let mut lines =
        vec![format!("  {:names$}  {:>counts$}    share        95% interval", "pocket", "balls")];
    for (name, Share { count, share, low, high }) in rows {
        let (count, bar) = (HumanCount(count).to_string(), bar(share / most));
        let [share, low, high] = [share, low, high].map(|share| format!("{:.2}%", 100.0 * share));
        let line =
            format!("  {name:names$}  {count:>counts$}  {share:>7}  {low:>7} to {high:>7}  {bar}");
        lines.push(line.trim_end().into());
    }
    lines.push(format!("\n  score per ball  {}", score_per_ball(odds)));
    if !odds.traps.is_empty() {
        lines.push("\n  traps".into());
    }
    for trap in odds.traps.iter().take(TRAPS_SHOWN) {
        let (count, place) =
            (HumanCount(trap.count), odds::place([trap.x, trap.y].into(), ball_radius));
        let holders = match trap.parts.len() {
            0 => "touching nothing".into(),
            1..=6 => format!("held by {}", trap.parts.join(", ")),
            _ => format!("held by {} and more", trap.parts[..6].join(", ")),
        };
        lines.push(format!("  {:>counts$} at {place}, {holders}", count.to_string()));
    }
    if odds.traps.len() > TRAPS_SHOWN {
        lines.push(format!("  and {} more, which --json lists", odds.traps.len() - TRAPS_SHOWN));
    }
    lines
}

pub(super) fn one_line(name: &str) -> String {
    printable(name).replace(['\n', '\t'], " ")
}

/// Anything above 0 shows.
fn bar(share: f64) -> String {
    let eighths = (8.0 * BAR_WIDTH * share).ceil() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

#[cfg(not(feature = "gui"))]
enum Plot {}

#[cfg(not(feature = "gui"))]
impl Plot {
    fn prepare(out: &std::path::Path) -> Result<Self, super::Failure> {
        Err(super::render::no_graphics(out))
    }

    fn finish(self, _: &crate::Machine, _: &Odds, _: &odds::Heat, _: &str) -> Outcome {
        match self {}
    }
}
