//! Adds batches up, and states the odds.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::Heat;
use super::batch::{Ball, Batch, End, OTHER_ENDS};
use super::drift::{self, Drift, Profile};
use super::interval::{Sizes, Totals};
use super::natural_order;
use super::schedule::CYCLE;
use super::traps::Trap;
use crate::physics::TICKS_PER_SECOND;

/// Further traps still count towards `stuck`, but are not listed.
const MOST_TRAPS: usize = 1000;
/// Further batches would tell little more of drift.
const MOST_PROFILES: usize = 256;

/// Where balls end. It serialises to what `kugi odds --json` prints.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Odds {
    pub format: u32,
    pub balls: u64,
    pub lost: u64,
    pub removed: u64,
    pub stuck: u64,
    pub pockets: BTreeMap<Arc<str>, Share>,
    pub score_per_ball: Mean,
    /// The worst first.
    pub traps: Vec<TrapReport>,
    /// `None` if all the balls come from whole games.
    pub span: Option<Span>,
    /// Why these may not be the odds of a long run.
    pub warnings: Vec<String>,
    /// The shares that were lost, removed and stuck.
    #[serde(skip)]
    pub others: [Share; 3],
    /// Whether any ball scored.
    #[serde(skip)]
    pub is_scored: bool,
    /// How many balls each pocket took, by its id.
    #[serde(skip)]
    pub taken: BTreeMap<u64, u64>,
}

impl Odds {
    /// The pockets, by the numbers in their names, and then the other ends that any ball met.
    pub fn ends(&self) -> Vec<(&str, Share)> {
        let mut ends: Vec<_> = self.pockets.iter().map(|(name, &share)| (&**name, share)).collect();
        ends.sort_by(|(a, _), (b, _)| natural_order(a, b));
        ends.extend(OTHER_ENDS.into_iter().zip(self.others).filter(|(_, end)| end.count > 0));
        ends
    }

    /// Of a pocket, or of another end by the name that [`Self::ends`] gives it.
    pub fn share(&self, end: &str) -> Option<Share> {
        let other = || Some(self.others[OTHER_ENDS.iter().position(|&name| name == end)?]);
        self.pockets.get(end).copied().or_else(other)
    }
}

/// The seconds of a run between which the counted balls were made.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Span {
    pub from: f64,
    pub to: f64,
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "from {:.0} s to {:.0} s of play", self.from, self.to)
    }
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.*}%", if share > 0.0 && share < 0.01 { 2 } else { 1 }, 100.0 * share)
}

/// `low` and `high` bound a 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Share {
    pub count: u64,
    pub share: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Mean {
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

impl Mean {
    /// The mean, low and high, with as many decimals as the interval's width deserves.
    pub fn figures(&self) -> [String; 3] {
        let width = self.high - self.low;
        [self.mean, self.low, self.high].map(|figure| {
            if width <= 1e-6 * self.mean.abs() {
                return ((1e6 * self.mean).round() / 1e6).to_string();
            }
            format!("{figure:.*}", (1.0 - libm::log10(width).floor()).clamp(0.0, 6.0) as usize)
        })
    }
}

impl fmt::Display for Mean {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.figures() {
            [mean, low, high] if low == high => f.write_str(&mean),
            [mean, low, high] => write!(f, "{mean} ({low} to {high})"),
        }
    }
}

impl From<Share> for Mean {
    fn from(Share { share, low, high, .. }: Share) -> Self {
        Self { mean: share, low, high }
    }
}

/// The balls that one set of parts held, and where one of them lay.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct TrapReport {
    pub x: f64,
    pub y: f64,
    pub count: u64,
    /// Each as `file:line`.
    pub parts: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Tally {
    pub heat: Option<Heat>,
    /// Every ball that is counted, if that was asked for.
    pub list: Option<Vec<Ball>>,
    /// The batches follow each other on one machine.
    is_one_run: bool,
    /// The first and last tick of all stretches, and the length of the longest.
    ticks: Option<[u64; 3]>,
    profiles: Vec<[Profile; 2]>,
    balls: u64,
    sizes: Sizes,
    pockets: BTreeMap<Arc<str>, Totals>,
    taken: BTreeMap<u64, u64>,
    /// Lost, removed and stuck.
    others: [Totals; 3],
    score: Totals,
    score_squares: f64,
    /// By the ids of their parts.
    traps: BTreeMap<Vec<u64>, TrapReport>,
}

impl Tally {
    pub(super) fn new(is_listed: bool, is_one_run: bool) -> Self {
        Self { list: is_listed.then(Vec::new), is_one_run, ..Self::default() }
    }

    pub fn balls(&self) -> u64 {
        self.balls
    }

