//! Live sound, on a thread of its own. With no audio device it is silent.

#[cfg(target_os = "linux")]
#[path = "alsa.rs"]
mod device;
#[cfg(not(target_os = "linux"))]
#[path = "cpal.rs"]
mod device;

use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::Mixer;
use crate::frame::{Music, Sound};

/// A batch's sounds keep their spacing, squeezed if need be into this many seconds.
const MAX_SPREAD: f64 = 0.035;
/// Requests beyond this many are dropped, so that a stalled device costs no memory.
const QUEUE: usize = 16;
/// The least time between two attempts to open a device.
const RETRY: Duration = Duration::from_millis(500);

enum Request {
    Play(Vec<Sound>),
    Follow(Option<Music>),
    Hush,
}

/// The audio thread ends when this is dropped.
pub(crate) struct Speaker {
    requests: SyncSender<Request>,
    muted: bool,
    /// The device was last told of some music.
    has_music: bool,
}

impl Speaker {
    /// Returns at once; the device is opened in the background.
    pub fn new() -> Self {
        Self::on(device::run)
    }

    /// `run` opens a device, and plays until that or the speaker is gone.
    fn on(mut run: impl FnMut(&Feed) -> Option<()> + Send + 'static) -> Self {
        let (requests, receiver) = mpsc::sync_channel(QUEUE);
        let feed = Feed(Arc::new(Mutex::new(receiver)));
        let work = move || -> Option<()> {
            loop {
                run(&feed);
                std::thread::sleep(RETRY);
                // What has come meanwhile is stale, and no device is needed until there is more.
                feed.receiver().try_iter().for_each(drop);
                feed.receiver().recv().ok()?;
            }
        };
        // Without the thread, requests go nowhere.
        let _ = std::thread::Builder::new().name("sound".into()).spawn(work);
        Self { requests, muted: false, has_music: false }
    }

    /// Plays the sounds made since the last call. Never blocks.
    pub fn play(&self, sounds: &[Sound]) {
        if !self.muted && !sounds.is_empty() {
            let _ = self.requests.try_send(Request::Play(sounds.to_vec()));
        }
    }

    /// Tells it where the music is now. Never blocks.
    pub fn follow(&mut self, music: Option<&Music>) {
        let music = music.filter(|_| !self.muted);
        if (music.is_some() || self.has_music)
            && self.requests.try_send(Request::Follow(music.cloned())).is_ok()
        {
            self.has_music = music.is_some();
        }
    }

    pub fn is_muted(&self) -> bool {
        self.muted
    }

    pub fn set_muted(&mut self, muted: bool) {
        self.muted = muted;
        if muted {
            let _ = self.requests.try_send(Request::Hush);
        }
    }
}

/// The device's end of a speaker. Its methods return `None` once the speaker is gone.
#[derive(Clone)]
struct Feed(Arc<Mutex<Receiver<Request>>>);

impl Feed {
    fn receiver(&self) -> MutexGuard<'_, Receiver<Request>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Passes on the requests that have come.
    pub fn poll(&self, mixer: &mut Mixer) -> Option<()> {
        loop {
            match self.receiver().try_recv() {
                Ok(request) => request.apply(mixer),
                Err(why) => return (why == TryRecvError::Empty).then_some(()),
            }
        }
    }

    /// Sleeps until a request comes, and passes it on.
    #[cfg(target_os = "linux")]
    pub fn wait(&self, mixer: &mut Mixer) -> Option<()> {
        self.receiver().recv().ok().map(|request| request.apply(mixer))
    }
}

impl Request {
    fn apply(self, mixer: &mut Mixer) {
        let sounds = match self {
            Self::Play(sounds) => sounds,
            Self::Follow(music) => return mixer.follow(music.as_ref()),
            Self::Hush => return mixer.hush(),
        };
        let times = || sounds.iter().map(|sound| sound.time);
        let (first, last) = (times().fold(f64::MAX, f64::min), times().fold(f64::MIN, f64::max));
        let squeeze = (MAX_SPREAD / (last - first)).min(1.0);
        sounds.iter().for_each(|sound| mixer.play(sound, (sound.time - first) * squeeze));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frame::Voice;

    const NOTE: Sound = Sound {
        time: 500.0,
        voice: Voice::Click,
        pitch: 440.0,
        volume: 1.0,
        pan: 0.0,
        seconds: None,
    };

    #[test]
    fn sound_comes_back_on_the_next_device_and_ends_with_the_speaker() {
        let (report, opened) = mpsc::channel();
        let mut count = 0;
        // The first device is missing, and the second is lost once it has played.
        let speaker = Speaker::on(move |feed| {
            count += 1;
            let mut mixer = Mixer::new(8000);
            while count > 1 && mixer.is_silent() {
                feed.poll(&mut mixer)?;
            }
            report.send((count, !mixer.is_silent())).ok()
        });
        let next = || {
            (0..3000).find_map(|_| {
                speaker.play(&[NOTE]);
                opened.recv_timeout(Duration::from_millis(10)).ok()
            })
        };
        assert_eq!([next(), next(), next()], [(1, false), (2, true), (3, true)].map(Some));
        drop(speaker);
        assert!(opened.iter().count() <= 1);
    }

    #[test]
    fn a_muted_speaker_plays_nothing_and_an_unheard_one_never_blocks() {
        let (requests, receiver) = mpsc::sync_channel(QUEUE);
        let (mut speaker, feed, mut mixer) = (
            Speaker { requests, muted: false, has_music: false },
            Feed(Arc::new(Mutex::new(receiver))),
            Mixer::new(8000),
        );
        speaker.set_muted(true);
        speaker.play(&[NOTE]);
        assert!(feed.poll(&mut mixer).is_some() && mixer.is_silent());

        speaker.set_muted(false);
        (0..10 * QUEUE).for_each(|_| speaker.play(&[NOTE, Sound { time: 900.0, ..NOTE }]));
        assert!(feed.poll(&mut mixer).is_some() && !mixer.is_silent());
        mixer.fill(&mut [[0.0; 2]; 8000]);
        assert!(mixer.is_silent(), "a batch is played at once, however long it took to simulate");

        drop(speaker);
        assert!(feed.poll(&mut mixer).is_none());
    }
}
