//! In a crowd, renews the anchors and plans that will run out in a step all at once, as it begins.
//!
//! Most of a crowd's events change no path. They can therefore come early, and in the order of
//! memory instead of time.

use super::schedule::Target;
use super::{Mode, Physics};

/// How many balls before its turn a ball's neighbours are found.
const LEAD: usize = 3;
/// So many balls stay in the cache from one pass over them to the next.
const BATCH: usize = 32;

#[derive(Default)]
pub(super) struct Renewal {
    due: Vec<u32>,
    /// Those of `due` whose plans have lapsed, and whether they have new anchors.
    lapsed: Vec<(u32, bool)>,
    found: [Vec<u32>; LEAD + 1],
}

impl Physics {
    /// Anchors each stepped ball anew that could leave its leash in this step.
    pub(super) fn renew_stepped(&mut self) {
        let dt = self.scale.dt;
        for index in 0..self.stepped.len() {
            let ball = self.stepped[index] as usize;
            let (state, leash) = (self.paths[ball].at(self.now), self.leash(ball));
            let stride = (state.velocity.abs() + self.gravity.abs() * dt) * dt;
            let farthest = (state.position - leash.center).abs() + stride;
            if farthest.length_squared() >= leash.reach * leash.reach {
                self.reanchor(ball);
            }
        }
    }

    /// The same for balls in flight, which also look ahead again if their plans are void. It then
    /// opens the queue.
    pub(super) fn renew_flying(&mut self) {
        let mut renewal = std::mem::take(&mut self.renewal);
        let Renewal { due, lapsed, found } = &mut renewal;
        self.queue.list_due(self.clock.step_end, due);
        let mut batches = due.chunks(BATCH);
        while let Some(batch) = batches.next().filter(|_| self.may_search()) {
            self.move_anchors(batch, lapsed);
            self.look_ahead_again(lapsed, found);
        }
        // No other ball's plan has changed.
        self.queue.open_among(self.now, self.clock.step_end, due);
        self.renewal = renewal;
    }

    fn look_ahead_again(&mut self, lapsed: &[(u32, bool)], found: &mut [Vec<u32>; LEAD + 1]) {
        // With every anchor in place, a search gives the same answer whenever it is made.
        for index in 0..lapsed.len() + LEAD {
            if let Some(&(ball, true)) = lapsed.get(index) {
                let bound = self.ball_grid.bound(ball as usize);
                self.ball_grid.find_others(&bound, ball, &mut found[index % (LEAD + 1)]);
            }
            if let Some(turn) = index.checked_sub(LEAD) {
                let (ball, moved) = lapsed[turn];
                if moved && self.affords(0) {
                    self.relink_among(ball as usize, &mut found[turn % (LEAD + 1)]);
                }
                self.plan(ball as usize);
            }
        }
    }

    fn move_anchors(&mut self, due: &[u32], lapsed: &mut Vec<(u32, bool)>) {
        lapsed.clear();
        for ball in due.iter().map(|&ball| ball as usize) {
            let plan = self.balls[ball].plan;
            if self.modes[ball] != Mode::Flying || plan.time >= self.clock.step_end {
                continue;
            }
            if plan.target == Target::Leash {
                self.move_anchor(ball);
                lapsed.push((ball as u32, true));
            } else if plan.target == Target::Ball
                && self.versions[plan.other as usize] != plan.version
            {
                lapsed.push((ball as u32, false));
            }
        }
    }
}
