//! Prefetches the memory of coming events. It has no effect on any result.
//!
//! Events come in order of time, so each is at a random place in memory, at the end of a chain: the
//! ball, its list, its neighbours, their lists. Each part of that chain is asked for a few events
//! before the next.

use std::hint::select_unpredictable;

use super::Events;
use super::schedule::Target;

/// With fewer colliders than this, few balls of a crowd are near one.
const MANY_COLLIDERS: usize = 64;

impl Events<'_> {
    #[inline]
    pub(super) fn prefetch_events(&mut self) {
        while let Some([soonest, next, latest]) = self.schedule.queue.look_ahead(self.scene.now()) {
            self.fetch_ball(latest);
            let partner = |ball: usize| {
                let plan = self.schedule.plan(ball);
                select_unpredictable(plan.target == Target::Ball, plan.other as usize, ball)
            };
            self.fetch_ball(partner(next));
            for ball in [next, partner(soonest)] {
                for link in self.broadphase.balls_near(ball).iter().take(12) {
                    self.scene.balls.fetch_path(link.other());
                }
            }
            if self.scene.solids.colliders().len() >= MANY_COLLIDERS {
                self.fetch_solids(soonest, next);
            }
        }
    }

    #[inline]
    fn fetch_solids(&self, soonest: usize, next: usize) {
        let (solids, plan) = (&self.scene.solids, self.schedule.plan(soonest));
        for link in self.broadphase.barriers_near(next).iter().take(5) {
            solids.fetch_collider(link.other());
        }
        if plan.target == Target::Collider {
            solids.fetch(solids.owner(plan.other as usize));
        }
    }

    #[inline]
    fn fetch_ball(&self, ball: usize) {
        self.fetch_planning(ball);
        self.scene.balls.fetch_body(ball);
    }

    /// Prefetches what planning reads of the ball itself.
    #[inline]
    pub(super) fn fetch_planning(&self, ball: usize) {
        self.schedule.fetch(ball);
        self.broadphase.fetch_lists(ball, self.scene.solids.colliders().len() >= MANY_COLLIDERS);
        self.scene.balls.fetch_path(ball);
        self.scene.balls.fetch_status(ball);
    }
}
