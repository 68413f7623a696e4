//! Each pocket's share of the balls, worked out afresh whenever the board changes.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::marks::BACKING;
use crate::frame::{Align, Color};
use crate::live::snapshot::Level;
use crate::odds::{Background, Odds, Progress, Share};
use crate::render::Mark;

/// More would hide the board. The panel lists them all.
const MOST_CAPTIONS: usize = 40;
/// Odds whose work is less far along than this are too rough to compare with.
const GLIMPSE: f32 = 0.1;
const GOLD: Color = [255, 208, 110, 255];

#[derive(Default)]
pub(super) struct Shares {
    pub progress: Progress,
    work: Option<(Arc<Level>, Background)>,
    /// The odds of the board before its last change, and whether they rest on more than a glimpse.
    before: Option<(Arc<Odds>, bool)>,
}

/// How a share differs from the one before.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Change {
    pub by: f64,
    /// Chance alone would seldom make so much of a difference.
    pub is_real: bool,
}

impl Change {
    fn between(before: &Share, now: &Share) -> Self {
        let (by, margin) = (now.share - before.share, |it: &Share| (it.high - it.low) / 2.0);
        Self { by, is_real: by.abs() > margin(before).hypot(margin(now)) }
    }
}

impl Shares {
    pub fn update(&mut self, level: &Arc<Level>) {
        match &mut self.work {
            Some((studied, work)) if is_same_board(studied, level) => {
                (*studied, self.progress) = (Arc::clone(level), work.poll());
            }
            _ => self.start(level),
        }
    }

    fn start(&mut self, level: &Arc<Level>) {
        let Progress { odds, done, .. } = std::mem::take(&mut self.progress);
        let old = self.work.take().map(|(old, _)| old);
        match old.filter(|old| old.sources.name() == level.sources.name()) {
            None => self.before = None,
            Some(_) => {
                // A slider passes through many boards, none of them studied for long.
                let is_glimpse = done < GLIMPSE && self.before.as_ref().is_some_and(|it| it.1);
                if let Some(odds) = odds.filter(|_| !is_glimpse) {
                    self.before = Some((odds, done >= GLIMPSE));
                }
            }
        }
        let work = Background::start(level.sources.clone(), level.setup.clone());
        self.work = Some((Arc::clone(level), work));
    }

    /// The pockets from left to right, and then the other ends that balls have met.
    pub fn rows(&self) -> Vec<(&str, Share, Option<Change>)> {
        let Some(odds) = &self.progress.odds else { return Vec::new() };
        let before = self.before.as_ref().map(|(odds, _)| odds);
        let places: BTreeMap<_, _> =
            self.progress.places.iter().map(|(name, at)| (name, at.x)).collect();
        let x_of = |name| places.get(name).copied().unwrap_or(f64::MAX);
        let mut pockets: Vec<_> = odds.pockets.iter().collect();
        pockets.sort_by(|(a, _), (b, _)| x_of(*a).total_cmp(&x_of(*b)));
        let pockets = pockets.into_iter().map(|(name, share)| {
            (&**name, share, before.and_then(|before| before.pockets.get(name)))
        });
        let others = ["(lost)", "(removed)", "(stuck)"].into_iter().enumerate();
        let others = others
            .map(|(index, name)| (name, &odds.others[index], before.map(|it| &it.others[index])))
            .filter(|(_, now, before)| now.count > 0 || before.is_some_and(|it| it.count > 0));
        let row = |(name, now, before): (_, &Share, Option<&Share>)| {
            (name, *now, before.map(|before| Change::between(before, now)))
        };
        pockets.chain(others).map(row).collect()
    }

    /// A tag on each pocket.
    pub fn captions(&self) -> impl Iterator<Item = Mark> {
        let places = self.progress.places.iter().take(MOST_CAPTIONS);
        places.filter_map(|(name, place)| {
            Some(Mark::Caption {
                position: place.as_vec2(),
                text: percent(self.progress.odds.as_ref()?.pockets.get(name)?.share),
                size: 11.0,
                align: Align::Center,
                color: GOLD,
                backing: Some(BACKING),
            })
        })
    }
}

/// A restart is a new generation, but of the same board.
fn is_same_board(a: &Level, b: &Level) -> bool {
    a.generation == b.generation || (a.setup == b.setup && has_same_files(a, b))
}

/// A draft counts as the file that it will be, so saving it changes nothing.
fn has_same_files(a: &Level, b: &Level) -> bool {
    let [a, b] = [a, b].map(|level| level.sources.clone().sealed());
    a.is_within(&b) && b.is_within(&a)
}

pub(super) fn percent(share: f64) -> String {
    format!("{:.*}%", if share > 0.0 && share < 0.01 { 2 } else { 1 }, 100.0 * share)
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use super::*;
    use crate::machine::Setup;
    use crate::sources::Sources;

    fn study(
        shares: &mut Shares,
        generation: u64,
        name: &str,
        x: f64,
    ) -> Vec<(String, f64, Option<Change>)> {
        let text = format!(
            "kugi.emitter {{ x = {x}, y = 2, vy = -20, rate = 20 }}
             kugi.pocket {{ name = 'west', x = 4, y = 1 }} kugi.pocket {{ name = 'east', x = 12, y = 1 }}"
        );
        let level =
            Level { generation, sources: Sources::inline(name, &text), setup: Setup::default() };
        let (level, deadline) = (Arc::new(level), Instant::now() + Duration::from_secs(120));
        shares.update(&level);
        while shares.progress.done < 1.0 {
            assert!(Instant::now() < deadline, "the odds never came");
            std::thread::sleep(Duration::from_millis(5));
            shares.update(&level);
        }
        shares
            .rows()
            .into_iter()
            .map(|(name, it, change)| (name.into(), it.share, change))
            .collect()
    }

    #[test]
    fn a_save_shows_the_change_and_another_level_does_not() {
        let mut shares = Shares::default();
        let fresh = [("west".into(), 1.0, None), ("east".into(), 0.0, None)];
        assert_eq!(study(&mut shares, 1, "a.lua", 4.0), fresh);
        assert_eq!(shares.captions().count(), 2);
        let real = |by| Some(Change { by, is_real: true });
        let moved = [("west".into(), 0.0, real(-1.0)), ("east".into(), 1.0, real(1.0))];
        assert_eq!(study(&mut shares, 2, "a.lua", 12.0), moved);
        assert_eq!(study(&mut shares, 3, "a.lua", 12.0), moved, "a restart keeps the change");
        assert_eq!(study(&mut shares, 4, "b.lua", 4.0), fresh);
    }
}
