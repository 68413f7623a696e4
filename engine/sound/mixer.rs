//! Mixes notes into stereo samples. It knows no device and no clock.

use super::note::Note;
use super::track::Track;
use crate::frame::{Music, Sound};

const MAX_VOICES: usize = 40;
/// Room for notes that were pushed out and are fading.
const MAX_FADING: usize = 24;
const MAX_WAITING: usize = 2048;
/// The limiter turns the mix down to keep its peaks near this level.
const TARGET_PEAK: f32 = 0.6;
/// No sample reaches past this, which leaves a lossy codec room to overshoot.
const CEILING: f32 = 0.9;

pub(crate) struct Mixer {
    rate: f32,
    /// Samples made so far.
    now: u64,
    /// Sounds with the sample at which each starts.
    waiting: Vec<(u64, Sound)>,
    notes: Vec<Note>,
    track: Track,
    peak: f32,
    gain: f32,
}

impl Mixer {
    /// A mixer for this many samples a second.
    pub fn new(rate: u32) -> Self {
        Self {
            rate: rate.max(1) as f32,
            now: 0,
            waiting: Vec::new(),
            notes: Vec::new(),
            track: Track::default(),
            peak: 0.0,
            gain: 1.0,
        }
    }

    /// Starts a sound `delay` seconds after the next sample. The sound's own `time` is not read.
    pub fn play(&mut self, sound: &Sound, delay: f64) {
        if sound.volume <= 0.0
            || ![sound.pitch, sound.volume, sound.pan].iter().all(|number| number.is_finite())
        {
            return;
        }
        self.waiting.push((
            self.now.saturating_add((delay * f64::from(self.rate)).round() as u64),
            sound.clone(),
        ));
        if self.waiting.len() >= 2 * MAX_WAITING {
            self.waiting.sort_by(|a, b| b.1.volume.total_cmp(&a.1.volume));
            self.waiting.truncate(MAX_WAITING);
        }
    }

    /// Takes the music as it is at the next sample.
    pub fn follow(&mut self, music: Option<&Music>) {
        self.track.follow(music, self.rate);
    }

    /// Fades out everything that sounds or is about to.
    pub fn hush(&mut self) {
        self.waiting.clear();
        self.notes.iter_mut().for_each(Note::release);
        self.follow(None);
    }

    #[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "cpal never sleeps"))]
    pub fn is_silent(&self) -> bool {
        self.notes.is_empty() && self.waiting.is_empty() && self.track.is_silent()
    }

    /// Whether a note is still to be heard well. Music does not count.
    pub fn is_ringing(&self) -> bool {
        !self.waiting.is_empty() || self.notes.iter().any(|note| note.loudness() > 0.003)
    }

    /// Makes the next samples, as left and right.
    pub fn fill(&mut self, out: &mut [[f32; 2]]) {
        out.fill([0.0; 2]);
        // The next to start comes last, and of those that start together, the loudest.
        self.waiting.sort_by(|a, b| b.0.cmp(&a.0).then(a.1.volume.total_cmp(&b.1.volume)));
        let mut rest = &mut *out;
        while !rest.is_empty() {
            while let Some((_, sound)) = self.waiting.pop_if(|(start, _)| *start <= self.now) {
                self.start(Note::new(&sound, self.rate));
            }
            let until_next = self.waiting.last().map_or(u64::MAX, |(start, _)| start - self.now);
            let (span, later) = rest.split_at_mut(until_next.min(rest.len() as u64) as usize);
            self.notes.iter_mut().for_each(|note| note.add_to(span));
            self.notes.retain(|note| !note.is_over());
            self.now += span.len() as u64;
            rest = later;
        }
        self.track.add_to(out, self.rate);
        self.limit(out);
    }

