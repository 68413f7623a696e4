//! Stands in for the decoders in a build without graphics, which can find nothing wrong with a file.

use std::sync::OnceLock;

use glam::Vec2;

use super::{Media, drawing, has_ending};

pub(crate) type Slot = OnceLock<Option<Vec2>>;

impl Media {
    pub fn decode(&self) -> Result<usize, String> {
        Ok(0)
    }

    /// A picture's width and height, which a recording's film needs.
    pub fn pixels(&self) -> Option<Vec2> {
        *self.0.decoded.get_or_init(|| {
            if has_ending(self.name(), "svg") {
                let document = drawing::document(&self.0.bytes).ok()?;
                let size = drawing::tree(&document, &drawing::sealed_options()).ok()?.size();
                return Some(Vec2::new(size.width(), size.height()));
            }
            let size = imagesize::blob_size(&self.0.bytes).ok()?;
            Some(Vec2::new(size.width as f32, size.height as f32))
        })
    }
}

pub(crate) mod text {
    pub fn missing(_: &str, _: Option<&super::Media>) -> Vec<char> {
        Vec::new()
    }
}
