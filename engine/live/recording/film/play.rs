//! Plays a film tick by tick.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use super::files::Files;
use super::moments::Moments;
use super::unpack::{self, Blend, MOST_EFFECTS, Trails};
use super::wire::{self, Moment, Picture, Scene};
use crate::fault::Fault;
use crate::frame::{Frame, Part, Sound};
use crate::live::Recording;
use crate::live::run_log::Load;

/// The next picture is looked for so many ticks ahead, to move towards it.
const LOOK_AHEAD: u64 = 480;
const MOST_SOUNDS: usize = 1 << 16;
/// Of one trail.
const MOST_POINTS: usize = 7200;

#[derive(Clone, Default)]
struct Still {
    scene: Scene,
    /// Made from the scene when it is first wanted.
    scenery: Option<Arc<Vec<Part>>>,
}

impl Still {
    fn take(&mut self, picture: Picture) -> Result<(), &'static str> {
        if picture.number == 0 {
            let grains = picture.grains.filter(|it| (1e-20..1e20).contains(it));
            self.scene =
                Scene { grains: grains.ok_or("its film has no scale")?, ..Scene::default() };
        } else if picture.number != self.scene.number {
            return Err("a part of its film is missing, or out of order");
        }
        self.scenery.take_if(|_| picture.number == 0 || picture.scenery.is_some());
        self.scene.number += 1;
        self.scene.score = picture.score.unwrap_or(self.scene.score);
        self.scene.decode_tracks(picture)
    }
}

/// A place in a film. A clone goes on from the same place.
#[derive(Clone)]
pub(crate) struct Film {
    recording: Arc<Recording>,
    files: Rc<RefCell<Files>>,
    /// Which of the recording's runs it is in, and its tick there.
    run: usize,
    tick: u64,
    /// Ticks over all the runs.
    elapsed: u64,
    moments: Moments,
    /// As of the last picture that has been read.
    latest: Still,
    /// While that is still to come: the one before, on its way there. So nothing appears before its time.
    interim: Option<Still>,
    /// The ticks between which the scene goes from its last picture but one to its last.
    between: [u64; 2],
    trails: Trails,
    /// With their ticks. They are read along with the picture that follows them.
    coming: VecDeque<(u64, wire::Sound)>,
    heard: Vec<wire::Sound>,
}

impl Film {
    pub fn open(recording: Arc<Recording>) -> Result<Self, Fault> {
        let files = Rc::new(RefCell::new(Files::of(&recording)));
        let mut film = Self::at_run(recording, files, 0, 0);
        film.arrive()?;
        if film.latest.scene.number == 0 {
            let why = "the recording is cut off before the first picture of its film";
            return Err(film.recording.origin.fault(why));
        }
        Ok(film)
    }

    fn at_run(
        recording: Arc<Recording>,
        files: Rc<RefCell<Files>>,
        run: usize,
        elapsed: u64,
    ) -> Self {
        let moments = Moments::new(recording.cursor(run));
        let (latest, interim, between, trails, coming, heard) = Default::default();
        Self {
            recording,
            files,
            run,
            tick: 0,
            elapsed,
            moments,
            latest,
            interim,
            between,
            trails,
            coming,
            heard,
        }
    }

    pub fn recording(&self) -> &Arc<Recording> {
        &self.recording
    }

    /// The level as the present run began with it.
    pub fn load(&self) -> &Load {
        &self.recording.run_logs[self.run].start
    }

    pub fn elapsed(&self) -> u64 {
        self.elapsed
    }

    /// About how much memory a clone takes.
    pub fn bytes(&self) -> usize {
        400 * self.latest.scene.rows() + self.moments.bytes()
    }

    pub fn goes_on(&self) -> bool {
        self.tick < self.recording.run_logs[self.run].length
    }

    /// Goes on by a tick. After an error, the film is of no more use.
    pub fn step(&mut self) -> Result<(), Fault> {
        (self.tick, self.elapsed) = (self.tick + 1, self.elapsed + 1);
        self.heard.clear();
        self.arrive()
    }

