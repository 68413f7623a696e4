//! Still pictures, as PNG.

use std::io::{BufWriter, Write};
use std::path::Path;

use crate::draft::Draft;

/// A PNG file to come. Making it first finds a bad target before anything is drawn.
pub(crate) struct Picture(Draft);

impl Picture {
    pub fn create(path: &Path) -> Result<Self, String> {
        Draft::beside(path).map(Self)
    }

    /// Takes opaque RGBA rows from the top down.
    pub fn finish(self, width: u32, height: u32, rgba: &[u8]) -> Result<(), String> {
        let mut file = BufWriter::new(self.0.file()?);
        encode(&mut file, width, height, rgba).map_err(|why| self.0.error(why))?;
        file.into_inner().map_err(|why| self.0.error(why))?;
        self.0.commit()
    }
}

pub(crate) fn save_png(path: &Path, width: u32, height: u32, rgba: &[u8]) -> Result<(), String> {
    Picture::create(path)?.finish(width, height, rgba)
}

fn encode(out: impl Write, width: u32, height: u32, rgba: &[u8]) -> Result<(), png::EncodingError> {
    let rgb: Vec<[u8; 3]> =
        rgba.as_chunks().0.iter().map(|&[red, green, blue, _]| [red, green, blue]).collect();
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(rgb.as_flattened())?;
    writer.finish()
}
