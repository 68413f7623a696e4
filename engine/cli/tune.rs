//! `kugi tune`: finds the value of a parameter that gives the odds that are wanted.

use std::path::PathBuf;

use indicatif::ProgressBar;

use super::level::{find_param, number};
use super::study::{self, Balls, Effort};
use super::{Failure, Outcome, interrupt, output};
use crate::fault::{Fault, Origin, printable};
use crate::machine::Machine;
use crate::odds::tune::{self, Point, Range, Stage, USUAL_SAMPLES, Verdict};
use crate::odds::{self, Mean, Odds, Sample, Step, Study, USUAL_BALLS, percent};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  kugi tune plinko --vary bounce --target score=0.96\n  \
kugi tune my.lua --vary gap --target pocket:jackpot=0.05 --json")]
pub(super) struct Args {
    /// A Lua file, or the name of a bundled machine
    level: PathBuf,
    /// The `kugi.param` to vary, between its min and its max
    #[arg(long, value_name = "NAME")]
    vary: String,
    /// A score per ball, as score=0.96, or a pocket's share, as pocket:NAME=0.05
    #[arg(long, value_name = "TARGET", value_parser = target)]
    target: Target,
    #[command(flatten)]
    balls: Balls,
    /// Print the value and its odds as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    effort: Effort,
}

#[derive(Clone)]
struct Target {
    /// `None` for the score per ball.
    pocket: Option<String>,
    wanted: f64,
}

fn target(text: &str) -> Result<Target, String> {
    let form = "write it as score=0.96 or pocket:NAME=0.05";
    let (what, figure) = text.rsplit_once('=').ok_or(form)?;
    let wanted = match figure.trim().strip_suffix('%') {
        Some(percent) => number(percent)? / 100.0,
        None => number(figure)?,
    };
    match what.trim().strip_prefix("pocket:") {
        None if what.trim() == "score" => Ok(Target { pocket: None, wanted }),
        None => Err(form.into()),
        Some(name) if (0.0..=1.0).contains(&wanted) => {
            Ok(Target { pocket: Some(name.into()), wanted })
        }
        Some(_) => Err("a share is from 0 to 1, or a percentage such as 5%".into()),
    }
}

impl Target {
    /// A pocket that only other values make takes nothing.
    fn measure(&self, odds: &Odds) -> Mean {
        let share = |name: &str| odds.pockets.get(name).map_or_else(Mean::default, |&it| it.into());
        self.pocket.as_deref().map_or(odds.score_per_ball, share)
    }

    fn subject(&self) -> String {
        self.pocket
            .as_ref()
            .map_or("the score per ball".into(), |name| format!("the share of '{name}'"))
    }

    fn show(&self, measure: Mean) -> String {
        match (&self.pocket, measure) {
            (None, _) => measure.to_string(),
            (_, Mean { mean, low, high }) if low == high => percent(mean),
            (_, Mean { mean, low, high }) => {
                format!("{} ({} to {})", percent(mean), percent(low), percent(high))
            }
        }
    }

    fn goal(&self) -> String {
        self.show(Mean { mean: self.wanted, low: self.wanted, high: self.wanted })
    }
}

/// Takes the samples that the search asks for.
struct Sampler<'a> {
    args: &'a Args,
    study: &'a Study<'a>,
    bar: &'a ProgressBar,
    /// Every sample so far, the last perhaps cut short.
    steps: Vec<Step>,
    rounds: u64,
    /// What went wrong at values of the scan.
    faults: Vec<Fault>,
}

impl Sampler<'_> {
    /// Fails with `None` when it is interrupted.
    fn measure(&mut self, value: f64, stage: Stage) -> Result<Option<Mean>, Option<Failure>> {
        let (Args { vary, target, balls, .. }, bar) = (self.args, self.bar);
        let rough = (balls.count / 4).max(balls.count.min(USUAL_BALLS));
        let count = if stage == Stage::Scan { rough } else { balls.count };
        self.rounds += 1;
        let sample = Sample { balls: count, round: self.rounds, ..balls.sample() };
        let before = bar.position();
        let further = if stage == Stage::Check {
            0
        } else {
            USUAL_SAMPLES.saturating_sub(self.rounds).max(1)
        };
        let scans = if stage == Stage::Scan {
            tune::SCAN.saturating_sub(self.rounds as usize) as u64
        } else {
            0
        };
        bar.set_length(before + count + scans * rough + (further - scans) * balls.count);
        let progress = |balls| bar.set_position(before + balls);
        let odds = match odds::follow(&self.study.with(vary, value), sample, &progress, |_| {}) {
            Ok(tally) => tally.odds(),
            Err(fault) if stage == Stage::Scan => {
                self.faults.push(study::at_value(fault, vary, value));
                return Ok(None);
            }
            Err(fault) => return Err(Some(study::at_value(fault, vary, value).into())),
        };
        let measure = target.measure(&odds);
        self.steps.extend((odds.balls > 0).then_some(Step { value, odds }));
        if interrupt::requested() {
            return Err(None);
        }
        Ok(Some(measure))
    }
}

