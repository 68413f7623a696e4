//! `kugi run`: runs a level in real time, and reloads it when its files change.

use std::path::PathBuf;
use std::time::Duration;

use super::level::{Settings, Threads, seconds};
use super::window::Window;
use super::{Failure, Outcome, interrupt, on_large_stack, output, replay};
use crate::live::{Console, Ending, Live, Load, Recording, Request, Run, Summary, random_seed};
use crate::machine::{Setup, ticks_in};

/// How long to simulate where no window can open.
const SECONDS_UNSEEN: f64 = 30.0;

#[derive(clap::Args, Clone)]
#[command(after_help = "Examples:\n  kugi\n  kugi my.lua --seed 7 --record my.kugi\n  \
kugi run my.lua --headless --seconds 10 --json")]
pub(super) struct Args {
    /// A Lua file, the name of a bundled machine, or a recording to replay
    #[arg(default_value = "pachinko")]
    pub level: PathBuf,
    /// End after this many simulated seconds
    #[arg(long, value_name = "S", value_parser = seconds)]
    pub seconds: Option<f64>,
    /// Run and reload with no window
    #[arg(long)]
    pub headless: bool,
    /// Print the report as JSON
    #[arg(long)]
    pub json: bool,
    /// Write a recording for `kugi replay`
    #[arg(long, value_name = "FILE")]
    pub record: Option<PathBuf>,
    #[command(flatten)]
    pub settings: Settings,
    #[command(flatten)]
    pub threads: Threads,
}

pub(super) fn run(args: &Args) -> Outcome {
    if Recording::is_at(&args.level) {
        return replay_instead(args);
    }
    let window = match (!args.headless).then(Window::connect).transpose()? {
        Some(Err(why)) => return on_large_stack(|| simulate(args, why)),
        window => window.and_then(Result::ok),
    };
    in_real_time(args, window, false)
}

/// If it `lingers`, the window stays open when the level stops.
pub(super) fn in_real_time(args: &Args, window: Option<Window>, lingers: bool) -> Outcome {
    let tick = args.seconds.map(ticks_in);
    let ending = Ending { tick, lingers, interrupted: interrupt::requested };
    let (for_thread, shown) = (args.clone(), window.is_some());
    interrupt::catch();
    conclude(attend(Live::spawn(ending, move || begin(&for_thread, shown))?, window)?, args.json)
}

fn replay_instead(args: &Args) -> Outcome {
    let settled = [
        ("--seconds", args.seconds.is_some()),
        ("--record", args.record.is_some()),
        ("--seed", args.settings.seed.is_some()),
        ("--set", !args.settings.params.is_empty()),
        ("--mod", !args.settings.mods.is_empty()),
    ];
    if let Some((option, _)) = settled.into_iter().find(|&(_, given)| given) {
        let why = format!("{option} cannot be used with a recording, which plays as it was made");
        return Err(Failure::Usage(why));
    }
    replay::play(replay::open(&args.level, &args.threads)?, args.headless, args.json)
}

fn begin(args: &Args, is_watched: bool) -> Result<Run, Failure> {
    let shown = is_watched || args.record.is_some();
    let mut setup = Setup { shown, threads: args.threads.most(), ..args.settings.setup() };
    let seed = args.settings.seed.unwrap_or_else(random_seed);
    setup.options.seed = seed;
    let started =
        Run::start(Load { sources: args.settings.sources(&args.level), setup }, console(args.json));
    let mut run = started?;
    run.is_watched = is_watched;
    args.settings.check_params(run.machine())?;
    if let Some(path) = &args.record {
        run.record(path)?;
    }
    if args.settings.seed.is_none() {
        output::note(&format!("seed {seed}"));
    }
    Ok(run)
}

/// Stands in for a window, as `kugi sim` would.
fn simulate(args: &Args, why: &str) -> Outcome {
    let seconds = args.seconds.unwrap_or(SECONDS_UNSEEN);
    interrupt::catch();
    let mut run = begin(args, false)?;
    output::note(&format!(
        "{why}, so this is a report of {seconds} simulated seconds. \
         --headless runs in real time with no window"
    ));
    for _ in 0..ticks_in(seconds) {
        if !run.goes_on() || run.fault().is_some() || interrupt::requested() {
            break;
        }
        run.step();
    }
    if run.fault().is_some() {
        run.finish();
        return Err(Failure::Told);
    }
    conclude(run.finish(), args.json)
}

pub(super) fn console(json: bool) -> Console {
    Console::new(if json { output::note } else { output::line }, output::note)
}

/// Shows a live machine, if there is a window, until it ends.
pub(super) fn attend(live: Live, window: Option<Window>) -> Result<Summary, Failure> {
    if let Some(window) = window {
        let shown = window.show(&live);
        live.send(Request::Quit);
        if let Err(failure) = shown {
            // A recording gets its end, unless the machine is stuck.
            live.wait_at_most(Duration::from_secs(1));
            return Err(failure);
        }
    }
    Ok(live.wait())
}

pub(super) fn conclude(summary: Summary, json: bool) -> Outcome {
    if summary.unsaved_edits > 0 {
        output::note(&format!("edits that were not saved: {}", summary.unsaved_edits));
    }
    if summary.failed {
        return Err(Failure::Told);
    }
    output::report(&summary.report?, json)?;
    if summary.unrecorded { Err(Failure::Told) } else { Ok(()) }
}
