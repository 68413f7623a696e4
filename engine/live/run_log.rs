//! The log of one run, from its start to its end or restart: all that is needed to run it again.

use crate::machine::Setup;
use crate::sources::Sources;
use crate::world::Command;

/// One version of a level, with every file that it read, however late.
#[derive(Clone)]
pub(crate) struct Load {
    pub sources: Sources,
    pub setup: Setup,
}

pub(super) enum Event {
    Command(Command),
    Reload(Box<Load>),
}

pub(super) struct RunLog {
    pub start: Load,
    /// In order, each with the number of ticks that ran before it.
    pub events: Vec<(u64, Event)>,
    /// In ticks.
    pub length: u64,
}

impl RunLog {
    pub fn new(start: Load) -> Self {
        Self { start, events: Vec::new(), length: 0 }
    }

    pub fn last_load(&mut self) -> &mut Load {
        let reload = self.events.iter_mut().rev().find_map(|(_, event)| match event {
            Event::Reload(load) => Some(&mut **load),
            Event::Command(_) => None,
        });
        reload.unwrap_or(&mut self.start)
    }

    /// Drops all that came after a tick and its events.
    pub fn cut(&mut self, tick: u64) {
        self.events.truncate(self.events.partition_point(|&(at, _)| at <= tick));
        self.length = tick;
    }
}
