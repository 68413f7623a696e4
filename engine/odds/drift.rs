//! Whether a board's odds are still changing, by comparing early minutes with late ones.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::PI;

use super::batch::Ball;
use super::schedule::CYCLE;
use crate::machine::ticks_in;

/// A change is real if it is this many standard errors.
const SURE: f64 = 5.0;
/// Two windows can differ by this part of a share through the leak of a cycle alone.
const LEAK: f64 = 0.15;

/// The odds in one window of a run.
#[derive(Clone, Default)]
pub(super) struct Profile {
    shares: BTreeMap<String, f64>,
    /// The mean of the scores, and of their squares.
    score: [f64; 2],
    /// How many balls of equal weight would be as precise.
    balls: f64,
}

impl Profile {
    /// The first and the last window of the ticks `from` to `to`.
    pub fn of_run(balls: &[Ball], from: u64, to: u64) -> [Self; 2] {
        let length = ticks_in(2.0 * CYCLE).max((to - from) / 2).min(to - from);
        [from, to - length].map(|start| Self::new(balls, start, length))
    }

    /// A Hann window of two cycles or more lets through under 3% of a cycle's swing.
    fn new(balls: &[Ball], start: u64, length: u64) -> Self {
        let (mut shares, mut score, mut sum, mut squares) = (BTreeMap::new(), [0.0; 2], 0.0, 0.0);
        for ball in balls.iter().filter(|it| (start + 1..start + length).contains(&it.entry.born)) {
            let sine = libm::sin(PI * (ball.entry.born - start) as f64 / length as f64);
            let weight = sine * sine;
            *shares.entry(ball.end()).or_insert(0.0) += weight;
            score =
                [score[0] + weight * ball.score(), score[1] + weight * ball.score() * ball.score()];
            (sum, squares) = (sum + weight, squares + weight * weight);
        }
        if sum == 0.0 {
            return Self::default();
        }
        Self {
            shares: shares.into_iter().map(|(end, total)| (end.into(), total / sum)).collect(),
            score: score.map(|total| total / sum),
            balls: sum * sum / squares,
        }
    }

    /// The mean and mean square of an end's share, or with `None` of the score.
    fn moments(&self, end: Option<&str>) -> [f64; 2] {
        end.map_or(self.score, |end| [self.shares.get(end).copied().unwrap_or(0.0); 2])
    }
}

/// An end's share, or with `None` the score per ball, early and late.
pub(super) struct Drift {
    pub end: Option<String>,
    pub early: f64,
    pub late: f64,
}

/// The greatest drift in the batches' profiles. With `is_one_run`, they follow each other in time.
pub(super) fn find(profiles: &[[Profile; 2]], is_one_run: bool) -> Option<Drift> {
    let seen = profiles
        .iter()
        .filter(|[first, last]| last.balls > 0.0 && (is_one_run || first.balls > 0.0));
    let (firsts, lasts): (Vec<_>, Vec<_>) = seen.map(|[first, last]| (first, last)).unzip();
    if lasts.len() < 4 {
        return None;
    }
    let (before, after) = lasts.split_at(lasts.len() / 2);
    let trials = if is_one_run {
        vec![[&firsts[..1], &lasts, &lasts], [before, after, &lasts]]
    } else {
        vec![[&firsts[..], &lasts, &firsts]]
    };
    let ends: BTreeSet<_> = firsts.iter().chain(&lasts).flat_map(|it| it.shares.keys()).collect();
    let drifts = |end| trials.iter().filter_map(move |&windows| compare(end, windows, is_one_run));
    let of_shares = ends.into_iter().flat_map(|end| drifts(Some(end.as_str())));
    let size = |drift: &Drift| (drift.late - drift.early).abs();
    of_shares.max_by(|a, b| size(a).total_cmp(&size(b))).or_else(|| drifts(None).next())
}

/// The noise of one window is judged from neighbours in `alike`, which a trend hardly separates.
fn compare(
    end: Option<&str>,
    [before, after, alike]: [&[&Profile]; 3],
    is_one_run: bool,
) -> Option<Drift> {
    let value = |window: &&Profile| window.moments(end)[0];
    let mean = |windows: &[&Profile], power: usize| {
        windows.iter().map(|it| it.moments(end)[power]).sum::<f64>() / windows.len() as f64
    };
    let (early, late) = (mean(before, 0), mean(after, 0));
    let (change, middle) = (late - early, (early + late) / 2.0);

    let steps = alike.windows(2).map(|pair| value(&pair[1]) - value(&pair[0]));
    let mut squares: Vec<_> = steps.map(|step| step * step / 2.0).collect();
    if is_one_run {
        // The largest steps may be the change itself. The rest of normal noise is 0.4 of the whole.
        squares.sort_by(f64::total_cmp);
        squares.truncate((5 * squares.len()).div_ceil(7));
    }
    let scatter =
        squares.iter().sum::<f64>() / squares.len() as f64 / if is_one_run { 0.4 } else { 1.0 };
    let of_ball = ((mean(before, 1) + mean(after, 1)) / 2.0 - middle * middle).max(0.0);
    let variance = |windows: &[&Profile]| {
        let balls: f64 = windows.iter().map(|it| it.balls).sum();
        (scatter / windows.len() as f64).max(of_ball / balls)
    };
    let chance = SURE * (variance(before) + variance(after)).sqrt();
    let leak = LEAK * if end.is_some() { of_ball } else { middle.abs() };
    // A rare event, such as a jackpot, changes few of the windows.
    let changed = after.iter().filter(|it| (value(it) - early) * change > 0.0).count();
    (change.abs() > chance.max(leak) && 2 * changed >= after.len()).then(|| Drift {
        end: end.map(String::from),
        early,
        late,
    })
}
