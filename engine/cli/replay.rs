//! `kugi replay`: plays a recording in a window, at full speed, or into a video.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::level::Threads;
use super::render::{Filming, Reel, export};
use super::run::{attend, conclude, console};
use super::window::Window;
use super::{Failure, Outcome, interrupt, on_large_stack, output};
use crate::fault::printable;
use crate::frame::{Frame, Sound};
use crate::live::{Ending, Film, Live, Recording, Run};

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
    let recording = open(&args.file, &args.threads)?;
    match &args.out {
        Some(out) => on_large_stack(|| render(recording, out, args)),
        None => play(recording, args.headless, args.json),
    }
}

fn render(mut recording: Recording, out: &Path, args: &Args) -> Outcome {
    let (ticks, json) = (recording.length(), args.json);
    if recording.needs_film {
        let mut film = Film::open(Arc::new(recording))?;
        export(&mut film, ticks, out, &args.filming)?;
        film.warning().inspect(|warning| output::note(&warning.to_string()));
        return if json { play_film_out(film, json) } else { Ok(()) };
    }
    recording.show();
    let mut run = Run::replay(recording, console(json))?;
    export(&mut run, ticks, out, &args.filming)?;
    if json { play_out(run, json) } else { Ok(()) }
}

pub(super) fn open(path: &Path, threads: &Threads) -> Result<Recording, Failure> {
    let mut recording = Recording::open(path)?;
    recording.set_threads(threads.most());
    let file = &recording.origin;
    if recording.needs_film {
        let engine = printable(&recording.engine);
        output::note(&format!(
            "{file}: kugi {engine} made it under other rules, so its film plays"
        ));
    }
    if !recording.finished {
        output::note(&format!(
            "{file}: the run was cut short, and plays as far as it was recorded"
        ));
    }
    Ok(recording)
}

/// Plays in a window, or else at full speed.
pub(super) fn play(mut recording: Recording, headless: bool, json: bool) -> Outcome {
    interrupt::catch();
    // A program that waits for the report cannot close the window.
    let ending = Ending { tick: None, lingers: !json, interrupted: interrupt::requested };
    match (!headless).then(Window::connect).transpose()? {
        Some(Ok(window)) if recording.needs_film => {
            let recording = Arc::new(recording);
            let summary = attend(Live::of_film(ending, Arc::clone(&recording))?, Some(window))?;
            if summary.failed {
                summary.report?;
            }
            return report_of_film(&recording, json);
        }
        Some(Ok(window)) => {
            recording.show();
            let live = Live::spawn(ending, move || Run::replay(recording, console(json)))?;
            return conclude(attend(live, Some(window))?, json);
        }
        Some(Err(why)) => output::note(&format!("{why}, so this is the replay's report")),
        None => {}
    }
    if recording.needs_film {
        play_film_out(Film::open(Arc::new(recording))?, json)
    } else {
        on_large_stack(|| play_out(Run::replay(with_film_checked(recording), console(json))?, json))
    }
}

/// Damage to the film should be known before the day on which only the film can play.
fn with_film_checked(recording: Recording) -> Recording {
    let shared = Arc::new(recording);
    let play = || Film::open(Arc::clone(&shared))?.play_out(interrupt::requested);
    if let Some(Err(fault)) = shared.has_film.then(play) {
        output::warning(&fault);
    }
    Arc::into_inner(shared).unwrap_or_else(|| unreachable!("the film has been dropped"))
}

fn play_out(mut run: Run, json: bool) -> Outcome {
    while run.goes_on() && run.trouble.is_none() && !interrupt::requested() {
        run.step();
    }
    conclude(run.finish(), json)
}

/// The report is stored, but only playing the film shows that it is whole.
fn play_film_out(mut film: Film, json: bool) -> Outcome {
    film.play_out(interrupt::requested)?;
    report_of_film(film.recording(), json)
}

fn report_of_film(recording: &Recording, json: bool) -> Outcome {
    if json {
        recording.headline()?;
        output::json(&recording.report()?)
    } else if recording.report().is_ok() {
        output::report(&recording.headline()?, false)
    } else {
        Ok(())
    }
}

impl Reel for Run {
    fn frame(&mut self) -> Frame {
        self.machine().world_mut().frame()
    }

    fn tick(&mut self, _: bool) -> Result<Option<Vec<Sound>>, Failure> {
        let sounds = self.goes_on().then(|| {
            self.step();
            std::mem::take(&mut self.sounds)
        });
        if self.trouble.is_some() { Err(Failure::Told) } else { Ok(sounds) }
    }

    fn has_stopped(&self) -> bool {
        self.machine().stopped()
    }
}

impl Reel for Film {
    fn frame(&mut self) -> Frame {
        Film::frame(self)
    }

    fn tick(&mut self, _: bool) -> Result<Option<Vec<Sound>>, Failure> {
        Ok(self.goes_on().then(|| self.step().map(|()| self.sounds())).transpose()?)
    }

    fn has_stopped(&self) -> bool {
        self.recording().stopped && !self.goes_on()
    }
}
