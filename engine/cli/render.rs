//! `kugi render`: runs a level into a picture or a video.

use std::path::{Path, PathBuf};

use super::level::{Settings, Threads, seconds};
use super::{Failure, Outcome, output};
use crate::frame::{Frame, Sound};
use crate::machine::{Machine, Setup, ticks_in};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  kugi render classic --out board.png\n  \
kugi render my.lua --out run.gif --seconds 5\n  \
kugi render pachinko --out tall.mp4 --size 1080x1920 --seconds 30")]
pub(super) struct Args {
    /// A Lua file, or the name of a bundled machine
    pub level: PathBuf,
    /// A .png of the last moment; a .gif, or an .mp4 with sound, of the run
    #[arg(long, value_name = "FILE")]
    pub out: PathBuf,
    /// Simulated seconds to run for
    #[arg(long, value_name = "S", default_value_t = 10.0, value_parser = seconds)]
    pub seconds: f64,
    #[command(flatten)]
    pub filming: Filming,
    #[command(flatten)]
    pub settings: Settings,
    #[command(flatten)]
    pub threads: Threads,
}

/// The options that every command which makes a picture or video shares.
#[derive(clap::Args, Clone, Default)]
pub(super) struct Filming {
    /// In pixels [default: the board's shape, 1080 on the longer side, or 640 for a GIF]
    #[arg(long, value_name = "WxH", value_parser = size, requires = "out")]
    pub size: Option<[u32; 2]>,
    /// Frames a second [default: 60, or 25 for a GIF]
    #[arg(long, value_name = "N", value_parser = rate, requires = "out")]
    pub fps: Option<f64>,
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |text: &str| text.trim().parse().ok().filter(|side| (1..=65_535).contains(side));
    text.split_once(['x', 'X', '×'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]))
        .ok_or("write it as 1280x720, with sides from 1 to 65535".into())
}

fn rate(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|fps| (0.01..=1000.0).contains(fps))
        .ok_or("it must be a number from 0.01 to 1000".into())
}

/// Something that gives frames and sounds: a machine built with [`Setup::shown`], a replay, or a film.
pub(super) trait Reel {
    fn frame(&mut self) -> Frame;

    /// Runs one tick, and returns its sounds, timed from its end. `is_seen` if its frame will be drawn.
    /// Returns `None`, having run none, once there are no more.
    fn tick(&mut self, is_seen: bool) -> Result<Option<Vec<Sound>>, Failure>;

    /// Whether the level has ended the run.
    fn has_stopped(&self) -> bool;
}

impl Reel for Machine {
    fn frame(&mut self) -> Frame {
        self.world_mut().frame()
    }

    fn tick(&mut self, is_seen: bool) -> Result<Option<Vec<Sound>>, Failure> {
        if self.stopped() {
            return Ok(None);
        }
        if is_seen {
            self.world_mut().mark_poses();
        }
        Machine::tick(self)?;
        output::warnings(self);
        Ok(Some(self.take_sounds()))
    }

    fn has_stopped(&self) -> bool {
        self.stopped()
    }
}

pub(super) fn run(args: &Args) -> Outcome {
    let setup = Setup { shown: true, threads: args.threads.most(), ..args.settings.setup() };
    let mut machine = args.settings.load(&args.level, setup, output::printer(false))?;
    export(&mut machine, ticks_in(args.seconds), &args.out, &args.filming)
}

/// Writes up to `ticks` of a reel to `out`, in the format that its name asks for.
#[cfg(feature = "gui")]
pub(super) fn export(reel: &mut dyn Reel, ticks: u64, out: &Path, filming: &Filming) -> Outcome {
    super::shoot::shoot(reel, ticks, out, filming)
}

#[cfg(not(feature = "gui"))]
pub(super) fn export(_: &mut dyn Reel, _: u64, out: &Path, _: &Filming) -> Outcome {
    Err(no_graphics(out))
}

#[cfg(not(feature = "gui"))]
pub(super) fn no_graphics(out: &Path) -> Failure {
    Failure::Fault(format!(
        "{}: this kugi was built without graphics. Install it with its default features to draw",
        out.display()
    ))
}
