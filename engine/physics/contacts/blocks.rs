//! Cuts a large pile into *blocks* of neighbouring balls, as the leaves of a k-d tree.
//!
//! The contacts within one block share no ball with those within another. A thread can therefore solve a
//! whole block with no waiting, and from its own cache. The cut depends only on the balls, so the
//! order of solving is the same for any number of threads.

use glam::DVec2;

use super::Contacts;
use super::graph::SHARED;
use crate::physics::bodies::{Mode, Scene};
use crate::physics::budget::cost;

/// The most balls in a block. With fewer, more of the contacts would lie between blocks.
const BLOCK: usize = 1024;
/// The blocks are cut anew once in so many ticks.
const CUTTING_TICKS: u64 = 24;

struct Member {
    position: DVec2,
    ball: u32,
    block: u16,
}

/// Gives the members so many blocks from `first`, by halving them across their longer side.
fn cut(members: &mut [Member], first: u16, blocks: u16) {
    if blocks == 1 {
        return members.iter_mut().for_each(|member| member.block = first);
    }
    let extend =
        |(low, high): (DVec2, DVec2), it: &Member| (low.min(it.position), high.max(it.position));
    let (low, high) = members.iter().fold((DVec2::MAX, DVec2::MIN), extend);
    // Not quite the longer, or the cuts of a square pile would keep changing sides.
    let (axis, middle) = (usize::from(high.y - low.y > 1.2 * (high.x - low.x)), members.len() / 2);
    members.select_nth_unstable_by(middle, |a, b| {
        a.position[axis].total_cmp(&b.position[axis]).then(a.ball.cmp(&b.ball))
    });
    let (front, back) = members.split_at_mut(middle);
    cut(front, first, blocks / 2);
    cut(back, first + blocks / 2, blocks / 2);
}

impl Contacts {
    /// Now and then, puts each stepped ball in its block.
    pub(super) fn cut_blocks(&mut self, scene: &Scene) {
        if scene.balls.slots() <= BLOCK || !scene.clock.tick().is_multiple_of(CUTTING_TICKS) {
            return;
        }
        let mut members = Vec::new();
        for level in self.levels() {
            let is_here = |&&ball: &&u32| {
                scene.balls.mode(ball as usize) == Mode::Stepped
                    && self.store[ball as usize].level == level
            };
            let member =
                |&ball: &u32| Member { position: scene.center(ball as usize), ball, block: SHARED };
            members.extend(self.stepped[level.index()].iter().filter(is_here).map(member));
        }
        scene.budget.charge(members.len() * cost::TURN);
        if members.len() > BLOCK {
            let blocks = members.len().div_ceil(BLOCK).next_power_of_two() as u16;
            cut(&mut members, SHARED + 1, blocks);
        }
        members.retain(|it| {
            std::mem::replace(&mut self.store[it.ball as usize].block, it.block) != it.block
        });
        // The library's selection may leave them in any order.
        members.sort_unstable_by_key(|member| member.ball);
        members.iter().for_each(|member| self.store.reseat_all(member.ball as usize));
    }
}
