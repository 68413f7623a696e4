//! What is only seen and heard: flashes, bursts, trails, sounds and the camera.
//! None of it reaches the run, and little of it is kept unless the world is shown.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use glam::{DVec2, Vec2};

use super::camera::CameraRequest;
use super::graphs::Graph;
use super::sounds::{Sounds, Track};
use crate::frame::{self, Burst, Color, Flash, Pose, Shards};
use crate::physics::{Host, Impact, TICKS_PER_SECOND};
use crate::world::schema::kinds::Native;
use crate::world::{Thing, World};

const MOST_FLASHES: usize = 512;
const MOST_BURSTS: usize = 256;
const MOST_TRAILS: usize = 2000;
/// With more balls than this, plain hits are neither heard nor seen: they would be a roar.
const QUIET_CROWD: u64 = 3000;

/// What `kugi.burst` may choose.
#[derive(Clone, Copy)]
pub(crate) struct Sparks {
    pub count: u32,
    pub seconds: f64,
    /// About how far they fly, in ball radii.
    pub reach: f64,
}

impl Sparks {
    pub const USUAL: Self = Self { count: 18, seconds: 0.6, reach: 8.0 };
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
    /// What it last followed, and how far behind that it was.
    pub(in crate::world) camera_aim: (Option<Thing>, f64),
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
    pub(in crate::world) trails: BTreeMap<usize, Wake>,
    /// The bursts that still show, with the time at which each began.
    pub(in crate::world) bursts: VecDeque<(f64, Burst)>,
    /// The same for the parts that are flying apart.
    pub(in crate::world) shattered: VecDeque<(f64, frame::Part)>,
    pub sounds: Sounds,
    /// In the order in which they were first plotted.
    pub graphs: Vec<Graph>,
    /// Those of the last version of the level, which go on if this one plots them too.
    pub(in crate::world) old_graphs: Vec<Graph>,
    pub(in crate::world) track: Option<Track>,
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
}

impl World {
    /// Whether every plain hit should be reported, to be seen and heard.
    pub fn shows_hits(&self) -> bool {
        self.effects.shown && self.counts.live <= QUIET_CROWD
    }

    /// How hard a hit is, from 0 to 1. One at the speed of a drop through a third of the board is a hard one.
    pub(super) fn force_of(&self, speed: f64) -> f64 {
        let fall = (self.board.gravity().length() * self.board.size.min_element() / 1.5).sqrt();
        (speed / if fall > 0.0 { fall } else { 50.0 * self.board.ball_radius }).min(1.0)
    }

    /// Shows a hit on a solid, or an entry into a sensor, by something of a given radius.
    pub fn show_hit(&mut self, solid: usize, impact: &Impact, radius: f64) {
        let part = self.part(solid);
        let native = part.map_or(Native::Wall, |part| part.native);
        let lit = self.is_lit(solid);
        let force = if lit || native == Native::Pocket { 1.0 } else { self.force_of(impact.speed) };
        let color = part.filter(|part| part.visible).map(|part| part.paint.color);
        let scores = part.is_some_and(|part| part.score > 0.0);
        self.sound_hit(solid, impact, radius, force);
        let Some(color) = color else { return };
        if scores && (lit || native == Native::Pocket) {
            self.burst(
                impact.point,
                color,
                Sparks { reach: if lit { 4.0 } else { 7.0 }, ..Sparks::USUAL },
            );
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

    pub(super) fn is_lit(&self, solid: usize) -> bool {
        self.part(solid).is_some_and(|part| part.glow)
            || self.physics.solid_traits(solid).kick > 0.0
    }

    pub fn burst(&mut self, at: DVec2, color: Color, sparks: Sparks) {
        let effects = &mut self.effects;
        if effects.shown {
            effects.burst_count = effects.burst_count.wrapping_add(1);
            let burst = Burst {
                position: at.as_vec2(),
                color,
                age: 0.0,
                seconds: sparks.seconds as f32,
                count: sparks.count,
                reach: (sparks.reach * self.board.ball_radius) as f32,
                seed: effects.burst_count,
            };
            effects.bursts.push_back((self.physics.now(), burst));
            if effects.bursts.len() > MOST_BURSTS {
                effects.bursts.pop_front();
            }
        }
    }

    /// Removes a part, and shows it flying apart with all that rides on it.
    pub fn shatter(&mut self, slot: usize) {
        let mut family = if self.effects.shown { vec![slot] } else { Vec::new() };
        while let Some(member) = family.pop() {
            family.extend(self.physics.riders(Host::Solid(member)).iter().map(|&it| it as usize));
            let (now, picture) = (self.physics.now(), self.picture_of(member));
            self.effects.shattered.extend(picture.map(|part| (now, part)));
            if self.effects.shattered.len() > MOST_BURSTS {
                self.effects.shattered.pop_front();
            }
        }
        self.remove_part(slot);
    }

    /// Moves the effects on at the end of a tick.
    pub fn age_effects(&mut self) {
        let (now, effects) = (self.physics.now(), &mut self.effects);
        effects.sounds.finish_tick();
        effects.glints.retain(|_, glint| now - glint.time < Flash::SECONDS);
        effects.bursts.retain(|(began, burst)| now - began < f64::from(burst.seconds));
        effects.shattered.retain(|(began, _)| now - began < Shards::SECONDS);
        for (&ball, trail) in &mut effects.trails {
            trail.points.push_back(self.physics.ball_pose(ball).0.as_vec2());
            trail.points.drain(..trail.points.len().saturating_sub(trail.ticks + 1));
        }
        self.aim_camera();
    }
}
