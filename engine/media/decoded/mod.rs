//! Decodes each file once, however many versions of a level name it.

mod audio;
#[cfg_attr(not(target_family = "wasm"), path = "no_browser_fonts.rs")]
mod browser_fonts;
mod picture;
mod raster;
#[cfg(test)]
mod tests;
pub(crate) mod text;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use glam::Vec2;

use super::{Media, Role, drawing, has_ending};
pub(crate) use audio::Sample;
pub(crate) use picture::Picture;
pub(crate) use raster::{Area, Bitmap};

/// The bold face of labels and captions.
pub(crate) static LABEL_FONT: &[u8] = include_bytes!("../font/label.otf");

/// Where a file keeps what it was decoded to.
pub(crate) type Slot = OnceLock<Result<Arc<Decoded>, String>>;

pub(crate) struct Decoded {
    /// No other has had it.
    id: u64,
    role: Role,
    bytes: Arc<[u8]>,
    content: Content,
}

enum Content {
    Picture(Picture),
    Sample(Arc<Sample>),
    Font,
}

/// A slider reloads many times a second, and the last version still holds its files meanwhile.
static IN_USE: Mutex<Vec<Weak<Decoded>>> = Mutex::new(Vec::new());
static NEXT_ID: AtomicU64 = AtomicU64::new(1);

fn decode(name: &str, role: Role, bytes: &Arc<[u8]>) -> Result<Arc<Decoded>, String> {
    let in_use = || IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
    in_use().retain(|it| it.strong_count() > 0);
    let is_same = |it: &Arc<Decoded>| it.role == role && it.bytes == *bytes;
    if let Some(known) = in_use().iter().filter_map(Weak::upgrade).find(is_same) {
        return Ok(known);
    }
    let content = match role {
        _ if bytes.is_empty() => return Err("it is empty".into()),
        Role::Sound => Content::Sample(Arc::new(Sample::decode(bytes)?)),
        Role::Font => text::check_font(bytes).map(|()| Content::Font)?,
        _ if has_ending(name, "svg") => Content::Picture(Picture::from_svg(bytes)?),
        _ => Content::Picture(Picture::from_pixels(bytes)?),
    };
    let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
    let decoded = Arc::new(Decoded { id, role, bytes: Arc::clone(bytes), content });
    in_use().push(Arc::downgrade(&decoded));
    Ok(decoded)
}

impl Media {
    fn decoded(&self) -> Result<&Decoded, &String> {
        let file = &*self.0;
        file.decoded.get_or_init(|| decode(&file.name, file.role, &file.bytes)).as_deref()
    }

    /// Returns how many bytes it takes once decoded, or why it cannot be.
    pub fn decode(&self) -> Result<usize, String> {
        Ok(match &self.decoded().map_err(String::clone)?.content {
            Content::Picture(picture) => picture.memory(),
            Content::Sample(sample) => size_of_val(&*sample.frames),
            Content::Font => 0,
        })
    }

    /// With a number that only pictures of the same content have.
    pub fn picture(&self) -> Option<(u64, &Picture)> {
        let Decoded { id, content: Content::Picture(picture), .. } = self.decoded().ok()? else {
            return None;
        };
        Some((*id, picture))
    }

    /// A picture's width and height.
    pub fn pixels(&self) -> Option<Vec2> {
        self.picture().map(|(_, picture)| picture.size)
    }

    pub fn sample(&self) -> Option<&Arc<Sample>> {
        let Content::Sample(sample) = &self.decoded().ok()?.content else { return None };
        Some(sample)
    }

    fn font(&self) -> Option<(u64, &Arc<[u8]>)> {
        self.decoded().ok().map(|it| (it.id, &it.bytes))
    }
}
