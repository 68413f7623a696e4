//! `kugi play`: the machine alone, for players.

use std::path::PathBuf;

use super::level::{Settings, Threads};
use super::window::Window;
use super::{Failure, Outcome, run};

#[derive(clap::Args)]
#[command(
    after_help = "Every letter and Space go to the level. Esc quits, F11 switches full screen, \
Ctrl+R restarts and Ctrl+M mutes.\n\nExamples:\n  kugi play pinball --fullscreen\n  kugi play my.lua --record best.kugi"
)]
pub(super) struct Args {
    /// A Lua file, or the name of a bundled machine
    level: PathBuf,
    /// Fill the screen
    #[arg(long)]
    fullscreen: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Write a recording for `kugi replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    threads: Threads,
}

pub(super) fn run(Args { level, fullscreen, json, record, settings, threads }: Args) -> Outcome {
    super::level::refuse_recording(&level)?;
    let mut window = Window::connect()?
        .map_err(|why| Failure::Fault(format!("{why}, and `kugi play` needs a window")))?;
    window.give_to_players(fullscreen);
    let args = run::Args { level, seconds: None, headless: false, json, record, settings, threads };
    run::in_real_time(&args, Some(window), true)
}
