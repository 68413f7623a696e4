//! Draws a run, moment by moment, into a picture or a video.

use std::path::Path;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::render::{Filming, Reel};
use super::{Failure, Outcome, interrupt};
use crate::export::{Format, Movie, Picture};
use crate::frame::{Frame, Sound};
use crate::physics::TICKS_PER_SECOND;
use crate::render::{Gpu, Offscreen, Overlay, View};

/// After `kugi.stop`, a video holds its last picture for up to so many seconds, while notes ring out.
const LONGEST_TAIL: f64 = 4.0;

pub(super) fn shoot(reel: &mut dyn Reel, ticks: u64, out: &Path, filming: &Filming) -> Outcome {
    let format = Format::of(out).map_err(Failure::Usage)?;
    let (longer_side, fps) = if format == Format::Gif { (640.0, 25.0) } else { (1080.0, 60.0) };
    let [width, height] = filming.size.unwrap_or_else(|| shape_of(&reel.frame(), longer_side));
    // From here on there are drafts to remove, so Ctrl+C must come back as an error.
    interrupt::catch();
    let gpu = Gpu::headless().map_err(Failure::Fault)?;
    let canvas = Offscreen::new(&gpu, width, height).map_err(Failure::Fault)?;
    let mut set = Set { reel, canvas, out, done: 0, sounds: Vec::new(), bar: progress(ticks) };
    if format == Format::Png {
        let picture = Picture::create(out).map_err(Failure::Fault)?;
        set.run_to(ticks, false)?;
        let frame = set.frame(1.0);
        return picture.finish(width, height, set.draw(&frame, 1.0)?).map_err(Failure::Fault);
    }

    let fps = filming.fps.unwrap_or(fps);
    let mut movie = Movie::create(out, width, height, fps).map_err(Failure::Fault)?;
    let frames = (ticks as f64 / TICKS_PER_SECOND * fps).round().max(1.0) as u64;
    for frame in 0..frames {
        let moment = frame as f64 * TICKS_PER_SECOND / fps;
        let goes_on = set.run_to(moment.ceil() as u64, format == Format::Mp4)?;
        let blend = if goes_on { 1.0 - (moment.ceil() - moment) } else { 1.0 };
        let frame = set.frame(blend);
        set.push(&mut movie, &frame, blend as f32)?;
        if !goes_on {
            break;
        }
    }
    // A recording's stop comes in its last tick, which may follow the last frame.
    if format == Format::Mp4 {
        set.run_to(ticks, true)?;
    }
    if set.reel.has_stopped() {
        let (mut frame, mut left) = (set.frame(1.0), LONGEST_TAIL);
        while (movie.is_ringing() || !set.sounds.is_empty()) && left > 0.0 {
            frame.linger(fps.recip());
            set.push(&mut movie, &frame, 1.0)?;
            left -= fps.recip();
        }
    }
    movie.finish().map_err(Failure::Fault)
}

struct Set<'a> {
    reel: &'a mut dyn Reel,
    canvas: Offscreen,
    out: &'a Path,
    /// Ticks run so far.
    done: u64,
    /// Not yet in the video, and timed from its start.
    sounds: Vec<Sound>,
    bar: ProgressBar,
}

impl Set<'_> {
    /// Returns false if the reel ends sooner.
    fn run_to(&mut self, tick: u64, with_sound: bool) -> Result<bool, Failure> {
        while self.done < tick {
            check_interrupt(self.out)?;
            let Some(sounds) = self.reel.tick(self.done + 1 == tick)? else { return Ok(false) };
            self.done += 1;
            self.bar.set_position(self.done);
            let now = self.done as f64 / TICKS_PER_SECOND;
            if with_sound {
                let retimed = |sound: Sound| Sound { time: now + sound.time, ..sound };
                self.sounds.extend(sounds.into_iter().map(retimed));
            }
        }
        Ok(true)
    }

    /// Its music is as at the moment `blend` of the last tick.
    fn frame(&mut self, blend: f64) -> Frame {
        let mut frame = self.reel.frame();
        frame.music.iter_mut().for_each(|music| music.position -= (1.0 - blend) / TICKS_PER_SECOND);
        frame
    }

    fn draw(&mut self, frame: &Frame, blend: f32) -> Result<&[u8], Failure> {
        let view = View::of(frame, self.canvas.viewport(), blend);
        self.canvas.draw(frame, &view, blend, &Overlay::default()).map_err(Failure::Fault)
    }

    fn push(&mut self, movie: &mut Movie, frame: &Frame, blend: f32) -> Outcome {
        let sounds = std::mem::take(&mut self.sounds);
        let pushed = movie.push(self.draw(frame, blend)?, &sounds, frame.music.as_ref());
        // Ctrl+C on a terminal ends ffmpeg too, which is not its failure.
        check_interrupt(self.out)?;
        pushed.map_err(Failure::Fault)
    }
}

fn check_interrupt(out: &Path) -> Outcome {
    if interrupt::requested() {
        return Err(Failure::Fault(format!("{}: interrupted, so not written", out.display())));
    }
    Ok(())
}

/// A size with even sides, shaped like what the level shows, but never a sliver.
fn shape_of(frame: &Frame, longer_side: f32) -> [u32; 2] {
    let width = frame.camera.filter(|it| it.has_width).map_or(frame.board.size.x, |it| it.size.x);
    let aspect = (width / frame.stage().y).clamp(0.5, 2.0);
    [aspect.min(1.0), aspect.recip().min(1.0)]
        .map(|share| (share * longer_side / 2.0).round() as u32 * 2)
}

/// Shows only on a terminal, and clears itself when dropped.
fn progress(ticks: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("rendering {wide_bar} {percent}%, {eta} left");
    ProgressBar::new(ticks)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_finish(ProgressFinish::AndClear)
}
