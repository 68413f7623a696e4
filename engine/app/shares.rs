//! Each pocket's share of the balls, worked out afresh whenever the board changes.

use std::sync::Arc;

use glam::Vec2;

use super::marks::BACKING;
use crate::frame::{Align, Color, Frame, Label};
use crate::live::snapshot::Level;
use crate::odds::{
    Background, Mean, OTHER_ENDS, Odds, Patch, Progress, Share, lay_out_tags, percent,
};
use crate::render::{Mark, View};

/// More would hide the board. The panel lists them all.
const MOST_CAPTIONS: usize = 40;
const MOST_LABELS: usize = 200;
/// Odds whose work is less far along than this are too rough to compare with.
const GLIMPSE: f32 = 0.1;
const GOLD: Color = [255, 208, 110, 255];
const LEADER: Color = [214, 160, 50, 220];
/// In points.
const LETTER: f32 = 11.0;

#[derive(Default)]
pub(super) struct Shares {
    pub progress: Progress,
    /// The notches that the player has added to gravity, which these odds take in.
    pub gravity: i32,
    work: Option<(Arc<Level>, Background)>,
    /// The odds of the board before its last change, and whether they rest on more than a glimpse.
    before: Option<(Arc<Odds>, bool)>,
}

/// How a share or a score differs from the one before.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Change {
    pub by: f64,
    /// Chance alone would seldom make so much of a difference.
    pub is_real: bool,
}

impl Change {
    fn between(before: Mean, now: Mean) -> Self {
        let (by, margin) = (now.mean - before.mean, |it: Mean| (it.high - it.low) / 2.0);
        Self { by, is_real: by.abs() > margin(before).hypot(margin(now)) }
    }
}

impl Shares {
    pub fn update(&mut self, level: &Arc<Level>, gravity: i32) {
        let is_as_heavy = std::mem::replace(&mut self.gravity, gravity) == gravity;
        match &mut self.work {
            Some((studied, work)) if is_as_heavy && is_same_board(studied, level) => {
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
        let work = Background::start(level.sources.clone(), level.setup.clone(), self.gravity);
        self.work = Some((Arc::clone(level), work));
    }

    /// Each end, with any that balls met only before the change.
    pub fn rows(&self) -> Vec<(&str, Share, Option<Change>)> {
        let Some(odds) = &self.progress.odds else { return Vec::new() };
        let before = |end| self.before.as_ref()?.0.share(end);
        let gone = OTHER_ENDS.into_iter().zip(odds.others);
        let gone =
            gone.filter(|&(end, now)| now.count == 0 && before(end).is_some_and(|it| it.count > 0));
        let row = |(end, now)| {
            (end, now, before(end).map(|it| Change::between(it.into(), Mean::from(now))))
        };
        odds.ends().into_iter().chain(gone).map(row).collect()
    }

    pub fn change_of_score(&self) -> Option<Change> {
        let (now, (before, _)) = (self.progress.odds.as_ref()?, self.before.as_ref()?);
        Some(Change::between(before.score_per_ball, now.score_per_ball))
    }

    /// A tag at each pocket, clear of the labels that stand still.
    pub fn captions(&self, frame: &Frame, view: &View) -> Vec<Mark> {
        let Some(odds) = &self.progress.odds else { return Vec::new() };
        let tags = self.progress.places.iter().take(MOST_CAPTIONS).filter_map(|place| {
            let text = percent(place.share(odds)?);
            let pocket =
                Patch { center: view.to_pixel(place.center), half: place.half * view.scale };
            Some(((pocket, Patch::half_of_tag(&text, LETTER * view.viewport.density)), text))
        });
        let (owners, texts): (Vec<_>, Vec<_>) = tags.unzip();
        let labels = frame.labels.iter().filter(|it| it.anchor.is_none() && it.pose == it.previous);
        let labels = labels.take(MOST_LABELS).map(|label| patch_of(label, view)).collect();
        let (mut leaders, mut captions) = (Vec::new(), Vec::new());
        for ((tag, (pocket, _)), text) in
            lay_out_tags(&owners, labels).into_iter().zip(&owners).zip(texts)
        {
            let Some(tag) = tag else { continue };
            let position = view.to_board(tag.center);
            let points = pocket.line_to(&tag).map(|end| view.to_board(end)).into();
            leaders.push(Mark::Line { points, closed: false, width: 1.0, color: LEADER });
            let (align, backing) = (Align::Center, Some(BACKING));
            captions.push(Mark::Caption {
                position,
                text,
                size: LETTER,
                align,
                color: GOLD,
                backing,
            });
        }
        [leaders, captions].concat()
    }
}

/// Roughly, as its text is not shaped here.
fn patch_of(label: &Label, view: &View) -> Patch {
    let half = Vec2::new(0.28 * label.text.chars().count() as f32, 0.4) * label.size * view.scale;
    let shift = match label.align {
        Align::Left => half.x,
        Align::Center => 0.0,
        Align::Right => -half.x,
    };
    Patch { center: view.to_pixel(label.pose.position) + Vec2::X * shift, half }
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
             kugi.pocket {{ name = 'west', x = 4, y = 1 }} kugi.pocket {{ name = 'east', x = 12, y = 1 }}
             kugi.pocket {{ name = 'west', x = 1, y = 9 }}"
        );
        let level =
            Level { generation, sources: Sources::inline(name, &text), setup: Setup::default() };
        let (level, deadline) = (Arc::new(level), Instant::now() + Duration::from_secs(120));
        shares.update(&level, 0);
        while shares.progress.done < 1.0 {
            assert!(Instant::now() < deadline, "the odds never came");
            std::thread::sleep(Duration::from_millis(5));
            shares.update(&level, 0);
        }
        shares
            .rows()
            .into_iter()
            .map(|(name, it, change)| (name.into(), it.share, change))
            .collect()
    }

    #[test]
    fn pockets_of_one_name_are_each_tagged_with_their_own_share() {
        let mut shares = Shares::default();
        study(&mut shares, 1, "a.lua", 4.0);
        let odds = shares.progress.odds.as_ref().unwrap();
        let tags: Vec<_> =
            shares.progress.places.iter().map(|it| it.share(odds).unwrap()).collect();
        assert_eq!(tags, [1.0, 0.0, 0.0]);
    }

    #[test]
    fn a_save_shows_the_change_and_another_level_does_not() {
        let mut shares = Shares::default();
        let fresh = [("east".into(), 0.0, None), ("west".into(), 1.0, None)];
        assert_eq!(study(&mut shares, 1, "a.lua", 4.0), fresh);
        let real = |by| Some(Change { by, is_real: true });
        let moved = [("east".into(), 1.0, real(1.0)), ("west".into(), 0.0, real(-1.0))];
        assert_eq!(study(&mut shares, 2, "a.lua", 12.0), moved);
        assert_eq!(study(&mut shares, 3, "a.lua", 12.0), moved, "a restart keeps the change");
        assert_eq!(study(&mut shares, 4, "b.lua", 4.0), fresh);
    }
}
