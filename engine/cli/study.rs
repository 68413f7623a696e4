//! What `odds`, `tune` and `seek` share: their options, the level's prints, and the progress bar.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressStyle};

use super::level::{Settings, Threads};
use super::{Failure, interrupt, output, tables};
use crate::fault::{Fault, printable};
use crate::machine::{Machine, Setup};
use crate::odds::{Odds, Sample, Study, USUAL_BALLS, USUAL_TIMEOUT};

const MOST_PRINTS: usize = 20;

#[derive(clap::Args)]
pub(super) struct Balls {
    /// How many balls to follow to their end, for each board that is tried
    #[arg(long = "balls", value_name = "N", default_value_t = USUAL_BALLS,
        value_parser = clap::value_parser!(u64).range(1..=1_000_000_000_000))]
    pub count: u64,
    /// Keep one ball on the board at a time
    #[arg(long)]
    pub solo: bool,
}

impl Balls {
    pub fn sample(&self) -> Sample {
        Sample { balls: self.count, solo: self.solo, ..Sample::default() }
    }
}

#[derive(clap::Args)]
pub(super) struct Effort {
    /// Simulated seconds to wait for a ball to end
    #[arg(long, value_name = "S", default_value_t = USUAL_TIMEOUT, value_parser = some_seconds)]
    timeout: f64,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    settings: Settings,
}

pub(super) fn some_seconds(text: &str) -> Result<f64, String> {
    let seconds = super::level::seconds(text).ok().filter(|&seconds| seconds > 0.0);
    seconds.ok_or("it must be a number of seconds, more than 0".into())
}

impl Effort {
    /// Loads the level once, for its faults and warnings and so that every run has the same files.
    ///
    /// The first lines that the first run prints go to `print`.
    pub fn study(
        &self,
        level: &Path,
        bar: &ProgressBar,
        print: fn(&str),
    ) -> Result<(Study<'static>, Machine), Failure> {
        let setup = Setup { trial: Some(0), ..self.settings.setup() };
        let machine = self.settings.load(level, setup.clone(), Rc::new(|_| {}))?;
        let (bar, printed) = (bar.clone(), AtomicUsize::new(0));
        let print = move |line: &str| match printed.fetch_add(1, Ordering::Relaxed) {
            ..MOST_PRINTS => bar.suspend(|| print(line)),
            MOST_PRINTS => {
                bar.suspend(|| output::note("(the level's further prints are left out)"))
            }
            _ => {}
        };
        let study = Study {
            sources: machine.sources().clone(),
            setup,
            timeout: self.timeout,
            threads: self.threads.most(),
            gravity: 0,
            print: Some(Arc::new(print)),
            cancelled: &interrupt::requested,
        };
        Ok((study, machine))
    }
}

pub(super) fn heading(study: &Study, balls: u64, solo: bool) -> String {
    let (plural, manner) =
        (if balls == 1 { "" } else { "s" }, if solo { " one at a time" } else { "" });
    format!("{} ball{plural}{manner}, seed {}", HumanCount(balls), study.setup.options.seed)
}

pub(super) fn print_odds(study: &Study, odds: &Odds, solo: bool, machine: &Machine) {
    let (level, heading) = (printable(study.sources.name()), heading(study, odds.balls, solo));
    let span = odds.span.map_or(String::new(), |span| format!(", {span}"));
    output::line(&format!("{level}: {heading}{span}\n"));
    tables::of_odds(odds, machine.world().board.ball_radius)
        .iter()
        .for_each(|line| output::line(line));
}

/// Says at which value of a parameter a fault arose.
pub(super) fn at_value(mut fault: Fault, name: &str, value: f64) -> Fault {
    fault.message += &format!(" (with {name}={value})");
    fault
}

/// Shows only on a terminal, from [`start`] on, and clears itself when dropped.
pub(super) fn progress(length: u64, unit: &str) -> ProgressBar {
    let template =
        format!("{{spinner}} {{wide_bar}} {{human_pos}} of {{human_len}} {unit}, {{eta}} left");
    let style = ProgressStyle::with_template(&template);
    ProgressBar::new(length)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear)
}

/// From here on, Ctrl+C cancels the study.
pub(super) fn start(bar: &ProgressBar) {
    interrupt::catch();
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(100));
    }
}

/// Why a search passes over fractions.
pub(super) fn only_whole(param: &crate::machine::Param) -> String {
    let (name, value) = (&param.name, param.value.round());
    format!("only whole values of '{name}' are tried; for any, give it a default such as {value}.0")
}
