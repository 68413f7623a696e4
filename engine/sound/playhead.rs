//! Reads a sample at any speed.

use std::sync::Arc;

use glam::Vec2;

use crate::media::Sample;

/// At a higher speed, a sample has no pitch left to lose.
const MOST_TAPS: f64 = 8.0;

pub(super) struct Playhead {
    pub sample: Arc<Sample>,
    /// In its frames. Before 0, it waits.
    pub at: f64,
    /// Its frames for each of the output's.
    step: f64,
    pub repeats: bool,
}

impl Playhead {
    pub fn new(sample: &Arc<Sample>, speed: f64, rate: f32) -> Self {
        let step = speed * f64::from(sample.rate) / f64::from(rate);
        Self { sample: Arc::clone(sample), at: 0.0, step, repeats: false }
    }

    pub fn is_over(&self) -> bool {
        !self.repeats && self.at >= self.sample.frames.len() as f64
    }

    fn frame(&self, index: i64) -> Vec2 {
        let (frames, wraps) = (&self.sample.frames, self.repeats && index > 0);
        let index = if wraps { index as usize % frames.len() } else { index as usize };
        frames.get(index).map_or(Vec2::ZERO, |frame| Vec2::from(frame.map(f32::from)) / 32768.0)
    }

    /// A Catmull-Rom spline through the frames.
    fn level_at(&self, at: f64) -> Vec2 {
        let ([a, b, c, d], t) =
            ([-1, 0, 1, 2].map(|it| self.frame(at.floor() as i64 + it)), (at - at.floor()) as f32);
        b + 0.5 * t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a)))
    }

    /// The next left and right. Frames that a step passes over are averaged, or they would alias.
    pub fn advance(&mut self) -> Vec2 {
        let taps = self.step.round().clamp(1.0, MOST_TAPS);
        let levels =
            (0..taps as u32).map(|tap| self.level_at(self.at + self.step * f64::from(tap) / taps));
        let level = levels.sum::<Vec2>() / taps as f32;
        self.at += self.step;
        level
    }
}
