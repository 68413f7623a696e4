//! `kugi odds`: tells where balls end, on one board or at each value of a parameter.

use std::path::PathBuf;

use indicatif::HumanCount;

use super::level::find_param;
use super::plot::Plot;
use super::spreadsheet::{self, Spreadsheet};
use super::study::{self, Balls, Effort};
use super::{Failure, Outcome, interrupt, output, tables};
use crate::fault::printable;
use crate::machine::Machine;
use crate::odds::{self, Ball, Sample, Step, Study, Sweep};

const MOST_STEPS: usize = 1000;
const COLUMNS: [&str; 4] = ["ball", "end", "score", "seconds"];

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  kugi odds pachinko\n  \
kugi odds my.lua --balls 100000 --solo --json\n  \
kugi odds my.lua --set gap=0.5 --plot odds.png --csv balls.csv\n  \
kugi odds my.lua --sweep gap=0.4:0.8:5 --plot chart.png")]
pub(super) struct Args {
    /// A Lua file, or the name of a bundled machine
    level: PathBuf,
    #[command(flatten)]
    balls: Balls,
    /// Give the odds at COUNT values of a parameter, evenly spaced
    #[arg(long, value_name = "NAME=LOW:HIGH:COUNT", value_parser = values)]
    sweep: Option<Values>,
    /// Draw the board with a heat map of paths, or a sweep's chart, into a .png
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    /// Write a row for each ball: ball,end,score,seconds
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Print the odds as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    effort: Effort,
}

#[derive(Clone)]
struct Values {
    name: String,
    values: Vec<f64>,
}

fn values(text: &str) -> Result<Values, String> {
    let form = "write it as name=LOW:HIGH:COUNT, such as gap=0.4:0.8:5";
    let (name, range) = text.rsplit_once('=').ok_or(form)?;
    let [low, high, count] = range.split(':').collect::<Vec<_>>()[..] else {
        return Err(form.into());
    };
    let (low, high) = (super::level::number(low)?, super::level::number(high)?);
    let count = count.trim().parse().ok().filter(|count| (1..=MOST_STEPS).contains(count));
    let count = count.ok_or("COUNT must be a whole number from 1 to 1,000")?;
    // Digits past a ten-thousandth of a step would only make the values long to read.
    let steps = (count - 1).max(1) as f64;
    let digits = (4.0 - libm::log10((high - low).abs() / steps).floor()).clamp(0.0, 300.0) as usize;
    let value = |step| {
        let exact = low * (1.0 - step as f64 / steps) + high * (step as f64 / steps);
        let is_end = step == 0 || step == count - 1;
        if is_end { exact } else { format!("{exact:.digits$}").parse().unwrap_or(exact) + 0.0 }
    };
    Ok(Values { name: name.trim().into(), values: (0..count).map(value).collect() })
}

/// The files that were asked for.
struct Files {
    plot: Option<Plot>,
    sheet: Option<Spreadsheet>,
}

pub(super) fn run(args: &Args) -> Outcome {
    let bar = study::progress(0, "balls");
    let print = if args.json { output::note } else { output::line };
    let (study, machine) = args.effort.study(&args.level, &bar, print)?;
    let values = args.sweep.as_ref().map(|sweep| checked(sweep, &machine)).transpose()?;
    let steps = values.as_ref().map_or(1, |sweep| sweep.values.len() as u64);
    bar.set_length(args.balls.count * steps);
    study::start(&bar);
    let files = Files {
        plot: args.plot.as_deref().map(Plot::prepare).transpose()?,
        sheet: args.csv.as_deref().map(Spreadsheet::create).transpose()?,
    };
    let sample = Sample { listed: files.sheet.is_some(), ..args.balls.sample() };
    match &values {
        Some(values) => sweep(args, &study, sample, values, files, &bar, &machine),
        None => single(args, &study, sample, files, &bar, &machine),
    }
}

/// Between whole ends, a parameter that counts something takes only whole values.
fn checked(sweep: &Values, machine: &Machine) -> Result<Values, Failure> {
    let usage = |why| Failure::Usage(printable(&format!("--sweep {}: {why}", sweep.name)));
    let param = find_param(machine, &sweep.name).map_err(usage)?;
    let mut values = sweep.values.clone();
    let is_whole = |value: &f64| value.fract() == 0.0;
    let has_whole_ends = values.first().into_iter().chain(values.last()).all(is_whole);
    if param.whole && has_whole_ends && !values.iter().all(is_whole) {
        values.iter_mut().for_each(|value| *value = value.round() + 0.0);
        values.dedup();
        output::warning(&param.origin.fault(study::only_whole(&param)));
    }
    values.iter().try_for_each(|&value| super::level::check_range(&param, value)).map_err(usage)?;
    Ok(Values { name: sweep.name.clone(), values })
}