    fn start(&mut self, new: Note) {
        if self.notes.iter().filter(|note| !note.released).count() >= MAX_VOICES {
            let room = self.notes.len() < MAX_VOICES + MAX_FADING;
            let held = self
                .notes
                .iter_mut()
                .filter(|note| !note.released)
                .map(|note| (note.loudness(), note));
            match held.min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((loudness, quietest)) if room && loudness < new.loudness() => {
                    quietest.release()
                }
                _ => return,
            }
        }
        self.notes.push(new);
    }

    /// Turns a loud passage down smoothly, and rounds off the peaks that come too fast for that.
    fn limit(&mut self, samples: &mut [[f32; 2]]) {
        let [recover, follow] = [0.2, 0.001].map(|seconds| (-1.0 / (seconds * self.rate)).exp());
        for sample in samples {
            self.peak =
                (self.peak * recover).max(sample[0].abs()).max(sample[1].abs()).max(TARGET_PEAK);
            self.gain += (TARGET_PEAK / self.peak - self.gain) * (1.0 - follow);
            *sample = sample.map(|level| {
                let (level, room) = (level * self.gain, CEILING - TARGET_PEAK);
                let kept = level.clamp(-TARGET_PEAK, TARGET_PEAK);
                (kept + room * ((level - kept) / room).tanh()).clamp(-CEILING, CEILING)
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::Voice;

    const RATE: usize = 48_000;
    const VOICES: [Voice; 5] = [Voice::Click, Voice::Thud, Voice::Bell, Voice::Beep, Voice::Pop];

    fn sound(voice: Voice, pitch: f32, volume: f32) -> Sound {
        Sound { time: 0.0, voice, pitch, volume, pan: 0.0, seconds: None }
    }

    fn mixer(sounds: &[(Sound, f64)]) -> Mixer {
        let mut mixer = Mixer::new(RATE as u32);
        sounds.iter().for_each(|(sound, delay)| mixer.play(sound, *delay));
        mixer
    }

    fn take(mixer: &mut Mixer, count: usize) -> Vec<[f32; 2]> {
        let mut samples = vec![[1.0; 2]; count];
        mixer.fill(&mut samples);
        samples
    }

    fn peak(samples: &[[f32; 2]], channel: usize) -> f32 {
        samples.iter().fold(0.0, |peak, sample| peak.max(sample[channel].abs()))
    }

    fn steepest(samples: &[[f32; 2]]) -> f32 {
        samples.windows(2).fold(0.0, |steepest, pair| steepest.max((pair[1][0] - pair[0][0]).abs()))
    }

    /// The strength of one frequency on the left.
    fn strength(samples: &[[f32; 2]], hertz: f64) -> f64 {
        let wave = |i: usize| {
            glam::DVec2::from_angle(std::f64::consts::TAU * hertz * i as f64 / RATE as f64)
        };
        samples
            .iter()
            .enumerate()
            .map(|(i, sample)| wave(i) * f64::from(sample[0]))
            .sum::<glam::DVec2>()
            .length()
    }

    #[test]
    fn every_voice_starts_on_time_sounds_its_pitch_and_ends_without_a_click() {
        for voice in VOICES {
            let mut mixer = mixer(&[(sound(voice.clone(), 220.0, 1.0), 0.1)]);
            let samples = take(&mut mixer, 5 * RATE);
            assert_eq!(peak(&samples[..=4800], 0), 0.0, "{voice:?}");
            assert!(peak(&samples[4800..5400], 0) > 0.15, "{voice:?}");
            assert!(strength(&samples, 220.0) > 4.0 * strength(&samples, 150.0), "{voice:?}");
            assert!(steepest(&samples) < 0.04, "{voice:?}");
            assert!(mixer.is_silent(), "{voice:?}");
        }
    }

    #[test]
    fn a_piano_note_rings_on_unless_it_is_let_go() {
        let play = |seconds| {
            take(&mut mixer(&[(Sound { seconds, ..sound(Voice::Piano, 440.0, 0.8) }, 0.0)]), RATE)
        };
        let (held, short) = (play(None), play(Some(0.2)));
        assert!(strength(&held, 440.0) > 20.0 * strength(&held, 415.0));
        assert_eq!(held[..RATE / 5], short[..RATE / 5]);
        assert!(peak(&held[RATE * 3 / 4..], 0) > 0.02 && peak(&short[RATE * 3 / 4..], 0) < 1e-4);
    }

    #[test]
    fn volume_and_pan_set_the_level_of_each_side() {
        let play = |volume, pan| {
            take(&mut mixer(&[(Sound { pan, ..sound(Voice::Bell, 440.0, volume) }, 0.0)]), 2000)
        };
        let (soft, loud) = (play(0.1, -1.0), play(0.2, 1.0));
        assert!(peak(&soft, 1) < 1e-6 && peak(&loud, 0) < 1e-6);
        assert!((peak(&loud, 1) / peak(&soft, 0) - 2.0).abs() < 0.02);
    }

    #[test]
    fn the_samples_do_not_depend_on_the_block_size() {
        let timed = |(voice, at)| (sound(voice, 500.0, 1.0), f64::from(at) * 0.013);
        let sounds: Vec<_> = VOICES.into_iter().zip(0..).map(timed).collect();
        let mut in_blocks = mixer(&sounds);
        assert_eq!(
            (0..100).flat_map(|_| take(&mut in_blocks, 77)).collect::<Vec<_>>(),
            take(&mut mixer(&sounds), 7700)
        );
    }

    #[test]
    fn a_loud_note_gets_through_a_crowd_of_quiet_ones() {
        let mut sounds = vec![(sound(Voice::Bell, 100.0, 0.01), 0.0); 10_000];
        sounds.insert(5000, (sound(Voice::Bell, 1234.0, 1.0), 0.01));
        let mut mixer = mixer(&sounds);
        let samples = take(&mut mixer, RATE / 4);
        assert_eq!(mixer.notes.len(), MAX_VOICES);
        assert!(strength(&samples, 1234.0) > strength(&samples, 100.0));
    }

    #[test]
    fn hushing_fades_quickly_without_a_click() {
        let mut mixer =
            mixer(&[(sound(Voice::Bell, 100.0, 1.0), 0.0), (sound(Voice::Bell, 100.0, 1.0), 1.0)]);
        let mut samples = take(&mut mixer, 1080);
        mixer.hush();
        samples.extend(take(&mut mixer, RATE / 40));
        assert!(samples[1079][0].abs() > 0.1 && steepest(&samples) < 0.02 && mixer.is_silent());
    }

    #[test]
    fn no_input_clips_or_makes_nan() {
        let numbers =
            [f32::NAN, f32::INFINITY, f32::MIN, f32::MAX, -1.0, 0.0, 1e-40, 0.7, 440.0, 23_999.0];
        for (voice, a, b) in VOICES
            .iter()
            .chain([&Voice::Piano])
            .flat_map(|v| numbers.iter().flat_map(move |&a| numbers.map(|b| (v, a, b))))
        {
            let odd = (Sound { pan: b, ..sound(voice.clone(), a, b) }, f64::from(a.min(0.0)));
            let late = (odd.0.clone(), a.into());
            let samples = take(&mut mixer(&[vec![odd.clone(); 50], vec![late; 50]].concat()), 300);
            assert!(samples.as_flattened().iter().all(|level| level.abs() <= CEILING), "{odd:?}");
        }
    }
}
