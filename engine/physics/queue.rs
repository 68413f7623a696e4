//! Puts the events of one step in order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Whose event is next.
#[derive(Clone, Copy)]
pub(super) enum Owner {
    Ball(usize),
    Car(usize),
}

const CAR: u32 = 1 << 31;

/// Each ball has one next event. Only those that fall within the open step are on the heap, and an
/// entry whose time is no longer its ball's is skipped.
#[derive(Default)]
pub(super) struct Queue {
    due: Vec<f64>,
    /// A time's bits, which sort as times do, above its owner, which breaks ties.
    heap: BinaryHeap<Reverse<u128>>,
    end: f64,
}

impl Queue {
    /// Takes in the events before `end`.
    pub fn open(&mut self, end: f64) {
        self.end = end;
        let mut entries = std::mem::take(&mut self.heap).into_vec();
        let soon = self.due.iter().enumerate().filter(|&(_, &time)| time < end);
        entries.extend(soon.map(|(ball, &time)| entry(time, ball as u32)));
        self.heap = entries.into();
    }

    pub fn close(&mut self) {
        self.end = 0.0;
    }

    pub fn set_ball(&mut self, ball: usize, time: f64) {
        if ball >= self.due.len() {
            self.due.resize(ball + 1, f64::INFINITY);
        }
        self.due[ball] = time;
        if time < self.end {
            self.heap.push(entry(time, ball as u32));
        }
    }

    /// The caller tells stale entries of cars from fresh ones.
    pub fn add_car(&mut self, solid: usize, time: f64) {
        if time < self.end {
            self.heap.push(entry(time, solid as u32 | CAR));
        }
    }

    pub fn pop(&mut self) -> Option<(f64, Owner)> {
        loop {
            let Reverse(entry) = self.heap.pop()?;
            let (time, owner) = (f64::from_bits((entry >> 32) as u64), entry as u32);
            if owner & CAR != 0 {
                return Some((time, Owner::Car((owner & !CAR) as usize)));
            }
            if self.due[owner as usize] == time {
                return Some((time, Owner::Ball(owner as usize)));
            }
        }
    }
}

fn entry(time: f64, owner: u32) -> Reverse<u128> {
    Reverse(u128::from(time.to_bits()) << 32 | u128::from(owner))
}
