//! What is heard: hits, notes and the music.

use glam::DVec2;

use crate::frame::{MIDDLE_C, Material, Music, Sound, Voice};
use crate::media::Media;
use crate::physics::Impact;
use crate::world::World;
use crate::world::schema::kinds::Native;
use crate::world::schema::value::{Note, Value, voice_named};

const SOUNDS_PER_TICK: usize = 12;
const MOST_SOUNDS: usize = 4096;
const USUAL_VOLUME: f64 = 0.6;

#[derive(Default)]
pub(crate) struct Sounds {
    waiting: Vec<Sound>,
    /// Where this tick's begin.
    first: usize,
}

impl Sounds {
    /// Those since the last call, by time.
    pub fn take(&mut self) -> Vec<Sound> {
        self.first = 0;
        self.waiting.sort_by(|a, b| a.time.total_cmp(&b.time));
        std::mem::take(&mut self.waiting)
    }

    pub(super) fn finish_tick(&mut self) {
        self.first = self.waiting.len();
    }

    /// Keeps the loudest of each tick.
    fn play(&mut self, sound: Sound) {
        let this_tick = &mut self.waiting[self.first..];
        if this_tick.len() >= SOUNDS_PER_TICK {
            let quietest = this_tick.iter_mut().min_by(|a, b| a.volume.total_cmp(&b.volume));
            if let Some(slot) = quietest.filter(|quietest| quietest.volume < sound.volume) {
                *slot = sound;
            }
        } else if self.waiting.len() < MOST_SOUNDS {
            self.waiting.push(sound);
        }
    }
}

/// What `kugi.music` asked for.
#[derive(Clone)]
pub(in crate::world) struct Track {
    pub file: Media,
    repeats: bool,
    volume: f64,
    began: f64,
    /// It was asked for while loading.
    declared: bool,
}

impl World {
    /// The track that is playing already goes on.
    pub fn play_music(&mut self, file: Option<Media>, repeats: bool, volume: f64) {
        let playing = self.effects.track.take().filter(|track| Some(&track.file) == file.as_ref());
        let (began, declared) = (playing.map_or(self.physics.now(), |it| it.began), self.loading);
        self.effects.track = file.map(|file| Track { file, repeats, volume, began, declared });
    }

    /// Lets the last version's track play on, unless the line that declared it has changed or gone.
    pub(in crate::world) fn carry_music(&mut self, old: Option<Track>) {
        let Some(old) = old else { return };
        match &mut self.effects.track {
            Some(new) if new.file.name() == old.file.name() => new.began = old.began,
            track if !old.declared => *track = Some(old),
            _ => {}
        }
    }

    pub(super) fn music(&self) -> Option<Music> {
        let Track { ref file, repeats, volume, began, .. } = *self.effects.track.as_ref()?;
        let position = self.physics.now() - began;
        Some(Music { file: file.clone(), repeats, volume: volume as f32, position })
    }

    /// Sounds a hit with a `force` from 0 to 1, by something of a given radius.
    pub(super) fn sound_hit(&mut self, solid: usize, impact: &Impact, radius: f64, force: f64) {
        let part = self.part(solid);
        let is_wooden = part.is_some_and(|part| self.material_of(&part.style) == Material::Wood);
        let (voice, pitch, volume) = match part.map_or(Native::Wall, |part| part.native) {
            Native::Pocket if part.is_some_and(|part| part.score > 0.0) => {
                (Voice::Bell, 1320.0, 0.4)
            }
            Native::Pocket | Native::Sensor => (Voice::Beep, 880.0, 0.0),
            _ if self.is_lit(solid) => (Voice::Pop, 330.0, 0.5),
            Native::Peg | Native::Spinner if is_wooden => (Voice::Thud, 780.0, 0.5 * force),
            Native::Peg | Native::Spinner | Native::Shield => (Voice::Click, 3200.0, 0.6 * force),
            _ => (Voice::Thud, 260.0, 0.6 * force),
        };
        let voiced = |voice| Note { voice, ..Note::default() };
        let note = match part.map(|part| &part.sound) {
            Some(Value::Bool(false)) => return,
            Some(Value::Text(name)) => voiced(voice_named(name)),
            Some(Value::File(file)) => voiced(Some(Voice::Sample(file.clone()))),
            Some(Value::Note(note)) => Note::clone(note),
            _ => return self.sound_plainly(voice, (pitch, volume), radius, impact),
        };
        let volume = Some(note.volume.unwrap_or(USUAL_VOLUME) * force.max(0.3));
        self.sound(Note { volume, ..note }, Some(impact.point));
    }

    pub fn show_collision(&mut self, a: usize, b: usize, impact: &Impact) {
        let radius = self.physics.ball_pose(a).2.max(self.physics.ball_pose(b).2);
        self.sound_plainly(
            Voice::Click,
            (4200.0, 0.6 * self.force_of(impact.speed)),
            radius,
            impact,
        );
    }

    /// Larger things ring lower, harder hits a little higher, and no two places quite alike.
    fn sound_plainly(
        &mut self,
        voice: Voice,
        (pitch, volume): (f64, f64),
        radius: f64,
        impact: &Impact,
    ) {
        let spot =
            (impact.point.dot(DVec2::new(0.37, 0.61)) / self.board.ball_radius).rem_euclid(1.0);
        let share = (self.board.ball_radius / radius).sqrt().clamp(0.3, 2.0)
            * (0.9 + 0.12 * spot + 0.1 * self.force_of(impact.speed));
        let (voice, pitch, volume) = (Some(voice), Some(pitch * share), Some(volume));
        self.sound(Note { voice, pitch, volume, ..Note::default() }, Some(impact.point));
    }

    pub fn sound(&mut self, note: Note, at: Option<DVec2>) {
        let volume = note.volume.unwrap_or(USUAL_VOLUME) as f32;
        if !self.effects.shown || volume <= 0.01 {
            return;
        }
        let voice = note.voice.unwrap_or(Voice::Bell);
        let usual_pitch = match voice {
            Voice::Click => 3200.0,
            Voice::Thud => 260.0,
            Voice::Bell | Voice::Beep => 880.0,
            Voice::Pop => 330.0,
            Voice::Piano | Voice::Sample(_) => MIDDLE_C,
        };
        let of_number = note.number.map(|number| MIDDLE_C * libm::exp2((number - 60.0) / 12.0));
        let pitch = note.pitch.or(of_number).unwrap_or(usual_pitch) as f32;
        let pan =
            at.map_or(0.0, |at| (1.4 * (at.x / self.board.size.x - 0.5)).clamp(-1.0, 1.0)) as f32;
        let (time, seconds) = (self.physics.now(), note.seconds.map(|it| it as f32));
        self.effects.sounds.play(Sound { time, voice, pitch, volume, pan, seconds });
    }
}