    /// Reads what the present tick needs, and moves on from each run that has ended.
    fn arrive(&mut self) -> Result<(), Fault> {
        self.read()?;
        while !self.goes_on() && self.run + 1 < self.recording.run_logs.len() {
            let (recording, files) = (Arc::clone(&self.recording), Rc::clone(&self.files));
            let next = Self::at_run(recording, files, self.run + 1, self.elapsed);
            // A run that was killed at once has no picture, so the last one stays.
            let (latest, heard) =
                (std::mem::take(&mut self.latest), std::mem::take(&mut self.heard));
            *self = Self { latest, heard, ..next };
            self.read()?;
        }
        if self.recording.finished && !self.goes_on() && self.between[1] < self.tick {
            return Err(self
                .recording
                .origin
                .fault("the recording is damaged: its film lacks its end"));
        }
        self.extend_trails();
        Ok(())
    }

    fn read(&mut self) -> Result<(), Fault> {
        self.interim.take_if(|_| self.between[1] <= self.tick);
        loop {
            let is_waiting = self.between[1] < self.tick;
            let horizon = self.tick + if is_waiting { LOOK_AHEAD } else { 0 };
            let Some(Moment { tick, sounds, picture }) = self.moments.next_by(horizon)? else {
                break;
            };
            let room = MOST_SOUNDS - self.coming.len();
            self.coming.extend(sounds.into_iter().take(room).map(|sound| (tick, sound)));
            if let Some(picture) = picture {
                self.between = [self.tick.saturating_sub(1).min(tick), tick];
                self.interim = (tick > self.tick).then(|| self.latest.clone());
                self.latest.take(*picture).map_err(|why| self.moments.lines.damaged(why))?;
                self.interim.iter_mut().for_each(|it| it.scene.head_for(&self.latest.scene));
            }
        }
        while let Some((_, sound)) = self.coming.pop_front_if(|(tick, _)| *tick <= self.tick) {
            self.heard.push(sound);
        }
        Ok(())
    }

    fn shares(&self) -> [f32; 2] {
        let [from, to] = self.between.map(|tick| tick as f64);
        let share =
            |tick: f64| if from < to { ((tick - from) / (to - from)).min(1.0) } else { 1.0 };
        [self.tick as f64 - 1.0, self.tick as f64].map(|tick| share(tick) as f32)
    }

    /// A trail is where its head has been, so the film holds only the head.
    fn extend_trails(&mut self) {
        let scene = &self.interim.as_ref().unwrap_or(&self.latest).scene;
        let blend = Blend { scene, shares: self.shares(), files: &|_, _| None };
        let mut old = std::mem::take(&mut self.trails);
        for row in scene.trails.rows.iter().take(MOST_EFFECTS) {
            let mut points = old.remove(&row.id).unwrap_or_default();
            points.push_back(blend.place(row, 0)[1]);
            let length = (blend.number(row, 2) as usize).min(MOST_POINTS);
            points.drain(..points.len().saturating_sub(length));
            self.trails.insert(row.id, points);
        }
    }

    pub fn frame(&mut self) -> Frame {
        self.files.borrow_mut().make_room();
        let files = &|file, role| self.files.borrow_mut().find(file, role);
        let shares = self.shares();
        let Still { scene, scenery } = self.interim.as_mut().unwrap_or(&mut self.latest);
        let blend = Blend { scene, shares, files };
        let scenery = scenery.get_or_insert_with(|| Arc::new(blend.scenery()));
        blend.frame(self.tick, Arc::clone(scenery), &self.trails)
    }

    /// Says so if a frame or a sound has had to do without its file.
    pub fn warning(&self) -> Option<Fault> {
        let why = "warning: a picture, sound or font in the recording is damaged, and is left out";
        self.files.borrow().lacks_one.then(|| self.recording.origin.fault(why))
    }

    /// Plays to the end, which shows whether it is whole.
    pub fn play_out(&mut self, interrupted: fn() -> bool) -> Result<(), Fault> {
        while self.goes_on() && !interrupted() {
            self.step()?;
        }
        Ok(())
    }

    /// Those of the last tick, timed from its end.
    pub fn sounds(&self) -> Vec<Sound> {
        let files = &|file, role| self.files.borrow_mut().find(file, role);
        self.heard.iter().filter_map(|sound| unpack::sound(sound, files)).collect()
    }
}
