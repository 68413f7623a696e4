//! Pixels in memory, and making them fewer.

use std::sync::LazyLock;

use glam::{UVec2, Vec2, Vec4};

/// A rectangle of a picture, in its pixels from the top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Area {
    pub corner: Vec2,
    pub size: Vec2,
}

/// Rows from the top down, in sRGB.
#[derive(Clone, Default)]
pub(crate) struct Bitmap {
    pub size: UVec2,
    pub pixels: Vec<[u8; 4]>,
}

const LEVELS: usize = 4096;

static TO_LIGHT: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|level| match level as f32 / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        level => libm::powf((level + 0.055) / 1.055, 2.4),
    })
});

static FROM_LIGHT: LazyLock<[u8; LEVELS]> = LazyLock::new(|| {
    std::array::from_fn(|light| {
        let level = match light as f32 / (LEVELS - 1) as f32 {
            dark @ ..=0.003_130_8 => dark * 12.92,
            light => 1.055 * libm::powf(light, 2.4_f32.recip()) - 0.055,
        };
        (level * 255.0).round() as u8
    })
});

/// The pixels of a line of `limit` that lie between two places, each with its share of the stretch.
fn shares(from: f32, to: f32, limit: u32) -> impl Iterator<Item = (usize, f32)> + Clone {
    let share = move |at: u32| (to.min(at as f32 + 1.0) - from.max(at as f32)) / (to - from);
    (from as u32..(to.ceil() as u32).min(limit)).map(move |at| (at as usize, share(at)))
}

impl Bitmap {
    /// An area at no more than its own size. Both have straight alpha.
    ///
    /// Each pixel is the mean of those that it covers, in linear light and weighted by alpha. Fine
    /// stripes so keep their brightness, and the colour under clear pixels leaves no fringe.
    pub(super) fn shrunk(&self, area: Area, size: UVec2) -> Self {
        let (step, to_light, from_light) = (area.size / size.as_vec2(), &*TO_LIGHT, &*FROM_LIGHT);
        let edge = |x: u32, y: u32| area.corner + UVec2::new(x, y).as_vec2() * step;
        let mean = |x: u32, y: u32| {
            let (low, high, mut sum) = (edge(x, y), edge(x + 1, y + 1), Vec4::ZERO);
            for (row, height) in shares(low.y, high.y, self.size.y) {
                for (column, width) in shares(low.x, high.x, self.size.x) {
                    let pixel @ [.., alpha] = self.pixels[row * self.size.x as usize + column];
                    let light = Vec4::from(pixel.map(|level| to_light[usize::from(level)]));
                    sum += light.with_w(1.0) * (f32::from(alpha) * width * height);
                }
            }
            let level = |light: f32| {
                from_light[((light / sum.w * (LEVELS - 1) as f32 + 0.5) as usize).min(LEVELS - 1)]
            };
            [level(sum.x), level(sum.y), level(sum.z), (sum.w + 0.5) as u8]
        };
        let pixels = (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y)));
        Self { size, pixels: pixels.map(|(x, y)| mean(x, y)).collect() }
    }

    pub(super) fn premultiplied(mut self) -> Self {
        for [color @ .., alpha] in &mut self.pixels {
            *color = color.map(|level| ((u16::from(level) * u16::from(*alpha) + 127) / 255) as u8);
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn shrink(pixels: Vec<[u8; 4]>, to: u32) -> Vec<[u8; 4]> {
        let size = UVec2::new(pixels.len() as u32, 1);
        let whole = Area { corner: Vec2::ZERO, size: size.as_vec2() };
        Bitmap { size, pixels }.shrunk(whole, UVec2::new(to, 1)).pixels
    }

    #[test]
    fn stripes_keep_their_light_and_clear_pixels_give_no_colour() {
        assert_eq!(shrink(vec![[0, 0, 0, 255], [255; 4]], 1), [[188, 188, 188, 255]]);
        assert_eq!(shrink(vec![[0, 255, 0, 0], [255, 0, 0, 255]], 1), [[255, 0, 0, 128]]);
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn one_colour_stays_that_colour(color: [u8; 3], alpha in 1..=255u8, from in 1..200u32, share in 0.0..1.0f32) {
            let (pixel, to) = ([color[0], color[1], color[2], alpha], 1 + (share * from as f32) as u32);
            prop_assert_eq!(shrink(vec![pixel; from as usize], to), vec![pixel; to as usize]);
        }
    }
}
