//! Saves the board as it is seen, without the panels, under a name that is not yet taken.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;

use glam::Vec2;

use crate::export::save_png;
use crate::frame::Frame;
use crate::render::{Gpu, Offscreen, Overlay, View};

/// Returns the file's name, which is in the current folder.
pub(super) fn save(
    gpu: &Gpu,
    level: &str,
    frame: &Frame,
    mut view: View,
    blend: f32,
    overlay: &Overlay,
) -> Result<String, String> {
    view.viewport.origin = Vec2::ZERO;
    let [width, height] = view.viewport.size.as_uvec2().to_array();
    let mut canvas = Offscreen::new(gpu, width, height)?;
    let pixels = canvas.draw(frame, &view, blend, overlay)?;
    let name = claim_name(level)?;
    save_png(Path::new(&name), width, height, pixels).inspect_err(|_| {
        fs::remove_file(&name).ok();
    })?;
    Ok(name)
}

/// Makes an empty file, so that nothing else can take the name meanwhile.
fn claim_name(level: &str) -> Result<String, String> {
    let stem = Path::new(level).file_stem().unwrap_or_default().to_string_lossy();
    // A recording can give its level any name at all.
    let stem: String =
        stem.chars().map(|c| if c.is_alphanumeric() { c } else { '-' }).take(60).collect();
    let stem = Some(stem.trim_matches('-')).filter(|stem| !stem.is_empty()).unwrap_or("kugi");
    let mut number = 0;
    loop {
        number += 1;
        let name = format!("{stem}-{number:03}.png");
        match File::create_new(&name) {
            Ok(_) => return Ok(name),
            Err(why) if why.kind() == ErrorKind::AlreadyExists => {}
            Err(why) => return Err(format!("{name}: cannot write: {why}")),
        }
    }
}
