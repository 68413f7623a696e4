//! The frames of the recent past, one a tick, within a bound on memory.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::frame::{Frame, Part, Shape};

const MOST_BYTES: usize = 128 << 20;
/// A minute.
const MOST_FRAMES: usize = 7200;

pub(super) struct History {
    /// Never empty. Each has the bytes that it does not share with the one before.
    frames: VecDeque<(Arc<Frame>, usize)>,
    first: u64,
    bytes: usize,
}

impl History {
    pub fn new(tick: u64, frame: Frame) -> Self {
        let mut history = Self { frames: VecDeque::new(), first: tick, bytes: 0 };
        history.put(tick, frame);
        history
    }

    pub fn first(&self) -> u64 {
        self.first
    }

    pub fn last(&self) -> u64 {
        self.first + self.frames.len() as u64 - 1
    }

    /// The frame of a tick, or else the nearest.
    pub fn at(&self, tick: u64) -> &Arc<Frame> {
        &self.frames[(tick.clamp(self.first, self.last()) - self.first) as usize].0
    }

    /// Makes this the last frame. Its tick is at most one after that of the last.
    pub fn put(&mut self, tick: u64, frame: Frame) {
        self.first = self.first.min(tick);
        let kept = ((tick - self.first) as usize).min(self.frames.len());
        self.bytes -= self.frames.drain(kept..).map(|(_, bytes)| bytes).sum::<usize>();
        let shares_scenery =
            self.frames.back().is_some_and(|(last, _)| Arc::ptr_eq(&last.scenery, &frame.scenery));
        let bytes = own_bytes(&frame) + if shares_scenery { 0 } else { bytes_of(&frame.scenery) };
        self.frames.push_back((Arc::new(frame), bytes));
        self.bytes += bytes;
        while self.frames.len() > MOST_FRAMES || (self.bytes > MOST_BYTES && self.frames.len() > 2)
        {
            self.bytes -= self.frames.pop_front().map_or(0, |(_, bytes)| bytes);
            self.first += 1;
        }
    }
}

fn own_bytes(frame: &Frame) -> usize {
    fn room<T>(list: &Vec<T>) -> usize {
        list.capacity() * size_of::<T>()
    }
    size_of::<Frame>()
        + bytes_of(&frame.lively)
        + room(&frame.balls)
        + room(&frame.trails)
        + room(&frame.labels)
        + room(&frame.flashes)
        + room(&frame.bursts)
        + room(&frame.shards)
        + frame.trails.iter().map(|trail| room(&trail.points)).sum::<usize>()
        + frame.labels.iter().map(|label| label.text.len()).sum::<usize>()
        + frame.flashes.iter().map(|flash| point_bytes(&flash.part)).sum::<usize>()
}

fn bytes_of(parts: &Vec<Part>) -> usize {
    parts.capacity() * size_of::<Part>() + parts.iter().map(point_bytes).sum::<usize>()
}

fn point_bytes(part: &Part) -> usize {
    match &part.shape {
        Shape::Line { points, .. } | Shape::Polygon { points } => size_of_val(&**points),
        _ => 0,
    }
}
