//! Where a live machine's words go: to the terminal, and to a short memory for the window.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Arc;

const MOST_LINES: usize = 200;
const LONGEST_LINE: usize = 500;

pub(crate) struct Console {
    print: fn(&str),
    note: fn(&str),
    lines: RefCell<VecDeque<Arc<str>>>,
    /// `lines` as last given out, unless they have changed.
    copy: RefCell<Option<Arc<Vec<Arc<str>>>>>,
}

impl Console {
    /// `print` takes the level's lines, and `note` the engine's.
    pub fn new(print: fn(&str), note: fn(&str)) -> Self {
        Self { print, note, lines: RefCell::default(), copy: RefCell::default() }
    }

    pub(super) fn print(&self, line: &str) {
        (self.print)(line);
        let mut lines = self.lines.borrow_mut();
        if lines.len() == MOST_LINES {
            lines.pop_front();
        }
        lines.push_back(line[..line.floor_char_boundary(LONGEST_LINE)].into());
        self.copy.take();
    }

    pub(super) fn note(&self, line: &str) {
        (self.note)(line);
    }

    pub fn printed(&self) -> Arc<Vec<Arc<str>>> {
        let lines = || Arc::new(self.lines.borrow().iter().cloned().collect());
        Arc::clone(self.copy.borrow_mut().get_or_insert_with(lines))
    }
}