pub(super) fn run(args: &Args) -> Outcome {
    let bar = study::progress(0, "balls");
    let (study, machine) = args.effort.study(&args.level, &bar, output::note)?;
    let (range, target) = (range(&machine, &args.vary)?, &args.target);
    study::start(&bar);
    let mut sampler = Sampler {
        args,
        study: &study,
        bar: &bar,
        steps: Vec::new(),
        rounds: 0,
        faults: Vec::new(),
    };
    let verdict = tune::tune(range, target.wanted, |value, stage| {
        let measure = sampler.measure(value, stage)?;
        check_pocket(target, &machine, &sampler.steps).map(|()| measure).map_err(Some)
    });
    bar.finish_and_clear();
    let Sampler { steps, faults, .. } = sampler;
    if let Some(fault) = faults.first().filter(|_| !steps.is_empty()) {
        output::warning(
            &fault.origin.fault(format!("{}, so that value was passed over", fault.message)),
        );
    }
    let at =
        |Point { value, measure }| format!("{} at {}={value}", target.show(measure), args.vary);
    let none =
        format!("no value of '{}' brings {} to {}", args.vary, target.subject(), target.goal());
    let why = match (verdict, steps.last()) {
        (Ok(Verdict::Found), Some(step)) => {
            let Mean { low, high, .. } = target.measure(&step.odds);
            if [range.least, range.most].contains(&step.value) && low < high {
                let doubt = "this is the end of the range, so the target may lie past it; more --balls would tell";
                output::warning(&Origin::new(study.sources.name(), 0).fault(doubt));
            }
            return report(args, &study, &machine, step);
        }
        (Ok(Verdict::OutOfReach([low, high])), _) => {
            let Range { least, most, .. } = range;
            format!("{none}: from {least} to {most}, it ranged from {} to {}", at(low), at(high))
        }
        (Ok(Verdict::Jumps([below, above])), _) => {
            format!("{none}: it goes from {} to {}", at(below), at(above))
        }
        (Ok(_), _) => return Err(faults.into_iter().next().map_or(Failure::Told, Failure::from)),
        (Err(Some(failure)), _) => return Err(failure),
        (Err(None), _) => {
            let miss = |step: &&Step| {
                let Mean { low, high, .. } = target.measure(&step.odds);
                (low - target.wanted).abs().max((high - target.wanted).abs())
            };
            let nearest = steps.iter().min_by(|a, b| miss(a).total_cmp(&miss(b)));
            nearest.map(|step| report(args, &study, &machine, step)).transpose()?;
            let so_far = if nearest.is_some() {
                ": that is the nearest so far, and is not checked"
            } else {
                ""
            };
            format!("interrupted{so_far}")
        }
    };
    Err(Origin::new(study.sources.name(), 0).fault(why).into())
}

fn range(machine: &Machine, name: &str) -> Result<Range, Failure> {
    let usage = |why| Failure::Usage(printable(&format!("--vary {name}: {why}")));
    let param = find_param(machine, name).map_err(usage)?;
    let (Some(least), Some(most)) = (param.min, param.max) else {
        let why = format!("parameter '{name}' needs a 'min' and a 'max' to be tuned");
        return Err(param.origin.fault(why).into());
    };
    if param.whole {
        output::warning(&param.origin.fault(study::only_whole(&param)));
    }
    Ok(Range { least, most, now: param.value, is_whole: param.whole })
}

/// The pocket may be one that the level makes only as it runs, so the first sample is waited for.
fn check_pocket(target: &Target, machine: &Machine, steps: &[Step]) -> Outcome {
    let (Some(pocket), [first]) = (&target.pocket, steps) else { return Ok(()) };
    let mut names = machine.pocket_counts();
    names.extend(first.odds.pockets.keys().map(|name| (name.to_string(), 0)));
    odds::check_pocket(pocket, names.keys().map(String::as_str))
        .map_err(|why| Failure::Usage(printable(&format!("--target: {why}"))))
}

fn report(args: &Args, study: &Study, machine: &Machine, step: &Step) -> Outcome {
    if args.json {
        return output::json(step);
    }
    let (target, Step { value, odds }) = (&args.target, step);
    let measure = target.show(target.measure(odds));
    output::line(&printable(&format!(
        "{}={value} brings {} to {measure}\n",
        args.vary,
        target.subject()
    )));
    study::print_odds(study, odds, args.balls.solo, machine);
    Ok(())
}
