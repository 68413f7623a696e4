//! What is only seen and heard: flashes, bursts, trails, sounds and the camera.
//! None of it reaches the run, and none of it is kept unless the world is shown.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use glam::{DVec2, Vec2};

use crate::frame::{self, Burst, Color, Pose, Sound, Voice};
use crate::physics::{Impact, TICKS_PER_SECOND};
use crate::world::schema::kinds::Native;
use crate::world::schema::value::{Note, Value, voice_named};
use crate::world::{Thing, World};

pub(in crate::world) const FLASH_SECONDS: f64 = 0.35;
const MOST_FLASHES: usize = 512;
const MOST_BURSTS: usize = 256;
const MOST_TRAILS: usize = 2000;
const SOUNDS_PER_TICK: usize = 12;
const MOST_SOUNDS: usize = 4096;
/// With more balls than this, plain hits are neither heard nor seen: they would be a roar.
const QUIET_CROWD: u64 = 3000;

/// What `kugi.camera` asked for.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CameraRequest {
    pub follow: Option<Thing>,
    pub x: Option<f64>,
    pub y: Option<f64>,
    pub height: Option<f64>,
}

pub(in crate::world) struct Glint {
    pub time: f64,
    pub point: Vec2,
    pub strength: f32,
}

pub(in crate::world) struct Wake {
    pub ticks: usize,
    pub points: VecDeque<Vec2>,
}

#[derive(Default)]
pub(crate) struct Effects {
    pub shown: bool,
    pub camera_request: Option<CameraRequest>,
    pub(in crate::world) camera: Option<frame::Camera>,
    /// `None` when a part in it has changed.
    pub(in crate::world) scenery: Option<Arc<Vec<frame::Part>>>,
    /// Poses by slot at `marked_tick`, for drawing between ticks.
    pub(in crate::world) ball_poses: Vec<Option<Pose>>,
    pub(in crate::world) part_poses: BTreeMap<usize, Pose>,
    pub(in crate::world) marked_tick: Option<u64>,
    /// Those of the last frame, which spare the marking if no tick has passed since.
    pub(in crate::world) pictured_poses: Vec<Option<Pose>>,
    pub(in crate::world) pictured_tick: Option<u64>,
    pub(in crate::world) glints: BTreeMap<usize, Glint>,
    /// The bursts that still show, with the time at which each began.
    pub(in crate::world) bursts: VecDeque<(f64, Burst)>,
    pub(in crate::world) trails: BTreeMap<usize, Wake>,
    sounds: Vec<Sound>,
    /// Where this tick's begin in `sounds`.
    first_sound: usize,
    burst_count: u32,
}

impl Effects {
    pub(in crate::world) fn set_trail(&mut self, ball: usize, seconds: f64) {
        let ticks = (seconds * TICKS_PER_SECOND) as usize;
        if ticks == 0 {
            self.trails.remove(&ball);
        } else if self.shown && self.trails.len() < MOST_TRAILS {
            self.trails.entry(ball).or_insert(Wake { ticks, points: VecDeque::new() }).ticks =
                ticks;
        }
    }

    /// A thing that has jumped is not drawn on its way.
    pub(in crate::world) fn forget_pose(&mut self, thing: Thing) {
        match thing {
            _ if !self.shown => {}
            Thing::Ball(slot) => {
                self.ball_poses.get_mut(slot).map(Option::take);
                self.pictured_poses.get_mut(slot).map(Option::take);
                self.trails.entry(slot).and_modify(|trail| trail.points.clear());
            }
            Thing::Part(slot) => drop(self.part_poses.remove(&slot)),
            Thing::Board => {}
        }
    }

    pub(in crate::world) fn forget(&mut self, thing: Thing) {
        match thing {
            Thing::Ball(slot) => drop(self.trails.remove(&slot)),
            Thing::Part(slot) => drop(self.glints.remove(&slot)),
            Thing::Board => {}
        }
        if let Some(request) =
            self.camera_request.as_mut().filter(|request| request.follow == Some(thing))
        {
            let rest = self.camera.map(|camera| camera.center.as_dvec2());
            (request.follow, request.x, request.y) =
                (None, rest.map(|at| at.x), rest.map(|at| at.y));
        }
    }

