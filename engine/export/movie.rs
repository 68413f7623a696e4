//! A film written frame by frame, in the format that its file name asks for.

use std::path::Path;

use super::gif::Gif;
use super::mp4::Mp4;
use crate::draft::cannot_write;
use crate::frame::{Music, Sound};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Png,
    Gif,
    Mp4,
}

impl Format {
    pub fn of(path: &Path) -> Result<Self, String> {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => Ok(Self::Png),
            Some("gif") => Ok(Self::Gif),
            Some("mp4") => Ok(Self::Mp4),
            _ => Err(cannot_write(path, "the name must end in .png, .gif or .mp4")),
        }
    }
}

/// Nothing reaches the target until [`Movie::finish`]. Dropping it sooner leaves no trace.
pub(crate) struct Movie {
    writer: Writer,
    frame_bytes: usize,
}

enum Writer {
    Gif(Box<Gif>),
    Mp4(Box<Mp4>),
}

impl Movie {
    pub fn create(path: &Path, width: u32, height: u32, fps: f64) -> Result<Self, String> {
        if !(0.01..=1000.0).contains(&fps) {
            return Err(cannot_write(path, "a film has from 0.01 to 1000 frames a second"));
        }
        let size = match [width, height].map(u16::try_from) {
            [Ok(width @ 1..), Ok(height @ 1..)] => [width, height],
            _ => return Err(cannot_write(path, "a film has from 1 to 65535 pixels a side")),
        };
        let writer = match Format::of(path)? {
            Format::Gif => Writer::Gif(Box::new(Gif::create(path, size, fps)?)),
            Format::Mp4 => Writer::Mp4(Box::new(Mp4::create("ffmpeg", path, size, fps)?)),
            Format::Png => {
                return Err(cannot_write(path, "a film's name must end in .gif or .mp4"));
            }
        };
        Ok(Self { writer, frame_bytes: width as usize * height as usize * 4 })
    }

    /// Adds a frame, with the music as it is then, and the sounds made since the last one. Their times
    /// count from the first frame.
    pub fn push(
        &mut self,
        rgba: &[u8],
        sounds: &[Sound],
        music: Option<&Music>,
    ) -> Result<(), String> {
        assert_eq!(rgba.len(), self.frame_bytes, "every frame has the film's size");
        match &mut self.writer {
            Writer::Gif(gif) => gif.push(rgba),
            Writer::Mp4(mp4) => mp4.push(rgba, sounds, music),
        }
    }

    /// Whether ending it now would cut off a note.
    pub fn is_ringing(&self) -> bool {
        matches!(&self.writer, Writer::Mp4(mp4) if mp4.is_ringing())
    }

    pub fn finish(self) -> Result<(), String> {
        match self.writer {
            Writer::Gif(gif) => gif.finish(),
            Writer::Mp4(mp4) => mp4.finish(),
        }
    }
}
