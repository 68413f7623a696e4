//! `kugi replay`: plays a recording in a window, at full speed, or into a film.

use std::path::{Path, PathBuf};

use super::level::Threads;
use super::render::{Filming, Reel, film};
use super::run::{attend, conclude, console};
use super::window::Window;
use super::{Failure, Outcome, interrupt, output};
use crate::fault::Origin;
use crate::live::{Ending, Live, Recording, Run};
use crate::machine::Machine;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  kugi replay my.kugi\n  kugi replay my.kugi --headless --json\n  \
kugi replay my.kugi --out my.mp4 --size 1080x1920"
)]
pub(super) struct Args {
    /// A file that `kugi run --record` wrote
    pub file: PathBuf,
    /// Run at full speed with no window, and report
    #[arg(long)]
    pub headless: bool,
    /// Print the report as JSON
    #[arg(long)]
    pub json: bool,
    /// A .png of the last moment; a .gif, or an .mp4 with sound, of the run
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub filming: Filming,
    #[command(flatten)]
    pub threads: Threads,
}

pub(super) fn run(args: &Args) -> Outcome {
    let mut recording = open(&args.file, &args.threads)?;
    let json = args.json;
    if let Some(out) = &args.out {
        recording.show();
        let ticks = recording.length();
        let mut run = Run::replay(recording, console(json))?;
        film(&mut run, ticks, out, &args.filming)?;
        return if json { play_out(run, json) } else { Ok(()) };
    }
    play(recording, args.headless, json)
}

pub(super) fn open(path: &Path, threads: &Threads) -> Result<Recording, Failure> {
    let mut recording = Recording::open(path)?;
    recording.set_threads(threads.most());
    if !recording.finished {
        let file = Origin::new(path.to_string_lossy(), 0);
        output::note(&format!(
            "{file}: the run was cut short, and plays as far as it was recorded"
        ));
    }
    Ok(recording)
}

/// Plays in a window, or else at full speed.
pub(super) fn play(mut recording: Recording, headless: bool, json: bool) -> Outcome {
    interrupt::catch();
    match (!headless).then(Window::connect).transpose()? {
        Some(Ok(window)) => {
            recording.show();
            // A program that waits for the report cannot close the window.
            let ending = Ending { tick: None, lingers: !json, interrupted: interrupt::requested };
            let live = Live::spawn(ending, move || Run::replay(recording, console(json)))?;
            return attend(live, Some(window), json);
        }
        Some(Err(why)) => output::note(&format!("{why}, so this is the replay's report")),
        None => {}
    }
    play_out(Run::replay(recording, console(json))?, json)
}

fn play_out(mut run: Run, json: bool) -> Outcome {
    while run.goes_on() && run.trouble.is_none() && !interrupt::requested() {
        run.step();
    }
    conclude(run.finish(), json)
}

impl Reel for Run {
    fn machine(&self) -> &Machine {
        Run::machine(self)
    }

    fn tick(&mut self) -> Result<bool, Failure> {
        let goes_on = self.goes_on();
        if goes_on {
            self.step();
        }
        if self.trouble.is_some() { Err(Failure::Told) } else { Ok(goes_on) }
    }
}