    /// The sounds since the last call, by time.
    pub fn take_sounds(&mut self) -> Vec<Sound> {
        self.first_sound = 0;
        self.sounds.sort_by(|a, b| a.time.total_cmp(&b.time));
        std::mem::take(&mut self.sounds)
    }

    /// Keeps the loudest of each tick.
    fn play(&mut self, sound: Sound) {
        let this_tick = &mut self.sounds[self.first_sound..];
        if this_tick.len() >= SOUNDS_PER_TICK {
            let quietest = this_tick.iter_mut().min_by(|a, b| a.volume.total_cmp(&b.volume));
            quietest
                .filter(|quietest| quietest.volume < sound.volume)
                .into_iter()
                .for_each(|slot| *slot = sound);
        } else if self.sounds.len() < MOST_SOUNDS {
            self.sounds.push(sound);
        }
    }
}

impl World {
    /// Whether every plain hit should be reported, to be seen and heard.
    pub fn shows_hits(&self) -> bool {
        self.effects.shown && self.counts.live <= QUIET_CROWD
    }

    /// How hard a hit is, from 0 to 1. One at the speed of a drop through a third of the board is a hard one.
    fn force_of(&self, speed: f64) -> f64 {
        let fall = (self.board.gravity().length() * self.board.size.min_element() / 1.5).sqrt();
        (speed / if fall > 0.0 { fall } else { 50.0 * self.board.ball_radius }).min(1.0)
    }

    /// Shows a hit on a solid, or an entry into a sensor, by something of a given radius.
    pub fn show_hit(&mut self, solid: usize, impact: &Impact, radius: f64) {
        let part = self.part(solid);
        let native = part.map_or(Native::Wall, |part| part.native);
        let lit = part.is_some_and(|part| part.glow) || self.physics.solid_traits(solid).kick > 0.0;
        let force = if lit || native == Native::Pocket { 1.0 } else { self.force_of(impact.speed) };
        let (voice, pitch, volume) = match native {
            Native::Pocket => (
                Voice::Bell,
                1320.0,
                if part.is_some_and(|part| part.score > 0.0) { 0.4 } else { 0.0 },
            ),
            Native::Sensor => (Voice::Beep, 880.0, 0.0),
            _ if lit => (Voice::Pop, 330.0, 0.5),
            Native::Peg | Native::Spinner | Native::Shield => (Voice::Click, 3200.0, 0.6 * force),
            _ => (Voice::Thud, 260.0, 0.6 * force),
        };
        let usual = Note {
            voice: Some(voice),
            pitch: Some(pitch * self.pitch_of(radius, impact)),
            volume: Some(volume),
        };
        let asked = match part.map(|part| &part.sound) {
            Some(Value::Bool(false)) => None,
            Some(Value::Text(name)) => Some(Note {
                voice: voice_named(name),
                volume: Some(0.6 * force.max(0.3)),
                pitch: None,
            }),
            Some(&Value::Note(note)) => {
                Some(Note { volume: Some(note.volume.unwrap_or(0.6) * force.max(0.3)), ..note })
            }
            _ => Some(usual),
        };
        let color = part.filter(|part| part.visible).map(|part| part.paint.color);
        let scores = part.is_some_and(|part| part.score > 0.0);
        if let Some(note) = asked {
            self.sound(note, Some(impact.point));
        }
        let Some(color) = color else { return };
        if scores && (lit || native == Native::Pocket) {
            self.burst(impact.point, color, if lit { 4.0 } else { 7.0 });
        }
        if force > 0.05 && self.effects.glints.len() < MOST_FLASHES {
            let glint = Glint {
                time: self.physics.now(),
                point: impact.point.as_vec2(),
                strength: force as f32,
            };
            self.effects.glints.insert(solid, glint);
        }
    }

