//! The recorded hashes of one run, read from the file as a replay reaches them.

use super::lines::Cursor;
use super::wire::Line;
use crate::fault::Fault;

pub(in crate::live) struct Checks {
    lines: Cursor,
    /// How many commands and reloads come before the next, and its tick and hash.
    events: usize,
    next: Option<(u64, u64)>,
}

impl Checks {
    pub(super) fn new(lines: Cursor) -> Self {
        Self { lines, events: 0, next: None }
    }

    /// Takes the next hash, if it is that of a replay at this tick, after so many events.
    pub fn due(&mut self, tick: u64, events: usize) -> Result<Option<u64>, Fault> {
        while self.next.is_none() {
            match self.lines.next()? {
                Some(Line::Input { tick, .. } | Line::Reload { tick, .. }) => {
                    self.events += usize::from(self.lines.counts(tick));
                }
                Some(Line::Check { tick, hash } | Line::End { tick, hash, .. }) => {
                    self.next = self.lines.counts(tick).then_some((tick, hash.0));
                }
                Some(_) => {}
                None => break,
            }
        }
        let is_due = |&mut (at, _): &mut (u64, u64)| at <= tick && self.events <= events;
        Ok(self.next.take_if(is_due).map(|(_, hash)| hash))
    }
}
