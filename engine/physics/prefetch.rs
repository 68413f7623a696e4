//! Asks for the memory of coming events early. It has no effect on any result.
//!
//! Events come in order of time, so each is at a random place in memory, at the end of a chain: the
//! ball, its list, its neighbours, their lists. Each link is asked for a few events before the next.

use std::hint::select_unpredictable;

use super::Physics;
use super::schedule::Target;
use crate::memory::{fetch, fetch_item};

/// With fewer pieces than this, few balls of a crowd are near one.
const MANY_PIECES: usize = 64;

impl Physics {
    #[inline]
    pub(super) fn prefetch_events(&mut self) {
        while let Some([soonest, next, latest]) = self.queue.look_ahead(self.now) {
            self.fetch_ball(latest);
            let partner = |ball: usize| {
                let plan = &self.balls[ball].plan;
                select_unpredictable(plan.target == Target::Ball, plan.other as usize, ball)
            };
            self.fetch_ball(partner(next));
            for ball in [next, partner(soonest)] {
                for other in self.links[ball].others().take(12) {
                    fetch_item(&self.paths, other);
                }
            }
        }
    }

    /// Asks for what [`Self::ball_pose`] reads, of a ball that need not exist.
    #[inline]
    pub fn fetch_pose(&self, ball: usize) {
        fetch_item(&self.paths, ball);
        self.balls.get(ball).inspect(|body| fetch(&body.angle));
    }

    #[inline]
    fn fetch_ball(&self, ball: usize) {
        self.fetch_planning(ball);
        fetch(&self.balls[ball].angle);
    }

    /// Asks for what looking ahead reads of the ball itself.
    #[inline]
    fn fetch_planning(&self, ball: usize) {
        fetch_item(&self.balls, ball);
        fetch_item(&self.links, ball);
        if self.pieces.len() >= MANY_PIECES {
            fetch_item(&self.surroundings, ball);
            fetch(&self.balls[ball].crossing);
        }
        fetch_item(&self.paths, ball);
        fetch_item(&self.versions, ball);
        self.ball_grid.fetch_bound(ball);
        self.queue.fetch(ball);
    }

    /// Asks for the same, and what moving its anchor reads.
    #[inline]
    pub(super) fn fetch_anchoring(&self, ball: usize) {
        self.fetch_planning(ball);
        self.ball_grid.fetch_filing(ball);
    }
}
