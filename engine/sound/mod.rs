//! Notes and music turned into samples, for films and for the speaker.

#[cfg(target_os = "linux")]
#[path = "alsa.rs"]
mod device;
#[cfg(not(target_os = "linux"))]
#[path = "cpal.rs"]
mod device;
mod mixer;
mod note;
mod playhead;
mod speaker;
mod track;

pub(crate) use mixer::Mixer;
pub(crate) use speaker::Speaker;
