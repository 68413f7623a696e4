//! The parts that are called in every tick, in the order in which they were made.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ops::Bound;

#[derive(Default)]
pub(super) struct Roster {
    /// Slots, by id.
    slots: RefCell<BTreeMap<u64, usize>>,
    /// The same as a list, which is quicker to go through, unless it is stale.
    list: RefCell<Vec<(u64, usize)>>,
    is_stale: Cell<bool>,
}

impl Roster {
    pub fn insert(&self, id: u64, slot: usize) {
        self.slots.borrow_mut().insert(id, slot);
        self.is_stale.set(true);
    }

    pub fn remove(&self, id: u64) {
        if self.slots.borrow_mut().remove(&id).is_some() {
            self.is_stale.set(true);
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.slots.borrow().is_empty()
    }

    /// Goes through the slots while callbacks change them. A part that they make waits for the next time.
    #[inline]
    pub fn each(&self, mut visit: impl FnMut(usize) -> mlua::Result<()>) -> mlua::Result<()> {
        let list = &mut *self.list.borrow_mut();
        if self.is_stale.take() {
            list.clear();
            list.extend(self.slots.borrow().iter().map(|(&id, &slot)| (id, slot)));
        }
        let Some(&(last, _)) = list.last() else { return Ok(()) };
        let (mut next, mut listed) = (list.first().copied(), list[1..].iter().copied());
        while let Some((id, slot)) = next {
            visit(slot)?;
            next = if self.is_stale.get() { self.first_between(id, last) } else { listed.next() };
        }
        Ok(())
    }

    fn first_between(&self, after: u64, last: u64) -> Option<(u64, usize)> {
        let slots = self.slots.borrow();
        let mut rest = slots.range((Bound::Excluded(after), Bound::Included(last)));
        rest.next().map(|(&id, &slot)| (id, slot))
    }
}
