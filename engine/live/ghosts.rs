//! The paths of balls in one run, kept to be shown beside those of the next.

use std::sync::Arc;

use glam::Vec2;
use rustc_hash::FxHashMap;

use super::snapshot::Ghost;
use crate::frame::Frame;

/// Over all paths: 8 MB. Tracing begins with the run, as a restart does, and ends here.
const MOST_POINTS: usize = 1 << 20;
/// Twenty seconds.
const LONGEST_PATH: usize = 2400;
/// More paths at once would hide the board.
const MOST_AT_ONCE: usize = 32;
/// For how many ticks a path stays after its ball has gone.
const LINGER: u64 = 120;

struct Trace {
    id: u64,
    began: u64,
    /// One a tick.
    points: Vec<Vec2>,
    radius: f32,
}

impl Trace {
    fn end(&self) -> u64 {
        self.began + self.points.len() as u64
    }
}

#[derive(Default)]
pub(super) struct Tracer {
    /// In order of beginning.
    traces: Vec<Trace>,
    /// Those that go on, by the ball's id.
    open: FxHashMap<u64, usize>,
    /// A ball is followed from its first tick or not at all.
    newest_id: u64,
    points: usize,
}

impl Tracer {
    /// Takes each tick's frame, in turn.
    pub fn see(&mut self, tick: u64, frame: &Frame) {
        if self.points >= MOST_POINTS {
            return;
        }
        let known = self.newest_id;
        for ball in &frame.balls {
            self.newest_id = self.newest_id.max(ball.id);
            if ball.id > known && self.open.len() < MOST_AT_ONCE {
                let (id, radius) = (ball.id, ball.radius);
                self.open.insert(id, self.traces.len());
                self.traces.push(Trace { id, began: tick, points: Vec::new(), radius });
            }
            if let Some(&index) = self.open.get(&ball.id) {
                self.traces[index].points.push(ball.pose.position);
                self.points += 1;
            }
        }
        self.open.retain(|_, &mut index| {
            self.traces[index].end() > tick && self.traces[index].points.len() < LONGEST_PATH
        });
    }

    /// Forgets what came after a tick, whose frame this is.
    pub fn cut(&mut self, tick: u64, frame: &Frame) {
        self.traces.retain(|trace| trace.began <= tick);
        self.open.clear();
        for (index, trace) in self.traces.iter_mut().enumerate() {
            trace.points.truncate((tick + 1 - trace.began) as usize);
            if trace.end() > tick {
                self.open.insert(trace.id, index);
            }
        }
        self.points = self.traces.iter().map(|trace| trace.points.len()).sum();
        self.newest_id = frame.balls.iter().map(|ball| ball.id).max().unwrap_or(0);
    }

    pub fn into_ghosts(self) -> Ghosts {
        Ghosts(self.traces.into_iter().map(|trace| (outline(&trace), trace)).collect())
    }
}

#[derive(Default)]
pub(super) struct Ghosts(Vec<(Arc<[Vec2]>, Trace)>);

impl Ghosts {
    /// Those of the balls that were on the board about then, or else of the last that had been.
    pub fn at(&self, tick: u64) -> Vec<Ghost> {
        let begun = &self.0[..self.0.partition_point(|(_, trace)| trace.began <= tick)];
        let ghost = |(path, trace): &(Arc<[Vec2]>, Trace)| Ghost {
            path: Arc::clone(path),
            position: trace.points.get((tick - trace.began) as usize).copied(),
            radius: trace.radius,
        };
        let present = begun.iter().filter(|(_, trace)| tick < trace.end() + LINGER);
        let ghosts: Vec<_> = present.take(2 * MOST_AT_ONCE).map(ghost).collect();
        if ghosts.is_empty() { begun.last().map(ghost).into_iter().collect() } else { ghosts }
    }
}

/// The path without the points that lie in line with their neighbours, to be cheap to draw.
fn outline(trace: &Trace) -> Arc<[Vec2]> {
    let mut kept: Vec<Vec2> = trace.points.first().copied().into_iter().collect();
    for pair in trace.points.windows(2).skip(1) {
        let Some(&last) = kept.last() else { break };
        let (so_far, next) = (pair[0] - last, pair[1] - pair[0]);
        let turns = libm::atan2f(so_far.perp_dot(next), so_far.dot(next)).abs() > 0.05;
        if turns && so_far.length() > 0.05 * trace.radius {
            kept.push(pair[0]);
        }
    }
    kept.extend(trace.points.last());
    kept.into()
}
