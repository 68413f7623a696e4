//! Choosing a few colours to stand for many.

use glam::DVec3;

pub(super) type Rgb = [u8; 3];

/// One distinct colour of a picture.
pub(super) struct Shade {
    pub color: Rgb,
    pub pixels: u32,
    /// The caller's number for it.
    pub key: u32,
}

/// Shades that will share one colour.
struct Group<'a> {
    shades: &'a mut [Shade],
    mean: DVec3,
    /// The squared error along each axis, summed over pixels.
    error: DVec3,
}

impl<'a> Group<'a> {
    fn new(shades: &'a mut [Shade]) -> Self {
        let (mut pixels, mut sum, mut squares) = (0.0, DVec3::ZERO, DVec3::ZERO);
        for shade in shades.iter() {
            let (color, weight) =
                (DVec3::from(shade.color.map(f64::from)), f64::from(shade.pixels));
            (pixels, sum, squares) =
                (pixels + weight, sum + color * weight, squares + color * color * weight);
        }
        let error = if shades.len() > 1 { squares - sum * sum / pixels } else { DVec3::ZERO };
        Self { shades, mean: sum / pixels, error }
    }

    /// Cuts at the mean, across the axis with the most error.
    fn split(self) -> [Self; 2] {
        let axis = self.error.max_position();
        let mut below = 0;
        for i in 0..self.shades.len() {
            if f64::from(self.shades[i].color[axis]) < self.mean[axis] {
                self.shades.swap(i, below);
                below += 1;
            }
        }
        let (low, high) = self.shades.split_at_mut(below);
        [low, high].map(Self::new)
    }
}

/// Returns at most `limit` colours, and for each key from 0 up, the index of its colour.
pub(super) fn choose(shades: &mut [Shade], limit: u8) -> (Vec<Rgb>, Vec<u8>) {
    let mut indices = vec![0; shades.len()];
    let mut groups = vec![Group::new(shades)];
    while groups.len() < limit.into() {
        let errors = groups.iter().map(|group| group.error.max_element()).enumerate();
        // Any two different shades make an error of at least a half.
        let Some((worst, 0.25..)) = errors.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        let halves = groups.swap_remove(worst).split();
        groups.extend(halves);
    }
    for (group, index) in groups.iter().zip(0..) {
        group.shades.iter().for_each(|shade| indices[shade.key as usize] = index);
    }
    (
        groups.iter().map(|group| group.mean.round().to_array().map(|level| level as u8)).collect(),
        indices,
    )
}
