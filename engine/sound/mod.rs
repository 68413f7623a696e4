//! Notes and music turned into samples, for films and for the speaker.

mod mixer;
mod note;
mod playhead;
#[cfg(feature = "gui")]
pub(crate) mod speaker;
mod track;

pub(crate) use mixer::Mixer;
