//! 95% intervals for a mean per ball, where only batches are sure to be independent.

/// The 97.5th percentile of the normal distribution.
const Z: f64 = 1.959_963_984_540_054;

/// The same of Student's t: tabled, and then by its expansion in 1 / `freedom`.
fn student(freedom: f64) -> f64 {
    const FIRST: [f64; 5] = [12.7062, 4.3027, 3.1824, 2.7764, 2.5706];
    let series = || Z + (2.3723 + (2.8225 + 2.8 / freedom) / freedom) / freedom;
    FIRST.get((freedom as usize).saturating_sub(1)).copied().unwrap_or_else(series)
}

/// The sizes n of the batches so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Sizes {
    batches: f64,
    balls: f64,
    squares: f64,
}

impl Sizes {
    pub fn add(&mut self, balls: f64) {
        self.batches += 1.0;
        self.balls += balls;
        self.squares += balls * balls;
    }
}

/// One quantity's totals y over the batches so far: Σy, Σy² and Σyn. A total of 0 may be left out.
#[derive(Clone, Copy, Default)]
pub(super) struct Totals {
    pub sum: f64,
    squares: f64,
    by_size: f64,
}

impl Totals {
    pub fn add(&mut self, total: f64, balls: f64) {
        self.sum += total;
        self.squares += total * total;
        self.by_size += total * balls;
    }

    pub fn mean(&self, sizes: &Sizes) -> f64 {
        self.sum / sizes.balls.max(1.0)
    }

    /// Half the interval that the scatter between batches gives, from the residuals y - mean·n.
    fn margin(&self, sizes: &Sizes) -> f64 {
        if sizes.batches < 2.0 {
            return 0.0;
        }
        let mean = self.mean(sizes);
        let residuals = self.squares - 2.0 * mean * self.by_size + mean * mean * sizes.squares;
        let variance = residuals.max(0.0) * sizes.batches / (sizes.batches - 1.0);
        student(sizes.batches - 1.0) * variance.sqrt() / sizes.balls
    }

    /// Wilson's interval for a share, as if from as many independent balls as would scatter so.
    pub fn share_interval(&self, sizes: &Sizes) -> (f64, f64) {
        if sizes.balls == 0.0 {
            return (0.0, 1.0);
        }
        let (share, margin) = (self.mean(sizes), self.margin(sizes));
        let spread = share * (1.0 - share);
        // z² / n, for the effective n.
        let scattered = if spread > 0.0 { margin * margin / spread } else { 0.0 };
        let weight = (Z * Z / sizes.balls).max(scattered);
        let middle = (share + weight / 2.0) / (1.0 + weight);
        let half = (weight * spread + weight * weight / 4.0).sqrt() / (1.0 + weight);
        ((middle - half).clamp(0.0, share), (middle + half).clamp(share, 1.0))
    }

    /// The interval for a mean, no narrower than for independent balls whose squares sum so.
    pub fn mean_interval(&self, sizes: &Sizes, ball_squares: f64) -> (f64, f64) {
        let (mean, freedom) = (self.mean(sizes), (sizes.balls - 1.0).max(1.0));
        let variance = (ball_squares - mean * self.sum).max(0.0) / freedom;
        let independent = student(freedom) * (variance / sizes.balls.max(1.0)).sqrt();
        let half = independent.max(self.margin(sizes));
        (mean - half, mean + half)
    }
}

#[cfg(test)]
mod tests {
    use rand_pcg::Pcg64;
    use rand_pcg::rand_core::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn student_matches_the_tables() {
        for (freedom, tabled) in [(1.0, 12.706), (6.0, 2.447), (10.0, 2.228), (31.0, 2.040)] {
            assert!((student(freedom) - tabled).abs() < 0.002, "{freedom}");
        }
    }

    #[test]
    fn batches_that_agree_give_wilsons_interval() {
        let (mut sizes, mut totals) = (Sizes::default(), Totals::default());
        for _ in 0..8 {
            sizes.add(1250.0);
            totals.add(101.0, 1250.0);
        }
        let (low, high) = totals.share_interval(&sizes);
        assert!((low - 0.0756).abs() < 5e-5 && (high - 0.0863).abs() < 5e-5, "{low} {high}");
    }

    /// How often the intervals hold a share of 0.2, when each `clump` of balls shares one fate.
    fn coverage(batches: u32, clump: u32) -> [f64; 2] {
        let (mut random, mut held) = (Pcg64::seed_from_u64(1), [0.0; 2]);
        for _ in 0..2000 {
            let (mut sizes, mut totals) = (Sizes::default(), Totals::default());
            for _ in 0..batches {
                let wins = (0..100 / clump).filter(|_| random.next_u64() < u64::MAX / 5).count();
                sizes.add(100.0);
                totals.add(f64::from(wins as u32 * clump), 100.0);
            }
            let intervals =
                [totals.share_interval(&sizes), totals.mean_interval(&sizes, totals.sum)];
            for (held, (low, high)) in held.iter_mut().zip(intervals) {
                *held += f64::from((low..=high).contains(&0.2)) / 2000.0;
            }
        }
        held
    }

    #[test]
    fn intervals_hold_the_truth_about_95_times_in_100() {
        for (batches, clump) in [(32, 1), (32, 10), (32, 50), (8, 10)] {
            let held = coverage(batches, clump);
            assert!(
                held.iter().all(|held| (0.935..0.975).contains(held)),
                "{batches} {clump} {held:?}"
            );
        }
    }
}