    pub fn show_collision(&mut self, a: usize, b: usize, impact: &Impact) {
        let radius = self.physics.ball_pose(a).2.max(self.physics.ball_pose(b).2);
        let (pitch, volume) =
            (4200.0 * self.pitch_of(radius, impact), 0.6 * self.force_of(impact.speed));
        self.sound(
            Note { voice: Some(Voice::Click), pitch: Some(pitch), volume: Some(volume) },
            Some(impact.point),
        );
    }

    /// Larger things ring lower, harder hits a little higher, and no two places quite alike.
    fn pitch_of(&self, radius: f64, impact: &Impact) -> f64 {
        let spot =
            (impact.point.dot(DVec2::new(0.37, 0.61)) / self.board.ball_radius).rem_euclid(1.0);
        (self.board.ball_radius / radius).sqrt().clamp(0.3, 2.0)
            * (0.9 + 0.12 * spot + 0.1 * self.force_of(impact.speed))
    }

    pub fn sound(&mut self, note: Note, at: Option<DVec2>) {
        let (voice, volume) = (note.voice.unwrap_or(Voice::Bell), note.volume.unwrap_or(0.6));
        let usual_pitch = match voice {
            Voice::Click => 3200.0,
            Voice::Thud => 260.0,
            Voice::Bell | Voice::Beep => 880.0,
            Voice::Pop => 330.0,
        };
        if self.effects.shown && volume > 0.01 {
            let pan = at.map_or(0.0, |at| (1.4 * (at.x / self.board.size.x - 0.5)).clamp(-1.0, 1.0))
                as f32;
            let pitch = note.pitch.unwrap_or(usual_pitch) as f32;
            self.effects.play(Sound {
                time: self.physics.now(),
                voice,
                pitch,
                volume: volume as f32,
                pan,
            });
        }
    }

    /// `reach` is in ball radii.
    pub fn burst(&mut self, at: DVec2, color: Color, reach: f64) {
        let effects = &mut self.effects;
        if effects.shown {
            effects.burst_count = effects.burst_count.wrapping_add(1);
            let reach = (reach * self.board.ball_radius) as f32;
            let burst =
                Burst { position: at.as_vec2(), color, age: 0.0, reach, seed: effects.burst_count };
            effects.bursts.push_back((self.physics.now(), burst));
            if effects.bursts.len() > MOST_BURSTS {
                effects.bursts.pop_front();
            }
        }
    }

    /// Moves the effects on at the end of a tick.
    pub fn age_effects(&mut self) {
        let (now, effects) = (self.physics.now(), &mut self.effects);
        effects.first_sound = effects.sounds.len();
        effects.glints.retain(|_, glint| now - glint.time < FLASH_SECONDS);
        effects.bursts.retain(|(began, _)| now - began < Burst::SECONDS);
        for (&ball, trail) in &mut effects.trails {
            trail.points.push_back(self.physics.ball_pose(ball).0.as_vec2());
            trail.points.drain(..trail.points.len().saturating_sub(trail.ticks + 1));
        }
        self.aim_camera();
    }

    /// Eases after what it follows, but never lets that near the edge of the view.
    pub(in crate::world) fn aim_camera(&mut self) {
        let Some(request) = self.effects.camera_request else { return self.effects.camera = None };
        let height = request.height.unwrap_or(self.board.size.y);
        let followed = self.position(request.follow.unwrap_or(Thing::Board));
        let target = DVec2::new(request.x.unwrap_or(followed.x), request.y.unwrap_or(followed.y));
        let previous = self
            .effects
            .camera
            .filter(|_| request.follow.is_some())
            .map_or(target, |camera| camera.center.as_dvec2());
        let mut center = target + ((previous - target) * 0.95).clamp_length_max(0.3 * height);
        center = DVec2::new(request.x.unwrap_or(center.x), request.y.unwrap_or(center.y));
        self.effects.camera = Some(frame::Camera {
            center: center.as_vec2(),
            previous: previous.as_vec2(),
            height: height as f32,
        });
    }
}
