//! Keeps the music in step with the run.

use std::sync::Arc;

use glam::Vec2;

use super::playhead::Playhead;
use crate::frame::Music;

/// The seconds in which a change of volume, or a stop, goes two thirds of the way.
const FADE: f32 = 0.02;
/// A run that lags is not followed, as the music would stutter. One that jumps so many seconds is.
const JUMP: f64 = 0.5;

struct Playing {
    playhead: Playhead,
    gain: f32,
    volume: f32,
}

#[derive(Default)]
pub(super) struct Track {
    /// With the position that it was last told.
    playing: Option<(Playing, f64)>,
    fading: Option<Playing>,
}

impl Track {
    /// Takes the music as it is at the next sample.
    pub fn follow(&mut self, music: Option<&Music>, rate: f32) {
        let wanted = music.and_then(|music| Some((music, music.file.sample()?)));
        let goes_on = |(playing, told): &mut (Playing, f64)| {
            wanted.is_some_and(|(music, sample)| {
                Arc::ptr_eq(sample, &playing.playhead.sample)
                    && (-0.05..JUMP).contains(&(music.position - *told))
            })
        };
        if let Some((old, _)) = self.playing.take_if(|playing| !goes_on(playing)) {
            self.fading = Some(Playing { volume: 0.0, ..old });
        }
        let Some((music, sample)) = wanted else { return };
        let (playing, told) = self.playing.get_or_insert_with(|| {
            let mut playhead = Playhead::new(sample, 1.0, rate);
            playhead.at = music.position * f64::from(sample.rate);
            // From its start it keeps its first beat. From anywhere else it would click.
            let gain = if music.position < 0.05 { music.volume } else { 0.0 };
            (Playing { playhead, gain, volume: 0.0 }, 0.0)
        });
        (playing.volume, playing.playhead.repeats, *told) =
            (music.volume, music.repeats, music.position);
    }

    pub fn is_silent(&self) -> bool {
        self.fading.is_none() && self.playing.as_ref().is_none_or(|(it, _)| it.playhead.is_over())
    }

    pub fn add_to(&mut self, out: &mut [[f32; 2]], rate: f32) {
        let share = 1.0 - (-1.0 / (FADE * rate)).exp();
        for playing in self.playing.iter_mut().map(|it| &mut it.0).chain(&mut self.fading) {
            for sample in &mut *out {
                playing.gain += (playing.volume - playing.gain) * share;
                *sample = (Vec2::from(*sample) + playing.playhead.advance() * playing.gain).into();
            }
        }
        self.fading.take_if(|it| it.gain < 1e-4);
    }
}
