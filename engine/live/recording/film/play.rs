//! Plays a film tick by tick. It holds one line of the file at a time.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::Read;
use std::rc::Rc;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::ZlibDecoder;
use rustc_hash::FxHashMap;

use super::MOST_BYTES;
use super::unpack::{self, Blend, MOST_EFFECTS, Trails};
use super::wire::{self, Moment, Picture, Scene};
use crate::fault::Fault;
use crate::frame::{Frame, Part, Sound};
use crate::live::Recording;
use crate::live::recording::lines::{Cursor, without_place};
use crate::live::recording::wire::Line;
use crate::live::run_log::Load;
use crate::media::{MOST_DECODED_BYTES, Media, Role};

/// The next picture is looked for so many ticks ahead, to move towards it.
const LOOK_AHEAD: u64 = 480;
const MOST_SOUNDS: usize = 1 << 16;
/// Of one trail.
const MOST_POINTS: usize = 7200;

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
    scene: Scene,
    /// The ticks between which the scene goes from its last picture but one to its last.
    between: [u64; 2],
    /// `None` when it has changed.
    scenery: Option<Arc<Vec<Part>>>,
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
        if film.scene.number == 0 {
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
        let moments =
            Moments { lines: recording.cursor(run), json: Rc::default(), read: 0, last: 0 };
        let (scene, between, scenery, trails, coming, heard) = Default::default();
        Self {
            recording,
            files,
            run,
            tick: 0,
            elapsed,
            moments,
            scene,
            between,
            scenery,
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
        200 * self.scene.rows() + self.moments.json.len()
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
            let (scene, heard) = (std::mem::take(&mut self.scene), std::mem::take(&mut self.heard));
            *self = Self { scene, heard, ..next };
            self.read()?;
        }
        self.extend_trails();
        Ok(())
    }

    fn read(&mut self) -> Result<(), Fault> {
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
                self.show(*picture).map_err(|why| self.moments.lines.damaged(why))?;
            }
        }
        while let Some((_, sound)) = self.coming.pop_front_if(|(tick, _)| *tick <= self.tick) {
            self.heard.push(sound);
        }
        Ok(())
    }

    fn show(&mut self, picture: Picture) -> Result<(), &'static str> {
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

    fn shares(&self) -> [f32; 2] {
        let [from, to] = self.between.map(|tick| tick as f64);
        let share =
            |tick: f64| if from < to { ((tick - from) / (to - from)).min(1.0) } else { 1.0 };
        [self.tick as f64 - 1.0, self.tick as f64].map(|tick| share(tick) as f32)
    }

    /// A trail is where its head has been, so the film holds only the head.
    fn extend_trails(&mut self) {
        let blend = Blend { scene: &self.scene, shares: self.shares(), files: &|_, _| None };
        let mut old = std::mem::take(&mut self.trails);
        for row in self.scene.trails.rows.iter().take(MOST_EFFECTS) {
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
        let blend = Blend { scene: &self.scene, shares: self.shares(), files };
        let scenery = self.scenery.get_or_insert_with(|| Arc::new(blend.scenery()));
        blend.frame(self.tick, Arc::clone(scenery), &self.trails)
    }

    /// Those of the last tick, timed from its end.
    pub fn sounds(&self) -> Vec<Sound> {
        let files = &|file, role| self.files.borrow_mut().find(file, role);
        self.heard.iter().filter_map(|sound| unpack::sound(sound, files)).collect()
    }
}

/// The moments of one run, without those that a rewind took back.
#[derive(Clone)]
struct Moments {
    lines: Cursor,
    /// The present line, and how many of its bytes have been read.
    json: Rc<Vec<u8>>,
    read: usize,
    /// The tick of the next moment, where that is known, or else of the last.
    last: u64,
}

impl Moments {
    /// The next, unless it comes after `horizon`.
    fn next_by(&mut self, horizon: u64) -> Result<Option<Moment>, Fault> {
        #[derive(serde::Deserialize)]
        struct Tick {
            tick: u64,
        }
        while self.last <= horizon {
            let rest = &self.json[self.read..];
            let Some(json) = rest.split_inclusive(|&byte| byte == b'\n').next() else {
                match self.lines.next()? {
                    Some(Line::Film(text)) => self.inflate(&text)?,
                    Some(_) => {}
                    None => break,
                }
                continue;
            };
            let damaged = |error| self.lines.damaged(&without_place(&error));
            let Tick { tick } = serde_json::from_slice(json).map_err(damaged)?;
            if !self.lines.counts(tick) {
                self.read = self.json.len();
                self.lines.skip_to_rewind();
            } else if tick < self.last {
                return Err(self.lines.damaged("its film goes back in time"));
            } else if tick > horizon {
                self.last = tick;
            } else {
                let moment = serde_json::from_slice(json).map_err(damaged)?;
                (self.last, self.read) = (tick, self.read + json.len());
                return Ok(moment);
            }
        }
        Ok(None)
    }

    fn inflate(&mut self, text: &str) -> Result<(), Fault> {
        let broken = || self.lines.damaged("this part of its film cannot be unpacked");
        let (packed, mut json) = (BASE64_STANDARD.decode(text).map_err(|_| broken())?, Vec::new());
        let mut inflated = ZlibDecoder::new(&packed[..]).take(MOST_BYTES as u64);
        inflated.read_to_end(&mut json).map_err(|_| broken())?;
        if inflated.into_inner().read(&mut [0]).map_err(|_| broken())? > 0 {
            return Err(self.lines.damaged("this part of its film is over the limit of 64 MB"));
        }
        (self.json, self.read) = (Rc::new(json), 0);
        Ok(())
    }
}

/// The pictures, sounds and fonts in a recording.
struct Files {
    stored: FxHashMap<wire::File, (Arc<str>, Arc<[u8]>)>,
    decoded: FxHashMap<(wire::File, Role), Media>,
    bytes: usize,
}

impl Files {
    fn of(recording: &Recording) -> Self {
        let (mut stored, mut seen) = (FxHashMap::default(), rustc_hash::FxHashSet::default());
        for (name, content) in recording.loads().flat_map(|load| load.sources.files()) {
            // Loads share a file that has not changed.
            if let Some(bytes) = content.bytes().filter(|bytes| seen.insert(bytes.as_ptr()))
                && !crate::media::has_ending(name, "lua")
            {
                stored.insert(crc32fast::hash(bytes), (Arc::clone(name), bytes.into()));
            }
        }
        Self { stored, decoded: FxHashMap::default(), bytes: 0 }
    }

    /// Lets go of the files of earlier versions, once they keep others from being decoded.
    fn make_room(&mut self) {
        if self.bytes > MOST_DECODED_BYTES {
            (self.decoded, self.bytes) = Default::default();
        }
    }

    fn find(&mut self, file: wire::File, role: Role) -> Option<Media> {
        if !self.decoded.contains_key(&(file, role)) && self.bytes <= MOST_DECODED_BYTES {
            let (name, bytes) = self.stored.get(&file)?;
            let media = Media::new(Arc::clone(name), role, Arc::clone(bytes));
            self.bytes += media.decode().unwrap_or(0);
            self.decoded.insert((file, role), media);
        }
        self.decoded.get(&(file, role)).cloned()
    }
}
