//! Output through ALSA, loaded at run time so that building needs no development package.

use std::ffi::{CStr, c_char, c_int, c_long, c_uint, c_ulong, c_void};
use std::mem::ManuallyDrop;

use libloading::Library;

use super::{Feed, Mixer};

const RATE: u32 = 48_000;
const LATENCY_MICROSECONDS: c_uint = 50_000;
const BLOCK: usize = 256;
/// After this many silent blocks (about 3 s), the thread sleeps until the next sound.
const IDLE_BLOCKS: u32 = 560;

const STREAM_PLAYBACK: c_int = 0;
const ACCESS_RW_INTERLEAVED: c_int = 3;
const FORMAT_S16: c_int = if cfg!(target_endian = "little") { 2 } else { 3 };

type Handle = *mut c_void;
type Complain =
    extern "C" fn(*const c_char, c_int, *const c_char, c_int, *const c_char, *mut c_void);
type SetComplain = unsafe extern "C" fn(Complain) -> *mut c_void;
type Open = unsafe extern "C" fn(*mut Handle, *const c_char, c_int, c_int) -> c_int;
type SetParams = unsafe extern "C" fn(Handle, c_int, c_int, c_uint, c_uint, c_int, c_uint) -> c_int;

/// Plays until the speaker is dropped or the device is lost.
pub(super) fn run(feed: &Feed) -> Option<()> {
    run_on(c"default", feed)
}

fn run_on(device: &CStr, feed: &Feed) -> Option<()> {
    let pcm = Pcm::open(device)?;
    let mut mixer = Mixer::new(RATE);
    let mut block = [[0.0; 2]; BLOCK];
    let mut silent_blocks = 0;
    loop {
        if silent_blocks > IDLE_BLOCKS {
            feed.wait(&mut mixer)?;
        }
        feed.poll(&mut mixer)?;
        silent_blocks = if mixer.is_silent() { silent_blocks + 1 } else { 0 };
        mixer.fill(&mut block);
        pcm.write(&block.map(|sample| sample.map(|level| (level * f32::from(i16::MAX)) as i16)))?;
    }
}

/// An open playback stream.
struct Pcm {
    handle: Handle,
    write: unsafe extern "C" fn(Handle, *const c_void, c_ulong) -> c_long,
    recover: unsafe extern "C" fn(Handle, c_int, c_int) -> c_int,
    close: unsafe extern "C" fn(Handle) -> c_int,
}

impl Pcm {
    fn open(device: &CStr) -> Option<Self> {
        extern "C" fn ignore(
            _: *const c_char,
            _: c_int,
            _: *const c_char,
            _: c_int,
            _: *const c_char,
            _: *mut c_void,
        ) {
        }

        // SAFETY: the types match alsa/pcm.h and alsa/error.h. The library is never unloaded, so its
        // functions stay valid, and `handle` is used only after `open` has set it.
        unsafe {
            let library = ManuallyDrop::new(Library::new("libasound.so.2").ok()?);
            // Otherwise a missing device prints a page of complaints.
            library.get::<SetComplain>("snd_lib_error_set_local").ok()?(ignore);
            let open = *library.get::<Open>("snd_pcm_open").ok()?;
            let set_params = *library.get::<SetParams>("snd_pcm_set_params").ok()?;
            let write = *library.get("snd_pcm_writei").ok()?;
            let recover = *library.get("snd_pcm_recover").ok()?;
            let close = *library.get("snd_pcm_close").ok()?;

            let mut handle = std::ptr::null_mut();
            if open(&mut handle, device.as_ptr(), STREAM_PLAYBACK, 0) < 0 {
                return None;
            }
            let pcm = Self { handle, write, recover, close };
            (set_params(
                handle,
                FORMAT_S16,
                ACCESS_RW_INTERLEAVED,
                2,
                RATE,
                1,
                LATENCY_MICROSECONDS,
            ) >= 0)
                .then_some(pcm)
        }
    }

    /// Waits for room in the device's buffer, which paces the thread.
    fn write(&self, mut samples: &[[i16; 2]]) -> Option<()> {
        while !samples.is_empty() {
            // SAFETY: the stream is open and takes pairs of `i16`, of which `samples` holds this many.
            let written = unsafe {
                (self.write)(self.handle, samples.as_ptr().cast(), samples.len() as c_ulong)
            };
            match usize::try_from(written) {
                Ok(count) => samples = samples.get(count..)?,
                // SAFETY: the stream is open. This restarts it after it ran dry or the system slept.
                Err(_) if unsafe { (self.recover)(self.handle, written as c_int, 1) } < 0 => {
                    return None;
                }
                Err(_) => {}
            }
        }
        Some(())
    }
}

impl Drop for Pcm {
    fn drop(&mut self) {
        // SAFETY: the stream is open, and is not used again.
        unsafe { (self.close)(self.handle) };
    }
}

#[cfg(test)]
mod tests {
    use std::ffi::CString;
    use std::time::Duration;

    use super::*;
    use crate::frame::{Sound, Voice};
    use crate::sound::speaker::Speaker;

    #[test]
    fn a_missing_device_is_not_opened() {
        assert!(Pcm::open(c"no-such-device").is_none());
    }

    #[test]
    #[ignore = "needs libasound"]
    fn a_note_reaches_the_device() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("heard.raw");
        let device = CString::new(format!("file:FILE={},FORMAT=raw", path.display())).unwrap();
        let speaker = Speaker::on(move |feed| run_on(&device, feed));
        speaker.play(&[Sound {
            seconds: None,
            time: 0.0,
            voice: Voice::Bell,
            pitch: 440.0,
            volume: 1.0,
            pan: -1.0,
        }]);
        let loud_on_the_left = |sample: &[u8; 4]| {
            i16::from_ne_bytes([sample[0], sample[1]]) > 8000 && sample[2..] == [0; 2]
        };
        assert!((0..3000).any(|_| {
            std::thread::sleep(Duration::from_millis(10));
            std::fs::read(&path).unwrap_or_default().as_chunks().0.iter().any(loud_on_the_left)
        }));
    }
}
