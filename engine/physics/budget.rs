//! Bounds the time and memory that a scene can take, however many things lie near each other.
//!
//! Work is counted, never timed, so a scene passes or fails alike on every computer. Once it is
//! spent, searches and long loops do nothing, and the run is over.

use std::cell::Cell;

use super::Limit;

/// What operations cost, in units of about a nanosecond.
pub(crate) mod cost {
    /// Passing over one link or point.
    pub const GLANCE: usize = 1;
    /// Looking at one cell or disc in a search, or filtering one neighbour.
    pub const VISIT: usize = 4;
    /// Measuring the distance to a collider, or placing a solid on its host.
    pub const PROBE: usize = 25;
    /// Finding one time of impact.
    pub const SWEEP: usize = 50;
    /// Updating one ball, collider or contact.
    pub const TURN: usize = 150;
}

const WORK_LIMIT: u64 = 10_000_000_000;
pub(super) const EVENT_LIMIT: u64 = 10_000_000;

/// The counts of work. They are cells, so that code which only reads the scene can be charged too.
#[derive(Default)]
pub(crate) struct Budget {
    /// Work since the last [`Self::renew`].
    work: Cell<u64>,
    /// The first limit that the scene passed. It ends the run.
    broken: Cell<Option<Limit>>,
    /// Neighbours gone through to carry out changes. The caller bills them to the script.
    effort: Cell<u64>,
    /// Visits of grid searches that have not been billed to the script yet.
    visits: Cell<u64>,
    /// Events in this tick, weighted by their cost.
    events: Cell<u64>,
    earlier_events: u64,
    /// Solids placed since the event began. They cost far more than the rest of an event.
    placements: Cell<u64>,
}

impl Budget {
    /// Starts a new allowance of work, as for a tick or a command.
    #[inline]
    pub fn renew(&mut self) {
        if self.broken().is_none() {
            self.visits.set(0);
            self.work.set(0);
        }
    }

    #[inline]
    pub fn broken(&self) -> Option<Limit> {
        self.broken.get()
    }

    /// Ends the run because of a limit on speed or events.
    #[cold]
    pub fn fail(&self, limit: Limit) {
        self.broken.set(Some(limit));
    }

    /// Ends the run and spends all the work, so that loops stop early. Returns false.
    #[cold]
    pub fn give_up(&self, limit: Limit) -> bool {
        self.broken.set(self.broken().or(Some(limit)));
        self.work.set(WORK_LIMIT + 1);
        false
    }

    #[inline]
    pub fn work(&self) -> u64 {
        self.work.get()
    }

    /// For queries, which can give up without ending the run.
    #[inline]
    pub fn is_spent(&self) -> bool {
        self.work() > WORK_LIMIT
    }

    #[inline(always)]
    pub fn charge(&self, cost: usize) {
        self.work.update(|work| work + cost as u64);
    }

    /// Charges for work, and tells whether to do it. If not, the run is over.
    #[inline(always)]
    pub fn try_charge(&self, cost: usize) -> bool {
        self.charge(cost);
        self.has_work_left()
    }

    /// If there is none, the run is over.
    #[inline(always)]
    pub fn has_work_left(&self) -> bool {
        !self.is_spent() || self.give_up(Limit::Work)
    }

    /// Yields items for as long as each can be paid for.
    #[inline(always)]
    pub fn metered<'a, T>(&'a self, items: &'a [T], each: usize) -> impl Iterator<Item = &'a T> {
        items.iter().take_while(move |_| self.try_charge(each))
    }

    #[inline]
    pub fn charge_visits(&self, visits: u64) {
        self.visits.update(|sum| sum + visits);
        self.charge(visits as usize * cost::VISIT);
    }

    #[inline]
    pub fn add_effort(&self, effort: usize) {
        self.effort.update(|sum| sum + effort as u64);
    }

    /// The effort since the last call, with that of searches.
    #[inline]
    pub fn take_effort(&mut self) -> u64 {
        self.effort.take() + self.visits.take() / 16
    }

    #[inline]
    pub fn charge_placement(&self) {
        self.placements.update(|count| count + 1);
        self.charge(cost::PROBE);
    }

    #[inline]
    pub fn begin_event(&self) {
        self.placements.set(0);
    }

    /// Counts an event, which is that of `ball` or else of a car.
    #[inline]
    pub fn finish_event(&self, ball: Option<usize>) {
        self.add_events(1 + self.placements.get() as usize / 2);
        if self.events.get() > EVENT_LIMIT {
            self.fail(Limit::Events { ball });
        }
    }

    /// Counts work that costs as much as so many ordinary events.
    #[inline]
    pub fn add_events(&self, count: usize) {
        self.events.update(|sum| sum + count as u64);
    }

    /// Whether this tick's events are on their way to the limit.
    pub fn is_strained(&self) -> bool {
        self.events.get() > EVENT_LIMIT / 4
    }

    /// The weighted events of the whole run.
    pub fn all_events(&self) -> u64 {
        self.earlier_events + self.events.get()
    }

    pub fn finish_tick(&mut self) {
        self.earlier_events += self.events.take();
    }
}