    /// Adds up to `most` balls of a batch.
    pub(super) fn add(&mut self, batch: &Batch, most: u64) {
        let size = most.min(batch.balls.len() as u64);
        if let Some((from, to)) = batch.ticks {
            let [first, last, longest] = self.ticks.unwrap_or([from, to, 0]);
            self.ticks = Some([first.min(from), last.max(to), longest.max(to - from)]);
        }
        if self.profiles.len() < MOST_PROFILES {
            self.profiles.extend(batch.profiles.clone());
        }
        if size == 0 {
            return;
        }
        if let Some(list) = &mut self.list {
            let first = list.len();
            list.extend(batch.thinned(size).cloned());
            list[first..].sort_by_key(|ball| ball.entry.id);
        }
        let mut pockets: BTreeMap<_, _> = batch.pockets.iter().map(|name| (name, 0.0)).collect();
        let (mut others, mut total) = ([0.0; 3], 0.0);
        for ball in batch.thinned(size) {
            total += ball.score();
            self.score_squares += ball.score() * ball.score();
            *match &ball.end {
                End::Pocket(name) => {
                    *self.taken.entry(ball.entry.pocket_id).or_default() += 1;
                    pockets.entry(name).or_default()
                }
                End::Lost => &mut others[0],
                End::Removed => &mut others[1],
                End::Stuck(trap) => {
                    self.add_trap(trap);
                    &mut others[2]
                }
            } += 1.0;
        }
        self.balls += size;
        let size = size as f64;
        self.sizes.add(size);
        self.score.add(total, size);
        self.others.iter_mut().zip(others).for_each(|(totals, count)| totals.add(count, size));
        for (name, count) in pockets {
            self.pockets.entry(Arc::clone(name)).or_default().add(count, size);
        }
    }

    pub(super) fn add_heat(&mut self, more: Option<Heat>) {
        match (&mut self.heat, more) {
            (Some(heat), Some(more)) => heat.add(&more),
            (heat, first) => *heat = first,
        }
    }

    fn add_trap(&mut self, Trap { place, holders }: &Trap) {
        let (ids, mut origins): (Vec<_>, Vec<_>) = holders.iter().cloned().unzip();
        if let Some(known) = self.traps.get_mut(&ids) {
            known.count += 1;
        } else if self.traps.len() < MOST_TRAPS {
            origins.sort();
            origins.dedup();
            let parts = origins.iter().map(ToString::to_string).collect();
            self.traps.insert(ids, TrapReport { x: place.x, y: place.y, count: 1, parts });
        }
    }

    pub fn odds(&self) -> Odds {
        let share = |totals: &Totals| {
            let (low, high) = totals.share_interval(&self.sizes);
            Share { count: totals.sum as u64, share: totals.mean(&self.sizes), low, high }
        };
        let others = self.others.each_ref().map(share);
        let [lost, removed, stuck] = others.map(|share| share.count);
        let (low, high) = self.score.mean_interval(&self.sizes, self.score_squares);
        let mut traps: Vec<_> = self.traps.values().cloned().collect();
        traps.sort_by_key(|trap| std::cmp::Reverse(trap.count));
        let span = self.ticks.map(|ticks| ticks.map(|tick| tick as f64 / TICKS_PER_SECOND));
        let (span, longest) = span.map(|[from, to, longest]| (Span { from, to }, longest)).unzip();
        Odds {
            span,
            warnings: span.zip(longest).map_or(Vec::new(), |(span, it)| self.warnings(span, it)),
            is_scored: self.score_squares > 0.0,
            taken: self.taken.clone(),
            format: 1,
            balls: self.balls,
            lost,
            removed,
            stuck,
            pockets: self
                .pockets
                .iter()
                .map(|(name, totals)| (name.clone(), share(totals)))
                .collect(),
            score_per_ball: Mean { mean: self.score.mean(&self.sizes), low, high },
            traps,
            others,
        }
    }

    /// `longest` is the seconds of the longest stretch.
    fn warnings(&self, span: Span, longest: f64) -> Vec<String> {
        let drift =
            drift::find(&self.profiles, self.is_one_run).map(|Drift { end, early, late }| {
                let change = match end {
                    Some(end) => {
                        format!("'{end}' goes from {} to {}", percent(early), percent(late))
                    }
                    None => format!("the score per ball goes from {early:.2} to {late:.2}"),
                };
                format!(
                    "the odds still drift: {change} between the first minutes of a run and the later ones. These are the mean {span}."
                )
            });
        let short = (longest < CYCLE).then(|| {
            format!("no more than {longest:.0} s of play were seen at a stretch, so a slower cycle is missed.")
        });
        drift.into_iter().chain(short).collect()
    }
}
