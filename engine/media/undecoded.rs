//! Stands in for the decoders in a build without graphics, which can find nothing wrong with a file.

use super::Media;

pub(crate) type Slot = ();

impl Media {
    pub fn decode(&self) -> Result<usize, String> {
        Ok(0)
    }

    pub fn pixels(&self) -> Option<glam::Vec2> {
        None
    }
}

pub(crate) mod text {
    pub fn missing(_: &str, _: Option<&super::Media>) -> Vec<char> {
        Vec::new()
    }
}
