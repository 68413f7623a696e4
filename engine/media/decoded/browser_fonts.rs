//! A page cannot read the system's font files, so the browser paints what the level's fonts lack.

use glam::{UVec2, Vec2};
use wasm_bindgen::prelude::wasm_bindgen;

use super::Bitmap;
use super::text::{Painted, RIM, Stroking};

pub(super) const EXIST: bool = true;

/// In ems: the room on each side of a text, and above and below its baseline.
const MARGIN: f32 = 0.25;
const ASCENT: f32 = 1.2;
const DESCENT: f32 = 0.55;

// See web/source/engine/glyphs.ts.
#[wasm_bindgen(raw_module = "../source/engine/glyphs.ts")]
extern "C" {
    #[wasm_bindgen(js_name = numberText)]
    fn number_text(text: &str) -> u32;
    #[wasm_bindgen(js_name = measureText)]
    fn measure_text(number: u32) -> f32;
    #[wasm_bindgen(js_name = paintText)]
    fn paint_text(
        number: u32,
        size: f32,
        rim: f32,
        x: f32,
        y: f32,
        width: u32,
        height: u32,
    ) -> Vec<u8>;
}

/// A number for a piece of text, and its width in ems.
pub(super) fn measure(text: &str) -> (u32, f32) {
    let number = number_text(text);
    (number, measure_text(number))
}

pub(super) fn paint(number: u32, size: f32, stroking: Stroking) -> Option<Painted> {
    let ems = Vec2::new(measure_text(number) + 2.0 * MARGIN, ASCENT + DESCENT);
    let UVec2 { x: width, y: height } = (ems * size).ceil().as_uvec2();
    let origin = (Vec2::new(MARGIN, ASCENT) * size).round();
    let rim = if stroking == Stroking::Outline { RIM * size } else { 0.0 };
    let pixels =
        paint_text(number, size, rim, origin.x, origin.y, width, height).as_chunks().0.to_vec();
    let has_colors = pixels.iter().any(|&[r, g, b, a]| a > 128 && r.min(g).min(b) < 240);
    let bitmap = Bitmap { size: UVec2::new(width, height), pixels }.premultiplied();
    Some(Painted { bitmap, offset: origin * Vec2::new(-1.0, 1.0), has_colors })
}
