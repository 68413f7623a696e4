//! Finds the value at which a noisy measure meets a target.
//!
//! It scans the range for a crossing, narrows that until the noise hides any further difference,
//! averages there, and then checks the answer on a sample that had no part in choosing it.

use super::Mean;

pub(crate) const SCAN: usize = 9;
/// How many samples that agree with the target are averaged.
const AGREEING: usize = 5;
const MOST_STEPS: usize = 30;
/// One check in twenty fails by chance, so a failed one is learnt from and another is made.
const CHECKS: usize = 3;

/// What may be tried.
#[derive(Clone, Copy)]
pub(crate) struct Range {
    pub least: f64,
    pub most: f64,
    /// Of several answers, the nearest to this is preferred.
    pub now: f64,
    pub is_whole: bool,
}

/// What a sample is for. One of the scan may be smaller, and one that fails there is passed over.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    Scan,
    Narrow,
    Check,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Point {
    pub value: f64,
    pub measure: Mean,
}

#[derive(Debug)]
pub(crate) enum Verdict {
    /// The last sample is the answer, and was its check.
    Found,
    /// The points with the lowest and the highest measure.
    OutOfReach([Point; 2]),
    /// The measure passes the target between these neighbours without meeting it.
    Jumps([Point; 2]),
    /// No value of the scan gave a measure.
    Barren,
}

/// About how many samples a search takes.
pub(crate) const USUAL_SAMPLES: u64 = (SCAN + AGREEING + 3) as u64;

/// `measure` must use fresh balls at each call. Its error ends the search.
pub(crate) fn tune<E>(
    range: Range,
    target: f64,
    measure: impl FnMut(f64, Stage) -> Result<Option<Mean>, E>,
) -> Result<Verdict, E> {
    let mut search = Search { range, target, measure, points: Vec::new() };
    let (mut from, mut to) = (range.least, range.most);
    // A peak may lie between two values of the scan, so the nearest miss is scanned again.
    for _ in 0..3 {
        search.scan(from, to)?;
        let Some(nearest) = search.nearest() else { return Ok(Verdict::Barren) };
        if let Some(pair) = search.crossing() {
            return search.narrow(pair);
        }
        let around = |offset: isize| search.points.get(nearest.wrapping_add_signed(offset));
        let [Some(below), Some(above)] = [-1, 1].map(around) else { break };
        (from, to) = (below.value, above.value);
    }
    let nearest = search.points[search.nearest().unwrap_or(0)];
    if search.holds(nearest, 1.0) && search.check(nearest.value)?.1 {
        return Ok(Verdict::Found);
    }
    search.points.sort_by(|a, b| a.measure.mean.total_cmp(&b.measure.mean));
    Ok(Verdict::OutOfReach([search.points[0], search.points[search.points.len() - 1]]))
}

struct Search<F> {
    range: Range,
    target: f64,
    measure: F,
    /// Of the scans, by rising value.
    points: Vec<Point>,
}

impl<E, F: FnMut(f64, Stage) -> Result<Option<Mean>, E>> Search<F> {
    fn scan(&mut self, from: f64, to: f64) -> Result<(), E> {
        let mut values: Vec<_> = (0..SCAN)
            .map(|step| {
                self.rounded(
                    from + (to - from) * step as f64 / (SCAN - 1) as f64,
                    (to - from) / 1e3,
                )
            })
            .filter(|&value| self.points.iter().all(|point| point.value != value))
            .collect();
        values.dedup();
        for value in values {
            let measure = (self.measure)(value, Stage::Scan)?;
            self.points.extend(measure.map(|measure| Point { value, measure }));
        }
        self.points.sort_by(|a, b| a.value.total_cmp(&b.value));
        Ok(())
    }

    fn miss(&self, point: Point) -> f64 {
        point.measure.mean - self.target
    }

    /// Whether a point's interval, widened so many times, holds the target.
    fn holds(&self, point: Point, widened: f64) -> bool {
        let (Mean { mean, low, high }, miss) = (point.measure, self.miss(point));
        // A measure with no noise is met to four figures.
        let margin =
            if miss > 0.0 { mean - low } else { high - mean }.max(1e-4 * self.target.abs());
        miss.abs() <= widened * margin
    }

