//! Brings a film's sound to the loudness that video sites play at, with no clipping.
//!
//! Clicks are brief and tall, so the limiter takes back much of any gain. The gain is therefore found
//! by trying, with a pass over the sound for each try.

use std::io::{self, BufReader, Read, Seek, Write};

use ebur128::{EbuR128, Mode};

/// In LUFS, and how near is near enough.
const TARGET: f64 = -14.0;
const NEAR: f64 = 0.2;
/// In decibels. A faint sound that was raised further would only be noise.
const MOST_GAIN: f64 = 36.0;
const TRIES: usize = 8;
/// It leaves AAC 3 dB to overshoot by.
const CEILING: f32 = 0.7;
/// The limiter looks one block of so many frames ahead.
const BLOCK: usize = 96;
/// The seconds in which it recovers two thirds of its gain, and for which the end fades out.
const RECOVERY: f32 = 0.04;
const FADE_OUT: f32 = 0.06;

/// Passes stereo `f32` frames through a gain and a look-ahead limiter, to `take`.
fn pass(
    sound: &mut (impl Read + Seek),
    rate: u32,
    decibels: f64,
    mut take: impl FnMut(&[[f32; 2]]) -> io::Result<()>,
) -> io::Result<()> {
    let mut left = sound.seek(io::SeekFrom::End(0))? as usize / size_of::<[f32; 2]>();
    sound.rewind()?;
    let (mut reader, most) = (BufReader::new(sound), 10_f32.powf(decibels as f32 / 20.0));
    let mut next_block = |count: usize| {
        let mut block = vec![[0.0_f32; 2]; count.min(BLOCK)];
        reader.read_exact(bytemuck::cast_slice_mut(&mut block))?;
        let peak = block.as_flattened().iter().fold(0.0_f32, |peak, level| peak.max(level.abs()));
        io::Result::Ok((block, most.min(CEILING / peak)))
    };
    let (mut block, mut allowed) = next_block(left)?;
    let (mut gain, recovery) = (allowed, (BLOCK as f32 / (RECOVERY * rate as f32)).min(1.0));
    while left > 0 {
        let next = next_block(left - block.len())?;
        // Both ends of the ramp are within what this block allows, and so is all between.
        let end = (gain + (most - gain) * recovery).min(allowed).min(next.1);
        for (index, frame) in block.iter_mut().enumerate() {
            let fade = ((left - index) as f32 / (FADE_OUT * rate as f32)).min(1.0);
            *frame = frame
                .map(|level| level * fade * (gain + (end - gain) * index as f32 / BLOCK as f32));
        }
        take(&block)?;
        (left, gain) = (left - block.len(), end);
        (block, allowed) = next;
    }
    Ok(())
}

/// The loudness after such a pass, by ITU-R BS.1770. It is not finite for silence, or for under 0.4 s.
fn measure(sound: &mut (impl Read + Seek), rate: u32, decibels: f64) -> io::Result<f64> {
    let mut meter = EbuR128::new(2, rate, Mode::I).map_err(io::Error::other)?;
    pass(sound, rate, decibels, |block| {
        meter.add_frames_f32(block.as_flattened()).map_err(io::Error::other)
    })?;
    meter.loudness_global().map_err(io::Error::other)
}

/// Both hold stereo `f32` frames.
pub(super) fn normalise(
    sound: &mut (impl Read + Seek),
    rate: u32,
    out: &mut impl Write,
) -> io::Result<()> {
    let (mut decibels, mut last) = (0.0, None);
    for _ in 0..TRIES {
        let loudness = measure(sound, rate, decibels)?;
        if !loudness.is_finite()
            || (loudness - TARGET).abs() < NEAR
            || (decibels == MOST_GAIN && loudness < TARGET)
        {
            break;
        }
        // The secant method.
        let slope =
            last.map_or(1.0, |(gain, level): (f64, f64)| (loudness - level) / (decibels - gain));
        last = Some((decibels, loudness));
        decibels = (decibels + (TARGET - loudness) / slope.clamp(0.15, 1.0)).min(MOST_GAIN);
    }
    pass(sound, rate, decibels, |block| out.write_all(bytemuck::cast_slice(block)))?;
    out.flush()
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(12))]

        #[test]
        fn plucks_of_any_strength_come_out_at_the_target_and_under_the_ceiling(
            level in 0.02..0.9f32, seconds in 0.02..0.5f32, gap in 2000..8000usize,
        ) {
            let pluck = |at: usize| (at as f32 * 0.3).sin() * (-((at % gap) as f32) / 16e3 / seconds).exp();
            let frames: Vec<_> = (0..48_001).map(|at| [level * pluck(at); 2]).collect();
            let mut out = Vec::new();
            normalise(&mut Cursor::new(bytemuck::cast_slice(&frames)), 16_000, &mut out).unwrap();
            let levels: Vec<f32> = bytemuck::pod_collect_to_vec(&out);
            prop_assert!(levels.len() == 2 * frames.len() && levels.iter().all(|it| it.abs() < CEILING + 1e-6));
            prop_assert!((measure(&mut Cursor::new(out), 16_000, 0.0).unwrap() - TARGET).abs() < 0.5);
        }
    }

    #[test]
    fn silence_stays_silent() {
        let (silence, mut out) = (vec![0; 80_000], Vec::new());
        normalise(&mut Cursor::new(&silence), 16_000, &mut out).unwrap();
        assert_eq!(out, silence);
    }
}
