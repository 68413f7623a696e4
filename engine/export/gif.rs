//! A GIF in which each frame holds only the pixels that the viewer has wrong.
//!
//! Every frame spends a palette of its own on those pixels, so the picture as a whole has far more
//! than 256 colours. A pixel is only ever replaced by a truer one, so still areas cannot flicker.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::palette::{self, Rgb, Shade};
use crate::draft::Draft;

/// Delays are in hundredths of a second. Browsers slow a shorter one to a tenth.
const MIN_DELAY: u64 = 2;
/// A frame shown this long is ended even if nothing changed, before its delay outgrows 16 bits.
const LONG_DELAY: u64 = 50_000;

pub(super) struct Gif {
    encoder: gif::Encoder<BufWriter<File>>,
    draft: Draft,
    width: usize,
    fps: f64,
    frames: u64,
    /// What a viewer sees after the last patch.
    shown: Vec<Rgb>,
    /// The last patch and when it appears. It is written once its delay is known.
    pending: Option<(gif::Frame<'static>, u64)>,
}

impl Gif {
    pub fn create(path: &Path, [width, height]: [u16; 2], fps: f64) -> Result<Self, String> {
        let draft = Draft::beside(path)?;
        let mut encoder = gif::Encoder::new(BufWriter::new(draft.file()?), width, height, &[])
            .map_err(|why| draft.error(why))?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(|why| draft.error(why))?;
        let shown = vec![[0; 3]; usize::from(width) * usize::from(height)];
        Ok(Self { encoder, draft, width: width.into(), fps, frames: 0, shown, pending: None })
    }

    pub fn push(&mut self, rgba: &[u8]) -> Result<(), String> {
        let now = self.now();
        self.frames += 1;
        let age = self.pending.as_ref().map(|(_, since)| now - since);
        if age.is_some_and(|age| age < MIN_DELAY) {
            return Ok(());
        }
        let (colors, changes) = self.changes(rgba.as_chunks().0, age.is_none());
        if changes.is_empty() && age < Some(LONG_DELAY) {
            return Ok(());
        }
        self.write_pending(now)?;
        self.pending = Some((self.patch(colors, &changes), now));
        Ok(())
    }

    pub fn finish(mut self) -> Result<(), String> {
        if self.frames == 0 {
            return Err(self.draft.error("the film has no frames"));
        }
        self.write_pending(self.now())?;
        let file = self.encoder.into_inner().map_err(|why| self.draft.error(why))?;
        file.into_inner().map_err(|why| self.draft.error(why))?;
        self.draft.commit()
    }

    /// When the next frame starts. Rounding this, and not each delay, keeps the film from drifting.
    fn now(&self) -> u64 {
        (self.frames as f64 * 100.0 / self.fps).round() as u64
    }

    fn write_pending(&mut self, now: u64) -> Result<(), String> {
        let Some((mut patch, since)) = self.pending.take() else { return Ok(()) };
        patch.delay = (now - since).max(MIN_DELAY) as u16;
        self.encoder.write_frame(&patch).map_err(|why| self.draft.error(why))
    }

    /// Brings `shown` up to date. Returns a palette, and each changed pixel's place and colour index.
    fn changes(&mut self, pixels: &[[u8; 4]], everything: bool) -> (Vec<Rgb>, Vec<(u32, u8)>) {
        let (mut keys, mut shades, mut wrong) = (FxHashMap::default(), Vec::new(), Vec::new());
        for ((&[red, green, blue, _], &shown), place) in pixels.iter().zip(&self.shown).zip(0_u32..)
        {
            let color = [red, green, blue];
            // The eye forgives more in bright colours.
            if everything
                || (color != shown && error(color, shown) > 1 + red.max(green).max(blue) / 40)
            {
                let key =
                    *keys.entry(u32::from_le_bytes([red, green, blue, 0])).or_insert_with(|| {
                        shades.push(Shade { color, pixels: 0, key: shades.len() as u32 });
                        shades.len() as u32 - 1
                    });
                shades[key as usize].pixels += 1;
                wrong.push((place, key, color));
            }
        }
        let (colors, indices) = palette::choose(&mut shades, u8::MAX);
        let improve = |(place, key, color): (u32, u32, Rgb)| {
            let (index, shown) = (indices[key as usize], &mut self.shown[place as usize]);
            let offered = colors[usize::from(index)];
            (everything || error(color, offered) < error(color, *shown)).then(|| {
                *shown = offered;
                (place, index)
            })
        };
        let changes = wrong.into_iter().filter_map(improve).collect();
        (colors, changes)
    }

    /// The least rectangle that holds the changes, clear elsewhere.
    fn patch(&self, mut colors: Vec<Rgb>, changes: &[(u32, u8)]) -> gif::Frame<'static> {
        let clear = colors.len() as u8;
        colors.push([0; 3]);
        let places = || {
            changes
                .iter()
                .map(|&(place, _)| (place as usize % self.width, place as usize / self.width))
        };
        let (left, top) = places().reduce(|a, b| (a.0.min(b.0), a.1.min(b.1))).unwrap_or_default();
        let (right, bottom) =
            places().reduce(|a, b| (a.0.max(b.0), a.1.max(b.1))).unwrap_or_default();
        let (width, height) = (right - left + 1, bottom - top + 1);
        let mut buffer = vec![clear; width * height];
        for ((x, y), &(_, index)) in places().zip(changes) {
            buffer[(y - top) * width + x - left] = index;
        }
        gif::Frame {
            left: left as u16,
            top: top as u16,
            width: width as u16,
            height: height as u16,
            dispose: gif::DisposalMethod::Keep,
            transparent: Some(clear),
            palette: Some(colors.into_flattened()),
            buffer: buffer.into(),
            ..gif::Frame::default()
        }
    }
}

fn error(a: Rgb, b: Rgb) -> u8 {
    a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2]))
}