    fn nearest(&self) -> Option<usize> {
        let key = |&index: &usize| self.miss(self.points[index]).abs();
        (0..self.points.len()).min_by(|a, b| key(a).total_cmp(&key(b)))
    }

    /// Points on either side of the target, which are clear of the noise if any are.
    fn crossing(&self) -> Option<[Point; 2]> {
        let between = |points: &[Point]| {
            let pairs = points.windows(2).map(|pair| [pair[0], pair[1]]);
            let far =
                |[a, b]: &[Point; 2]| (a.value - self.range.now).max(self.range.now - b.value);
            let crossings = pairs.filter(|&[a, b]| self.miss(a) * self.miss(b) < 0.0);
            crossings.min_by(|a, b| far(a).total_cmp(&far(b)))
        };
        let last = self.points.len() - 1;
        let is_clear = |&(index, &point): &(usize, &Point)| {
            index == 0 || index == last || !self.holds(point, 1.0)
        };
        let clear: Vec<_> =
            self.points.iter().enumerate().filter(is_clear).map(|(_, &it)| it).collect();
        between(&clear).or_else(|| between(&self.points))
    }

    fn narrow(&mut self, mut pair: [Point; 2]) -> Result<Verdict, E> {
        let (mut agreeing, mut checks) = (Vec::new(), 0);
        for step in 0.. {
            let [below, above] = pair;
            let slope = (above.measure.mean - below.measure.mean) / (above.value - below.value);
            let guess = match agreeing.len() {
                // A straight line is quick where the measure is smooth, and halving is sure.
                0 if step % 2 == 1 => (below.value + above.value) / 2.0,
                0 => below.value - self.miss(below) / slope,
                count => {
                    let roots = agreeing.iter().map(|&it: &Point| it.value - self.miss(it) / slope);
                    roots.sum::<f64>() / count as f64
                }
            };
            // Digits that change the measure by under a twentieth of its interval are left off.
            let noise = pair.iter().chain(&agreeing).map(|it| it.measure.high - it.measure.low);
            let noise = noise.fold(f64::MAX, f64::min).max(1e-4 * self.target.abs());
            let step_size = (noise / 20.0 / slope.abs()).min((above.value - below.value) / 20.0);
            let value = self.rounded(guess, step_size).clamp(below.value, above.value);
            let is_closed = self.range.is_whole && above.value - below.value <= 1.0;
            let is_check = is_closed || agreeing.len() >= AGREEING || step >= MOST_STEPS;
            let point = if is_check {
                let nearer =
                    if self.miss(below).abs() < self.miss(above).abs() { below } else { above };
                let value = if agreeing.is_empty() { nearer.value } else { value };
                let (point, holds) = self.check(value)?;
                checks += 1;
                if holds {
                    return Ok(Verdict::Found);
                } else if checks == CHECKS {
                    break;
                }
                point
            } else {
                (self.measure)(value, Stage::Narrow)?.map(|measure| Point { value, measure })
            };
            match point {
                Some(point) if self.holds(point, 1.5) => agreeing.push(point),
                Some(point) if below.value < point.value && point.value < above.value => {
                    pair[usize::from(self.miss(point) * self.miss(below) < 0.0)] = point;
                    agreeing.retain(|it| (pair[0].value..=pair[1].value).contains(&it.value));
                }
                _ => agreeing.clear(),
            }
        }
        Ok(Verdict::Jumps(pair))
    }

    fn check(&mut self, value: f64) -> Result<(Option<Point>, bool), E> {
        let point = (self.measure)(value, Stage::Check)?.map(|measure| Point { value, measure });
        Ok((point, point.is_some_and(|point| self.holds(point, 1.0))))
    }

