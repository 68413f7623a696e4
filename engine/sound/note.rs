//! One sounding note: a few decaying sine waves, in proportions that its voice sets.

use std::f32::consts::{FRAC_PI_4, TAU};

use glam::Vec2;

use crate::frame::{Sound, Voice};

/// A note ends at this amplitude, which is under one step of 16-bit sound.
const SILENCE: f32 = 2e-5;
/// A glide changes pitch once in this many samples.
const GLIDE_SAMPLES: u32 = 16;
/// How fast a note dies away when it is cut short, in seconds to fall by a factor of e.
const RELEASE: f32 = 0.002;

struct Recipe {
    /// Each wave's multiple of the pitch, its amplitude, and its seconds to fall by a factor of e.
    partials: &'static [[f32; 3]],
    /// Seconds to swell from nothing.
    attack: f32,
    /// The note starts this share above its pitch, and slides down.
    glide: f32,
}

fn recipe(voice: Voice) -> Recipe {
    let (partials, attack, glide): (&[_], _, _) = match voice {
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
    Recipe { partials, attack, glide }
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
        let Recipe { partials, attack, glide } = recipe(sound.voice);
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
        self.partials.iter().map(|partial| partial.state.length()).sum()
    }

    pub fn is_over(&self) -> bool {
        self.partials.is_empty()
    }

    /// Fades the note quickly, but without a click.
    pub fn release(&mut self) {
        self.released = true;
        self.partials
            .iter_mut()
            .for_each(|partial| partial.decay = (-1.0 / (RELEASE * self.rate)).exp());
        self.tune();
    }

    pub fn add_to(&mut self, out: &mut [[f32; 2]]) {
        for sample in out {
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
            let swell = (self.age as f32 / self.attack_samples).min(1.0);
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
