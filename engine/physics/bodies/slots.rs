//! Hands out the slots of things that have been removed.

/// A free list. A slot stays out of it until the next step, as queued events may still name it.
#[derive(Default)]
pub(super) struct Slots {
    released: Vec<u32>,
    free: Vec<u32>,
}

impl Slots {
    pub fn take(&mut self) -> Option<usize> {
        self.free.pop().map(|slot| slot as usize)
    }

    pub fn release(&mut self, slot: usize) {
        self.released.push(slot as u32);
    }

    #[inline]
    pub fn recycle(&mut self) {
        if !self.released.is_empty() {
            self.free.append(&mut self.released);
        }
    }
}
