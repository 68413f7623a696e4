//! In a crowd, renews the lists and plans that will run out in a step all at once, as it begins.
//!
//! Most of a crowd's events change no path. They can therefore come early, and in the order of
//! memory instead of time.

use super::Events;
use super::schedule::Target;
use crate::physics::bodies::Mode;
use crate::physics::contacts::Outlook;

/// A ball's neighbours are found, and prefetched, so many balls before its turn.
const LEAD: usize = 3;
/// So many balls stay in the cache from one pass over them to the next.
const BATCH: usize = 32;

/// Buffers that are kept from step to step.
#[derive(Default)]
pub(super) struct Renewal {
    /// The balls that have an event in this step.
    due: Vec<u32>,
    /// Those of one batch whose plans have lapsed, and whether they have new anchors.
    lapsed: Vec<(u32, bool)>,
    found: [Vec<u32>; LEAD + 1],
}

impl Events<'_> {
    /// Anchors each ball that is due anew, if it could leave its leash in this step.
    pub fn renew_stepped_lists(&mut self) {
        let scene = &*self.scene;
        if !scene.is_crowd() {
            return;
        }
        for ball in self.contacts.due().iter().map(|&ball| ball as usize) {
            if (self.contacts.outlook(ball) == Outlook::Clear) & scene.balls.status(ball).guided {
                continue;
            }
            let state = scene.balls.path(ball).at(scene.now());
            let leash = self.broadphase.leash(&scene.balls, ball);
            let dt = self.contacts.path_end(scene, ball) - scene.now();
            let end = state.position + state.velocity * dt - leash.center;
            let room = leash.reach - scene.weight_on(ball) * dt * dt;
            if end.length_squared() >= room * room.abs() {
                self.broadphase.reanchor(scene, ball);
            }
        }
    }

    /// The same for balls in flight, which also look ahead again if their plans are void. It then
    /// opens the queue.
    pub(super) fn renew_flying_lists(&mut self) {
        let (mut renewal, end) =
            (std::mem::take(&mut self.schedule.renewal), self.scene.clock.step_end());
        let Renewal { due, lapsed, found } = &mut renewal;
        self.schedule.queue.list_due(end, due);
        let mut batches = due.chunks(BATCH).peekable();
        while let Some(batch) = batches.next().filter(|_| self.scene.budget.has_work_left()) {
            self.move_anchors(batch, lapsed);
            self.look_ahead_again(lapsed, found, batches.peek().copied().unwrap_or_default());
        }
        // No other ball's plan has changed.
        self.schedule.queue.open_among(self.scene.now(), end, due);
        self.schedule.renewal = renewal;
    }

    fn move_anchors(&mut self, due: &[u32], lapsed: &mut Vec<(u32, bool)>) {
        lapsed.clear();
        for ball in due.iter().map(|&ball| ball as usize) {
            let plan = self.schedule.plan(ball);
            if self.scene.balls.mode(ball) != Mode::Flying
                || plan.time >= self.scene.clock.step_end()
            {
                continue;
            }
            if plan.target == Target::Leash {
                self.broadphase.move_anchor(self.scene, ball);
                lapsed.push((ball as u32, true));
            } else if plan.target == Target::Ball && !plan.holds(self.scene) {
                lapsed.push((ball as u32, false));
            }
        }
    }

    /// Relinks and plans the `lapsed` balls. Meanwhile it prefetches the next batch, `coming`.
    fn look_ahead_again(
        &mut self,
        lapsed: &[(u32, bool)],
        found: &mut [Vec<u32>; LEAD + 1],
        coming: &[u32],
    ) {
        let mut coming = coming.iter().map(|&ball| ball as usize);
        // With every anchor in place, a search gives the same answer whenever it is made.
        for index in 0..lapsed.len() + LEAD {
            if let Some(&(later, _)) = lapsed.get(index + LEAD) {
                self.broadphase.fetch_cells(later as usize);
            }
            coming.by_ref().take(1 + index % 2).for_each(|ball| self.fetch_planning(ball));
            if let Some(&(ball, moved)) = lapsed.get(index) {
                self.look_round(ball as usize, moved, &mut found[index % (LEAD + 1)]);
            }
            if let Some(turn) = index.checked_sub(LEAD) {
                let (ball, moved) = (lapsed[turn].0 as usize, lapsed[turn].1);
                if moved && self.scene.budget.has_work_left() {
                    self.broadphase.relink_among(self.scene, ball, &mut found[turn % (LEAD + 1)]);
                }
                self.plan(ball);
            }
        }
        coming.for_each(|ball| self.fetch_planning(ball));
    }

    /// Finds the neighbours of a ball whose anchor has `moved`, and prefetches what its turn reads.
    #[inline]
    fn look_round(&self, ball: usize, moved: bool, found: &mut Vec<u32>) {
        let neighbours = self.broadphase.balls_near(ball).iter().map(|link| link.other());
        if !moved {
            return neighbours.for_each(|other| self.scene.balls.fetch_path(other));
        }
        neighbours.for_each(|other| self.broadphase.fetch_links(other));
        self.broadphase.find_neighbours(&self.scene.budget, ball, found);
        for &other in found.iter() {
            self.scene.balls.fetch_path(other as usize);
            self.broadphase.fetch_links(other as usize);
        }
    }
}
