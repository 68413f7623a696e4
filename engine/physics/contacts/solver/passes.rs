//! The solver's passes over the blocks of a graph, which threads may share.

use std::array::from_fn;
use std::marker::PhantomData;

use super::{Bodies, Body, Earlier, Motion, Timing};
use crate::physics::contacts::graph::{Block, Graph};
use crate::physics::contacts::store::NO_NODE;
use crate::physics::geometry::simd::{self, Kernel, Lanes, WIDTH};
use crate::physics::threads::Team;

/// One motion of each of the [`Bodies`], a cache line apart, as the threads of a pass share it.
///
/// It is read and written only at the nodes of a graph, and [`Pass::run`] has checked that those are
/// within it. No two threads have the same node, as the blocks that run at once have none in common.
/// Unused lanes all name [`NO_NODE`], so that is never written.
#[derive(Clone, Copy)]
pub(super) struct Shared<'a>(*mut Motion, PhantomData<&'a mut [Motion]>);

// SAFETY: see above.
unsafe impl Sync for Shared<'_> {}

impl Shared<'_> {
    #[inline(always)]
    fn get(self, node: u32) -> [f64; 4] {
        // SAFETY: see above.
        unsafe { (*self.0.byte_add(node as usize * size_of::<Body>())).0 }
    }

    #[inline(always)]
    fn set<L: Lanes>(self, node: u32, motion: L) {
        // SAFETY: see above.
        unsafe { (*self.0.byte_add(node as usize * size_of::<Body>())).0 = motion.store() };
    }

    /// Two of the numbers of each node, from the place `first`.
    #[inline(always)]
    pub fn gather<L: Lanes>(self, nodes: [u32; WIDTH], first: usize) -> [L; 2] {
        L::pairs(from_fn(|lane| from_fn(|place| self.get(nodes[lane])[first + place])))
    }

    #[inline(always)]
    pub fn gather_all<L: Lanes>(self, nodes: [u32; WIDTH]) -> [L; 4] {
        let ([x, y], [turn, inverse_mass]) = (self.gather(nodes, 0), self.gather(nodes, 2));
        [x, y, turn, inverse_mass]
    }

    #[inline(always)]
    pub fn scatter<L: Lanes>(self, nodes: [u32; WIDTH], columns: [L; 4]) {
        let rows = L::transpose(columns);
        // Lanes fill up in order.
        let is_full = nodes[WIDTH - 1] != NO_NODE;
        for lane in 0..WIDTH {
            if is_full || nodes[lane] != NO_NODE {
                self.set(nodes[lane], rows[lane]);
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub positions: Shared<'a>,
    pub velocities: Shared<'a>,
    pub earlier: Shared<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Pass {
    /// Picks the contacts to be judged again, given the speed in radii at which any is let go.
    Review { fast: f64 },
    /// Takes the last step's impulses as those of the substep before the first.
    WarmStart,
    /// Adds what the last substep did to each velocity, and solves with the spring.
    Solve,
    /// Moves the bodies, and solves without it. The last one also picks what the step has to tell.
    Relax { is_last: bool },
}

impl Pass {
    /// The contacts between blocks come last, once all the bodies are ready for them.
    #[inline]
    pub fn run(self, graph: &mut Graph, bodies: &mut Bodies, timing: &Timing, team: Team) {
        const { assert!(size_of::<Body>() == size_of::<Earlier>()) };
        let least = bodies.now.len().min(bodies.earlier.len());
        let highest = graph.highest_node();
        let Some((shared, others)) = graph.blocks().split_first_mut() else { return };
        assert!(highest < least);
        // Both types begin with a motion, and a body's velocity follows that.
        let now = bodies.now.as_mut_ptr().cast::<Motion>();
        let firsts = [now, now.wrapping_add(1), bodies.earlier.as_mut_ptr().cast()];
        let [positions, velocities, earlier] = firsts.map(|first| Shared(first, PhantomData));
        let bodies = View { positions, velocities, earlier };
        let run = |block: &mut Block| simd::run(BlockPass { pass: self, block, bodies, timing });
        // Those at the end may be left over from a larger pile.
        let used = others.iter().rposition(Block::is_in_use).map_or(0, |last| last + 1);
        if team.size() == 1 && matches!(self, Self::Solve | Self::Review { .. }) {
            // Passes go each way by turns, so that each begins with what the last left in the cache.
            others[..used].iter_mut().rev().for_each(run);
        } else {
            team.share(&mut others[..used], &run);
        }
        run(shared);
    }
}

struct BlockPass<'a> {
    pass: Pass,
    block: &'a mut Block,
    bodies: View<'a>,
    timing: &'a Timing,
}

impl Kernel for BlockPass<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { pass, block, bodies, timing: &timing } = self;
        let View { positions, velocities, earlier } = bodies;
        match pass {
            Pass::Review { fast } => block.for_batches(
                #[inline(always)]
                |batch, [doubts, _]| batch.review::<L>(bodies, fast, doubts),
            ),
            Pass::WarmStart => block.for_batches(
                #[inline(always)]
                |batch, _| batch.warm_start::<L>(bodies),
            ),
            Pass::Solve => {
                for &node in &block.moving {
                    let (now, before) = (L::load(velocities.get(node)), L::load(earlier.get(node)));
                    earlier.set(node, now);
                    velocities.set(node, now + (now - before));
                }
                block.for_batches(
                    #[inline(always)]
                    |batch, _| batch.solve::<L>(bodies, &timing),
                );
            }
            Pass::Relax { is_last } => {
                for &node in &block.moving {
                    let shift = L::load(velocities.get(node)) * L::splat(timing.substep);
                    positions.set(node, L::load(positions.get(node)) + shift);
                }
                block.for_batches(
                    #[inline(always)]
                    |batch, picked| {
                        batch.relax::<L>(bodies, &timing);
                        if is_last {
                            batch.report::<L>(&timing, picked);
                        }
                    },
                );
            }
        }
    }
}