    /// To the largest power of ten that is within `step`, so that it is short to type.
    fn rounded(&self, value: f64, step: f64) -> f64 {
        let digits = if self.range.is_whole { 0.0 } else { -libm::log10(step).floor() };
        let text = format!("{value:.*}", digits.clamp(0.0, 17.0) as usize);
        text.parse().unwrap_or(value).clamp(self.range.least, self.range.most) + 0.0
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use rand_pcg::Pcg64;
    use rand_pcg::rand_core::{Rng, SeedableRng};

    use super::*;

    const UNIT: Range = Range { least: 0.0, most: 1.0, now: 0.0, is_whole: false };

    fn search(
        range: Range,
        target: f64,
        noise: f64,
        seed: u64,
        truth: impl Fn(f64) -> f64,
    ) -> Result<f64, Verdict> {
        let (mut random, mut last) = (Pcg64::seed_from_u64(seed), f64::NAN);
        let measure = |value, _| {
            last = value;
            let normal =
                (0..12).map(|_| random.next_u32() as f64 / u32::MAX as f64 - 0.5).sum::<f64>();
            let mean = truth(value) + noise * normal;
            Ok::<_, Infallible>(Some(Mean {
                mean,
                low: mean - 1.96 * noise,
                high: mean + 1.96 * noise,
            }))
        };
        match tune(range, target, measure).unwrap() {
            Verdict::Found => Ok(last),
            other => Err(other),
        }
    }

    #[test]
    fn the_answer_is_nearer_than_one_sample_could_tell() {
        let curves: [fn(f64) -> f64; 4] =
            [|x| x, |x| 1.0 - x * x, |x| libm::exp(8.0 * x - 5.0), |x| 4.0 * x * (1.0 - x)];
        for (index, curve) in curves.into_iter().enumerate() {
            let miss = |seed| match search(UNIT, 0.4, 0.01, seed, curve) {
                Ok(value) => (curve(value) - 0.4).abs(),
                other => panic!("curve {index}, seed {seed}: {other:?}"),
            };
            let near = (0..200).filter(|&seed| miss(seed) < 0.012).count();
            assert!(near >= 190, "curve {index}: {near}");
        }
    }

    #[test]
    fn with_no_noise_it_is_exact_and_prefers_the_present_value() {
        let hill = |x: f64| 4.0 * x * (1.0 - x);
        for (now, root) in [(0.1, 0.2), (0.9, 0.8)] {
            let found = search(Range { now, ..UNIT }, 0.64, 0.0, 1, hill);
            assert!(matches!(found, Ok(x) if (x - root).abs() < 1e-4), "{found:?}");
        }
        assert!(matches!(search(UNIT, 0.5, 0.0, 1, |x| x), Ok(0.5)));
        assert!(matches!(search(UNIT, 1.0, 0.0, 1, |x| x), Ok(1.0)));
    }

    #[test]
    fn a_peak_between_two_values_of_the_scan_is_found() {
        let peak = |x: f64| 1.0 - 8.0 * (x - 0.43).abs();
        let found = search(UNIT, 0.9, 0.002, 1, peak);
        assert!(matches!(found, Ok(x) if (peak(x) - 0.9).abs() < 0.01), "{found:?}");
    }

    #[test]
    fn it_says_why_there_is_no_answer() {
        let far = search(UNIT, 2.0, 0.01, 1, |x| x);
        assert!(
            matches!(far, Err(Verdict::OutOfReach([a, b])) if (a.value, b.value) == (0.0, 1.0)),
            "{far:?}"
        );
        let step = search(UNIT, 0.5, 0.01, 1, |x| f64::from(x > 0.3));
        assert!(
            matches!(step, Err(Verdict::Jumps([a, b])) if a.value <= 0.3 && b.value < 0.301),
            "{step:?}"
        );
        let whole = Range { most: 100.0, is_whole: true, ..UNIT };
        assert!(matches!(search(whole, 37.0, 0.01, 1, |x| x), Ok(37.0)));
        let gap = search(whole, 37.5, 0.01, 1, |x| x);
        assert!(
            matches!(gap, Err(Verdict::Jumps([a, b])) if (a.value, b.value) == (37.0, 38.0)),
            "{gap:?}"
        );
    }
}
