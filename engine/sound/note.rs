//! One sounding note: a sample, or a few decaying sine waves in proportions that its voice sets.

use std::f32::consts::{FRAC_PI_4, PI, SQRT_2, TAU};

use glam::Vec2;

use super::playhead::Playhead;
use crate::frame::{MIDDLE_C, Sound, Voice};

/// A note ends at this amplitude, which is under one step of 16-bit sound.
const SILENCE: f32 = 2e-5;
/// A glide changes pitch once in this many samples.
const GLIDE_SAMPLES: u32 = 16;
/// How fast a note dies away when it is cut short, in seconds to fall by a factor of e.
const RELEASE: f32 = 0.002;
/// The same when it has been held for as long as was asked.
const DAMPER: f32 = 0.05;

struct Recipe {
    /// Each wave's multiple of the pitch, its amplitude, and its seconds to fall by a factor of e.
    partials: Vec<[f32; 3]>,
    /// Seconds to swell from nothing.
    attack: f32,
    /// The note starts this share above its pitch, and slides down.
    glide: f32,
}

/// A struck string. It is stiff, so its partials run sharp, and the higher die sooner. The hammer hits
/// an eighth of the way along, and a harder blow is brighter.
fn piano(pitch: f32, volume: f32) -> Recipe {
    let height = pitch.clamp(27.0, 4200.0) / MIDDLE_C as f32;
    let (life, stiffness) = (1.3 * height.powf(-0.6), 3e-4 * height.max(0.5));
    let mut partials = Vec::new();
    for n in (1..=14).map(|n| n as f32) {
        let multiple = n * ((1.0 + stiffness * n * n) / (1.0 + stiffness)).sqrt();
        let softness = (-(n - 1.0) * height.sqrt() * (0.3 - 0.2 * volume)).exp();
        let amplitude = 0.5 * (PI * n / 8.0).sin().abs() * n.powf(-1.6) * softness;
        let seconds = life / (1.0 + 0.18 * (n - 1.0));
        partials.push([multiple, amplitude, 0.3 * seconds]);
        // Its twin is not quite in tune, and so rings on after it.
        partials.push([multiple * 1.0007, 0.6 * amplitude, seconds]);
    }
    partials.push([90.0 / pitch.max(20.0), 0.05, 0.012]);
    Recipe { partials, attack: 0.002, glide: 0.0 }
}

fn recipe(sound: &Sound) -> Recipe {
    let (partials, attack, glide): (&[_], _, _) = match sound.voice {
        Voice::Piano => return piano(sound.pitch, sound.volume.clamp(0.0, 1.0)),
        Voice::Sample(_) => (&[], 0.0, 0.0),
        // Small hard things ring briefly, at frequencies that are not in harmony.
        Voice::Click => (
            &[[1.0, 0.24, 0.014], [1.59, 0.13, 0.008], [2.76, 0.08, 0.004], [0.43, 0.09, 0.003]],
            0.0004,
            0.0,
        ),
        Voice::Thud => {
            (&[[1.0, 0.4, 0.035], [2.31, 0.16, 0.014], [4.13, 0.08, 0.006]], 0.001, 0.12)
        }
        // Two waves almost in tune beat slowly, as in a real bell.
        Voice::Bell => (
            &[
                [1.0, 0.22, 0.4],
                [1.004, 0.08, 0.3],
                [2.0, 0.08, 0.2],
                [3.01, 0.05, 0.12],
                [5.4, 0.03, 0.04],
            ],
            0.001,
            0.0,
        ),
        // The first odd harmonics: a square wave without its harsh, aliasing top.
        Voice::Beep => (
            &[
                [1.0, 0.28, 0.07],
                [3.0, 0.093, 0.07],
                [5.0, 0.056, 0.06],
                [7.0, 0.04, 0.05],
                [9.0, 0.03, 0.04],
            ],
            0.003,
            0.0,
        ),
        Voice::Pop => (&[[1.0, 0.45, 0.045], [2.0, 0.1, 0.02]], 0.0015, 0.9),
    };
    Recipe { partials: partials.to_vec(), attack, glide }
}

/// A decaying wave as a complex number that is turned and shrunk once a sample.
struct Partial {
    state: Vec2,
    step: Vec2,
    /// Radians a sample.
    turn: f32,
    decay: f32,
}

