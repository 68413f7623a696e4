//! Measuring ticks for an inspector: the time that scripts take, and the impacts.

use web_time::{Duration, Instant};

use super::Machine;
use crate::physics::{Event, Impact};

/// More than can be told apart in a picture.
const MOST_IMPACTS: usize = 256;

#[derive(Default)]
pub(crate) struct Probe {
    /// Spent in callbacks, and in the bookkeeping round them.
    pub script_time: Duration,
    pub impacts: Vec<Impact>,
}

impl Probe {
    pub(super) fn see(&mut self, event: &Event) {
        if let Event::Hit { impact, .. }
        | Event::Collide { impact, .. }
        | Event::Crash { impact, .. } = event
            && self.impacts.len() < MOST_IMPACTS
        {
            self.impacts.push(*impact);
        }
    }
}

impl Machine {
    /// Does the scripts' share of a tick, by the clock if there is a probe.
    #[inline]
    pub(super) fn scripted(&mut self, work: impl FnOnce(&Self)) {
        let began = self.probe.is_some().then(Instant::now);
        work(self);
        if let (Some(began), Some(probe)) = (began, &mut self.probe) {
            probe.script_time += began.elapsed();
        }
    }
}
