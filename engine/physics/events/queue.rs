//! Puts the events of one step in order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::physics::geometry::simd::set_bits;

/// Whose event is next.
#[derive(Clone, Copy)]
pub(crate) enum Owner {
    Ball(usize),
    /// A car, a body or a joint.
    Solid(usize),
}

/// Fewer balls than this fit the nearest caches, and gain nothing from prefetching.
const PREFETCH_FROM: usize = 3000;
/// So few balls gain nothing from slices.
const FEW: usize = 8;
const SOLID: u32 = 1 << 31;
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Entry {
    time: f64,
    owner: u32,
    next: u32,
}

/// Each ball has one next event. Only those within the open step are queued, and an entry whose
/// time is no longer its ball's is skipped.
///
/// The step is cut into about as many slices as it has events, and only the present slice is kept
/// in order, so that the heap stays tiny.
#[derive(Default)]
pub(crate) struct Queue {
    due: Vec<f64>,
    entries: Vec<Entry>,
    /// The last entry of each slice.
    slices: Vec<u32>,
    /// Those before this have been moved to the heap.
    next_slice: usize,
    /// A time's bits, which sort as times do, above its owner, which breaks ties.
    heap: BinaryHeap<Reverse<u128>>,
    /// The times and balls of the events that the step began with, roughly in order, if there are many.
    coming: Vec<(f64, u32)>,
    looked_at: usize,
    start: f64,
    end: f64,
    slices_per_second: f64,
}

impl Queue {
    /// Lists the balls that have an event before `end`, by rising slot.
    pub fn list_due(&self, end: f64, due: &mut Vec<u32>) {
        due.clear();
        each_before(&self.due, end, |ball| due.push(ball as u32));
    }

    /// Takes in the events before `end`.
    pub fn open(&mut self, start: f64, end: f64) {
        self.entries.clear();
        if self.due.len() <= FEW {
            // One slice that has begun already, so that every event goes straight to the heap.
            (self.start, self.end, self.next_slice, self.slices_per_second) = (start, end, 1, 0.0);
            self.slices.resize(1, NONE);
            return (0..self.due.len()).for_each(|ball| self.add(ball as u32, self.due[ball]));
        }
        each_before(&self.due, end, |ball| {
            self.entries.push(Entry { time: self.due[ball], owner: ball as u32, next: NONE });
        });
        self.slice(start, end);
    }

    /// The same, where no ball but these has an event before `end`.
    pub fn open_among(&mut self, start: f64, end: f64, balls: &[u32]) {
        let entry = |&owner: &u32| Entry { time: self.due[owner as usize], owner, next: NONE };
        self.entries.clear();
        self.entries.extend(balls.iter().map(entry).filter(|entry| entry.time < end));
        self.slice(start, end);
    }

    fn slice(&mut self, start: f64, end: f64) {
        self.slices.clear();
        self.slices.resize(self.entries.len() + 1, NONE);
        (self.start, self.end, self.next_slice) = (start, end, 0);
        self.slices_per_second = self.slices.len() as f64 / (end - start);
        for index in 0..self.entries.len() {
            let slice = self.slice_at(self.entries[index].time);
            self.entries[index].next = std::mem::replace(&mut self.slices[slice], index as u32);
        }
        self.coming.clear();
        self.looked_at = 0;
        if self.due.len() >= PREFETCH_FROM {
            for mut index in self.slices.iter().copied() {
                while let Some(entry) = self.entries.get(index as usize) {
                    self.coming.push((entry.time, entry.owner));
                    index = entry.next;
                }
            }
        }
    }

    /// For each event that has come by `now`, once: the balls of three later ones, the soonest first.
    #[inline]
    pub fn look_ahead(&mut self, now: f64) -> Option<[usize; 3]> {
        let ahead = self
            .coming
            .get(self.looked_at..self.looked_at + 7)
            .filter(|ahead| ahead[0].0 <= now)?;
        self.looked_at += 1;
        Some([2, 4, 6].map(|later| ahead[later].1 as usize))
    }

    #[inline]
    pub fn fetch(&self, ball: usize) {
        crate::memory::fetch_item(&self.due, ball);
    }

    pub fn close(&mut self) {
        self.end = 0.0;
    }

    /// The time of the first event of any ball.
    pub fn earliest(&self) -> f64 {
        self.due.iter().copied().fold(f64::INFINITY, f64::min)
    }

    /// Whether a ball has an event at any time to come.
    #[inline]
    pub fn has_ball(&self, ball: usize) -> bool {
        self.due[ball] != f64::INFINITY
    }

    #[inline]
    pub fn set_ball(&mut self, ball: usize, time: f64) {
        if ball >= self.due.len() {
            self.due.resize(ball + 1, f64::INFINITY);
        }
        self.due[ball] = time;
        self.add(ball as u32, time);
    }

    /// The caller tells stale entries of solids from fresh ones.
    pub fn add_solid(&mut self, solid: usize, time: f64) {
        self.add(solid as u32 | SOLID, time);
    }

    #[inline]
    fn slice_at(&self, time: f64) -> usize {
        (((time - self.start) * self.slices_per_second) as u32 as usize).min(self.slices.len() - 1)
    }

    #[inline]
    fn add(&mut self, owner: u32, time: f64) {
        if time >= self.end || time.is_nan() {
            return;
        }
        let slice = self.slice_at(time);
        if slice < self.next_slice {
            self.heap.push(key(time, owner));
        } else {
            let next = std::mem::replace(&mut self.slices[slice], self.entries.len() as u32);
            self.entries.push(Entry { time, owner, next });
        }
    }

    /// Whether any event is left that comes by `time`, which is just after the last, other than that
    /// of one ball. It may be a void one.
    #[inline]
    pub fn has_any_by(&self, time: f64, except: u32) -> bool {
        // The first three of a binary heap hold its least two.
        let mut soonest = self.heap.as_slice().iter().take(3);
        soonest.any(|&Reverse(key)| key as u32 != except && (key >> 32) as u64 <= time.to_bits())
            || self.slice_at(time) >= self.next_slice
    }

    #[inline]
    pub fn pop(&mut self) -> Option<(f64, Owner)> {
        loop {
            while let Some(Reverse(key)) = self.heap.pop() {
                let (time, owner) = (f64::from_bits((key >> 32) as u64), key as u32);
                if owner & SOLID != 0 {
                    return Some((time, Owner::Solid((owner & !SOLID) as usize)));
                }
                if self.due[owner as usize] == time {
                    return Some((time, Owner::Ball(owner as usize)));
                }
            }
            let mut index = *self.slices.get(self.next_slice)?;
            self.next_slice += 1;
            while index != NONE {
                let Entry { time, owner, next } = self.entries[index as usize];
                self.heap.push(key(time, owner));
                index = next;
            }
        }
    }
}

/// Visits the places of the times that come before `end`. Few do, so it looks at many at once.
#[inline(always)]
fn each_before(times: &[f64], end: f64, mut visit: impl FnMut(usize)) {
    for (chunk, times) in times.chunks(64).enumerate() {
        let soon = times.iter().rev().fold(0, |bits, &time| bits << 1 | u64::from(time < end));
        set_bits(soon).for_each(|index| visit(64 * chunk + index));
    }
}

fn key(time: f64, owner: u32) -> Reverse<u128> {
    Reverse(u128::from(time.to_bits()) << 32 | u128::from(owner))
}
