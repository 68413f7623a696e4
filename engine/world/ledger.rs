//! An account of each ball's score and end, kept only for `odds` and `seek`.

use std::sync::Arc;

use super::{Fate, World, store};
use crate::physics::Host;

/// How a run under a ledger differs from play.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sampling {
    /// Emitters ignore their `count`.
    pub endless: bool,
    /// One ball is on the board at a time.
    pub solo: bool,
}

/// One ball's line in the ledger.
#[derive(Clone)]
pub(crate) struct Entry {
    pub id: u64,
    /// The tick that it was made in.
    pub born: u64,
    /// Once it has ended: the tick, and a digest of its exact place.
    pub ended: u64,
    pub place: u64,
    /// A random number of its own, for picking among balls without bias.
    pub lot: u64,
    pub score: f64,
    pub pocket: Option<Arc<str>>,
    /// That pocket's id, as several may share its name.
    pub pocket_id: u64,
}

/// Whose event is being played.
#[derive(Clone, Copy, Default, PartialEq)]
enum Payee {
    #[default]
    Everyone,
    Live(usize),
    /// A ball that has ended, by its index in `ended`.
    Ended(usize),
}

#[derive(Default)]
pub(crate) struct Ledger {
    pub(super) sampling: Sampling,
    /// Balls made, less those that `solo` turned away.
    pub made: u64,
    pub last_id: u64,
    /// The balls that have ended, in order, for the caller to take between ticks.
    pub ended: Vec<(Entry, Fate)>,
    /// Points scored on an empty board. The next ball gets them.
    pub unclaimed: f64,
    /// The entry of each live ball, by slot. While a ball lives, its score is short by `shared`.
    entries: Vec<Option<Entry>>,
    live: u64,
    salt: u64,
    payee: Payee,
    /// The world's score, as far as it has been handed out.
    settled: f64,
    /// What a ball that had always been there would have of the points that no ball's event gave.
    shared: f64,
}

impl Ledger {
    pub fn entry(&self, slot: usize) -> Option<&Entry> {
        self.entries.get(slot)?.as_ref()
    }

    /// Of the live balls.
    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().flatten()
    }

    fn entry_mut(&mut self, slot: usize) -> Option<&mut Entry> {
        self.entries.get_mut(slot)?.as_mut()
    }

    fn settle(&mut self, score: f64) {
        let points = score - std::mem::replace(&mut self.settled, score);
        let entry = match self.payee {
            Payee::Everyone => None,
            Payee::Live(slot) => self.entries.get_mut(slot).and_then(Option::as_mut),
            Payee::Ended(index) => self.ended.get_mut(index).map(|(entry, _)| entry),
        };
        match entry {
            Some(entry) => entry.score += points,
            None if self.live > 0 => self.shared += points / self.live as f64,
            None => self.unclaimed += points,
        }
    }

    fn strike_out(&mut self, slot: usize) -> Option<Entry> {
        let mut entry = self.entries.get_mut(slot)?.take()?;
        entry.score += self.shared;
        self.live -= 1;
        Some(entry)
    }
}

impl World {
    /// Starts the account, with the balls that are there. `salt` decides their lots.
    /// Balls on joints, such as a chain's, are pieces of the machine and have no end to wait for.
    pub fn open_ledger(&mut self, sampling: Sampling, salt: u64) {
        let ledger = Ledger { sampling, salt: mix(salt), settled: self.score, ..Ledger::default() };
        self.ledger = Some(Box::new(ledger));
        let mut slots: Vec<_> = self.balls_by_id().into_iter().map(|(slot, _)| slot).collect();
        slots.retain(|&slot| !self.physics.is_jointed(Host::Ball(slot)));
        slots.into_iter().for_each(|slot| self.enter_birth(slot));
    }

    /// How many live balls the account follows.
    #[inline]
    pub fn balls_on_account(&self) -> u64 {
        self.ledger.as_ref().map_or(0, |ledger| ledger.live)
    }

    /// Points go to this ball from now on, or with `None` to all that are live.
    pub fn credit(&mut self, ball: Option<usize>) {
        if let Some(ledger) = &mut self.ledger {
            ledger.settle(self.score);
            ledger.payee = ball.map_or(Payee::Everyone, Payee::Live);
        }
    }

    pub(super) fn enter_birth(&mut self, slot: usize) {
        let (Some(ledger), Some(ball)) = (&mut self.ledger, &self.balls[slot]) else { return };
        ledger.settle(self.score);
        let (id, born) = (ball.identity.id, self.physics.tick());
        let score = std::mem::take(&mut ledger.unclaimed) - ledger.shared;
        let lot = mix(ledger.salt ^ id);
        let entry =
            Entry { id, born, ended: born, place: 0, lot, score, pocket: None, pocket_id: 0 };
        store(&mut ledger.entries, slot, entry);
        (ledger.made, ledger.live, ledger.last_id) = (ledger.made + 1, ledger.live + 1, id);
    }

    pub(super) fn enter_pocket(&mut self, slot: usize, name: &Arc<str>, id: u64) {
        if let Some(entry) = self.ledger.as_mut().and_then(|ledger| ledger.entry_mut(slot)) {
            (entry.pocket, entry.pocket_id) = (Some(Arc::clone(name)), id);
        }
    }

    pub(super) fn enter_end(&mut self, slot: usize, fate: Fate) {
        let Some(ledger) = &mut self.ledger else { return };
        ledger.settle(self.score);
        let Some(mut entry) = ledger.strike_out(slot) else { return };
        let [x, y] = self.physics.ball(slot).position.to_array().map(f64::to_bits);
        (entry.ended, entry.place) = (self.physics.tick(), mix(x) ^ y);
        if ledger.payee == Payee::Live(slot) {
            ledger.payee = Payee::Ended(ledger.ended.len());
        }
        ledger.ended.push((entry, fate));
    }

    #[inline]
    pub(super) fn sampling(&self) -> Sampling {
        self.ledger.as_ref().map_or(Sampling::default(), |ledger| ledger.sampling)
    }

    /// Under `solo`, removes all balls but the oldest, and forgets them. Twins draw lots.
    #[inline]
    pub fn keep_solo(&mut self) {
        if self.sampling().solo && self.balls_on_account() > 1 {
            self.turn_away_newcomers();
        }
    }

    fn turn_away_newcomers(&mut self) {
        let Some(ledger) = &mut self.ledger else { return };
        let entries = ledger.entries.iter().enumerate();
        let mut queue: Vec<_> = entries
            .filter_map(|(slot, entry)| entry.as_ref().map(|entry| (entry.born, entry.lot, slot)))
            .collect();
        queue.sort_unstable();
        for &(.., slot) in queue.iter().skip(1) {
            ledger.strike_out(slot);
            ledger.made -= 1;
        }
        queue.iter().skip(1).for_each(|&(.., slot)| self.remove_ball(slot, Fate::Removed));
    }
}

/// SplitMix64.
fn mix(word: u64) -> u64 {
    let word = word.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}