pub(super) struct Note {
    partials: Vec<Partial>,
    /// With its gain, and what that is multiplied by at each sample.
    sample: Option<(Playhead, f32, f32)>,
    /// The age at which it is damped.
    held_until: Option<u32>,
    stereo: Vec2,
    rate: f32,
    attack_samples: f32,
    glide: f32,
    age: u32,
    pub released: bool,
}

impl Note {
    /// The sound's numbers must be finite.
    pub fn new(sound: &Sound, rate: f32) -> Self {
        let Recipe { partials, attack, glide } = recipe(sound);
        let sample = if let Voice::Sample(file) = &sound.voice { file.sample() } else { None };
        let speed = (f64::from(sound.pitch) / MIDDLE_C).clamp(0.01, 100.0);
        let partials = partials.iter().map(|&[multiple, amplitude, seconds]| Partial {
            state: Vec2::X * amplitude * sound.volume.clamp(0.0, 1.0),
            step: Vec2::ZERO,
            turn: TAU * sound.pitch.max(20.0) * multiple / rate,
            decay: (-1.0 / (seconds * rate)).exp(),
        });
        Self {
            // A wave near half the sample rate would fold back as a false note.
            partials: partials
                .filter(|partial| partial.turn * (1.0 + glide) < 0.45 * TAU)
                .collect(),
            sample: sample.map(|it| {
                (Playhead::new(it, speed, rate), SQRT_2 * sound.volume.clamp(0.0, 1.0), 1.0)
            }),
            held_until: sound.seconds.map(|seconds| (seconds * rate) as u32),
            // Equal power across the field.
            stereo: Vec2::from_angle((sound.pan.clamp(-1.0, 1.0) + 1.0) * FRAC_PI_4),
            rate,
            attack_samples: attack * rate,
            glide,
            age: 0,
            released: false,
        }
    }

    pub fn loudness(&self) -> f32 {
        // A sample is taken to fade as it goes, so that a new one may take the place of an old.
        let left = |it: &Playhead| 1.0 - (it.at / it.sample.frames.len() as f64) as f32;
        let sample = self.sample.as_ref().map_or(0.0, |(it, gain, _)| 0.3 * gain * left(it));
        sample + self.partials.iter().map(|partial| partial.state.length()).sum::<f32>()
    }

    pub fn is_over(&self) -> bool {
        self.partials.is_empty() && self.sample.is_none()
    }

    /// Fades the note quickly, but without a click.
    pub fn release(&mut self) {
        self.released = true;
        self.damp(RELEASE);
    }

    fn damp(&mut self, seconds: f32) {
        let decay = (-1.0 / (seconds * self.rate)).exp();
        self.partials.iter_mut().for_each(|partial| partial.decay = partial.decay.min(decay));
        self.sample.iter_mut().for_each(|(.., own)| *own = own.min(decay));
        self.tune();
    }

    pub fn add_to(&mut self, out: &mut [[f32; 2]]) {
        for sample in out {
            if self.held_until == Some(self.age) {
                self.damp(DAMPER);
            }
            if let Some((playhead, gain, decay)) = &mut self.sample {
                *sample = (Vec2::from(*sample) + self.stereo * playhead.advance() * *gain).into();
                *gain *= *decay;
                self.sample.take_if(|(playhead, gain, _)| playhead.is_over() || *gain < SILENCE);
            }
            if self.age.is_multiple_of(GLIDE_SAMPLES) {
                self.partials.retain(|partial| partial.state.length_squared() > SILENCE * SILENCE);
                if self.age == 0 || self.glide > 0.0 {
                    self.tune();
                }
            }
            let mut sum = 0.0;
            for partial in &mut self.partials {
                sum += partial.state.y;
                partial.state = partial.state.rotate(partial.step);
            }
            let swell = (self.age as f32 / self.attack_samples.max(1.0)).min(1.0);
            *sample = (Vec2::from(*sample) + self.stereo * sum * swell).into();
            self.age += 1;
        }
    }

    fn tune(&mut self) {
        let sharp = 1.0 + self.glide * (-60.0 * self.age as f32 / self.rate).exp();
        for partial in &mut self.partials {
            partial.step = Vec2::from_angle(partial.turn * sharp) * partial.decay;
        }
    }
}