fn single(
    args: &Args,
    study: &Study,
    sample: Sample,
    Files { plot, sheet }: Files,
    bar: &indicatif::ProgressBar,
    machine: &Machine,
) -> Outcome {
    let sample = Sample { heat: plot.is_some(), ..sample };
    let tally = odds::follow(study, sample, &|balls| bar.set_position(balls), |_| {});
    bar.finish_and_clear();
    let tally = tally?;
    let odds = tally.odds();
    if odds.balls < sample.balls {
        let (done, wanted) = (HumanCount(odds.balls), HumanCount(sample.balls));
        output::note(&format!("interrupted after {done} of {wanted} balls"));
    }
    let heading = study::heading(study, odds.balls, sample.solo);
    if let Some(mut sheet) = sheet.filter(|_| odds.balls > 0) {
        sheet.row(COLUMNS)?;
        write_balls(&mut sheet, tally.list.as_deref(), &[])?;
        sheet.finish()?;
    }
    if let (Some(plot), Some(heat), 1..) = (plot, &tally.heat, odds.balls) {
        plot.board(machine, &odds, heat, &heading)?;
    }
    if args.json {
        output::json(&odds)?;
    } else if odds.balls > 0 {
        study::print_odds(study, &odds, sample.solo, machine);
    }
    Ok(())
}

/// `more` are further cells for each row.
fn write_balls(sheet: &mut Spreadsheet, balls: Option<&[Ball]>, more: &[f64]) -> Outcome {
    (1u64..).zip(balls.unwrap_or_default()).try_for_each(|(number, ball)| {
        sheet.row((number, spreadsheet::text(ball.end()), ball.score(), ball.seconds(), more))
    })
}

fn sweep(
    args: &Args,
    study: &Study,
    sample: Sample,
    Values { name, values }: &Values,
    Files { plot, mut sheet }: Files,
    bar: &indicatif::ProgressBar,
    machine: &Machine,
) -> Outcome {
    let (mut sweep, mut outcome) = (Sweep { name: name.clone(), steps: Vec::new() }, Ok(()));
    if let Some(sheet) = &mut sheet {
        sheet.row((COLUMNS, spreadsheet::text(name)))?;
    }
    for (done, &value) in (0..).zip(values).take_while(|_| !interrupt::requested()) {
        let progress = |balls| bar.set_position(done * sample.balls + balls);
        match odds::follow(&study.with(name, value), sample, &progress, |_| {}) {
            Ok(tally) if tally.balls() == 0 => {}
            Ok(tally) => {
                sheet
                    .as_mut()
                    .map(|it| write_balls(it, tally.list.as_deref(), &[value]))
                    .transpose()?;
                sweep.steps.push(Step { value, odds: tally.odds() });
            }
            // The other values are still worth having.
            Err(fault) => {
                bar.suspend(|| output::note(&format!("{:#}", study::at_value(fault, name, value))));
                outcome = Err(Failure::Told);
            }
        }
    }
    bar.finish_and_clear();
    if interrupt::requested() {
        let balls = HumanCount(sweep.steps.last().map_or(0, |step| step.odds.balls));
        let (done, all) = (sweep.steps.len(), values.len());
        output::note(&format!(
            "interrupted after {done} of {all} values, the last with {balls} balls"
        ));
    }
    let heading =
        study::heading(study, sample.balls, sample.solo).replace(", seed", " at each value, seed");
    if !sweep.steps.is_empty() {
        sheet.map(Spreadsheet::finish).transpose()?;
        plot.map(|plot| plot.sweep(machine, &sweep, &heading)).transpose()?;
    }
    if args.json {
        output::json(&sweep.steps)?;
    } else if !sweep.steps.is_empty() {
        output::line(&format!("{}: {heading}\n", printable(study.sources.name())));
        tables::of_sweep(&sweep).iter().for_each(|line| output::line(line));
    }
    outcome
}
